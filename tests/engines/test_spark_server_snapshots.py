"""Spark and the server take turns to write the snapshots of one table."""

from datetime import date

import pyarrow as pa
import pytest

from engines.rows import numbered, rows_of, sql_name, upload
from support.data_files import listed, parquet
from support.manifests import write_snapshot

SPARK_TOTALS = {
    "spec-id": "spec_id",
    "file-count": "file_count",
    "record-count": "record_count",
    "size-in-bytes": "total_data_file_size_in_bytes",
    "position-delete-file-count": "position_delete_file_count",
    "position-delete-record-count": "position_delete_record_count",
    "equality-delete-file-count": "equality_delete_file_count",
    "equality-delete-record-count": "equality_delete_record_count",
}

# A snapshot's summary, and the same number counted by Spark in the snapshot's manifests.
SUMMARY_TOTALS = {
    "total-data-files": "count_if(content = 0)",
    "total-delete-files": "count_if(content > 0)",
    "total-records": "sum(if(content = 0, record_count, 0))",
    "total-position-deletes": "sum(if(content = 1, record_count, 0))",
}


def insert(spark, table, ids, data):
    spark.run(f"""
        INSERT INTO {sql_name(table)}
        SELECT id, '{data}' FROM range({ids.start}, {ids.stop}, 1, 1)""")


def read(spark, table, columns="id, data", version=None):
    as_of = f"VERSION AS OF {version}" if version else ""
    return spark.run(f"SELECT {columns} FROM {sql_name(table)} {as_of} ORDER BY id")


def rows(ids, data):
    return [(number, data) for number in ids]


def file_of(spark, table, number):
    return spark.value(f"SELECT _file FROM {sql_name(table)} WHERE id = {number}")


def lineage(spark, table):
    """For each `id`, the row's id and the sequence number of its last update."""
    found = read(spark, table, "id, _row_id, _last_updated_sequence_number")
    return {number: tuple(rest) for number, *rest in found}


def as_json(value):
    return value.isoformat() if isinstance(value, date) else value


def assert_same_partitions(spark, table):
    """Spark gives each partition the fields of all specs, and the server those of its own."""
    specs = {spec["spec-id"]: spec["fields"] for spec in table.metadata()["partition-specs"]}
    expected = []
    for row in spark.arrow(f"SELECT * FROM {sql_name(table)}.partitions").to_pylist():
        totals = {ours: row.get(theirs, 0) for ours, theirs in SPARK_TOTALS.items()}
        values = [as_json(row["partition"][field["name"]]) for field in specs[totals["spec-id"]]]
        expected.append(totals | {"partition": values})

    def by_partition(partitions):
        return sorted(partitions, key=lambda found: (found["spec-id"], repr(found["partition"])))

    assert expected
    assert by_partition(listed(table, "partitions")) == by_partition(expected)


def assert_right_totals(spark, table, snapshot):
    [counted] = spark.run(
        f"SELECT {', '.join(SUMMARY_TOTALS.values())} FROM {sql_name(table)}.files"
    )
    assert tuple(int(snapshot["summary"][name]) for name in SUMMARY_TOTALS) == counted


@pytest.mark.parametrize("version", [1, 2, 3])
def test_spark_reads_and_extends_what_the_server_wrote(spark, client, storage, namespace, version):
    table = client.create_table(namespace, "t", version=version)
    first = upload(table, numbered(range(10), "uploaded"))
    folder = f"{table.metadata()['location']}/data"
    path = storage.write(f"{folder}/added.parquet", parquet(numbered(range(10, 20), "added")))
    write_snapshot(table, add=[path])
    expected = rows(range(10), "uploaded") + rows(range(10, 20), "added")
    assert read(spark, table) == expected

    insert(spark, table, range(20, 30), "spark")
    assert_right_totals(spark, table, upload(table, numbered(range(30, 40), "again")))
    expected += rows(range(20, 30), "spark") + rows(range(30, 40), "again")
    assert read(spark, table) == expected

    spark.run(f"UPDATE {sql_name(table)} SET data = 'updated' WHERE id = 3")
    expected[3] = (3, "updated")
    assert_right_totals(spark, table, write_snapshot(table, remove=[path]))
    del expected[10:20]
    assert read(spark, table) == expected
    assert_same_partitions(spark, table)

    spark.run(f"CALL system.rewrite_manifests('{sql_name(table)}')")
    upload(table, numbered([40], "last"))
    assert read(spark, table) == [*expected, (40, "last")]
    assert read(spark, table, version=first["snapshot-id"]) == rows(range(10), "uploaded")
    assert table.metadata()["format-version"] == version


@pytest.mark.parametrize("merge_at", [100, 2], ids=["separate-manifests", "merged-manifests"])
def test_rows_get_ids_in_commit_order_and_keep_them(spark, client, namespace, merge_at):
    properties = {"commit.manifest.min-count-to-merge": str(merge_at)}
    table = client.create_table(namespace, "t", version=3, properties=properties)
    expected = {}
    for turn, writer in enumerate(["server", "server", "spark", "server", "server", "spark"]):
        ids, first_row_id = range(turn * 10, turn * 10 + 10), table.metadata()["next-row-id"]
        if writer == "server":
            upload(table, numbered(ids, writer))
        else:
            insert(spark, table, ids, writer)
        expected |= {number: (first_row_id + at, turn + 1) for at, number in enumerate(ids)}
        assert lineage(spark, table) == expected
    assert len({row_id for row_id, _ in expected.values()}) == 60

    write_snapshot(table, remove=[file_of(spark, table, 10)])
    expected = {number: found for number, found in expected.items() if number // 10 != 1}
    assert lineage(spark, table) == expected

    spark.run(f"UPDATE {sql_name(table)} SET data = 'updated' WHERE id = 35")
    expected[35] = (expected[35][0], table.metadata()["last-sequence-number"])
    last = upload(table, numbered([60], "server"))
    expected[60] = (last["first-row-id"], last["sequence-number"])
    assert lineage(spark, table) == expected
    assert len({row_id for row_id, _ in expected.values()}) == len(expected)


def test_the_first_append_after_an_upgrade_gives_older_rows_their_ids(spark, client, namespace):
    table = client.create_table(namespace, "t", version=1)
    for version in (2, 3):
        start = (version - 2) * 20
        upload(table, numbered(range(start, start + 10), "server"))
        insert(spark, table, range(start + 10, start + 20), "spark")
        spark.run(f"ALTER TABLE {sql_name(table)} SET TBLPROPERTIES ('format-version' = {version})")

    upload(table, numbered(range(40, 50), "server"))
    assigned = lineage(spark, table)
    assert sorted(row_id for row_id, _ in assigned.values()) == list(range(50))
    assert [assigned[number][1] for number in range(0, 50, 10)] == [0, 0, 1, 2, 3]

    insert(spark, table, range(50, 51), "spark")
    assert lineage(spark, table) == assigned | {50: (50, 4)}


@pytest.mark.parametrize(
    ("version", "granularity", "delete_format"),
    [(2, "file", "PARQUET"), (2, "partition", "PARQUET"), (3, "file", "PUFFIN")],
    ids=["position-deletes-by-file", "position-deletes-by-partition", "deletion-vectors"],
)
def test_the_server_changes_a_table_that_has_deletes(
    spark, client, catalog, storage, namespace, version, granularity, delete_format
):
    table = client.table(namespace, "t")
    name = sql_name(table)
    spark.run(f"""
        CREATE TABLE {name} (id bigint, data string) USING iceberg PARTITIONED BY (data)
        TBLPROPERTIES ('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read',
                       'write.delete.granularity' = '{granularity}',
                       'commit.manifest.min-count-to-merge' = '3')""")
    live = {}

    def check(snapshot):
        assert read(spark, table) == sorted(live.items())
        assert_same_partitions(spark, table)
        assert_right_totals(spark, table, snapshot)

    for ids, data in [(range(10), "a"), (range(10, 20), "a"), (range(20, 30), "b")]:
        insert(spark, table, ids, data)
        live |= dict.fromkeys(ids, data)
    spark.run(f"DELETE FROM {name} WHERE id % 3 = 0")
    live = {number: data for number, data in live.items() if number % 3}
    assert spark.run(f"SELECT DISTINCT file_format FROM {name}.delete_files") == [(delete_format,)]

    live |= dict.fromkeys(range(30, 40), "a")
    check(upload(table, numbered(range(30, 40), "a")))

    # Its neighbour's deletes may be in the same file as its own, and must stay.
    first_file = file_of(spark, table, 1)
    live = {number: data for number, data in live.items() if number >= 10}
    check(write_snapshot(table, remove=[first_file]))

    spark.run(f"DELETE FROM {name} WHERE id IN (11, 31)")
    live = {number: data for number, data in live.items() if number not in (11, 31)}
    kept = numbered([number for number, data in live.items() if data == "b"], "b")
    metadata = table.metadata()
    compacted = write_snapshot(
        table,
        operation="replace",
        parent_snapshot_id=metadata["current-snapshot-id"],
        remove=[file_of(spark, table, 20)],
        add=[storage.write(f"{metadata['location']}/data/compacted.parquet", parquet(kept))],
    )
    check(compacted)
    scanned = catalog.load_table((namespace, "t")).scan().to_arrow()
    assert sorted(rows_of(scanned)) == sorted(live.items())

    # Deletes apply to older files only, so the file comes back whole. PyIceberg 0.12 goes by path
    # alone once it has read a delete file, and so cannot check this.
    live |= dict.fromkeys(range(10), "a")
    check(write_snapshot(table, add=[first_file]))

    spark.run(f"""
        CALL system.rewrite_data_files(table => '{name}', options => map('rewrite-all', 'true'))""")
    assert read(spark, table) == sorted(live.items())
    assert_same_partitions(spark, table)


def test_partitions_equal_sparks_for_every_transform_and_across_specs(spark, client, namespace):
    table = client.table(namespace, "t")
    name = sql_name(table)
    spark.run(f"""
        CREATE TABLE {name} (id bigint, word string, day date, ts timestamp, seen timestamp)
        USING iceberg PARTITIONED BY (bucket(2, id), truncate(2, word), years(day), days(ts))
        TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')""")
    select = """
        SELECT id, element_at(array('œuf', 'a/b', NULL), int(id % 3) + 1),
               date_add(DATE '1969-12-25', int(id)),
               timestamp_seconds((id - 5) * 9000), timestamp_seconds((id - 25) * 1000)"""
    spark.run(f"INSERT INTO {name} {select} FROM range(20)")
    spark.run(f"ALTER TABLE {name} REPLACE PARTITION FIELD years(day) WITH months(day)")
    spark.run(f"ALTER TABLE {name} ADD PARTITION FIELD hours(seen)")
    spark.run(f"INSERT INTO {name} {select} FROM range(20, 40)")
    spark.run(f"INSERT INTO {name} {select} FROM range(20, 40)")
    spark.run(f"DELETE FROM {name} WHERE id % 4 = 0")
    assert_same_partitions(spark, table)

    # The server must derive from a file's statistics the partition that Spark chose for its row.
    partitions = len(listed(table, "partitions"))
    copy = spark.arrow(f"SELECT * FROM {name} WHERE id = 21 LIMIT 1")
    upload(table, pa.table(copy.to_pydict()))
    assert len(listed(table, "partitions")) == partitions
    assert spark.value(f"SELECT count(*) FROM {name} WHERE id = 21 AND word = 'œuf'") == 3
    assert_same_partitions(spark, table)
