#pragma once

#include "growler/api/api.h"
#include "growler/base/json_writer.h"
#include "growler/catalog/document.h"
#include "growler/catalog/names.h"

typedef struct api_call api_call;
typedef bool (*api_handler)(api_call *call, error *err);

enum {
    ROUTE_JSON = 1 << 0,   /* the body is a JSON object */
    ROUTE_UPLOAD = 1 << 1, /* the body is a file */
    ROUTE_CHANGE = 1 << 2, /* it honours Idempotency-Key */

    /* The query parameters that one of our own routes takes. */
    TAKES_PAGE = 1 << 3,
    TAKES_SNAPSHOT = 1 << 4,
    TAKES_FILTER = 1 << 5,
    TAKES_BRANCH = 1 << 6,
};

typedef struct {
    const char *method;
    const char *pattern;
    const char *operation;
    api_handler handle;
    unsigned flags;
    object_kind kind; /* for the handlers that serve more than one */
} api_route;

extern const api_route api_routes[];
extern const size_t api_route_count;

#define SPEC_ROOT "/v1/{prefix}"
#define OWN_ROOT "/api/v1/warehouses/{warehouse}"

struct api_call {
    const api_options *options;
    const api_route *route;
    const http_request *request;
    http_response *response;
    arena *memory;
    catalog_call catalog;
    object_name name; /* from the path; a part that it lacks is NULL */
    json_cursor body;
};

/* Each sets the whole reply and returns true. Without one of them the reply is 204. */
bool reply_json(api_call *call, slice body);
bool reply_listing(api_call *call, slice body); /* compressed if the client asks and it pays */
bool reply_document(api_call *call, const document *version);
void reply_header(api_call *call, const char *name, const char *text);
const char *document_etag(const document *version, bool refs_only, arena *memory);

void reply_error(const http_request *request, const error *reason, http_response *response);

/* Runs the handler of a change, at most once for its idempotency key. */
MUST_CHECK bool run_change(api_call *call, error *err);

/* `token` is NULL on the first page. Without `pageToken` in the query there is no limit. */
typedef struct {
    const char *token;
    size_t limit;
} page_request;

MUST_CHECK bool page_parse(const api_call *call, page_request *page, error *err);
static inline bool page_token_is_invalid(error *err)
{
    return fail(
        err, ERROR_INVALID,
        "pageToken: not a next-page-token of this list. An empty one starts at the first page");
}

/* Opens a reply with one array; the other closes both, with the next page's token or NULL. */
buffer page_open(const api_call *call, const char *key);
bool page_close(api_call *call, buffer *out, const char *next_token);
