"""The task rewrite-manifests, as fastavro and PyIceberg read its result."""

import itertools
import threading

import pyarrow as pa
import pytest

from support import bodies
from support.client import ok
from support.data_files import ids_in, listed, load, upload, with_ids
from support.jobs import failed_job, finished, run_job, start_job
from support.manifests import (
    DELETED,
    EXISTING,
    described,
    entries_of,
    head_of,
    register_copy,
    rows_of,
    unused_files,
    write_snapshot,
)
from support.plans import Writer, plan_pages
from support.processes import in_parallel, wait_until

TASK = "rewrite-manifests"
TARGET = "commit.manifest.target-size-bytes"
sqlite_only = pytest.mark.sqlite


def live_entries(storage, table):
    """Without the status, and without fields that are null, which not every writer declares."""
    entries = (e for e in entries_of(storage, head_of(table)) if e["status"] != DELETED)
    kept = [{k: v for k, v in e.items() if v not in (None, []) and k != "status"} for e in entries]
    return sorted(kept, key=lambda entry: (entry["file_path"], entry.get("content_offset", 0)))


def by_data(client, properties=None, version=2):
    spec = bodies.spec(bodies.partition_field(2, "identity", "data"))
    return client.create_table(
        "ns", "p", version=version, partition_spec=spec, properties=properties
    )


def append_each(table, *names):
    for name in names:
        write_snapshot(table, add=[described(name)])


def names_in(table):
    return sorted(file["file-path"].rpartition("/")[2] for file in listed(table, "files"))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.slow
def test_pyiceberg_reads_the_same_rows_and_goes_on_writing(
    client, catalog, namespace, storage, version
):
    table = by_data(client, version=version)
    loaded = load(catalog, table)
    for number in range(3):
        loaded.append(
            pa.table({"id": [number, number + 10, number + 20], "data": ["b", "a", None]})
        )
    loaded.delete("id == 11")
    before, parent = live_entries(storage, table), head_of(table)

    result = run_job(table, TASK)
    head = head_of(table)
    assert (result["snapshot-id"], result["manifests-created"]) == (head["snapshot-id"], 1)
    assert head["parent-snapshot-id"] == parent["snapshot-id"]
    expected = {"operation": "replace", "entries-processed": "8", "manifests-replaced": "3"}
    assert expected.items() <= head["summary"].items()
    assert live_entries(storage, table) == before
    entries = entries_of(storage, head)
    assert {entry["status"] for entry in entries} == {EXISTING}
    assert [entry["partition"]["data"] for entry in entries] == [None] * 3 + ["a"] * 2 + ["b"] * 3
    assert ids_in(catalog, table, row_filter="data == 'a'") == [10, 12]

    load(catalog, table).append(pa.table({"id": [3], "data": ["b"]}))
    assert ids_in(catalog, table) == [0, 1, 2, 3, 10, 12, 20, 21, 22]


@sqlite_only
def test_row_ids_are_kept_and_new_rows_get_others(client, namespace, storage):
    table = client.create_table("ns", "t", version=3)
    for ids in ((1, 2), (3,), (4, 5, 6)):
        upload(table, with_ids(*ids))
    before = live_entries(storage, table)
    assert sorted(entry["first_row_id"] for entry in before) == [0, 2, 3]
    run_job(table, TASK)
    assert live_entries(storage, table) == before
    assert upload(table, with_ids(7))["first-row-id"] >= 6


@sqlite_only
@pytest.mark.parametrize("version", [2, 3])
def test_every_delete_still_applies_to_the_same_files(client, namespace, storage, version):
    columns = {"id": "long", "kind": "string"}
    writer = Writer.create(client, storage, columns, ("kind", "identity"), version=version)
    for number, kind in enumerate("abab"):
        writer.commit([writer.file(f"f{number}", {"id": [1, 2], "kind": [kind, kind]})])
        by_position = (
            writer.vector("vectors", f"f{number}", 4 + 40 * number, [kind])
            if version == 3
            else writer.position_deletes(f"p{number}", [kind])
        )
        writer.commit([by_position, writer.equality_deletes(f"e{number}", {"id": [1]}, [kind])])
    writer.change_spec()
    writer.commit([writer.file("late", {"id": [1]})])

    def deletes_by_file():
        (page,) = plan_pages(writer.table)
        deletes = [sorted(map(str, each.items())) for each in page["delete-files"]]
        return {
            task["data-file"]["file-path"]: sorted(
                deletes[index] for index in task.get("delete-file-references", [])
            )
            for task in page["file-scan-tasks"]
        }

    before, entries = deletes_by_file(), live_entries(storage, writer.table)
    assert len(before[writer.path("f0")]) == (4 if version == 2 else 3)
    assert run_job(writer.table, TASK)["manifests-kept"] == 1
    rows = rows_of(storage, head_of(writer.table))
    assert sorted((row["partition_spec_id"], row["content"]) for row in rows) == [
        (0, 0),
        (0, 1),
        (1, 0),
    ]
    assert deletes_by_file() == before
    after = live_entries(storage, writer.table)
    assert [{k: v for k, v in entry.items() if k != "first_row_id"} for entry in after] == entries


@sqlite_only
def test_manifests_are_of_the_target_size_and_a_filter_needs_few(client, namespace, storage):
    target = 8000
    table = by_data(client, {TARGET: str(target)})
    for commit in range(4):
        names = (f"{(commit * 500 + n) * 0x9E3779B97F4A7C15 % 2**64:x}" for n in range(500))
        files = [described(name, partition=[f"k{n % 50:02}"]) for n, name in enumerate(names)]
        write_snapshot(table, add=files)
    before = live_entries(storage, table)
    assert "overlap" in ok(client.get(f"{table.own_path}/health"))["tasks"][0]["reason"]

    run_job(table, TASK)
    rows = rows_of(storage, head_of(table))
    assert len(rows) > 3
    assert all(0.9 * target < row["manifest_length"] < 1.02 * target for row in rows[:-1])
    ranges = [row["partitions"][0] for row in rows]
    assert all(a["upper_bound"] <= b["lower_bound"] for a, b in itertools.pairwise(ranges))
    assert live_entries(storage, table) == before
    assert run_job(table, TASK)["manifests-replaced"] == 0


@sqlite_only
def test_a_dry_run_and_a_run_with_nothing_to_gain_write_nothing(table, storage):
    assert run_job(table, TASK)["manifests-kept"] == 0
    append_each(table, "a")
    assert run_job(table, TASK)["manifests-kept"] == 1
    assert len(table.metadata()["snapshots"]) == 1

    append_each(table, "b", "c")
    files = storage.list()
    result = run_job(table, TASK, dry_run=True)
    assert (result["manifests-replaced"], result["manifests-created"]) == (3, 1)
    assert "snapshot-id" not in result
    assert storage.list() == files


@sqlite_only
def test_a_missing_manifest_fails_the_job_and_changes_nothing(table, storage):
    append_each(table, "a", "b", "c")
    lost = rows_of(storage, head_of(table))[1]["manifest_path"]
    storage.delete(lost)
    files = storage.list()
    failed_job(table, TASK, lost, "missing")
    assert storage.list() == files


@sqlite_only
def test_a_table_of_an_old_writer(client, namespace, storage, samples):
    metadata_file = "iceberg_v1_deprecated/default/legacy_v1/metadata/v2.metadata.json"
    table = register_copy(client, storage, samples, metadata_file)
    partition = listed(table, "files")[0]["partition"]
    write_snapshot(table, add=[described("new", partition=partition)])
    before = live_entries(storage, table)
    assert run_job(table, TASK)["manifests-created"] == 1
    after = live_entries(storage, table)
    assert len(after) == 3
    assert all(new.items() <= old.items() for new, old in zip(after, before, strict=True))


@pytest.fixture
def held(backend, s3_proxy):
    """A table, and a way to make one change while each attempt stores its first manifest."""
    table_client = backend.start("--job-workers", "0").client
    table_client.create_namespace("ns")
    table = table_client.create_table("ns", "t", version=2)
    worker = backend.start(s3_proxy=s3_proxy)

    def rewrite_during(*changes):
        rules = [s3_proxy.on(r"PUT .*-m0\.avro", "hold") for _ in changes]
        job = start_job(table.on(worker), TASK)
        for rule, change in zip(rules, changes, strict=True):
            wait_until(lambda rule=rule: rule.hits, "the new manifest")
            change(job)
            rule.release()
        return finished(table.client, job)

    return table, rewrite_during


@pytest.mark.postgres
def test_an_append_meanwhile_is_kept_and_a_removal_starts_it_again(held, storage):
    table, rewrite_during = held
    append_each(table, "a", "b", "c")
    job = rewrite_during(
        lambda _: write_snapshot(table, remove=["s3://lake/b"]), lambda _: append_each(table, "d")
    )
    assert (job["state"], job["result"]["attempts"]) == ("done", 2)
    assert names_in(table) == ["a", "c", "d"]
    assert len(rows_of(storage, head_of(table))) == 2
    assert not unused_files(storage, table.metadata())


@pytest.mark.postgres
def test_manifests_that_writers_keep_replacing_are_left_to_them(held, storage):
    table, rewrite_during = held
    append_each(table, "a", "b", "c")
    write_snapshot(table, add=[described(name) for name in "wxyz"])
    removals = [
        lambda _, n=name: write_snapshot(table, remove=[f"s3://lake/{n}"]) for name in "xyz"
    ]
    result = rewrite_during(*removals)["result"]
    assert (result["attempts"], result["manifests-replaced"], result["manifests-skipped"]) == (
        3,
        3,
        1,
    )
    assert names_in(table) == ["a", "b", "c", "w"]
    assert not unused_files(storage, table.metadata())


@sqlite_only
def test_it_finishes_among_appends_that_merge_manifests(client, namespace, storage):
    properties = {"commit.manifest.min-count-to-merge": "4"}
    table = client.create_table("ns", "t", version=3, properties=properties)
    is_over = threading.Event()

    def work(number):
        if number == 0:
            try:
                return [run_job(table, TASK) for _ in range(5)] and []
            finally:
                is_over.set()
        names = []
        while not is_over.is_set() and len(names) < 100:
            names.append(f"{number}-{len(names)}")
            append_each(table, names[-1])
        return names

    appended = sorted(itertools.chain(*in_parallel(work, range(4))))
    assert names_in(table) == appended
    row_ids = {entry["first_row_id"] for entry in live_entries(storage, table)}
    assert len(row_ids) == len(appended)
