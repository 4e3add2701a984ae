"""What a server's work costs it, in measures that a busy machine does not change."""

import re
import threading
import time
from contextlib import contextmanager
from pathlib import Path

MIB = 2**20


def cpu_seconds(server):
    process_clock = ~server.process.pid << 3 | 2  # what clock_getcpuclockid gives on Linux
    return time.clock_gettime(process_clock)


def _status_bytes(server, name):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    found = re.search(rf"{name}:\s*(\d+) kB", status)
    assert found, f"growler has ended:\n{server.log()[-2000:]}"
    return int(found[1]) * 1024


def peak_memory(server):
    return _status_bytes(server, "VmHWM")


@contextmanager
def memory_cap(server, cap):
    """Kills the server once its resident memory passes `cap`, as a container's limit would.

    RLIMIT_DATA will not do, since it counts the untouched stack of each connection's thread.
    """
    done, peaks = threading.Event(), [0]

    def watch():
        while peaks[-1] <= cap and not done.wait(0.05):
            peaks.append(peak_memory(server))
        if peaks[-1] > cap:
            server.process.kill()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        peak = peaks[-1] if peaks[-1] > cap else peak_memory(server)
        assert peak <= cap, f"{peak // MIB} MiB were resident, past the cap of {cap // MIB} MiB"
