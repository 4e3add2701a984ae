"""Many writers append to one table at once."""

import itertools
import threading

import pytest
from pyiceberg.exceptions import CommitFailedException

from engines.rows import listed, numbered, rows_of, sql_name
from support.processes import in_parallel
from support.writers import upload_concurrently

REBASED = "growler_rebased_appends_total"
NO_RETRIES = {"commit.retry.num-retries": "0"}
REBASING = NO_RETRIES | {"growler.rebase-appends": "true"}

# Engines start to merge manifests at 100, which changes what a rebase has to pick apart.
APPENDS = 130
APPENDS_OF_EACH_WRITER = 15
ROWS = 3


def test_2000_uploads_through_two_replicas_are_each_read_once(
    spark, client, replica, catalog, storage, namespace
):
    table = client.create_table(namespace, "t")
    replies = upload_concurrently([table, table.on(replica)], appends=2000, writers=32)

    expected = [(number, str(number)) for number in range(2000)]
    assert sorted(spark.run(f"SELECT * FROM {sql_name(table)}")) == expected
    assert sorted(rows_of(catalog.load_table((namespace, "t")).scan().to_arrow())) == expected

    snapshots = spark.run(f"SELECT snapshot_id FROM {sql_name(table)}.snapshots")
    assert sorted(snapshots) == sorted((reply["snapshot"]["snapshot-id"],) for reply in replies)
    live = sorted(file["file-path"] for file in listed(table, "files"))
    assert storage.list(f"{table.metadata()['location']}/data") == live


def pyiceberg_writer(server, table):
    loaded = server.catalog().load_table((table.namespace, table.name))
    return lambda ids, name: loaded.append(numbered(ids, name))


def spark_writer(spark, table):
    own = spark.another()
    return lambda ids, name: own.run(f"""
        INSERT INTO {sql_name(table)}
        SELECT id, '{name}' FROM range({ids.start}, {ids.stop}, 1, 1)""")


def append_at_once(writers):
    """Keeps every writer going until all have done their share. Returns the rows written."""
    tickets, counts, written = itertools.count(), dict.fromkeys(writers, 0), []
    start, stop = threading.Barrier(len(writers)), threading.Event()

    def write(name):
        start.wait()
        try:
            while not stop.is_set() and (
                sum(counts.values()) < APPENDS or counts[name] < APPENDS_OF_EACH_WRITER
            ):
                first = next(tickets) * ROWS
                writers[name](range(first, first + ROWS), name)
                written.extend((number, name) for number in range(first, first + ROWS))
                counts[name] += 1
        except BaseException:
            stop.set()
            raise

    in_parallel(write, writers)
    return sorted(written)


@pytest.mark.parametrize(("version", "pyiceberg_writers"), [(2, 4), (3, 0)], ids=["v2", "v3"])
def test_rebased_appends_never_fail(spark, server, catalog, namespace, version, pyiceberg_writers):
    table = server.client.create_table(namespace, "t", version=version, properties=REBASING)
    name = sql_name(table)
    writers = {f"spark-{n}": spark_writer(spark, table) for n in range(2)}
    writers |= {f"pyiceberg-{n}": pyiceberg_writer(server, table) for n in range(pyiceberg_writers)}
    rebased_before = server.client.metric(REBASED)

    written = append_at_once(writers)

    appends = len(written) // ROWS
    rebased = server.client.metric(REBASED) - rebased_before
    print(f"{rebased:.0f} of {appends} appends were rebased")
    assert 0 < rebased < appends
    assert sorted(spark.run(f"SELECT * FROM {name}")) == written
    assert sorted(rows_of(catalog.load_table((namespace, "t")).scan().to_arrow())) == written

    snapshots = table.metadata()["snapshots"]
    ids = [snapshot["snapshot-id"] for snapshot in snapshots]
    assert [snapshot.get("parent-snapshot-id") for snapshot in snapshots] == [None, *ids[:-1]]
    totals = [int(snapshot["summary"]["total-records"]) for snapshot in snapshots]
    assert totals == list(range(ROWS, len(written) + 1, ROWS))

    # Writers delete what they wrote and did not commit. Every snapshot must be whole after that.
    manifests = spark.run(f"""
        SELECT count(*), sum(added_data_files_count + existing_data_files_count)
        FROM {name}.all_manifests GROUP BY reference_snapshot_id ORDER BY 2""")
    assert [files for _, files in manifests] == list(range(1, appends + 1))
    assert spark.value(f"SELECT count(DISTINCT file_path) FROM {name}.all_data_files") == appends
    assert manifests[-1][0] < 99 <= max(count for count, _ in manifests)

    if version == 3:
        row_ids = spark.run(f"SELECT _row_id, _last_updated_sequence_number FROM {name} ORDER BY 1")
        assert len({row_id for row_id, _ in row_ids}) == len(written)
        assert row_ids == [
            (snapshot["first-row-id"] + at, snapshot["sequence-number"])
            for snapshot in snapshots
            for at in range(ROWS)
        ]


def overtaken_by_spark(spark, catalog, table):
    """A PyIceberg table that has not seen Spark's append."""
    stale = catalog.load_table((table.namespace, table.name))
    stale.append(numbered([1], "pyiceberg"))
    spark_writer(spark, table)(range(2, 3), "spark")
    return stale


def test_an_overwrite_that_lost_the_race_is_not_rebased(spark, client, catalog, namespace):
    table = client.create_table(namespace, "t", properties=REBASING)
    stale = overtaken_by_spark(spark, catalog, table)
    statuses = []
    catalog._session.hooks["response"].append(lambda reply, **_: statuses.append(reply.status_code))

    with pytest.raises(CommitFailedException):
        stale.overwrite(numbered([3], "overwrite"))

    assert statuses[0] == 409
    assert sorted(spark.run(f"SELECT * FROM {sql_name(table)}")) == [(1, "pyiceberg"), (2, "spark")]


def test_an_append_that_lost_the_race_fails_while_rebasing_is_off(
    spark, client, catalog, namespace
):
    table = client.create_table(namespace, "t", properties=NO_RETRIES)
    stale = overtaken_by_spark(spark, catalog, table)

    with pytest.raises(CommitFailedException):
        stale.append(numbered([3], "late"))

    assert sorted(spark.run(f"SELECT * FROM {sql_name(table)}")) == [(1, "pyiceberg"), (2, "spark")]
