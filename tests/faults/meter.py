"""What a server's work costs it, in measures that a busy machine does not change."""

import threading
import time
from contextlib import contextmanager

from support.server import peak_memory

MIB = 2**20


def cpu_seconds(server):
    process_clock = ~server.process.pid << 3 | 2  # what clock_getcpuclockid gives on Linux
    return time.clock_gettime(process_clock)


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
