"""Manifests as fastavro reads them, with the table spec's rules for inheritance and totals."""

import io
import json
import uuid
from collections import Counter

import fastavro

from support import bodies
from support.client import namespace_path, ok
from support.data_files import try_snapshot, with_ids

EXISTING, ADDED, DELETED = 0, 1, 2
_STATUS_NAMES = {EXISTING: "existing", ADDED: "added", DELETED: "deleted"}


def _without_logical_types(schema):
    if isinstance(schema, list):
        return [_without_logical_types(item) for item in schema]
    if isinstance(schema, dict):
        return {k: _without_logical_types(v) for k, v in schema.items() if k != "logicalType"}
    return schema


class AvroFile:
    """A container file. Dates, decimals and the like stay the numbers and bytes that are stored."""

    def __init__(self, content):
        reader = fastavro.block_reader(io.BytesIO(content))
        self.metadata = {k: v for k, v in reader.metadata.items() if not k.startswith("avro.")}
        self.schema = json.loads(reader.metadata["avro.schema"])
        plain = fastavro.parse_schema(_without_logical_types(self.schema))
        self.records = [
            fastavro.schemaless_reader(block.bytes_, plain)
            for block in reader
            for _ in range(block.num_records)
        ]

    def field(self, *names):
        """The declaration of a field, through the records and optional records above it."""
        found = {"type": self.schema}
        for name in names:
            record = found["type"][-1] if isinstance(found["type"], list) else found["type"]
            found = next(each for each in record["fields"] if each["name"] == name)
        return found

    def encode(self, codec="deflate", **options):
        out = io.BytesIO()
        fastavro.writer(out, self.schema, self.records, codec, metadata=self.metadata, **options)
        return out.getvalue()


def inherit(row, records):
    """Each entry and its `data_file` as one dict, with what it inherits from the list's row."""
    next_row_id = row.get("first_row_id")
    for record in records:
        entry = {k: v for k, v in record.items() if k != "data_file"} | record["data_file"]
        entry["content"] = entry.get("content") or 0
        if entry.get("snapshot_id") is None:
            entry["snapshot_id"] = row["added_snapshot_id"]
        for key in ("sequence_number", "file_sequence_number"):
            if entry.get(key) is None:
                assert entry["status"] == ADDED or not row.get("sequence_number"), entry
                entry[key] = row.get("sequence_number", 0)
        inherits = entry.setdefault("first_row_id", None) is None and entry["status"] != DELETED
        if inherits and next_row_id is not None:
            entry["first_row_id"] = next_row_id
            next_row_id += entry["record_count"]
        yield entry


def rows_of(storage, snapshot):
    return AvroFile(storage.read(snapshot["manifest-list"])).records


def entries_of(storage, snapshot):
    """All entries of a snapshot. Asserts that its list and its totals agree with them."""
    found = []
    for row in rows_of(storage, snapshot):
        content = storage.read(row["manifest_path"])
        entries = list(inherit(row, AvroFile(content).records))
        assert row["manifest_length"] == len(content)
        for status, name in _STATUS_NAMES.items():
            counts = [entry["record_count"] for entry in entries if entry["status"] == status]
            assert (row[f"{name}_files_count"], row[f"{name}_rows_count"]) == (
                len(counts),
                sum(counts),
            )
        numbers = [entry["sequence_number"] for entry in entries if entry["status"] != DELETED]
        assert not numbers or row.get("min_sequence_number", 0) == min(numbers)
        found += entries

    totals = Counter()
    for entry in found:
        if entry["status"] != DELETED:
            rows = ("records", "position-deletes", "equality-deletes")[entry["content"]]
            totals[rows] += entry["record_count"]
            totals["delete-files" if entry["content"] else "data-files"] += 1
            totals["files-size"] += (
                entry.get("content_size_in_bytes") or entry["file_size_in_bytes"]
            )
    for key, text in snapshot["summary"].items():
        if key.startswith("total-"):
            assert int(text) == totals[key.removeprefix("total-")], key
    return found


def by_name(storage, snapshot, *keys):
    """From the last part of each file's path to its entry's values for `keys`."""
    entries = entries_of(storage, snapshot)
    found = {e["file_path"].rpartition("/")[2]: tuple(e[key] for key in keys) for e in entries}
    assert len(found) == len(entries)
    return found


def unused_files(storage, metadata):
    """The table's Avro files that no snapshot reaches."""
    used = {snapshot["manifest-list"] for snapshot in metadata["snapshots"]}
    for snapshot in metadata["snapshots"]:
        used |= {row["manifest_path"] for row in rows_of(storage, snapshot)}
    return {file for file in storage.list(metadata["location"]) if file.endswith(".avro")} - used


def head_of(table, branch="main"):
    metadata = table.metadata()
    return next(
        s for s in metadata["snapshots"] if s["snapshot-id"] == bodies.head(metadata, branch)
    )


def described(name, records=10, **more):
    """A DataFile object for a file that does not exist."""
    file = {"file-path": f"s3://lake/{name}", "file-format": "parquet", "record-count": records}
    return file | {"file-size-in-bytes": 100} | bodies.kebab(**more)


def stored(storage, table, name, *ids, **more):
    """Stores a file of these ids for `bodies.schema()`, and returns its DataFile object."""
    content = with_ids(*ids)
    path = storage.write(f"{table.metadata()['location']}/data/{name}", content)
    bounds = {
        "lower_bounds": {"keys": [1], "values": [min(ids)]},
        "upper_bounds": {"keys": [1], "values": [max(ids)]},
    }
    return described(
        name, len(ids), file_path=path, file_size_in_bytes=len(content), **bounds | more
    )


def write_snapshot(table, **body):
    return ok(try_snapshot(table, **body))["snapshot"]


def name_mapping():
    """The property with which readers find the columns of `stored` files, which have no ids."""
    names = [{"field-id": 1, "names": ["id"]}, {"field-id": 2, "names": ["data"]}]
    return {"schema.name-mapping.default": json.dumps(names)}


def commit_delete_files(storage, table, *files):
    """Commits delete files of an unpartitioned table, as an engine would."""
    metadata, head = table.metadata(), head_of(table)
    snapshot = bodies.snapshot(metadata, uuid.uuid4().int >> 65, summary={"operation": "delete"})
    listing = AvroFile(storage.read(head["manifest-list"]))
    manifest = AvroFile(storage.read(listing.records[0]["manifest_path"]))
    manifest.metadata["content"] = "deletes"
    manifest.records = [{"status": ADDED, "data_file": {"partition": {}} | file} for file in files]
    content = manifest.encode()
    row = {key: 0 for key in listing.records[0] if key.endswith("_count")} | {
        "manifest_path": storage.write(f"{snapshot['manifest-list']}-m0.avro", content),
        "manifest_length": len(content),
        "partition_spec_id": 0,
        "content": 1,
        "sequence_number": snapshot["sequence-number"],
        "min_sequence_number": snapshot["sequence-number"],
        "added_snapshot_id": snapshot["snapshot-id"],
        "added_files_count": len(files),
        "added_rows_count": sum(file["record_count"] for file in files),
    }
    listing.records.append(row)
    storage.write(snapshot["manifest-list"], listing.encode())
    table.commit(
        bodies.update("add-snapshot", snapshot=snapshot), bodies.set_ref(row["added_snapshot_id"])
    )


def register_copy(client, storage, samples, metadata_file):
    """Copies a sample table into the warehouse as `ns.copy`, with its paths moved along."""
    source = (samples / "tables/data/persistent" / metadata_file).parents[1]
    text = (source / "metadata" / metadata_file.rpartition("/")[2]).read_text()
    old, new = str(source.relative_to(samples / "tables")), f"{storage.root}/copy"

    def moved(item):
        if isinstance(item, dict):
            return {key: moved(each) for key, each in item.items()}
        return item.replace(old, new) if isinstance(item, str) else item

    for file in source.glob("data/**/*.*"):
        storage.write(f"{new}/{file.relative_to(source)}", file.read_bytes())
    files = {f"{new}/metadata/{f.name}": AvroFile(f.read_bytes()) for f in source.glob("*/*.avro")}
    lengths = {}
    for path in sorted(files, key=lambda path: "manifest_path" in files[path].records[0]):
        files[path].records = [moved(record) for record in files[path].records]
        for record in files[path].records:
            if "manifest_path" in record:
                record["manifest_length"] = lengths[record["manifest_path"]]
        content = files[path].encode()
        lengths[storage.write(path, content)] = len(content)

    metadata = json.dumps(json.loads(text.replace(old, new)) | {"location": new})
    location = storage.write(f"{new}/metadata/00000-copy.metadata.json", metadata.encode())
    body = {"name": "copy", "metadata-location": location}
    ok(client.post(f"{namespace_path('ns')}/register", body))
    return client.table("ns", "copy")
