#pragma once

#include "growler/net/net.h"
#include "growler/storage/storage.h"

/* Each function keeps the contract of its namesake in storage.h, which names the location. */
typedef struct {
    bool (*probe)(void *state, const location *folder, error *err);
    bool (*get)(void *state, const location *file, size_t limit, arena *memory, slice *bytes,
                error *err);
    bool (*get_tail)(void *state, const location *file, size_t size, arena *memory, slice *bytes,
                     uint64_t *file_size, error *err);
    bool (*stat)(void *state, const location *file, uint64_t *file_size, error *err);
    bool (*put)(void *state, const location *file, const net_body *content, error *err);
    bool (*remove)(void *state, const location *file, error *err);
} storage_functions;

typedef struct {
    const storage_functions *functions;
    void *state;
} storage_driver;

storage_driver local_open(arena *memory);
MUST_CHECK bool s3_open(const storage_options *options, arena *memory, storage_driver *driver,
                        error *err);
