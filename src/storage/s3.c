#include <sys/param.h>

#include "driver.h"
#include "growler/base/clock.h"
#include "growler/base/encoding.h"
#include "growler/base/hash.h"
#include "s3_service.h"
#include "xml.h"

enum {
    MAX_KEY_SIZE = 1024,
    MAX_READERS = 128,
    MAX_WRITERS = 64,
    MAX_REPLY_SIZE = 64 * 1024, /* of a reply that is not an object */
    DEFAULT_TIMEOUT_MS = 30000,
    FOLLOW_UP_MS = 1000,
};

/* Marks an object with the call that wrote it, which can then tell it from anyone else's. */
static const char WRITE_ID_HEADER[] = "x-amz-meta-growler-write-id";

/* Writes have connections of their own, so that slow ones cannot hold up reads. */
typedef struct {
    s3_service service;
    net_client *readers;
    net_client *writers;
    int64_t timeout_ms;
} s3_store;

/* One request about one location. */
typedef struct {
    const s3_store *store;
    const location *target;
    const char *key;
    arena *scratch;
    net_fields query;
    net_request request;
    net_response response;
} s3_call;

static s3_call call_new(const s3_store *store, const char *method, const location *target,
                        arena *scratch)
{
    return (s3_call){
        .store = store,
        .target = target,
        .key = target->path,
        .scratch = scratch,
        .request = {.method = method,
                    .deadline = clock_steady_ms() + store->timeout_ms,
                    .limit = MAX_REPLY_SIZE,
                    .keep_tail = true,
                    .is_transient = s3_is_transient},
    };
}

/* Shares the first call's deadline, but has a moment to run if a large body has used that up. */
static s3_call call_after(const s3_call *first, const char *method)
{
    s3_call next = call_new(first->store, method, first->target, first->scratch);
    int64_t soonest = clock_steady_ms() + MIN(FOLLOW_UP_MS, first->store->timeout_ms);
    next.request.deadline = MAX(first->request.deadline, soonest);
    return next;
}

static void call_add_header(s3_call *call, const char *name, const char *value)
{
    ARRAY_PUSH(call->scratch, call->request.headers, (net_field){name, value});
}

static bool call_check(const s3_call *call, error *err)
{
    const sigv4_keys *keys = &call->store->service.keys;
    if (!keys->access_key_id || !keys->secret_access_key)
        return fail(err, ERROR_STORAGE,
                    "the S3 keys are missing; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    if (strlen(call->target->path) > MAX_KEY_SIZE)
        return fail(err, ERROR_INVALID, "an S3 key is at most %d bytes", MAX_KEY_SIZE);
    /* Without a key, a PUT would create the bucket and a DELETE would remove it. */
    if (!*call->key && call->query.count == 0)
        return fail(err, ERROR_INVALID, "it names a bucket, not a file");
    return true;
}

static bool hash_payload(const net_body *body, arena *memory, const char **hash, error *err)
{
    sha256_digest digest;
    if (body->source == NET_BODY_FILE)
        TRY(hash_sha256_file(body->descriptor, body->size, &digest, err));
    else
        digest = hash_sha256((slice){body->data ? body->data : "", body->size});
    buffer text = buffer_new(memory);
    hex_encode(&text, (slice){digest.bytes, SHA256_SIZE});
    *hash = text.data;
    return true;
}

/* Succeeds on any reply. */
static bool call_send(s3_call *call, error *err)
{
    TRY(call_check(call, err));
    const s3_service *service = &call->store->service;
    net_request *request = &call->request;
    net_endpoint address =
        s3_service_address(service, call->target->bucket, call->key, call->scratch);

    sigv4_request signing = {.method = request->method,
                             .path = address.path,
                             .query = call->query,
                             .region = service->region,
                             .service = "s3"};
    int64_t hashing_since = clock_steady_ms();
    TRY(hash_payload(&request->body, call->scratch, &signing.payload_hash, err));
    request->deadline += clock_steady_ms() - hashing_since;
    signing.time_ms = clock_now_ms();
    call_add_header(call, "Host", address.authority);
    call_add_header(call, "x-amz-content-sha256", signing.payload_hash);
    sigv4_sign(&service->keys, &signing, call->scratch, &request->headers);

    buffer url = buffer_new(call->scratch);
    buffer_printf(&url, "%s://%s%s%s", address.scheme, address.authority, address.path,
                  call->query.count ? "?" : "");
    sigv4_write_query(&url, &call->query);
    request->url = url.data;

    bool is_read = text_equal(request->method, "GET") || text_equal(request->method, "HEAD");
    net_client *client = is_read ? call->store->readers : call->store->writers;
    return net_send(client, request, call->scratch, &call->response, err) ||
           s3_explain_silence(service, err);
}

static bool call_refused(const s3_call *call, error *err)
{
    return s3_explain_refusal(&call->store->service, call->target->bucket, &call->response, err);
}

static bool s3_probe(void *state, const location *folder, error *err)
{
    SCOPED_ARENA(scratch);
    s3_call call = call_new(state, "GET", folder, scratch);
    call.key = "";
    const char *prefix = *folder->path ? text_format(scratch, "%s/", folder->path) : "";
    ARRAY_PUSH(scratch, call.query, (net_field){"list-type", "2"});
    ARRAY_PUSH(scratch, call.query, (net_field){"max-keys", "1"});
    ARRAY_PUSH(scratch, call.query, (net_field){"prefix", prefix});
    TRY(call_send(&call, err));
    return (call.response.status == 200 &&
            xml_find_text(call.response.body, "ListBucketResult", scratch)) ||
           call_refused(&call, err);
}

static bool s3_get(void *state, const location *file, size_t limit, arena *memory, slice *bytes,
                   error *err)
{
    SCOPED_ARENA(scratch);
    s3_call call = call_new(state, "GET", file, scratch);
    call.request.limit = limit;
    call.request.keep_tail = false;
    call.request.body_memory = memory;
    TRY(call_send(&call, err));
    if (call.response.status != 200)
        return call_refused(&call, err);
    *bytes = call.response.body;
    return true;
}

static bool parse_size(const char *text, uint64_t *size)
{
    int64_t number = 0;
    TRY(text && text_to_int64(text, &number) && number >= 0);
    *size = (uint64_t)number;
    return true;
}

/* Takes the file's size from a 206, if it holds exactly the tail that was asked for. */
static bool check_tail_range(const s3_call *call, uint64_t *file_size, error *err)
{
    const char *range = net_field_find(&call->response.headers, "Content-Range");
    const char *slash = range ? strrchr(range, '/') : NULL;
    if (slash && parse_size(slash + 1, file_size)) {
        uint64_t total = *file_size;
        uint64_t size = MIN(call->request.limit, total);
        const char *expected = text_format(call->scratch, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64,
                                           total - size, total - 1, total);
        if (call->response.body_size == size && (total == 0 || text_equal(range, expected)))
            return true;
    }
    return fail(err, ERROR_STORAGE, "the object store sent another range than was asked for");
}

static bool read_tail(s3_call *call, size_t size, arena *memory, slice *bytes, uint64_t *file_size,
                      error *err)
{
    call->request.limit = size;
    call->request.body_memory = memory;
    call_add_header(call, "Range", text_format(call->scratch, "bytes=-%zu", size));
    TRY(call_send(call, err));

    /* An empty object has no last bytes, and some stores say the same of any short one. */
    if (call->response.status == 416) {
        *call = call_after(call, "GET");
        call->request.limit = size;
        call->request.body_memory = memory;
        TRY(call_send(call, err));
    }
    *bytes = call->response.body;
    if (call->response.status == 206)
        return check_tail_range(call, file_size, err);
    *file_size = call->response.body_size;
    return call->response.status == 200 || call_refused(call, err);
}

static bool s3_get_tail(void *state, const location *file, size_t size, arena *memory, slice *bytes,
                        uint64_t *file_size, error *err)
{
    SCOPED_ARENA(scratch);
    s3_call call = call_new(state, "GET", file, scratch);
    return read_tail(&call, size, memory, bytes, file_size, err);
}

static bool s3_stat(void *state, const location *file, uint64_t *file_size, error *err)
{
    SCOPED_ARENA(scratch);
    s3_call head = call_new(state, "HEAD", file, scratch);
    TRY(call_send(&head, err));
    if (head.response.status == 200 &&
        parse_size(net_field_find(&head.response.headers, "Content-Length"), file_size))
        return true;
    if (head.response.status >= 500)
        return call_refused(&head, err);

    /* A reply to HEAD has no body, so only a GET tells a missing key from a missing bucket. */
    s3_call get = call_after(&head, "GET");
    slice last_byte;
    return read_tail(&get, 1, scratch, &last_byte, file_size, err);
}

/* The file that is in the way may be from an earlier attempt of this put, whose reply was lost. */
static bool check_own_write(const s3_call *put, const char *write_id, error *err)
{
    s3_call head = call_after(put, "HEAD");
    TRY(call_send(&head, err));
    if (head.response.status == 404)
        return fail(err, ERROR_UNAVAILABLE, "another write of this key came and went");
    if (head.response.status != 200)
        return call_refused(&head, err);
    const char *found = net_field_find(&head.response.headers, WRITE_ID_HEADER);
    return (found && text_equal(found, write_id)) ||
           fail(err, ERROR_ALREADY_EXISTS, "the file already exists");
}

static bool s3_put(void *state, const location *file, const net_body *content, error *err)
{
    SCOPED_ARENA(scratch);
    const char *write_id = uuid_new(scratch);
    s3_call call = call_new(state, "PUT", file, scratch);
    call.request.body = *content;
    call_add_header(&call, "Content-Type", "application/octet-stream");
    call_add_header(&call, "If-None-Match", "*");
    call_add_header(&call, WRITE_ID_HEADER, write_id);
    TRY(call_send(&call, err));
    if (call.response.status == 412 || call.response.status == 409)
        return check_own_write(&call, write_id, err);
    /* S3 stores an object without a word. A web page in reply means that nothing was stored. */
    return (call.response.status == 200 && call.response.body_size == 0) ||
           call_refused(&call, err);
}

static bool s3_remove(void *state, const location *file, error *err)
{
    SCOPED_ARENA(scratch);
    s3_call call = call_new(state, "DELETE", file, scratch);
    TRY(call_send(&call, err));
    return call.response.status == 204 || call.response.status == 200 || call_refused(&call, err) ||
           err->kind == ERROR_NOT_FOUND;
}

bool s3_open(const storage_options *options, arena *memory, storage_driver *driver, error *err)
{
    static const storage_functions functions = {
        .probe = s3_probe,
        .get = s3_get,
        .get_tail = s3_get_tail,
        .stat = s3_stat,
        .put = s3_put,
        .remove = s3_remove,
    };
    s3_store *store = ARENA_NEW(memory, s3_store);
    store->timeout_ms = options->timeout_ms > 0 ? options->timeout_ms : DEFAULT_TIMEOUT_MS;
    TRY(s3_service_parse(options, memory, &store->service, err));

    const char *bundle = options->ca_bundle && *options->ca_bundle ? options->ca_bundle : NULL;
    TRY(net_open(&(net_options){MAX_READERS, bundle}, memory, &store->readers, err));
    TRY(net_open(&(net_options){MAX_WRITERS, bundle}, memory, &store->writers, err));
    *driver = (storage_driver){&functions, store};
    return true;
}
