/*
 * A change that takes effect stores its key in its own transaction. Every other final answer is
 * stored here, afterwards. Either way the first to store wins, and the loser replays that answer;
 * so a duplicate that was refused because its twin had just landed still reports the success.
 */

#include <ctype.h>

#include "call.h"

#include "growler/base/hash.h"
#include "growler/catalog/objects.h"

static bool hash_body(api_call *call, bool is_keyed, error *err)
{
    const http_request *request = call->request;
    sha256_digest digest = hash_sha256(request->body);
    if ((call->route->flags & ROUTE_UPLOAD) && is_keyed)
        TRY(hash_sha256_file(request->upload, request->upload_size, &digest, err));
    call->catalog.body_hash = digest_to_hex(call->memory, digest);
    return true;
}

/* The path goes in decoded, so that its spelling does not matter. */
static bool bind_key(api_call *call, const char *key, error *err)
{
    if (!uuid_is_valid(key))
        return fail(err, ERROR_INVALID, "The Idempotency-Key header must be a UUID");
    char *lower = text_copy(call->memory, key);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    call->catalog.idempotency_key = lower;

    const char *parts[] = {call->route->operation,    call->catalog.house->name,
                           call->name.namespace_path, call->name.name,
                           call->request->query,      call->catalog.body_hash};
    buffer identity = buffer_new(call->memory);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_text(&identity, parts[i] ? parts[i] : "");
        buffer_byte(&identity, '\0');
    }
    call->catalog.request_hash = hash_sha256_hex(call->memory, buffer_slice(&identity));
    return true;
}

static bool replay(api_call *call, const keyed_outcome *stored, error *err)
{
    *call->response = (http_response){.status = 204};
    if (stored->object_id) {
        const document *version;
        if (!catalog_load_by_id(&call->catalog, stored->object_id, &version, err))
            return fail_within(err, ERROR_INTERNAL,
                               "The request with this Idempotency-Key took effect, but its answer "
                               "cannot be given");
        return reply_document(call, version);
    }
    if (stored->body)
        reply_json(call, slice_of(stored->body));
    if (stored->error_status)
        call->response->status = stored->error_status;
    return true;
}

static bool replay_winner(api_call *call, error *err)
{
    keyed_outcome stored;
    if (!catalog_find_outcome(&call->catalog, &stored, err))
        return err->kind != ERROR_INVALID &&
               fail_within(err, ERROR_OUTCOME_UNKNOWN,
                           "A request with this Idempotency-Key has finished, but its outcome "
                           "cannot be read");
    return stored.key ? replay(call, &stored, err)
                      : fail(err, ERROR_OUTCOME_UNKNOWN,
                             "The outcome of this Idempotency-Key expired as it was being read");
}

static bool store_refusal(api_call *call, error *err)
{
    http_response refusal = {0};
    reply_error(call->request, err, &refusal);
    if (refusal.status >= 500)
        return err->kind == ERROR_KEY_TAKEN && replay_winner(call, err);

    error problem;
    if (catalog_record_outcome(&call->catalog, refusal.status, refusal.body.data, &problem))
        return false;
    *err = problem;
    return problem.kind == ERROR_KEY_TAKEN && replay_winner(call, err);
}

bool run_change(api_call *call, error *err)
{
    const char *key = http_header(call->request, "Idempotency-Key");
    TRY(hash_body(call, key != NULL, err));
    if (!key)
        return call->route->handle(call, err);

    keyed_outcome stored;
    TRY(bind_key(call, key, err) && catalog_find_outcome(&call->catalog, &stored, err));
    if (stored.key)
        return replay(call, &stored, err);
    if (!call->route->handle(call, err))
        return store_refusal(call, err);

    /* A success that changed nothing is still a success if it cannot be stored. */
    if (call->catalog.outcome_recorded ||
        catalog_record_outcome(&call->catalog, 0, call->response->body.data, err))
        return true;
    return err->kind != ERROR_KEY_TAKEN || replay_winner(call, err);
}
