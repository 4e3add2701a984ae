#pragma once

#include "growler/catalog/catalog.h"
#include "growler/http/http.h"

typedef struct {
    catalog *owner;
    /* What clients are told about S3. Either may be NULL. */
    const char *s3_endpoint;
    const char *s3_region;
    int64_t idempotency_lifetime_ms;
    const char *scan_planning_mode; /* or NULL */
} api_options;

/* Gives the listener its routes and handlers. The options must outlive it. */
void api_mount(const api_options *options, arena *memory, http_options *listener);

/* One "METHOD PATTERN OPERATION" line for each route. */
void api_write_routes(buffer *out);
