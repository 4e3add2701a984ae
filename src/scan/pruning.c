#include "growler/scan/pruning.h"

#include "ranges.h"

pruner pruner_new(const table_metadata *table, const expression *filter, arena *memory)
{
    return (pruner){table_layout_new(table, memory), filter ? filter : expression_constant(true),
                    memory, map_new(memory)};
}

static value_range read_summary(const void *file, const value_test *test)
{
    return range_of_summary(file, test->position, test->type);
}

static value_range read_partition(const void *tuple, const value_test *test)
{
    return range_of_value((const value *)tuple + test->position, test->type);
}

/* A column without statistics may hold anything: the file may be older than it, and read its
 * default. */
static value_range read_column(const void *file, const value_test *test)
{
    const data_type *type = &test->column->type;
    return value_range_transform(range_of_column(file_column_stats(file, test->column->id), type),
                                 &test->function, type);
}

bool pruner_keeps_manifest(pruner *self, const manifest_file *file, bool *kept, error *err)
{
    *kept = manifest_may_have_live_files(file);
    if (!*kept)
        return true;
    const expression *projection = map_get_id(&self->projections, file->spec_id);
    if (!projection) {
        const partition_spec *spec;
        if (!table_layout_spec(self->layout, file->spec_id, &spec, err))
            return fail_within(err, ERROR_CORRUPT, "Cannot read manifest %s", file->path);
        projection = expression_project(self->filter, spec, self->memory);
        map_put_id(&self->projections, file->spec_id, projection);
    }
    *kept = expression_may_match(projection, read_summary, file);
    return true;
}

bool pruner_keeps_entry(const pruner *self, const manifest *source, size_t index, arena *memory,
                        manifest_entry *entry, bool *kept, error *err)
{
    *kept = manifest_status_at(source, index) != ENTRY_DELETED;
    if (!*kept)
        return true;
    TRY(manifest_entry_at(source, index, ENTRY_BRIEF, memory, entry, err));
    *kept = expression_may_match(map_get_id(&self->projections, source->file->spec_id),
                                 read_partition, entry->file.partition);
    if (!*kept || self->filter->kind == EXPRESSION_TRUE || entry->file.content != CONTENT_DATA)
        return true;

    SCOPED_ARENA(scratch);
    manifest_entry full;
    TRY(manifest_entry_at(source, index, ENTRY_FULL, scratch, &full, err));
    *kept =
        full.file.record_count != 0 && expression_may_match(self->filter, read_column, &full.file);
    return true;
}
