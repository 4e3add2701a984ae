"""The catalog has a real Trino compact its tables, and its advice runs in Spark."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from engines.rows import numbered, sql_name, upload
from support.client import ok
from support.data_files import listed
from support.jobs import run_job
from support.manifests import write_snapshot
from support.writers import one_row

# For each: its columns, its partitioning, and a row in Spark's SQL for each of two partitions.
PARTITIONED = {
    "identity": (
        "s string, i int, l bigint, d date, m decimal(9, 2), b boolean, t timestamp_ntz, "
        "z timestamp, y binary",
        "s, i, l, d, m, b, t, z, y",
        [
            """"it's", -1, 9007199254740993, DATE '1969-12-31', -0.05, true,
               TIMESTAMP_NTZ '2024-02-29 23:59:59.999999', TIMESTAMP '1969-07-20 20:17:40.5',
               X'00ff'""",
            ", ".join(["NULL"] * 9),
        ],
    ),
    "time": (
        "z timestamp, t timestamp_ntz, d date, e date",
        "day(z), hour(t), month(d), year(e)",
        [
            """TIMESTAMP '2024-02-29 23:59:59.999999', TIMESTAMP_NTZ '2024-12-31 23:00:00',
               DATE '2024-12-31', DATE '2024-01-01'""",
            """TIMESTAMP '1969-12-31 00:00:01', TIMESTAMP_NTZ '1969-12-31 23:59:59',
               DATE '1969-12-02', DATE '1969-12-31'""",
        ],
    ),
}


def advice(table):
    """The statements that the table's health advises for compaction, if it does."""
    tasks = ok(table.client.get(f"{table.own_path}/health"))["tasks"]
    return next((task["statements"] for task in tasks if task["task"] == "compact"), None)


def scatter(spark, name, row):
    """Writes the row, after an id, once in each of five files."""
    spark.run(f"INSERT INTO {name} SELECT id, {row} FROM range(0, 5, 1, 5)")


def create(spark, name, columns, partitioning):
    spark.run(f"""
        CREATE TABLE {name} (id bigint, {columns}) USING iceberg PARTITIONED BY ({partitioning})
        TBLPROPERTIES ('write.distribution-mode' = 'none')""")


def read(spark, name):
    return sorted(spark.run(f"SELECT * FROM {name}"), key=repr)


def records_per_file(table):
    return sorted(file["record-count"] for file in listed(table, "files"))


def sent_to_trino(trino, result):
    """The statements of a job that Trino remembers having run to their end."""
    ids = ", ".join(f"'{query_id}'" for query_id in result["queries"])
    found = trino.run(f"""
        SELECT query FROM system.runtime.queries
        WHERE query_id IN ({ids}) AND state = 'FINISHED' AND query LIKE 'ALTER %'""")
    return sorted(query for (query,) in found)


def test_trino_compacts_800_small_files_while_appends_go_on(
    trino, client, replica, storage, namespace
):
    table = client.create_table(namespace, "t")
    folder = f"{table.metadata()['location']}/data"
    paths = [storage.write(f"{folder}/{n}.parquet", one_row(n)) for n in range(800)]
    for start in range(0, 800, 100):
        write_snapshot(table, add=paths[start : start + 100])
    assert advice(table)
    done = threading.Event()

    def append():
        number = 800
        while not done.is_set():
            upload(table.on(replica), numbered([number], str(number)))
            number += 1
        return number

    with ThreadPoolExecutor(1) as pool:
        appender = pool.submit(append)
        try:
            result = run_job(table, "compact")
        finally:
            done.set()
    count = appender.result()

    assert result["small-files"] >= 800
    assert not {file["file-path"] for file in listed(table, "files")} & set(paths)
    assert len(listed(table, "files")) <= 2 + count - 800
    assert records_per_file(table)[0] == 1, "a file that came too late for Trino"
    rows = trino.run(f"SELECT * FROM {namespace}.t ORDER BY id")
    assert rows == [(number, str(number)) for number in range(count)]
    assert run_job(table, "check")["problems"] == []


@pytest.mark.parametrize("kind", PARTITIONED)
def test_trino_takes_the_conditions_that_name_partitions(spark, trino, client, namespace, kind):
    columns, partitioning, rows = PARTITIONED[kind]
    table = client.table(namespace, "t")
    name = sql_name(table)
    create(spark, name, columns, partitioning)
    for row in rows:
        scatter(spark, name, row)
    before = read(spark, name)

    advised = advice(table)["trino"]
    assert all(" WHERE " in statement for statement in advised)
    assert sent_to_trino(trino, run_job(table, "compact")) == sorted(advised)
    assert records_per_file(table) == [5, 5]
    assert read(spark, name) == before
    assert advice(table) is None


def test_buckets_and_an_older_spec_are_compacted_too(spark, trino, client, namespace):
    table = client.table(namespace, "t")
    name = sql_name(table)
    create(spark, name, "data string", "bucket(4, data)")
    scatter(spark, name, "'old'")
    spark.run(f"ALTER TABLE {name} ADD PARTITION FIELD data")
    scatter(spark, name, "'new'")
    before = read(spark, name)

    run_job(table, "compact")
    assert records_per_file(table) == [5, 5]
    assert read(spark, name) == before
    assert advice(table) is None


@pytest.mark.parametrize("engine", ["spark", "trino"])
def test_names_that_need_quoting(spark, trino, client, namespace, engine):
    table = client.table(f"{namespace} it's", """a"b`c'd\\e; --""")
    client.create_namespace(table.namespace)
    name = ".".join(f"`{part.replace('`', '``')}`" for part in (table.namespace, table.name))
    create(spark, name, "`from where` string", "`from where`")
    scatter(spark, name, "'here'")
    before = read(spark, name)

    if engine == "spark":
        spark.run(advice(table)["spark"])
    else:
        advised = advice(table)["trino"]
        assert sent_to_trino(trino, run_job(table, "compact")) == advised
    assert records_per_file(table) == [5]
    assert read(spark, name) == before


@pytest.mark.parametrize("engine", ["spark", "trino"])
def test_deletes_are_folded_in_and_the_advice_ends(spark, trino, client, namespace, engine):
    table = client.create_table(namespace, "t", properties={"write.delete.mode": "merge-on-read"})
    upload(table, numbered(range(10), "x"))
    spark.run(f"DELETE FROM {sql_name(table)} WHERE id < 2")

    if engine == "spark":
        spark.run(advice(table)["spark"])
    else:
        assert advice(table)
        run_job(table, "compact")
    assert records_per_file(table) == [8]
    assert read(spark, sql_name(table)) == [(number, "x") for number in range(2, 10)]
    assert advice(table) is None
