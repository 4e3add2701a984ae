#include "call.h"

#define JSON_TYPE "application/json"

/* Clients delete their files after a 4xx and resend after a 503: neither may follow an effect. */
static const struct {
    int status;
    const char *type;
} exceptions[ERROR_KIND_COUNT] = {
    [ERROR_NONE] = {500, "InternalServerError"},
    [ERROR_INVALID] = {400, "BadRequestException"},
    [ERROR_ILLEGAL_ARGUMENT] = {400, "IllegalArgumentException"},
    [ERROR_UNPROCESSABLE] = {422, "UnprocessableEntityException"},
    [ERROR_TOO_LARGE] = {413, "RequestTooLargeException"},
    [ERROR_FORBIDDEN] = {403, "ForbiddenException"},
    [ERROR_NO_ROUTE] = {404, "NotFoundException"},
    [ERROR_WRONG_METHOD] = {405, "MethodNotAllowedException"},
    [ERROR_NO_WAREHOUSE] = {404, "NoSuchWarehouseException"},
    [ERROR_NO_NAMESPACE] = {404, "NoSuchNamespaceException"},
    [ERROR_NO_TABLE] = {404, "NoSuchTableException"},
    [ERROR_NO_VIEW] = {404, "NoSuchViewException"},
    [ERROR_NO_FUNCTION] = {404, "NoSuchFunctionException"},
    [ERROR_NO_PLAN] = {404, "NoSuchPlanIdException"},
    [ERROR_NO_PLAN_TASK] = {404, "NoSuchPlanTaskException"},
    [ERROR_NOT_FOUND] = {404, "NotFoundException"},
    [ERROR_ALREADY_EXISTS] = {409, "AlreadyExistsException"},
    [ERROR_NOT_EMPTY] = {409, "NamespaceNotEmptyException"},
    [ERROR_CONFLICT] = {409, "CommitFailedException"},
    [ERROR_LOST_SWAP] = {503, "ServiceUnavailableException"},
    [ERROR_KEY_TAKEN] = {500, "CommitStateUnknownException"},
    [ERROR_OUTCOME_UNKNOWN] = {500, "CommitStateUnknownException"},
    [ERROR_UNAVAILABLE] = {503, "ServiceUnavailableException"},
    [ERROR_STORAGE] = {500, "InternalServerError"},
    [ERROR_CORRUPT] = {500, "InternalServerError"},
    [ERROR_INTERNAL] = {500, "InternalServerError"},
};

void reply_error(const http_request *request, const error *reason, http_response *response)
{
    response->status = exceptions[reason->kind].status;
    buffer out = buffer_new(request->memory);
    json_open_object(&out, NULL);
    json_open_object(&out, "error");
    json_write_text(&out, "message", reason->message);
    json_write_text(&out, "type", exceptions[reason->kind].type);
    json_write_integer(&out, "code", response->status);
    json_close_object(&out);
    json_close_object(&out);
    response->content_type = JSON_TYPE;
    response->body = buffer_slice(&out);
    if (response->status == 503)
        ARRAY_PUSH(request->memory, response->headers, ((http_field){"Retry-After", "1"}));
}

void reply_header(api_call *call, const char *name, const char *text)
{
    ARRAY_PUSH(call->memory, call->response->headers, ((http_field){name, text}));
}

bool reply_json(api_call *call, slice body)
{
    call->response->status = 200;
    call->response->content_type = JSON_TYPE;
    call->response->body = body;
    return true;
}

bool reply_listing(api_call *call, slice body)
{
    reply_header(call, "Vary", "Accept-Encoding");
    if (http_accepts_gzip(call->request) && reply_compress(&body, call->memory))
        reply_header(call, "Content-Encoding", "gzip");
    return reply_json(call, body);
}

/* Weak, because one tag stands for the reply both compressed and plain. */
const char *document_etag(const document *version, bool refs_only, arena *memory)
{
    return text_format(memory, "W/\"%s%s\"", version->commit_id, refs_only ? "-refs" : "");
}

bool reply_document(api_call *call, const document *version)
{
    if (version->commit_id)
        reply_header(call, "ETag", document_etag(version, false, call->memory));
    return reply_json(call, version->reply);
}
