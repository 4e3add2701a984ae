#include "call.h"
#include "growler/base/clock.h"
#include "growler/base/log.h"

static bool serve(api_call *call, error *err)
{
    if (call->route->flags & ROUTE_CHANGE)
        return run_change(call, err);
    return (call->route->needs == PRIVILEGE_NONE ||
            (call_enter(call, err) && call_admit(call, err))) &&
           call->route->handle(call, err);
}

static api_call call_of(const api_options *options, const http_request *request,
                        http_response *response)
{
    return (api_call){
        .options = options,
        .route = request->route->data,
        .request = request,
        .response = response,
        .memory = request->memory,
        .catalog = {.owner = options->owner, .memory = request->memory},
    };
}

/* Strangers get no room for a large body. */
static bool admit(void *context, const http_request *request, error *err)
{
    api_call call = call_of(context, request, NULL);
    return call.route->needs == PRIVILEGE_NONE || call_enter(&call, err);
}

static void refuse(void *context, const http_request *request, const error *reason,
                   http_response *response)
{
    (void)context;
    reply_error(request, reason, response);
    log_write(response->status >= 500 ? LOG_ERROR : LOG_DEBUG, "%s %s %d: %s", request->method,
              request->path, response->status, reason->message);
}

static void handle(void *context, const http_request *request, http_response *response)
{
    api_call call = call_of(context, request, response);
    int64_t started = log_enabled(LOG_DEBUG) ? clock_steady_ms() : 0;
    error err;
    response->status = 204;
    if (!serve(&call, &err)) {
        *response = (http_response){0};
        refuse(context, request, &err, response);
    } else if (started) {
        log_write(LOG_DEBUG, "%s %s %d in %" PRId64 " ms", request->method, request->path,
                  response->status, clock_steady_ms() - started);
    }
}

/* The spec's routes are served without their prefix too, for the default warehouse. */
void api_mount(const api_options *options, arena *memory, http_options *listener)
{
    ARRAY_OF(http_route) routes = {0};
    for (const api_route *row = api_routes; row < api_routes + api_route_count; row++) {
        http_route route = {row->method, row->pattern,
                            row->flags & ROUTE_UPLOAD      ? HTTP_BODY_FILE
                            : row->needs == PRIVILEGE_NONE ? HTTP_BODY_SMALL
                                                           : HTTP_BODY_MEMORY,
                            row};
        ARRAY_PUSH(memory, routes, route);
        if (text_starts_with(row->pattern, SPEC_ROOT)) {
            route.pattern = text_format(memory, "/v1%s", row->pattern + strlen(SPEC_ROOT));
            ARRAY_PUSH(memory, routes, route);
        }
    }
    listener->routes = routes.items;
    listener->route_count = routes.count;
    listener->handle = handle;
    listener->refuse = refuse;
    listener->admit = auth_is_on(options->gate) ? admit : NULL;
    listener->context = (void *)options;
}
