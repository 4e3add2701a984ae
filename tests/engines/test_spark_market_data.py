"""A market-data job in Spark. Every expected value is computed here, in plain Python."""

import random
from collections import Counter, defaultdict, namedtuple
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.transforms import BucketTransform
from pyiceberg.types import StringType

from engines.rows import rows_of
from support.client import ok

Bar = namedtuple("Bar", "symbol ts open high low close volume revision")

SYMBOLS = [f"S{number:04}" for number in range(1000)]
HOURS = [datetime(2024, 1, 30, 22, tzinfo=UTC) + timedelta(hours=hour) for hour in range(4)]
BUCKETS = 4
PRICE = pa.decimal128(12, 2)
FEED_TYPES = [pa.string(), pa.timestamp("us", "UTC"), *[PRICE] * 4, pa.int64(), pa.int32()]
FEED_SCHEMA = pa.schema(zip(Bar._fields, FEED_TYPES, strict=True))
MERGE_ON_READ = ", ".join(
    f"'write.{command}.mode' = 'merge-on-read'" for command in ("delete", "update", "merge")
)


def make_feeds():
    """For each hour, its ten-minute bars and some corrections to those of the hour before."""
    chance = random.Random(3)

    def bar(symbol, ts, revision):
        low, *inner, high = sorted(Decimal(chance.randint(1000, 99999)) / 100 for _ in range(4))
        chance.shuffle(inner)
        return Bar(symbol, ts, inner[0], high, low, inner[1], chance.randint(1, 10000), revision)

    feeds, previous = [], []
    for hour in HOURS:
        times = [hour + timedelta(minutes=minute) for minute in range(0, 60, 10)]
        fresh = [bar(symbol, ts, 0) for symbol in SYMBOLS for ts in times]
        feeds.append(fresh + [bar(b.symbol, b.ts, 1) for b in previous if chance.random() < 0.05])
        previous = fresh
    return feeds


FEEDS = make_feeds()
LAST_HOUR = len(HOURS) - 1


def bars_after(hour):
    latest = {(bar.symbol, bar.ts): bar for feed in FEEDS[: hour + 1] for bar in feed}
    return sorted(latest.values())


BARS = bars_after(LAST_HOUR)


def grouped(bars, key):
    groups = defaultdict(list)
    for bar in bars:
        groups[key(bar)].append(bar)
    return groups


def daily_volumes(bars):
    days = grouped(bars, lambda bar: (bar.symbol, bar.ts.date()))
    return sorted((*key, sum(bar.volume for bar in group)) for key, group in days.items())


def rows_by_partition(bars):
    bucket = BucketTransform(BUCKETS).transform(StringType())
    return Counter((bar.ts.date(), bucket(bar.symbol)) for bar in bars)


def create_bars(spark, name, properties=MERGE_ON_READ):
    spark.run(f"""
        CREATE TABLE {name} (
            symbol string NOT NULL, ts timestamp NOT NULL, open decimal(12, 2),
            high decimal(12, 2), low decimal(12, 2), close decimal(12, 2),
            volume bigint, revision int)
        USING iceberg PARTITIONED BY (days(ts), bucket({BUCKETS}, symbol))
        TBLPROPERTIES ({properties})""")


def merge(spark, name, hour):
    spark.run(f"""
        MERGE INTO {name} bars USING feed_{hour} feed
        ON bars.symbol = feed.symbol AND bars.ts = feed.ts
        WHEN MATCHED AND feed.revision > bars.revision THEN UPDATE SET *
        WHEN NOT MATCHED THEN INSERT *""")


def read(spark, source):
    return sorted(spark.run(f"SELECT * FROM {source}"))


@pytest.fixture(scope="module", autouse=True)
def feeds(spark, tmp_path_factory):
    """Each hour's feed as the temporary view `feed_HOUR`."""
    folder = tmp_path_factory.mktemp("feeds")
    for hour, feed in enumerate(FEEDS):
        path = f"{folder}/{hour}.parquet"
        pq.write_table(pa.Table.from_pylist([bar._asdict() for bar in feed], FEED_SCHEMA), path)
        spark.session.read.parquet(path).createOrReplaceTempView(f"feed_{hour}")


@pytest.fixture(scope="module")
def history(spark, server, feeds):
    """Runs the hourly job into market.bars, which tests only read. Gives each hour's snapshot."""
    spark.run("CREATE NAMESPACE market")
    create_bars(spark, "market.bars")
    for hour in range(len(HOURS)):
        merge(spark, "market.bars", hour)
    return server.client.table("market", "bars").metadata()["snapshots"]


@pytest.fixture
def two_hours(spark, namespace):
    """The name of a table to change, which holds the first two hours."""
    name = f"{namespace}.bars"
    create_bars(spark, name)
    merge(spark, name, 0)
    merge(spark, name, 1)
    return name


def test_hourly_merges_keep_the_latest_revision_of_each_bar(spark, catalog, history):
    assert len(BARS) == 24_000
    assert read(spark, "market.bars") == BARS
    assert sorted(rows_of(catalog.load_table("market.bars").scan().to_arrow())) == BARS


def test_a_merge_is_safe_to_rerun_even_after_a_later_one(spark, two_hours):
    merge(spark, two_hours, 1)
    merge(spark, two_hours, 0)
    assert read(spark, two_hours) == bars_after(1)


def test_filters_on_plain_columns_find_one_hidden_partition(spark, catalog, history):
    condition = "symbol = 'S0042' AND ts >= '2024-01-31T00:00:00+00:00'"
    expected = [bar for bar in BARS if bar.symbol == "S0042" and bar.ts >= HOURS[2]]
    assert read(spark, f"market.bars WHERE {condition}") == expected

    tasks = catalog.load_table("market.bars").scan(condition).plan_files()
    [(day, bucket)] = rows_by_partition(expected)
    folders = {tuple(task.file.file_path.split("/")[-3:-1]) for task in tasks}
    assert folders == {(f"ts_day={day}", f"symbol_bucket={bucket}")}


def test_window_functions_fill_a_second_table_by_ctas(spark, namespace, history):
    spark.run(f"""
        CREATE TABLE {namespace}.signals USING iceberg PARTITIONED BY (days(ts)) AS
        SELECT symbol, ts,
               close - lag(close) OVER by_time AS change,
               max(high) OVER (PARTITION BY symbol ORDER BY ts ROWS 5 PRECEDING) AS hour_high,
               sum(volume) OVER by_time AS running_volume
        FROM market.bars WINDOW by_time AS (PARTITION BY symbol ORDER BY ts)""")

    expected = [
        (
            bar.symbol,
            bar.ts,
            bar.close - series[at - 1].close if at else None,
            max(earlier.high for earlier in series[max(0, at - 5) : at + 1]),
            sum(earlier.volume for earlier in series[: at + 1]),
        )
        for series in grouped(BARS, lambda bar: bar.symbol).values()
        for at, bar in enumerate(series)
    ]
    assert read(spark, f"{namespace}.signals") == expected


def test_replace_table_changes_the_schema_and_keeps_the_history(spark, client, namespace, history):
    name, table = f"{namespace}.summary", client.table(namespace, "summary")
    spark.run(f"""
        CREATE TABLE {name} USING iceberg AS
        SELECT symbol, max(high) AS high FROM market.bars GROUP BY symbol""")
    before = table.metadata()
    spark.run(f"""
        REPLACE TABLE {name} USING iceberg PARTITIONED BY (day) AS
        SELECT symbol, date(ts) AS day, sum(volume) AS volume FROM market.bars GROUP BY ALL""")

    assert read(spark, name) == daily_volumes(BARS)
    assert table.metadata()["table-uuid"] == before["table-uuid"]
    by_symbol = grouped(BARS, lambda bar: bar.symbol)
    highs = [(symbol, max(bar.high for bar in bars)) for symbol, bars in by_symbol.items()]
    assert read(spark, f"{name} VERSION AS OF {before['current-snapshot-id']}") == highs


def test_a_branch_is_audited_and_then_published(spark, two_hours):
    spark.run(f"ALTER TABLE {two_hours} CREATE TAG close_of_day")
    spark.run(f"ALTER TABLE {two_hours} CREATE BRANCH audit")
    merge(spark, f"{two_hours}.branch_audit", 2)
    assert read(spark, f"{two_hours} VERSION AS OF 'audit'") == bars_after(2)
    assert read(spark, two_hours) == bars_after(1)

    spark.run(f"CALL system.fast_forward('{two_hours}', 'main', 'audit')")
    spark.run(f"ALTER TABLE {two_hours} DROP BRANCH audit")
    assert read(spark, two_hours) == bars_after(2)
    assert read(spark, f"{two_hours} VERSION AS OF 'close_of_day'") == bars_after(1)
    refs = spark.run(f"SELECT name, type FROM {two_hours}.refs ORDER BY name")
    assert refs == [("close_of_day", "TAG"), ("main", "BRANCH")]


def test_a_view_is_created_replaced_renamed_and_dropped(spark, namespace, history):
    def views():
        return [row[1] for row in spark.run(f"SHOW VIEWS IN {namespace}") if not row[2]]

    query = "SELECT symbol, date(ts) AS day, sum(volume) AS volume FROM market.bars"
    spark.run(f"CREATE VIEW {namespace}.daily AS {query} GROUP BY symbol, day")
    assert read(spark, f"{namespace}.daily") == daily_volumes(BARS)

    spark.run(f"""
        CREATE OR REPLACE VIEW {namespace}.daily AS
        {query} WHERE revision > 0 GROUP BY symbol, day""")
    spark.run(f"ALTER VIEW {namespace}.daily RENAME TO {namespace}.corrected")
    assert views() == ["corrected"]
    assert read(spark, f"{namespace}.corrected") == daily_volumes(b for b in BARS if b.revision)

    spark.run(f"DROP VIEW {namespace}.corrected")
    assert views() == []


def test_metadata_tables_describe_the_job(spark, storage, history):
    ids = [snapshot["snapshot-id"] for snapshot in history]
    ancestry = spark.run("SELECT snapshot_id, parent_id FROM market.bars.history ORDER BY 1")
    assert ancestry == sorted(zip(ids, [None, *ids], strict=False))
    added = spark.run("""
        SELECT int(summary['added-records']) FROM market.bars.snapshots ORDER BY committed_at""")
    assert added == [(len(feed),) for feed in FEEDS]

    written = [bar for feed in FEEDS for bar in feed]
    superseded = rows_by_partition(bar for bar in written if bar.revision)
    partitions = spark.run("""
        SELECT partition.ts_day, partition.symbol_bucket, record_count, position_delete_record_count
        FROM market.bars.partitions""")
    assert sorted(partitions) == sorted(
        (*key, count, superseded[key]) for key, count in rows_by_partition(written).items()
    )

    named = spark.run("""
        SELECT file_path FROM market.bars.all_files
        UNION SELECT path FROM market.bars.all_manifests
        UNION SELECT manifest_list FROM market.bars.snapshots
        UNION SELECT file FROM market.bars.metadata_log_entries""")
    assert sorted(path for (path,) in named) == storage.list(f"{storage.root}/market")


def test_time_travel_by_snapshot_and_by_time(spark, history):
    assert len(history) == len(HOURS)
    for hour, snapshot in enumerate(history):
        by_id = f"VERSION AS OF {snapshot['snapshot-id']}"
        by_time = f"TIMESTAMP AS OF timestamp_millis({snapshot['timestamp-ms']})"
        assert read(spark, f"market.bars {by_id}") == bars_after(hour)
        assert read(spark, f"market.bars {by_time}") == bars_after(hour)


def test_a_bad_update_is_rolled_back_and_the_job_goes_on(spark, client, namespace, two_hours):
    table = client.table(namespace, "bars")
    first, second = (snapshot["snapshot-id"] for snapshot in table.metadata()["snapshots"])
    spark.run(f"UPDATE {two_hours} SET close = 0 WHERE symbol < 'S0100'")
    assert spark.value(f"SELECT count(*) FROM {two_hours} WHERE close = 0") == 100 * 12

    spark.run(f"CALL system.rollback_to_snapshot('{two_hours}', {second})")
    assert read(spark, two_hours) == bars_after(1)

    ok(client.post(f"{table.own_path}/rollback", {"snapshot-id": first}))
    assert read(spark, two_hours) == bars_after(0)
    merge(spark, two_hours, 1)
    assert read(spark, two_hours) == bars_after(1)


def test_rewrite_data_files_leaves_one_file_for_each_partition(spark, two_hours):
    assert spark.value(f"SELECT count(*) FROM {two_hours}.data_files") > BUCKETS
    spark.run(f"""
        CALL system.rewrite_data_files(table => '{two_hours}',
                                       options => map('rewrite-all', 'true'))""")
    spark.run(f"""
        CALL system.expire_snapshots(table => '{two_hours}',
                                     older_than => TIMESTAMP '2200-01-01 00:00:00')""")

    files = spark.run(f"""
        SELECT partition.ts_day, partition.symbol_bucket, record_count
        FROM {two_hours}.data_files""")
    expected = rows_by_partition(bars_after(1))
    assert sorted(files) == sorted((*key, count) for key, count in expected.items())
    assert spark.run(f"SELECT operation FROM {two_hours}.snapshots") == [("replace",)]
    assert read(spark, two_hours) == bars_after(1)


def test_version_3_merges_use_deletion_vectors_and_keep_row_ids(spark, catalog, namespace):
    name = f"{namespace}.bars"
    create_bars(spark, name, f"'format-version' = '3', {MERGE_ON_READ}")
    merge(spark, name, 0)
    row_ids = spark.run(f"SELECT symbol, ts, _row_id FROM {name}")
    assert sorted(row[2] for row in row_ids) == list(range(len(FEEDS[0])))

    merge(spark, name, 1)
    spark.run(f"DELETE FROM {name} WHERE symbol = 'S0007'")

    expected = [bar for bar in bars_after(1) if bar.symbol != "S0007"]
    assert read(spark, name) == expected
    assert sorted(rows_of(catalog.load_table(name).scan().to_arrow())) == expected
    vectors = spark.run(
        f"SELECT file_format, sum(record_count) FROM {name}.delete_files GROUP BY 1"
    )
    assert vectors == [("PUFFIN", len(FEEDS[0]) + len(FEEDS[1]) - len(expected))]
    after = spark.run(f"SELECT symbol, ts, _row_id FROM {name}")
    assert {row for row in row_ids if row[0] != "S0007"} <= set(after)
    assert len({row[2] for row in after}) == len(expected)
