/*
 * Prints what the decoder reads, as JSON with the table spec's field names and bytes in
 * hexadecimal.
 *
 *   manifest_dump LIST                      the rows of a manifest list
 *   manifest_dump MANIFEST METADATA ROW     the entries of a manifest; ROW is JSON, as above
 */
#include <stdio.h>
#include <stdlib.h>

#include "growler/base/json_writer.h"
#include "growler/manifest/manifest.h"

enum {
    LIMIT = 512 * 1024 * 1024
};

static bool allow_all(const void *context, const location *file, error *err)
{
    (void)context, (void)file, (void)err;
    return true;
}

static void write_count(buffer *out, const char *key, int64_t count)
{
    if (count == ABSENT)
        json_write_null(out, key);
    else
        json_write_integer(out, key, count);
}

static void write_bytes(buffer *out, const char *key, slice bytes)
{
    value_write_json(out, key, type_simple(TYPE_BINARY),
                     &(value){.bytes = bytes, .is_null = !bytes.data});
}

static void write_summaries(buffer *out, const manifest_file *row)
{
    if (!row->partitions) {
        json_write_null(out, "partitions");
        return;
    }
    json_open_array(out, "partitions");
    for (size_t i = 0; i < row->partition_count; i++) {
        json_open_object(out, NULL);
        json_write_boolean(out, "contains_null", row->partitions[i].contains_null);
        write_count(out, "contains_nan", row->partitions[i].contains_nan);
        write_bytes(out, "lower_bound", row->partitions[i].lower);
        write_bytes(out, "upper_bound", row->partitions[i].upper);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_row(buffer *out, const manifest_file *row)
{
    json_open_object(out, NULL);
    json_write_text(out, "manifest_path", row->path);
    write_count(out, "manifest_length", row->length);
    write_count(out, "partition_spec_id", row->spec_id);
    write_count(out, "content", row->holds_deletes);
    write_count(out, "sequence_number", row->sequence_number);
    write_count(out, "min_sequence_number", row->min_sequence_number);
    write_count(out, "added_snapshot_id", row->added_snapshot_id);
    write_count(out, "added_files_count", row->added_files);
    write_count(out, "existing_files_count", row->existing_files);
    write_count(out, "deleted_files_count", row->deleted_files);
    write_count(out, "added_rows_count", row->added_rows);
    write_count(out, "existing_rows_count", row->existing_rows);
    write_count(out, "deleted_rows_count", row->deleted_rows);
    write_summaries(out, row);
    write_bytes(out, "key_metadata", row->key_metadata);
    write_count(out, "first_row_id", row->first_row_id);
    json_close_object(out);
}

static bool dump_list(const manifest_io *io, const char *path, buffer *out, error *err)
{
    json_cursor json = {
        .value = json_keep(out->memory, json_pack("{sisiss}", "snapshot-id", 1, "timestamp-ms", 1,
                                                  "manifest-list", path))};
    snapshot target;
    snapshot_details details;
    manifest_list list;
    TRY(snapshot_parse(&json, out->memory, &target, &details, err));
    TRY(manifest_list_load(io, &target, out->memory, &list, err));
    for (size_t i = 0; i < list.count; i++)
        write_row(out, &list.items[i]);
    return true;
}

static void write_arrays(buffer *out, const partition_spec *spec, const data_file *file)
{
    json_open_array(out, "partition");
    for (size_t i = 0; i < file->partition_count; i++)
        write_bytes(out, NULL,
                    file->partition[i].is_null ? (slice){0}
                                               : value_to_bytes(spec->fields.items[i].type,
                                                                &file->partition[i], out->memory));
    json_close_array(out);
    json_open_array(out, "split_offsets");
    for (size_t i = 0; i < file->split_offset_count; i++)
        json_write_integer(out, NULL, file->split_offsets[i]);
    json_close_array(out);
    json_open_array(out, "equality_ids");
    for (size_t i = 0; i < file->equality_id_count; i++)
        json_write_integer(out, NULL, file->equality_ids[i]);
    json_close_array(out);
    json_open_array(out, "columns");
    for (size_t i = 0; i < file->column_count; i++) {
        const column_stats *column = &file->columns[i];
        json_open_object(out, NULL);
        json_write_integer(out, "id", column->field_id);
        write_count(out, "column_sizes", column->size);
        write_count(out, "value_counts", column->values);
        write_count(out, "null_value_counts", column->nulls);
        write_count(out, "nan_value_counts", column->nans);
        write_bytes(out, "lower_bounds", column->lower);
        write_bytes(out, "upper_bounds", column->upper);
        json_close_object(out);
    }
    json_close_array(out);
}

static void write_entry(buffer *out, const partition_spec *spec, const manifest_entry *entry)
{
    static const char *const formats[] = {"AVRO", "ORC", "PARQUET", "PUFFIN"};
    const data_file *file = &entry->file;
    json_open_object(out, NULL);
    write_count(out, "status", entry->status);
    write_count(out, "snapshot_id", entry->snapshot_id);
    write_count(out, "sequence_number", entry->sequence_number);
    write_count(out, "file_sequence_number", entry->file_sequence_number);
    write_count(out, "content", file->content);
    json_write_text(out, "file_path", file->path);
    json_write_text(out, "file_format", formats[file->format]);
    write_count(out, "record_count", file->record_count);
    write_count(out, "file_size_in_bytes", file->size_in_bytes);
    write_bytes(out, "key_metadata", file->key_metadata);
    write_count(out, "sort_order_id", file->sort_order_id);
    write_count(out, "first_row_id", file->first_row_id);
    json_write_text(out, "referenced_data_file", file->referenced_data_file);
    write_count(out, "content_offset", file->content_offset);
    write_count(out, "content_size_in_bytes", file->content_size);
    write_arrays(out, spec, file);
    json_close_object(out);
}

static bool load_table(const manifest_io *io, const char *path, arena *memory, table_metadata *out,
                       error *err)
{
    location place;
    slice bytes;
    json_cursor root;
    return location_parse(path, memory, &place, err) &&
           storage_get(io->files, &place, LIMIT, memory, &bytes, err) &&
           json_parse(bytes, memory, &root, err) && table_parse(&root, memory, out, err);
}

static bool parse_row(const char *text, arena *memory, manifest_file *row, error *err)
{
    json_cursor at;
    int32_t content;
    TRY(json_parse(slice_of(text), memory, &at, err));
    TRY(cursor_int32(&at, "partition_spec_id", &row->spec_id, err));
    TRY(cursor_int32(&at, "content", &content, err));
    TRY(cursor_int64(&at, "sequence_number", &row->sequence_number, err));
    row->holds_deletes = content == 1;
    return CURSOR_OPTIONAL(cursor_int64, &at, "added_snapshot_id", &row->added_snapshot_id, err) &&
           CURSOR_OPTIONAL(cursor_int64, &at, "first_row_id", &row->first_row_id, err);
}

static bool dump_manifest(const manifest_io *io, char **arguments, buffer *out, error *err)
{
    arena *memory = out->memory;
    table_metadata table;
    manifest_file row = {
        .path = arguments[0], .added_snapshot_id = NO_SNAPSHOT, .first_row_id = ABSENT};
    manifest opened;
    TRY(load_table(io, arguments[1], memory, &table, err));
    TRY(parse_row(arguments[2], memory, &row, err));
    TRY(manifest_open(io, table_layout_new(&table, memory), &row, memory, &opened, err));
    for (size_t i = 0; i < opened.count; i++) {
        manifest_entry entry;
        TRY(manifest_entry_at(&opened, i, ENTRY_FULL, memory, &entry, err));
        write_entry(out, opened.spec, &entry);
    }
    return true;
}

static bool dump(int count, char **arguments, buffer *out, error *err)
{
    if (count != 2 && count != 4)
        return fail(err, ERROR_INVALID, "Usage: manifest_dump LIST | MANIFEST METADATA ROW");
    manifest_io io = {.decoded = cache_new(out->memory, LIMIT),
                      .warehouse = "default",
                      .max_file_size = LIMIT,
                      .may_read = allow_all};
    TRY(storage_open(&(storage_options){.timeout_ms = 1000}, out->memory, &io.files, err));
    json_open_array(out, NULL);
    TRY(count == 2 ? dump_list(&io, arguments[1], out, err)
                   : dump_manifest(&io, arguments + 1, out, err));
    json_close_array(out);
    return true;
}

int main(int count, char **arguments)
{
    SCOPED_ARENA(memory);
    buffer out = buffer_new(memory);
    error err;
    if (!dump(count, arguments, &out, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_FAILURE;
    }
    return puts(out.data) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
