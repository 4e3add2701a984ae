#include "tasks.h"

#include "growler/base/json_writer.h"
#include "ranges.h"

/* With the statistics of the requested columns only. */
static bool write_file(table_layout *layout, const scan_request *scan, const scan_page *page,
                       data_file file, buffer *out, error *err)
{
    ARRAY_OF(column_stats) wanted = {0};
    ARRAY_EACH (id, scan->stats_field_ids) {
        const column_stats *stats = file_column_stats(&file, *id);
        if (stats)
            ARRAY_PUSH(out->memory, wanted, *stats);
    }
    file.columns = wanted.items;
    file.column_count = wanted.count;
    return data_file_write_json(layout, &file,
                                page->hexadecimal_bounds ? BOUNDS_BINARY : BOUNDS_TYPED, out, err);
}

static slice copy_if_present(arena *memory, slice bytes)
{
    return bytes.data ? slice_copy(memory, bytes) : bytes;
}

static void copy_for_matching(const partition_spec *spec, const data_file *file, arena *memory,
                              planned_file *out)
{

    column_stats *columns = arena_copy(memory, file->columns, file->column_count, sizeof *columns);
    for (size_t i = 0; i < file->column_count; i++) {
        columns[i].lower = copy_if_present(memory, columns[i].lower);
        columns[i].upper = copy_if_present(memory, columns[i].upper);
    }
    out->path = text_copy(memory, file->path);
    out->partition = partition_copy(spec, file->partition, memory);
    out->statistics = (data_file){.columns = columns, .column_count = file->column_count};
}

bool task_copy_file(table_layout *layout, const scan_request *scan, const scan_page *page,
                    const manifest *source, const manifest_entry *entry, bool has_deletes,
                    arena *memory, planned_file *out, error *err)
{
    SCOPED_ARENA(scratch);
    buffer json = buffer_new(scratch);
    TRY(write_file(layout, scan, page, entry->file, &json, err));
    *out = (planned_file){.json = slice_copy(memory, buffer_slice(&json)),
                          .sequence_number = entry->sequence_number,
                          .spec = source->spec};
    if (has_deletes)
        copy_for_matching(source->spec, &entry->file, memory, out);
    return true;
}

typedef ARRAY_OF(const matched_delete *) delete_list;

static void write_reference(buffer *out, matched_delete *deletes, delete_list *listed,
                            arena *memory)
{
    if (deletes->index < 0) {
        deletes->index = (int64_t)listed->count;
        ARRAY_PUSH(memory, *listed, deletes);
    }
    json_write_integer(out, NULL, deletes->index);
}

static void write_references(buffer *out, const planned_file *file, delete_list *listed,
                             arena *memory)
{
    if (!file->vector && !file->position_deletes.count && !file->equality_deletes.count)
        return;
    json_open_array(out, "delete-file-references");
    ARRAY_EACH (deletes, file->equality_deletes)
        write_reference(out, *deletes, listed, memory);
    if (file->vector)
        write_reference(out, file->vector, listed, memory);
    for (size_t i = 0; !file->vector && i < file->position_deletes.count; i++)
        write_reference(out, file->position_deletes.items[i], listed, memory);
    json_close_array(out);
}

void tasks_write(buffer *out, const planned_files *files, slice residual, arena *memory)
{
    delete_list listed = {0};
    json_open_array(out, "file-scan-tasks");
    ARRAY_EACH (file, *files) {
        json_open_object(out, NULL);
        json_write_raw(out, "data-file", file->json);
        write_references(out, file, &listed, memory);
        json_write_raw(out, "residual-filter", residual);
        json_close_object(out);
    }
    json_close_array(out);
    json_open_array(out, "delete-files");
    ARRAY_EACH (deletes, listed)
        json_write_raw(out, NULL, (*deletes)->json);
    json_close_array(out);
}
