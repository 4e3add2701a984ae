"""PyIceberg reads the same rows whether it plans or the server does."""

import json
import struct
import zlib
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest
from pyiceberg import expressions
from pyiceberg.transforms import BucketTransform, DayTransform, IdentityTransform
from pyiceberg.types import LongType, StringType
from pyroaring import BitMap

from support.data_files import parquet, with_ids
from support.manifests import name_mapping
from support.plans import Writer

pytestmark = [pytest.mark.flags("--plan-page-size", "3"), pytest.mark.usefixtures("namespace")]

ON_SERVER = {"scan-planning-mode": "server"}


@pytest.fixture
def read(server, catalog, database):
    """Reads ns.t both ways, asserts that they agree, and returns the ids."""
    planning = server.catalog(**ON_SERVER)

    def read_both_ways(row_filter="true", **options):
        plans_before = len(database.query("SELECT plan_id FROM plans"))
        scans = [
            each.load_table("ns.t").scan(row_filter, **options) for each in (catalog, planning)
        ]
        theirs, ours = (scan.to_arrow().sort_by("id").to_pylist() for scan in scans)
        assert ours == theirs, row_filter
        assert scans[1].count() == len(theirs), row_filter
        assert len(database.query("SELECT plan_id FROM plans")) == plans_before + 2
        return [row["id"] for row in ours]

    return read_both_ways


def rows(ids, id_type, **more):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    columns = {
        "id": pa.array(ids, id_type),
        "at": [start + timedelta(hours=10 * n) for n in ids],
        "place": [{"zip": n % 4} for n in ids],
    }
    return pa.table(columns | more)


@pytest.mark.sqlite
@pytest.mark.slow
def test_evolved_schemas_and_specs(catalog, read):
    first = rows(range(4), pa.int32(), kind=["hen", "duck"] * 2)
    table = catalog.create_table("ns.t", first.schema)
    assert read() == []
    table.append(first)
    oldest = table.current_snapshot().snapshot_id
    with table.update_spec() as spec:
        spec.add_field("at", DayTransform(), "day")
    table.append(rows(range(4, 8), pa.int32(), kind=["hen", "duck"] * 2))
    with table.update_schema() as schema:
        schema.update_column("id", LongType()).rename_column("kind", "bird")
        schema.add_column("note", StringType())
    with table.update_spec() as spec:
        spec.remove_field("day").add_field("id", BucketTransform(2), "half")
        spec.add_field("bird", IdentityTransform())
    table.append(rows(range(8, 12), pa.int64(), bird=["hen", "goose"] * 2, note=["new"] * 4))
    table.delete("id = 5")

    assert read() == [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11]
    assert read("id in (1, 5, 9)") == [1, 9]
    assert read("bird = 'hen' and not id < 4") == [4, 6, 8, 10]
    assert read("bird like 'g%' or place.zip = 0") == [0, 4, 8, 9, 11]
    assert read("at >= '2024-01-04T00:00:00+00:00'") == [8, 9, 10, 11]
    assert read("note is null and id > 3", selected_fields=("id", "note")) == [4, 6, 7]
    assert read("BIRD = 'goose'", case_sensitive=False) == [9, 11]
    assert read("id > 1", snapshot_id=oldest, selected_fields=("id", "kind")) == [2, 3]
    assert read("false") == []


@pytest.mark.sqlite
def test_constants_and_partitions_of_each_type(catalog, read):
    columns = {
        "flag": [False, True],
        "real": pa.array([0.1, 0.2], pa.float32()),
        "price": pa.array([Decimal("-0.10"), Decimal("14.20")], pa.decimal128(9, 2)),
        "day": [date(1969, 12, 31), date(2024, 1, 31)],
        "clock": [time(0, 0, 1), time(22, 31, 8, 5)],
        "local": [datetime(1960, 1, 1), datetime(2024, 1, 1, 0, 0, 0, 1)],
        "instant": [datetime(1960, 1, 1, tzinfo=UTC), datetime(2024, 1, 1, tzinfo=UTC)],
        "text": ["1", "é"],
        "blob": [b"\x00", b"ab"],
    }
    source = pa.table({"id": [0, 1]} | columns)
    table = catalog.create_table("ns.t", source.schema)
    with table.update_spec() as spec:
        for name in ("flag", "price", "day", "clock", "instant", "text"):
            spec.add_identity(name)
    table.append(source)
    for name in columns:
        assert read(expressions.EqualTo(name, source[name][1].as_py())) == [1]


def puffin(vectors):
    """A Puffin file with a vector for each data file, and each one's offset and length."""
    content, blobs = b"PFA1", []
    for path, positions in vectors.items():
        body = bytes.fromhex("d1d33964") + struct.pack("<qi", 1, 0) + BitMap(positions).serialize()
        blob = struct.pack(">i", len(body)) + body + struct.pack(">I", zlib.crc32(body))
        blobs.append(
            {"type": "deletion-vector-v1", "fields": [], "snapshot-id": -1, "sequence-number": -1}
            | {"offset": len(content), "length": len(blob)}
            | {"properties": {"referenced-data-file": path, "cardinality": str(len(positions))}}
        )
        content += blob
    footer = json.dumps({"blobs": blobs}).encode()
    return content + b"PFA1" + footer + struct.pack("<ii", len(footer), 0) + b"PFA1", blobs


def with_three_files(client, storage, version):
    table = client.create_table("ns", "t", version=version, properties=name_mapping())
    writer = Writer(table, storage)
    files = {"a": [0, 1, 2], "b": [3, 4, 5], "c": [6, 7, 8]}
    for name, ids in files.items():
        storage.write(writer.path(name), with_ids(*ids))
    writer.commit([writer.file(name, {"id": ids}) for name, ids in files.items()])
    return writer


def test_position_deletes(client, storage, read):
    writer = with_three_files(client, storage, 2)
    positions = {"file_path": [writer.path("a"), writer.path("b")], "pos": [0, 2]}
    storage.write(writer.path("deletes"), parquet(positions))
    writer.commit([writer.position_deletes("deletes", paths="ab")], operation="delete")
    assert read() == [1, 2, 3, 4, 6, 7, 8]
    assert read("id > 3") == [4, 6, 7, 8]
    assert read(snapshot_id=1) == list(range(9))


def test_deletion_vectors_in_one_puffin_file(client, storage, read):
    writer = with_three_files(client, storage, 3)
    content, blobs = puffin({writer.path("a"): [0, 1], writer.path("c"): [2]})
    storage.write(writer.path("vectors"), content)
    vectors = [
        writer.vector("vectors", name, blob["offset"], content_size_in_bytes=blob["length"])
        for name, blob in zip("ac", blobs, strict=True)
    ]
    writer.commit(vectors, operation="delete")
    assert read() == [2, 3, 4, 5, 6, 7]
    assert read("id > 4") == [5, 6, 7]


@pytest.mark.sqlite
def test_the_flag_switches_a_client_that_asks_for_nothing(backend, client, storage, database):
    with_three_files(client, storage, 2)
    told = backend.start("--scan-planning-mode", "server").catalog()
    assert told.load_table("ns.t").scan("id = 4").to_arrow()["id"].to_pylist() == [4]
    assert len(database.query("SELECT plan_id FROM plans")) == 1
