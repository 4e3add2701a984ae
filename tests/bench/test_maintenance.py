"""Each maintenance task, once, on a server that has just started."""

from datetime import date, timedelta

import pytest

from bench.measuring import MIB, PlainClient, Timing, print_table
from bench.wide_table import WideTable
from support.client import ok
from support.jobs import own_job, run_job
from support.server import peak_memory

DAYS = 100


class ScatteredTable(WideTable):
    """Every commit has files of every day, which is the most work for a rewrite of manifests."""

    def day_of(self, number):
        return date(2024, 1, 1) + timedelta(number % DAYS)


def store_blank(storage, location, size):
    """A hard link to a sparse file that ends as Parquet does, which is all that `check` reads."""
    original, path = storage.path(f"{storage.outside}/{size}"), storage.path(location)
    if not original.exists():
        original.parent.mkdir(exist_ok=True)
        with original.open("wb") as file:
            file.seek(size - 4)
            file.write(b"PAR1")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.hardlink_to(original)


def data_files(storage, table):
    return set(storage.list(f"{table.location}/data"))


class Bench:
    """Collects a row of the printed table for each step."""

    def __init__(self, backend, table):
        self.server = backend.start("--drop-retention", "0s")
        self.table = self.server.client.table(*table.identifier)
        self.rows = []

    def measure(self, name, work):
        self.server.restart()
        idle, timing = peak_memory(self.server), Timing()
        with timing:
            result = work()
        peak = f"{peak_memory(self.server) / MIB:.0f} MiB"
        self.rows.append((name, f"{timing.median:.2f} s", peak, f"{idle / MIB:.0f} MiB"))
        return result

    def task(self, task, **options):
        name = f"{task}, dry run" if options.get("dry_run") else task
        return self.measure(name, lambda: run_job(self.table, task, **options))

    def health(self):
        return ok(self.server.client.get(f"{self.table.own_path}/health"))

    def purge(self):
        client = self.server.client
        ok(client.delete(self.table.path, params={"purgeRequested": "true"}), 204)
        return own_job(client, "purge")["result"]


@pytest.mark.sqlite
@pytest.mark.parametrize("size", [10_000, 100_000])
def test_maintenance(backend, storage, scaled, size):
    files = max(scaled(size), 5 * DAYS)  # Fewer to a partition are not worth compacting.
    table = ScatteredTable(backend, "kept", files, DAYS, {"commit.manifest-merge.enabled": "false"})
    paths = [table.path_of(number) for number in range(files)]
    for number, path in enumerate(paths):
        store_blank(storage, path, table.size_of(number))
    bench = Bench(backend, table)

    health = bench.measure("T/health", bench.health)
    assert (health["files"]["small-count"], health["manifests"]["count"]) == (files, DAYS)
    compaction = bench.task("compact", dry_run=True)
    assert (compaction["partitions"], compaction["small-files"]) == (DAYS, files)
    checked = bench.task("check")
    assert (checked["clean"], checked["files"]) == (True, files)

    rewritten = bench.task("rewrite-manifests")
    assert (rewritten["manifests-replaced"], rewritten["entries-processed"]) == (DAYS, files)
    is_whole = sorted(PlainClient(bench.server).plan(table)) == sorted(paths)
    assert is_whole  # Kept from pytest, which would diff the lists.
    assert bench.health()["manifests"]["rewritable-count"] == 0

    for path in paths[::10]:
        store_blank(storage, path.replace(".parquet", "-orphan.parquet"), 4)
    orphans = bench.task("remove-orphans", older_than="0s", force=True)
    assert orphans["deleted"]["data-files"] == files // 10
    assert not data_files(storage, table) ^ set(paths)

    removed = paths[: files // 10]
    PlainClient(bench.server).post(f"{table.own_path}/snapshots", {"remove": removed})
    expiry = bench.task("expire-snapshots", older_than="0s", retain_last=1)
    assert (expiry["expired-snapshots"], expiry["deleted"]["data-files"]) == (
        DAYS + 1,
        len(removed),
    )
    assert not data_files(storage, table) ^ set(paths[len(removed) :])

    purge = bench.measure("purge", bench.purge)
    # The last snapshot still names the removed files, and deleting a missing one is a success.
    assert purge["deleted"]["data-files"] >= files - len(removed)
    assert not data_files(storage, table)

    header = ("Task", "Time", "Peak memory", "Memory before")
    print_table(f"Maintaining {files:,} files", header, bench.rows)
