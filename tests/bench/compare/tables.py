"""Tables with a history, which every catalog registers from a file of the same making."""

import json
import random
import time
import uuid

from bench.compare.systems import NAMESPACE
from bench.wide_table import IDS, NAMES, TYPES
from support import bodies

SCHEMA = bodies.schema(*map(bodies.field, IDS, NAMES, TYPES))
SPEC = bodies.spec(bodies.partition_field(2, "identity", "day", field_id=1000))

# The default length of metadata-log. With a full log, commits leave the file's size as it is.
LOGGED_FILES = 100


def _summary(number):
    counts = {
        "added-data-files": 4,
        "added-records": 100_000,
        "added-files-size": 8_000_000,
        "changed-partition-count": 1,
        "total-records": 100_000 * number,
        "total-files-size": 8_000_000 * number,
        "total-data-files": 4 * number,
        "total-delete-files": 0,
        "total-position-deletes": 0,
        "total-equality-deletes": 0,
    }
    return {"operation": "append"} | {name: str(count) for name, count in counts.items()}


def _metadata(location, count):
    """A table of `count` appends, a second apart. Its manifest lists are only names."""
    chance = random.Random(count)
    now = int(time.time() * 1000)
    snapshots = []
    for number in range(1, count + 1):
        snapshot_id = chance.getrandbits(63)
        parent = {"parent-snapshot-id": snapshots[-1]["snapshot-id"]} if snapshots else {}
        own = bodies.kebab(
            sequence_number=number,
            snapshot_id=snapshot_id,
            timestamp_ms=now - 1000 * (count - number + 1),
            summary=_summary(number),
            manifest_list=f"{location}/metadata/snap-{snapshot_id}-1-{uuid.uuid4()}.avro",
            schema_id=0,
        )
        snapshots.append(own | parent)
    head = snapshots[-1]["snapshot-id"]
    return bodies.kebab(
        format_version=2,
        table_uuid=str(uuid.uuid4()),
        location=location,
        last_sequence_number=count,
        last_updated_ms=now,
        last_column_id=len(IDS),
        current_schema_id=0,
        schemas=[SCHEMA],
        default_spec_id=0,
        partition_specs=[SPEC],
        last_partition_id=1000,
        default_sort_order_id=0,
        sort_orders=[bodies.sort_order()],
        properties={},
        current_snapshot_id=head,
        refs={"main": {"snapshot-id": head, "type": "branch"}},
        snapshots=snapshots,
        snapshot_log=[
            {key: each[key] for key in ("timestamp-ms", "snapshot-id")} for each in snapshots
        ],
        metadata_log=[
            {"timestamp-ms": now - LOGGED_FILES + number, "metadata-file": _file(location, number)}
            for number in range(LOGGED_FILES)
        ],
    )


def _file(location, version):
    return f"{location}/metadata/{version:05}-{uuid.uuid4()}.metadata.json"


def register(catalog, name, snapshots):
    """Returns the new table's route and metadata."""
    location = f"{catalog.storage.root}/{NAMESPACE}/{name}"
    metadata = _metadata(location, snapshots)
    text = json.dumps(metadata, separators=(",", ":")).encode()
    file = catalog.storage.write(_file(location, LOGGED_FILES), text)
    body = {"name": name, "metadata-location": file}
    catalog.post(f"{catalog.base}/namespaces/{NAMESPACE}/register", body)
    return f"{catalog.tables}/{name}", metadata


def creation(name, properties=None):
    """The body of a request for an empty table of the same shape."""
    options = {"schema": SCHEMA, "partition_spec": SPEC, "properties": properties}
    return bodies.create_table(name, version=2, stage_create=False, **options)
