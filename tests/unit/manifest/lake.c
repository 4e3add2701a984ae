#include "lake.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../../src/manifest/writer.h"
#include "growler/base/hash.h"
#include "growler/iceberg/table_builder.h"

enum {
    LIMIT = 64 * 1024 * 1024,
    NOW_MS = 1000,
    OPEN_FOLDERS = 8
};

static size_t counted_files;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int count_entry(const char *path, const struct stat *status, int kind)
{
    (void)path, (void)status;
    counted_files += kind == FTW_F;
    return 0;
}

static void remove_folder(void *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

size_t lake_file_count(const test_lake *lake)
{
    counted_files = 0;
    ck_assert_int_eq(ftw(lake->folder, count_entry, OPEN_FOLDERS), 0);
    return counted_files;
}

static bool is_inside(const void *context, const location *file, error *problem)
{
    if (text_starts_with(file->path, ((const test_lake *)context)->folder))
        return true;
    error_set(problem, ERROR_FORBIDDEN, "outside the table");
    return false;
}

void lake_forget(test_lake *lake)
{
    lake->io.decoded = cache_new(memory, LIMIT);
}

test_lake *lake_new(int format_version, const char *properties)
{
    test_lake *lake = ARENA_NEW(memory, test_lake);
    char *folder = mkdtemp(text_copy(memory, "/tmp/growler-lake-XXXXXX"));
    ck_assert_ptr_nonnull(folder);
    arena_defer(memory, remove_folder, folder);
    lake->folder = folder;
    lake->io = (manifest_io){
        .warehouse = "default", .max_file_size = LIMIT, .may_read = is_inside, .context = lake};
    lake_forget(lake);
    ASSERT_OK(storage_open(&(storage_options){.timeout_ms = 1000}, memory, &lake->io.files, err));
    ASSERT_OK(table_parse(
        unit_json("{'format-version': %d, 'table-uuid': '9c12d441-03fe-4693-9a96-a0705ddf69c1',"
                  " 'location': '%s', 'last-sequence-number': 0, 'last-updated-ms': 1,"
                  " 'next-row-id': 0, 'last-column-id': 4, 'current-schema-id': 0, 'schemas': ["
                  "  {'type': 'struct', 'schema-id': 0, 'fields': ["
                  "   {'id': 1, 'name': 'id', 'required': false, 'type': 'long'},"
                  "   {'id': 2, 'name': 'kind', 'required': false, 'type': 'string'},"
                  "   {'id': 3, 'name': 'score', 'required': false, 'type': 'double'},"
                  "   {'id': 4, 'name': 'count', 'required': false, 'type': 'int'}]}],"
                  " 'default-spec-id': 0, 'last-partition-id': 1000, 'partition-specs': ["
                  "  {'spec-id': 0, 'fields': []}, {'spec-id': 1, 'fields': [{'source-id': 2,"
                  "   'field-id': 1000, 'name': 'kind', 'transform': 'identity'}]}],"
                  " 'default-sort-order-id': 0, 'sort-orders': [{'order-id': 0, 'fields': []}],"
                  " 'properties': {%s}}",
                  format_version, folder, properties),
        memory, &lake->table, err));
    return lake;
}

data_file lake_file(const char *name)
{
    return (data_file){.path =
                           text_format(memory, "%s%s", strchr(name, '/') ? "" : "s3://b/", name),
                       .format = FORMAT_PARQUET,
                       .record_count = 10,
                       .size_in_bytes = 100,
                       .sort_order_id = ABSENT,
                       .first_row_id = ABSENT,
                       .content_offset = ABSENT,
                       .content_size = ABSENT};
}

snapshot_request *lake_request(test_lake *lake, const char *added, const char *removed)
{
    ARRAY_OF(data_file) files = {0};
    ARRAY_OF(const char *) paths = {0};
    char *rest = text_copy(memory, added);
    for (const char *name; (name = strtok_r(rest, " ", &rest));)
        ARRAY_PUSH(memory, files, lake_file(name));
    rest = text_copy(memory, removed);
    for (const char *name; (name = strtok_r(rest, " ", &rest));)
        ARRAY_PUSH(memory, paths, lake_file(name).path);

    snapshot_request *request = ARENA_NEW(memory, snapshot_request);
    *request = (snapshot_request){.snapshot_id = ++lake->last_snapshot_id,
                                  .branch = MAIN_BRANCH,
                                  .operation = !paths.count  ? OPERATION_APPEND
                                               : files.count ? OPERATION_OVERWRITE
                                                             : OPERATION_DELETE,
                                  .added = files.items,
                                  .added_count = files.count,
                                  .removed = paths.items,
                                  .removed_count = paths.count};
    return request;
}

staged_snapshot *lake_stage(test_lake *lake, const snapshot_request *request)
{
    staged_snapshot *staged;
    ASSERT_OK(snapshot_stage(&lake->io, &lake->table, request, memory, &staged, err));
    return staged;
}

static void put_on_branch(test_lake *lake, const json_cursor *json, const char *branch)
{
    table_builder *builder =
        table_builder_from(arena_copy(memory, &lake->table, 1, sizeof lake->table), NOW_MS, memory);
    int64_t id;
    bool changed;
    ASSERT_OK(cursor_int64(json, "snapshot-id", &id, err));
    ASSERT_OK(table_builder_add_snapshot(builder, json, err));
    ASSERT_OK(table_builder_move_branch(builder, branch, id, err));
    ASSERT_OK(table_builder_finish(builder, &lake->table, &changed, err));
}

bool lake_build(test_lake *lake, staged_snapshot *staged, const char *branch,
                pending_files *pending)
{
    json_cursor json;
    TRY(snapshot_build(&lake->io, &lake->table, staged, NOW_MS, pending, memory, &json, err));
    put_on_branch(lake, &json, branch);
    return true;
}

bool lake_land(test_lake *lake, staged_snapshot *staged, const char *branch)
{
    SCOPED_ARENA(attempt);
    pending_files *pending = pending_files_new(attempt);
    bool built = lake_build(lake, staged, branch, pending);
    ASSERT_OK(pending_files_write(pending, lake->io.files, err));
    pending_files_publish(pending, lake->io.decoded);
    snapshot_settle(&lake->io, staged, built);
    return built;
}

bool lake_commit(test_lake *lake, const snapshot_request *request)
{
    staged_snapshot *staged;
    return snapshot_stage(&lake->io, &lake->table, request, memory, &staged, err) &&
           lake_land(lake, staged, request->branch);
}

void lake_change(test_lake *lake, const char *added, const char *removed)
{
    ASSERT_OK(lake_commit(lake, lake_request(lake, added, removed)));
}

void lake_add_deletes(test_lake *lake, const data_file *files, size_t count)
{
    file_names names = {.snapshot_id = ++lake->last_snapshot_id, .uuid = uuid_new(memory)};
    file_sink sink = {&lake->io, table_layout_new(&lake->table, memory), &names,
                      pending_files_new(memory), memory};
    manifest_list before = lake_manifests(lake);
    manifest_rows rows = {(manifest_file *)before.items, before.count, 0};
    manifest_writer *writer;
    ASSERT_OK(manifest_writer_open(&sink, 0, true, &rows, memory, &writer, err));
    for (size_t i = 0; i < count; i++)
        ASSERT_OK(manifest_writer_add(
            writer, &(manifest_entry){ENTRY_ADDED, NO_SNAPSHOT, ABSENT, ABSENT, files[i]}, err));
    snapshot_position position = {.parent_id = lake_head(lake)->id,
                                  .sequence_number = lake->table.last_sequence_number + 1,
                                  .first_row_id = lake->table.next_row_id};
    ASSERT_OK(manifest_writer_close(writer, err));
    ASSERT_OK(manifest_list_write(&sink, rows, &position, err));
    ASSERT_OK(pending_files_write(sink.pending, lake->io.files, err));
    put_on_branch(lake,
                  unit_json("{'snapshot-id': %" PRId64 ", 'parent-snapshot-id': %" PRId64
                            ", 'sequence-number': %" PRId64 ", 'first-row-id': %" PRId64
                            ", 'added-rows': 0, 'timestamp-ms': %d, 'manifest-list': '%s',"
                            " 'summary': {'operation': 'append'}}",
                            names.snapshot_id, position.parent_id, position.sequence_number,
                            position.first_row_id, NOW_MS, position.manifest_list),
                  MAIN_BRANCH);
}

const snapshot *lake_head(const test_lake *lake)
{
    return table_ref_head(&lake->table, MAIN_BRANCH);
}

manifest_list lake_manifests(const test_lake *lake)
{
    manifest_list list;
    ASSERT_OK(manifest_list_load(&lake->io, lake_head(lake), memory, &list, err));
    return list;
}

const char *lake_summary(const test_lake *lake, const char *key)
{
    snapshot_details details;
    ASSERT_OK(snapshot_load_details(lake_head(lake), memory, &details, err));
    return property_text(details.summary, key, "");
}

static bool list_entries(void *context, size_t index, const manifest *source, arena *scratch,
                         bool *stop, error *problem)
{
    (void)index, (void)stop;
    for (size_t i = 0; i < source->count; i++) {
        manifest_entry entry;
        TRY(manifest_entry_at(source, i, ENTRY_BRIEF, scratch, &entry, problem));
        buffer line = buffer_new(memory);
        buffer_printf(&line, "%s %c %" PRId64 "/%" PRId64, strrchr(entry.file.path, '/') + 1,
                      "EAD"[entry.status], entry.snapshot_id, entry.sequence_number);
        if (entry.file.first_row_id != ABSENT)
            buffer_printf(&line, " #%" PRId64, entry.file.first_row_id);
        ARRAY_PUSH(memory, *(text_list *)context, line.data);
    }
    return true;
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *lake_entries(const test_lake *lake)
{
    text_list lines = {0};
    ASSERT_OK(manifest_walk(&lake->io, table_layout_new(&lake->table, memory), lake_manifests(lake),
                            list_entries, &lines, err));
    if (lines.items)
        qsort(lines.items, lines.count, sizeof *lines.items, compare_lines);
    buffer out = buffer_new(memory);
    ARRAY_EACH (line, lines)
        buffer_printf(&out, "%s%s", out.size ? ", " : "", *line);
    return buffer_slice(&out).data;
}
