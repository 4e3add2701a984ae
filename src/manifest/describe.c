#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "describe_parts.h"
#include "growler/base/budget.h"
#include "paths.h"
#include "statistics.h"

enum {
    FIRST_TAIL_SIZE = 64 * 1024,
    /* One request holds many footers up to this size at a time, but only one that is larger. */
    LARGE_TAIL_SIZE = 2 * 1024 * 1024,
    PARALLEL_READS = 16
};

static MUST_CHECK bool destination_load(const table_metadata *table, arena *memory,
                                        destination *out, error *err)
{
    *out = (destination){.table = table};
    TRY(table_load_schema(table, table->current_schema_id, memory, &out->columns, err));
    TRY(table_load_spec(table, table->default_spec_id, memory, &out->spec, err));
    bool changed;
    if (!name_mapping_load(property_text(table->properties, NAME_MAPPING_PROPERTY, NULL),
                           &out->columns, memory, &out->mapping, &changed, &out->mapping_error))
        out->mapping = NULL;
    return describe_load_modes(out, memory, err);
}

/* The spec wants them ascending. Without them, readers split the file by size. */
static void describe_splits(const parquet_footer *footer, arena *memory, data_file *out)
{
    const int64_t *offsets = footer->row_group_offsets.items;
    size_t count = footer->row_group_offsets.count;
    for (size_t i = 1; i < count; i++)
        if (offsets[i] <= offsets[i - 1])
            return;
    if (count)
        out->split_offsets = arena_copy(memory, offsets, count, sizeof *offsets);
    out->split_offset_count = count;
}

/* `path` is NULL for a file that has none yet. */
static MUST_CHECK bool describe_tail(const destination *target, const char *path, slice tail,
                                     uint64_t size, arena *memory, data_file *out, bool *by_name,
                                     error *err)
{
    SCOPED_ARENA(scratch);
    parquet_footer footer;
    matched_file file;
    TRY(parquet_footer_parse(tail, size, scratch, &footer, err));
    TRY(describe_match_columns(target, &footer, scratch, &file, err));
    *out = data_file_empty();
    out->path = text_copy(memory, path);
    out->format = FORMAT_PARQUET;
    out->record_count = footer.row_count;
    out->size_in_bytes = (int64_t)size;
    TRY(describe_partition(&file, memory, out, err));
    describe_statistics(&file, memory, out);
    describe_splits(&footer, memory, out);
    *by_name |= file.by_name;
    return true;
}

typedef struct {
    const manifest_io *io;
    const destination *target;
    const char *const *paths;
    data_file *described;
    atomic_bool by_name;
    pthread_mutex_t large_footer;
} stored_files;

static MUST_CHECK bool describe_long_footer(const stored_files *job, const location *file,
                                            size_t needed, arena *memory, data_file *out,
                                            bool *by_name, error *err)
{
    DECODING_SCOPE;
    SCOPED_ARENA(scratch);
    slice tail;
    uint64_t size;
    TRY(storage_get_tail(job->io->files, file, needed, scratch, &tail, &size, err));
    return describe_tail(job->target, file->text, tail, size, memory, out, by_name, err);
}

static MUST_CHECK bool describe_stored(stored_files *job, const char *path, arena *memory,
                                       data_file *out, bool *by_name, error *err)
{
    SCOPED_ARENA(scratch);
    location file;
    TRY(location_parse(path, scratch, &file, err));
    TRY(job->io->may_read(job->io->context, &file, err));

    slice tail;
    uint64_t size;
    size_t needed;
    TRY(storage_get_tail(job->io->files, &file, FIRST_TAIL_SIZE, scratch, &tail, &size, err));
    TRY(parquet_tail_size(tail, size, &needed, err));
    if (needed <= tail.size)
        return describe_tail(job->target, file.text, tail, size, memory, out, by_name, err);
    if (needed <= LARGE_TAIL_SIZE)
        return describe_long_footer(job, &file, needed, memory, out, by_name, err);
    SCOPED_LOCK(&job->large_footer);
    return describe_long_footer(job, &file, needed, memory, out, by_name, err);
}

static bool describe_stored_task(void *context, size_t index, arena *memory, error *err)
{
    stored_files *job = context;
    const char *path = job->paths[index];
    bool by_name = false;
    if (!describe_stored(job, path, memory, &job->described[index], &by_name, err)) {
        if (err->kind == ERROR_NOT_FOUND)
            error_set(err, ERROR_INVALID, "there is no such file");
        return fail_within(err, err->kind, "Cannot add %.1024s", path);
    }
    if (by_name)
        job->by_name = true;
    return true;
}

/* Before any read, or a short request could have one large file described many times over. */
static MUST_CHECK bool check_paths(const char *const *paths, size_t count, error *err)
{
    SCOPED_ARENA(scratch);
    path_set seen = path_set_new(scratch);
    for (size_t i = 0; i < count; i++) {
        if (!path_set_add(&seen, paths[i]))
            return fail(err, ERROR_INVALID, "Cannot add %.1024s: it is listed twice", paths[i]);
        if (strpbrk(paths[i], "#?"))
            return fail(err, ERROR_INVALID,
                        "Cannot add %.1024s: some readers cut a path at # or ?; rename the file",
                        paths[i]);
    }
    return true;
}

bool describe_stored_files(const manifest_io *io, const table_metadata *table,
                           const char *const *paths, size_t count, arena *memory, data_file *out,
                           bool *by_name, error *err)
{
    if (count == 0)
        return true;
    TRY(check_paths(paths, count, err));
    SCOPED_ARENA(scratch);
    destination target;
    TRY(destination_load(table, scratch, &target, err));
    stored_files job = {io, &target, paths, out, false, PTHREAD_MUTEX_INITIALIZER};
    TRY(parallel_run(count, PARALLEL_READS, describe_stored_task, &job, memory, err));
    *by_name |= job.by_name;
    return true;
}

bool describe_read_range(int descriptor, uint64_t offset, size_t size, arena *memory, slice *bytes,
                         error *err)
{
    char *data = arena_resize(memory, NULL, 0, size);
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, data + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return fail(err, ERROR_INTERNAL, "it is shorter than was written");
        else if (errno != EINTR)
            return fail(err, ERROR_INTERNAL, "it cannot be read back: %s", strerrordesc_np(errno));
    }
    *bytes = (slice){data, size};
    return true;
}

static MUST_CHECK bool read_tail(int descriptor, uint64_t size, arena *memory, slice *tail,
                                 error *err)
{
    size_t needed = size < PARQUET_TRAILER_SIZE ? size : PARQUET_TRAILER_SIZE;
    slice head;
    TRY(describe_read_range(descriptor, 0, needed, memory, &head, err));
    TRY(describe_read_range(descriptor, size - needed, needed, memory, tail, err));
    TRY(parquet_tail_size(*tail, size, &needed, err));
    TRY(parquet_check_magic(head, err));
    return describe_read_range(descriptor, size - needed, needed, memory, tail, err);
}

bool describe_open_file(const table_metadata *table, int descriptor, uint64_t size, arena *memory,
                        data_file *out, bool *by_name, error *err)
{
    DECODING_SCOPE;
    SCOPED_ARENA(scratch);
    destination target;
    slice tail;
    TRY(destination_load(table, scratch, &target, err));
    if (!read_tail(descriptor, size, scratch, &tail, err) ||
        !describe_tail(&target, NULL, tail, size, memory, out, by_name, err))
        return fail_within(err, err->kind, "Cannot add the uploaded file");
    return true;
}
