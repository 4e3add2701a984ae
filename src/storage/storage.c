#include "driver.h"

struct storage {
    storage_driver drivers[2]; /* by location_kind */
};

bool storage_open(const storage_options *options, arena *memory, storage **out, error *err)
{
    storage *files = ARENA_NEW(memory, storage);
    files->drivers[LOCATION_FILE] = local_open(memory);
    TRY(s3_open(options, memory, &files->drivers[LOCATION_S3], err));
    *out = files;
    return true;
}

/* A long location is cut, so that it leaves room in the message for the cause. */
static bool cannot(const char *verb, const location *file, error *err)
{
    enum {
        SHOWN_SIZE = 1200
    };
    size_t size = strnlen(file->text, SHOWN_SIZE);
    while ((file->text[size] & 0xC0) == 0x80)
        size--;
    return fail_within(err, err->kind, "Cannot %s %.*s%s", verb, (int)size, file->text,
                       file->text[size] ? "..." : "");
}

bool storage_probe(storage *files, const location *folder, error *err)
{
    const storage_driver *driver = &files->drivers[folder->kind];
    return driver->functions->probe(driver->state, folder, err) || cannot("use", folder, err);
}

bool storage_get(storage *files, const location *file, size_t limit, arena *memory, slice *bytes,
                 error *err)
{
    const storage_driver *driver = &files->drivers[file->kind];
    return driver->functions->get(driver->state, file, limit, memory, bytes, err) ||
           cannot("read", file, err);
}

bool storage_get_tail(storage *files, const location *file, size_t size, arena *memory,
                      slice *bytes, uint64_t *file_size, error *err)
{
    if (size == 0) {
        *bytes = SLICE("");
        return storage_stat(files, file, file_size, err);
    }
    const storage_driver *driver = &files->drivers[file->kind];
    return driver->functions->get_tail(driver->state, file, size, memory, bytes, file_size, err) ||
           cannot("read", file, err);
}

bool storage_stat(storage *files, const location *file, uint64_t *file_size, error *err)
{
    const storage_driver *driver = &files->drivers[file->kind];
    return driver->functions->stat(driver->state, file, file_size, err) ||
           cannot("read", file, err);
}

static bool put(storage *files, const location *file, const net_body *content, error *err)
{
    const storage_driver *driver = &files->drivers[file->kind];
    return driver->functions->put(driver->state, file, content, err) || cannot("write", file, err);
}

bool storage_put(storage *files, const location *file, slice bytes, error *err)
{
    net_body content = {.source = NET_BODY_MEMORY, .data = bytes.data, .size = bytes.size};
    return put(files, file, &content, err);
}

bool storage_put_from(storage *files, const location *file, int descriptor, uint64_t size,
                      error *err)
{
    net_body content = {.source = NET_BODY_FILE, .descriptor = descriptor, .size = size};
    return put(files, file, &content, err);
}

bool storage_delete(storage *files, const location *file, error *err)
{
    const storage_driver *driver = &files->drivers[file->kind];
    return driver->functions->remove(driver->state, file, err) || cannot("delete", file, err);
}
