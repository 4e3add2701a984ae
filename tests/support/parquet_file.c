#include "parquet_file.h"

#include <stdlib.h>

#include "growler/base/encoding.h"

enum {
    PAGE_BYTES = 4000
};

static const char *const physical_types[] = {"BOOLEAN", "INT32",      "INT64", "INT96", "FLOAT",
                                             "DOUBLE",  "BYTE_ARRAY", "FIXED", NULL};
static const char *const repetitions[] = {"required", "optional", "repeated", NULL};
static const char *const converted_types[] = {"UTF8",
                                              "MAP",
                                              "MAP_KEY_VALUE",
                                              "LIST",
                                              "ENUM",
                                              "DECIMAL",
                                              "DATE",
                                              "TIME_MILLIS",
                                              "TIME_MICROS",
                                              "TIMESTAMP_MILLIS",
                                              "TIMESTAMP_MICROS",
                                              "UINT_8",
                                              "UINT_16",
                                              "UINT_32",
                                              "UINT_64",
                                              "INT_8",
                                              "INT_16",
                                              "INT_32",
                                              "INT_64",
                                              "JSON",
                                              "BSON",
                                              "INTERVAL",
                                              NULL};

static void write_varint(buffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buffer_byte(out, (char)(number | 0x80));
    buffer_byte(out, (char)number);
}

static char thrift_type_of(const json_t *value)
{
    static const char types[] = {[JSON_TRUE] = 1,   [JSON_FALSE] = 2, [JSON_INTEGER] = 6,
                                 [JSON_STRING] = 8, [JSON_ARRAY] = 9, [JSON_OBJECT] = 12};
    return value ? types[json_typeof(value)] : types[JSON_OBJECT];
}

static void write_thrift(buffer *out, const json_t *value)
{
    if (json_is_integer(value)) {
        int64_t number = json_integer_value(value);
        write_varint(out, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
    } else if (json_is_string(value)) {
        write_varint(out, json_string_length(value));
        buffer_append(out, (slice){json_string_value(value), json_string_length(value)});
    } else if (json_is_array(value)) {
        buffer_byte(out, (char)(0xf0 | thrift_type_of(json_array_get(value, 0))));
        write_varint(out, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            write_thrift(out, json_array_get(value, i));
    } else if (json_is_object(value)) {
        JSON_EACH_MEMBER (key, value) {
            const json_t *member = json_object_get(value, key);
            buffer_byte(out, thrift_type_of(member));
            write_varint(out, 2 * strtoul(key, NULL, 10));
            write_thrift(out, member);
        }
        buffer_byte(out, 0);
    }
}

static void copy(json_t *to, const char *number, const json_t *from, const char *key)
{
    if (json_object_get(from, key))
        json_object_set(to, number, json_object_get(from, key));
}

static void copy_choice(json_t *to, const char *number, json_t *from, const char *key,
                        const char *const *choices)
{
    json_cursor at = {.value = from};
    int index;
    if (!cursor_has(&at, key))
        return;
    ASSERT_OK(cursor_choice(&at, key, choices, &index, err));
    json_object_set_new(to, number, json_integer(index));
}

static json_t *overridden(json_t *made, const json_t *description)
{
    json_object_update(made, json_object_get(description, "raw"));
    return made;
}

static void add_elements(const json_t *nodes, json_t *elements, json_t *leaves)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = json_array_get(nodes, i);
        json_t *children = json_object_get(node, "children");
        json_t *element = json_pack("{si}", "3", 1);
        copy_choice(element, "1", node, "type", physical_types);
        copy(element, "2", node, "length");
        copy_choice(element, "3", node, "repetition", repetitions);
        copy(element, "4", node, "name");
        copy_choice(element, "6", node, "converted", converted_types);
        copy(element, "7", node, "scale");
        copy(element, "8", node, "precision");
        copy(element, "9", node, "id");
        copy(element, "10", node, "logical");
        if (children)
            json_object_set_new(element, "5", json_integer((json_int_t)json_array_size(children)));
        else
            json_array_append(leaves, element);
        json_array_append_new(elements, overridden(element, node));
        add_elements(children, elements, leaves);
    }
}

static void copy_bound(json_t *to, const char *number, const json_t *chunk, const char *key,
                       const json_t *leaf)
{
    static const size_t widths[] = {1, 4, 8, 0, 4, 8, 0, 0};
    json_t *bound = json_object_get(chunk, key);
    size_t width = widths[json_integer_value(json_object_get(leaf, "1"))];
    int64_t integer = json_integer_value(bound);
    double wide = json_real_value(bound);
    float narrow = (float)wide;

    slice bytes = {json_string_value(bound), json_string_length(bound)};
    if (json_is_integer(bound))
        bytes = (slice){(const char *)&integer, width};
    if (json_is_real(bound))
        bytes = (slice){width == sizeof wide ? (const char *)&wide : (const char *)&narrow, width};
    if (json_is_object(bound))
        ck_assert(
            hex_decode(slice_of(json_string_value(json_object_get(bound, "hex"))), memory, &bytes));
    if (bound)
        json_object_set_new(to, number, json_stringn_nocheck(bytes.data, bytes.size));
}

static json_t *make_chunk(const json_t *chunk, const json_t *leaf, json_t *rows, json_int_t offset)
{
    json_t *statistics = json_object();
    copy_bound(statistics, "1", chunk, "old-max", leaf);
    copy_bound(statistics, "2", chunk, "old-min", leaf);
    copy(statistics, "3", chunk, "nulls");
    copy_bound(statistics, "5", chunk, "max", leaf);
    copy_bound(statistics, "6", chunk, "min", leaf);
    copy(statistics, "7", chunk, "exact");
    copy(statistics, "8", chunk, "exact");
    copy(statistics, "9", chunk, "nans");
    json_t *sizes = json_object();
    copy(sizes, "3", chunk, "levels");

    json_t *metadata =
        json_pack("{sO sO si sI so so}", "1", json_object_get(leaf, "1"), "5", rows, "7",
                  UNIT_PARQUET_CHUNK_SIZE, "9", offset, "12", statistics, "16", sizes);
    copy(metadata, "5", chunk, "values");
    return json_pack("{so}", "3", overridden(metadata, chunk));
}

static json_t *make_groups(const json_t *groups, const json_t *leaves, json_int_t *total_rows)
{
    json_t *made = json_array();
    json_int_t offset = UNIT_PARQUET_FIRST_OFFSET;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        json_t *rows = json_object_get(group, "rows");
        json_t *chunks = json_array();
        for (size_t leaf = 0; leaf < json_array_size(leaves); leaf++) {
            const json_t *chunk = json_array_get(json_object_get(group, "chunks"), leaf);
            json_array_append_new(chunks,
                                  make_chunk(chunk, json_array_get(leaves, leaf), rows, offset));
            offset += UNIT_PARQUET_CHUNK_SIZE;
        }
        json_array_append_new(made,
                              overridden(json_pack("{so sO}", "1", chunks, "3", rows), group));
        (void)__builtin_add_overflow(*total_rows, json_integer_value(rows), total_rows);
    }
    return made;
}

slice unit_parquet_wrap(slice footer)
{
    buffer file = buffer_new(memory);
    buffer_text(&file, "PAR1");
    buffer_append(&file, (slice){arena_alloc(memory, PAGE_BYTES, 1), PAGE_BYTES});
    buffer_append(&file, footer);
    for (int shift = 0; shift < 32; shift += 8)
        buffer_byte(&file, (char)(footer.size >> shift));
    buffer_text(&file, "PAR1");
    return buffer_finish(&file);
}

slice unit_parquet_file(const json_cursor *description)
{
    const json_t *file = description->value;
    const json_t *nodes = json_object_get(file, "schema");
    json_t *leaves = json_keep(memory, json_array());
    json_t *elements = json_pack("[{ss sI}]", "4", "root", "5", (json_int_t)json_array_size(nodes));
    add_elements(nodes, elements, leaves);

    json_int_t rows = 0;
    json_t *groups = make_groups(json_object_get(file, "groups"), leaves, &rows);
    json_t *footer = json_keep(memory, json_pack("{si so sI so ss}", "1", 1, "2", elements, "3",
                                                 rows, "4", groups, "6", "unit version 1.0"));
    copy(footer, "6", file, "created-by");

    int32_t order = 1;
    ASSERT_OK(CURSOR_OPTIONAL(cursor_int32, description, "order", &order, err));
    json_t *orders = json_keep(memory, json_array());
    for (size_t i = 0; i < json_array_size(leaves); i++)
        json_array_append_new(orders, json_pack("{s{}}", text_format(memory, "%d", order)));
    if (order)
        json_object_set(footer, "7", orders);

    buffer bytes = buffer_new(memory);
    write_thrift(&bytes, overridden(footer, file));
    return unit_parquet_wrap(buffer_slice(&bytes));
}
