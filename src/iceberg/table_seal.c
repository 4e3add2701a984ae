#include "growler/base/json_writer.h"
#include "growler/iceberg/table.h"

enum {
    LIST_COUNT = 8
};

/* One of the table's arrays, whose items each keep their JSON. */
typedef struct {
    const char *key;
    char *items; /* the sealed copy's own */
    size_t count;
    size_t item_size;
    size_t json_offset;
    size_t written_at;
} fragment_list;

#define TAKE_LIST(name, array, memory)                                                             \
    ((array).items = arena_copy((memory), (array).items, (array).count, sizeof *(array).items),    \
     (array).capacity = 0,                                                                         \
     (fragment_list){(name), (char *)(array).items, (array).count, sizeof *(array).items,          \
                     offsetof(__typeof__(*(array).items), json), 0})

static slice *fragment_at(const fragment_list *list, size_t index)
{
    return (slice *)(list->items + index * list->item_size + list->json_offset);
}

static size_t list_size(const fragment_list *list)
{
    size_t size = 0;
    for (size_t i = 0; i < list->count; i++)
        size += fragment_at(list, i)->size + 1;
    return size;
}

static void write_list(buffer *out, fragment_list *list)
{
    json_open_array(out, list->key);
    list->written_at = out->size;
    for (size_t i = 0; i < list->count; i++)
        json_write_raw(out, NULL, *fragment_at(list, i));
    json_close_array(out);
}

/* The items stand one after another, with a comma between. */
static void point_into(const fragment_list *list, const char *text)
{
    const char *at = text + list->written_at;
    for (size_t i = 0; i < list->count; i++) {
        fragment_at(list, i)->data = at;
        at += fragment_at(list, i)->size + 1;
    }
}

/* Version 1 readers look for the current schema and the default spec's fields under these names. */
static void write_version_1_members(buffer *out, const table_metadata *table)
{
    SCOPED_ARENA(scratch);
    json_cursor spec;
    error unreachable; /* we wrote that text */
    json_write_raw(out, "schema",
                   metadata_parts_find(&table->schemas, table->current_schema_id)->json);
    if (json_parse(metadata_parts_find(&table->specs, table->default_spec_id)->json, scratch, &spec,
                   &unreachable))
        json_write_value(out, "partition-spec", json_object_get(spec.value, "fields"));
}

static void write_scalars(buffer *out, const table_metadata *table)
{
    json_write_integer(out, "format-version", table->format_version);
    json_write_text(out, "table-uuid", table->uuid);
    json_write_text(out, "location", table->location);
    if (table->format_version >= 2)
        json_write_integer(out, "last-sequence-number", table->last_sequence_number);
    json_write_integer(out, "last-updated-ms", table->last_updated_ms);
    json_write_integer(out, "last-column-id", table->last_column_id);
    json_write_integer(out, "current-schema-id", table->current_schema_id);
    json_write_integer(out, "default-spec-id", table->default_spec_id);
    json_write_integer(out, "last-partition-id", table->last_partition_id);
    json_write_integer(out, "default-sort-order-id", table->default_sort_order_id);

    snapshot_ref main = {.snapshot_id = NO_SNAPSHOT};
    if (table_find_ref(table, MAIN_BRANCH, &main) || table->format_version < 3)
        json_write_integer(out, "current-snapshot-id", main.snapshot_id);
    else
        json_write_null(out, "current-snapshot-id");
    if (table->format_version >= 3)
        json_write_integer(out, "next-row-id", table->next_row_id);
}

static void write_trees(buffer *out, const table_metadata *table)
{
    json_write_value(out, "properties", table->properties);
    json_write_value(out, "refs", table->refs);
    if (json_object_size(table->encryption_keys)) {
        json_open_array(out, "encryption-keys");
        JSON_EACH_MEMBER (id, table->encryption_keys)
            json_write_value(out, NULL, json_object_get(table->encryption_keys, id));
        json_close_array(out);
    }
    JSON_EACH_MEMBER (key, table->unknown_fields)
        json_write_value(out, key, json_object_get(table->unknown_fields, key));
}

void table_seal(const table_metadata *table, const char *key, buffer *out, slice *json,
                table_metadata *sealed)
{
    arena *memory = out->memory;
    *sealed = *table;
    sealed->uuid = text_copy(memory, table->uuid);
    sealed->location = text_copy(memory, table->location);
    json_t *trees[] = {table->properties, table->refs, table->encryption_keys,
                       table->unknown_fields};
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        json_keep(memory, json_incref(trees[i]));
    fragment_list lists[LIST_COUNT] = {
        TAKE_LIST("schemas", sealed->schemas, memory),
        TAKE_LIST("partition-specs", sealed->specs, memory),
        TAKE_LIST("sort-orders", sealed->sort_orders, memory),
        TAKE_LIST("snapshots", sealed->snapshots, memory),
        TAKE_LIST("statistics", sealed->statistics, memory),
        TAKE_LIST("partition-statistics", sealed->partition_statistics, memory),
        TAKE_LIST("snapshot-log", sealed->snapshot_log, memory),
        TAKE_LIST("metadata-log", sealed->metadata_log, memory),
    };

    size_t start = json_write_raw(out, key, SLICE("{"));
    write_scalars(out, sealed);
    if (sealed->format_version == 1)
        write_version_1_members(out, sealed);
    size_t before_trees = out->size;
    write_trees(out, sealed);
    arena_charge(memory, (out->size - before_trees) * JSON_TREE_FACTOR);

    size_t room = 256; /* for the lists' keys and brackets */
    for (size_t i = 0; i < LIST_COUNT; i++)
        room += list_size(&lists[i]);
    buffer_reserve(out, room);
    for (size_t i = 0; i < LIST_COUNT; i++)
        write_list(out, &lists[i]);
    json_close_object(out);
    size_t end = out->size;
    json_close_object(out);

    const char *text = buffer_finish(out).data;
    *json = (slice){text + start, end - start};
    for (size_t i = 0; i < LIST_COUNT; i++)
        point_into(&lists[i], text);
}
