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

typedef struct {
    const manifest *source;
    size_t index;
} entry_place;

/* A column without statistics may hold anything: the file may be older than it, and read its
 * default. */
static value_range read_column(const void *context, const value_test *test)
{
    const entry_place *place = context;
    const data_type *type = &test->column->type;
    column_stats stats;
    bool has_stats = manifest_column_at(place->source, place->index, test->column->id, &stats);
    return value_range_transform(range_of_column(has_stats ? &stats : NULL, type), &test->function,
                                 type);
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
    /* Statistics come first, since they can be read without unpacking the entry. */
    bool holds_data = !source->file->holds_deletes;
    *kept = manifest_status_at(source, index) != ENTRY_DELETED &&
            (!holds_data ||
             expression_may_match(self->filter, read_column, &(entry_place){source, index}));
    if (!*kept)
        return true;
    TRY(manifest_entry_at(source, index, ENTRY_BRIEF, memory, entry, err));
    bool is_empty =
        holds_data && entry->file.record_count == 0 && self->filter->kind != EXPRESSION_TRUE;
    *kept = !is_empty && expression_may_match(map_get_id(&self->projections, source->file->spec_id),
                                              read_partition, entry->file.partition);
    return true;
}
