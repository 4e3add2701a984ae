"""Seeds that are JSON."""

from support.bodies import (
    commit,
    create_table,
    field,
    kebab,
    partition_field,
    requirement,
    schema,
    set_properties,
    set_ref,
    sort_field,
    sort_order,
    spec,
    struct,
    update,
)

# As in fuzz.h.
UUID = "9c12d441-03fe-4693-9a96-a0705ddf69c1"
LOCATION = "s3://lake/ns/t"
NOW = 1_700_000_000_000

# For each type: two values in ascending order, and the transforms that take it.
TIMES = "identity year month day hour bucket[8]"
PARTS = "identity truncate[3] bucket[8]"
TYPES = {
    "boolean": (False, True, "identity void"),
    "int": (-5, 2147483647, PARTS),
    "long": (-9223372036854775807, 34, PARTS),
    "float": (-0.0, 1.5, "identity"),
    "double": (-1e300, 0.0, "identity"),
    "decimal(9, 2)": ("-0.01", "14.20", PARTS),
    "decimal(38, 0)": ("0", "9" * 38, PARTS),
    "date": ("1969-12-31", "2024-02-29", "identity year month day bucket[8]"),
    "time": ("00:00:00", "22:31:08.123456", "identity bucket[8]"),
    "timestamp": ("1969-12-31T23:59:59.999999", "2017-11-16T22:31:08", TIMES),
    "timestamptz": ("1970-01-01T00:00:00+00:00", "2017-11-16T22:31:08.1+00:00", TIMES),
    "timestamp_ns": ("1677-09-22T00:00:00", "2262-04-11T00:00:00.000000001", TIMES),
    "string": ("ab", "abcé\U0010ffff", PARTS),
    "uuid": ("00000000-0000-0000-0000-000000000001", UUID, "identity bucket[8]"),
    "fixed[2]": ("0001", "FFFF", "identity bucket[8]"),
    "binary": ("", "00FF00FF", PARTS),
}

NESTED = schema(
    field(1, "id", "long", True, doc="key"),
    field(2, "data", "string"),
    field(3, "items", kebab(type="list", element_id=6, element="int", element_required=False)),
    field(
        4,
        "pairs",
        kebab(type="map", key_id=7, key="string", value_id=8, value="date", value_required=True),
    ),
    field(5, "inner", struct(field(9, "at", "timestamp"), field(10, "x", "float"))),
    identifier_field_ids=[1],
)
BY_BUCKET = spec(partition_field(1, "bucket[4]", "shard", field_id=1000))
ENCRYPTION_KEY = kebab(key_id="k", encrypted_key_metadata="AAAA", properties={"a": "b"})


def snapshot(number, version):
    made = kebab(
        snapshot_id=number,
        timestamp_ms=NOW + number,
        manifest_list=f"{LOCATION}/{number}.avro",
        summary={"operation": "append"},
        schema_id=0,
    )
    made |= {"parent-snapshot-id": number - 1} if number > 1 else {}
    made |= {"sequence-number": number} if version > 1 else {}
    return made | (kebab(first_row_id=10 * (number - 1), added_rows=10) if version > 2 else {})


def statistics(number):
    blob = kebab(type="theta", snapshot_id=number, sequence_number=1, fields=[1], properties={})
    return kebab(
        snapshot_id=number,
        statistics_path=f"{LOCATION}/s.puffin",
        file_size_in_bytes=9,
        file_footer_size_in_bytes=4,
        blob_metadata=[blob],
    )


def partition_statistics(number):
    return kebab(snapshot_id=number, statistics_path=f"{LOCATION}/p", file_size_in_bytes=9)


def view_version(number, schema_id=0):
    return kebab(
        version_id=number,
        schema_id=schema_id,
        timestamp_ms=NOW,
        summary={"engine-name": "spark"},
        default_catalog="c",
        default_namespace=["ns"],
        representations=[{"type": "sql", "sql": f"SELECT {number}", "dialect": "spark"}],
    )


def history(version):
    def append(number):
        unmoved = requirement("assert-ref-snapshot-id", ref="main", snapshot_id=number - 1 or None)
        added = update("add-snapshot", snapshot=snapshot(number, version))
        return commit(added, set_ref(number), requirements=[unmoved])

    return [
        append(1),
        append(2),
        commit(
            set_ref(1, "old", "tag", max_ref_age_ms=5),
            set_ref(2, "work", min_snapshots_to_keep=2, max_snapshot_age_ms=9),
            update("set-statistics", statistics=statistics(1)),
            update("set-partition-statistics", partition_statistics=partition_statistics(1)),
        ),
        commit(
            update("remove-snapshot-ref", ref_name="work"),
            update("remove-statistics", snapshot_id=2),
            update("remove-partition-statistics", snapshot_id=2),
            update("remove-snapshots", snapshot_ids=[1]),
            update("upgrade-format-version", format_version=3),
        ),
    ]


def layout(columns, by):
    return [
        update("add-schema", schema=columns),
        update("set-current-schema", schema_id=-1),
        update("add-spec", spec=by),
        update("set-default-spec", spec_id=-1),
        update("add-sort-order", sort_order=sort_order(sort_field(2, "truncate[2]", "desc"))),
        update("set-default-sort-order", sort_order_id=-1),
    ]


def commits():
    unchanged = [
        requirement("assert-table-uuid", uuid=UUID),
        requirement("assert-current-schema-id", current_schema_id=0),
        requirement("assert-last-assigned-field-id", last_assigned_field_id=2),
        requirement("assert-last-assigned-partition-id", last_assigned_partition_id=999),
        requirement("assert-default-spec-id", default_spec_id=0),
        requirement("assert-default-sort-order-id", default_sort_order_id=0),
    ]
    wider = schema(*schema()["fields"], field(3, "day", "date"), schema_id=1)
    by_month = spec(partition_field(3, "month", "m", field_id=1000), spec_id=1)
    evolution = [
        commit(*layout(wider, by_month), requirements=unchanged),
        commit(
            update("remove-schemas", schema_ids=[0]),
            update("remove-partition-specs", spec_ids=[0]),
        ),
    ]
    for version in (1, 2, 3):
        table = create_table("t", version=version)
        yield f"history-{version}", {"table": table, "commits": history(version)}
        yield f"evolution-{version}", {"table": table, "commits": evolution}

    settings = commit(
        set_properties({"write.metadata.previous-versions-max": "1", "gc.enabled": "true"}),
        update("remove-properties", removals=["a"]),
        update("set-location", location="s3://lake/elsewhere/"),
        update("assign-uuid", uuid=UUID),
    )
    keys = commit(
        update("add-encryption-key", encryption_key=ENCRYPTION_KEY),
        update("remove-encryption-key", key_id="other"),
    )
    order = sort_order(sort_field(9, "hour"))
    table = create_table("t", version=3, schema=NESTED, partition_spec=BY_BUCKET, write_order=order)
    yield "settings", {"table": table, "commits": [settings, keys]}

    staged = commit(
        update("upgrade-format-version", format_version=2),
        *layout(schema(), BY_BUCKET),
        requirements=[requirement("assert-create")],
    )
    yield "staged", {"commits": [staged, history(2)[0]]}

    for number, (name, (low, high, _)) in enumerate(TYPES.items()):
        columns = schema(field(1, "c", name, initial_default=low, write_default=high))
        yield (
            f"default-{number}",
            {"table": create_table("t", version=3, schema=columns)} | {"commits": []},
        )

    replace = commit(
        update("add-schema", schema=wider),
        update("add-view-version", view_version=view_version(2, -1)),
        update("set-current-view-version", view_version_id=-1),
        update("upgrade-format-version", format_version=1),
        requirements=[requirement("assert-view-uuid", uuid=UUID)],
    )
    view = kebab(
        name="v",
        schema=schema(),
        view_version=view_version(1),
        properties={"version.history.num-entries": "2"},
    )
    back = commit(update("set-current-view-version", view_version_id=1))
    yield "view", {"view": view, "commits": [replace, back, settings]}


def table_metadata(version):
    return kebab(
        format_version=version,
        table_uuid=UUID,
        location=LOCATION,
        last_sequence_number=3,
        last_updated_ms=NOW + 3,
        last_column_id=10,
        next_row_id=30,
        current_schema_id=1,
        schemas=[schema(), NESTED | {"schema-id": 1}],
        default_spec_id=0,
        partition_specs=[BY_BUCKET],
        last_partition_id=1000,
        default_sort_order_id=1,
        sort_orders=[sort_order(sort_field(2))],
        properties={"history.expire.max-snapshot-age-ms": "1"},
        current_snapshot_id=3,
        snapshots=[snapshot(number, version) for number in (1, 2, 3)],
        refs={
            "main": kebab(type="branch", snapshot_id=3, min_snapshots_to_keep=1),
            "old": kebab(type="tag", snapshot_id=1, max_ref_age_ms=5),
        },
        snapshot_log=[kebab(snapshot_id=n, timestamp_ms=NOW + n) for n in (1, 2, 3)],
        metadata_log=[kebab(metadata_file=f"{LOCATION}/0.json", timestamp_ms=NOW)],
        statistics=[statistics(2)],
        partition_statistics=[partition_statistics(2)],
        encryption_keys=[ENCRYPTION_KEY],
        unheard_of=[1.5],
    )


def metadata_files():
    for version in (1, 2, 3):
        yield f"table-{version}", table_metadata(version)
    listless = kebab(snapshot_id=1, timestamp_ms=NOW, manifests=[f"{LOCATION}/m.avro"])
    yield (
        "oldest",
        kebab(
            format_version=1,
            location=LOCATION,
            last_updated_ms=NOW,
            last_column_id=2,
            schema=schema(),
            partition_spec=[partition_field(2, "identity", "data")],
            current_snapshot_id=1,
            snapshots=[listless],
        ),
    )
    types = ["unknown", "variant", "geometry(srid:4326)", "geography(srid:4326, karney)"]
    columns = schema(
        *(field(n, f"c{n}", name) for n, name in enumerate(["int", "long", *types], 1))
    )
    yield "types", table_metadata(3) | {"schemas": [columns], "current-schema-id": 0}
    yield (
        "view",
        kebab(
            view_uuid=UUID,
            format_version=1,
            location=LOCATION,
            schemas=[schema()],
            current_version_id=2,
            versions=[view_version(1), view_version(2)],
            version_log=[kebab(version_id=2, timestamp_ms=NOW)],
            properties={"comment": "a"},
        ),
    )
    body = {"type": "sql", "dialect": "trino", "sql": "x"}
    pairs = {"type": "map", "key": "int", "value": {"type": "list", "element": "date"}}
    definition = kebab(
        definition_id="map<int,list<date>>",
        parameters=[{"name": "x", "type": pairs}],
        function_type="udtf",
        return_type=struct({"name": "a", "type": "int"}),
        current_version_id=1,
        versions=[
            kebab(version_id=1, timestamp_ms=NOW, representations=[body], deterministic=True)
        ],
    )
    chosen = kebab(definition_id=definition["definition-id"], version_id=1)
    yield (
        "function",
        kebab(
            function_uuid=UUID,
            format_version=1,
            definitions=[definition],
            definition_log=[kebab(timestamp_ms=NOW, definition_versions=[chosen])],
        ),
    )


def either(*tests):
    return {"type": "or", "left": tests[0], "right": either(*tests[1:])} if tests[1:] else tests[0]


def expressions():
    column = {"type": "reference", "name": "c"}
    for number, (name, (low, high, transforms)) in enumerate(TYPES.items()):
        filters = [
            {"type": "lt-eq", "term": "c", "value": low},
            {"type": "lt", "left": {"type": "literal", "value": low}, "right": column},
            {"type": "in", "child": column, "values": [high, low]},
            {"type": "not", "child": {"type": "eq", "term": "c", "value": high}},
            {"type": "lt", "term": "c", "value": high},
            {"type": "gt-eq", "term": "c", "value": high},
        ]
        if name in ("float", "double"):
            filters[1:] = [either({"type": "is-nan", "term": "c"}, *filters[1:3])]
        if name == "string":
            filters += [
                {"type": kind, "term": "c", "value": "abc"}
                for kind in ("starts-with", "not-starts-with")
            ]
        for place, predicate in enumerate(filters):
            choices = transforms.split()
            by = spec(partition_field(1, choices[(place + number) % len(choices)], "p"))
            table = create_table("t", version=3, schema=schema(field(1, "c", name)))
            more = {"filter": predicate, "rows": [{"c": low}, {"c": high}, {}]}
            yield f"{number}-{place}", table | {"partition-spec": by} | more

    hour = {"type": "transform", "transform": "hour", "term": "INNER.at"}
    identifier = {"catalog": "iceberg_functions", "identifier": ["bucket"]}
    arguments = [4, {"type": "reference", "id": 1}]
    shard = {"type": "apply", "function": identifier, "arguments": arguments}
    nested = either(
        {"type": "and", "left": {"type": "not-null", "term": "items.element"}, "right": False},
        {"type": "gt", "term": hour, "value": 5},
        {"type": "not-in", "child": shard, "values": [1]},
        {"type": "eq", "term": "id", "value": 5.5},
    )
    table = create_table("t", schema=NESTED, partition_spec=BY_BUCKET, any_case=True)
    yield (
        "nested",
        table | {"filter": nested, "rows": [{"id": 1, "inner.at": "2000-01-01T00:00:00"}]},
    )
