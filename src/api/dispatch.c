#include "call.h"
#include "growler/base/clock.h"
#include "growler/base/log.h"

static bool parse_body(api_call *call, error *err)
{
    if (call->request->body.size == 0)
        return fail(err, ERROR_INVALID, "The request has no body; expected a JSON object");
    TRY(json_parse(call->request->body, call->memory, &call->body, err));
    json_cursor object;
    return cursor_object(&call->body, NULL, &object, err) ||
           fail_within(err, ERROR_INVALID, "The request's body");
}

/* A parameter that is passed over would quietly mean the main branch, or no condition. */
static bool check_query(const api_call *call, error *err)
{
    static const struct {
        const char *name;
        unsigned flag;
    } parameters[] = {
        {"branch", TAKES_BRANCH},  {"snapshot-id", TAKES_SNAPSHOT}, {"ref", TAKES_SNAPSHOT},
        {"as-of", TAKES_SNAPSHOT}, {"filter", TAKES_FILTER},        {"pageToken", TAKES_PAGE},
        {"pageSize", TAKES_PAGE},
    };
    const char *name;
    for (size_t index = 0; (name = http_query_name(call->request, index)); index++) {
        buffer taken = buffer_new(call->memory);
        bool is_known = false;
        for (size_t i = 0; i < COUNT_OF(parameters); i++) {
            if (call->route->flags & parameters[i].flag) {
                is_known |= text_equal(name, parameters[i].name);
                buffer_printf(&taken, "%s%s", taken.size ? ", " : "", parameters[i].name);
            }
        }
        if (!is_known)
            return fail(err, ERROR_INVALID, "Unknown query parameter \"%s\"; this route takes %s",
                        name, taken.size ? taken.data : "none");
    }
    return true;
}

static bool serve(api_call *call, error *err)
{
    const http_request *request = call->request;
    const api_route *route = call->route;
    const char *house = http_path_parameter(request, "prefix");
    house = house ? house : http_path_parameter(request, "warehouse");
    TRY(catalog_find_warehouse(call->options->owner, house ? house : DEFAULT_WAREHOUSE,
                               &call->catalog.house, err));

    call->name.namespace_path = http_path_parameter(request, "namespace");
    call->name.name = http_path_parameter(request, object_kind_names[route->kind]);
    TRY(!text_starts_with(route->pattern, OWN_ROOT) || check_query(call, err));
    TRY(!(route->flags & ROUTE_JSON) || parse_body(call, err));
    return route->flags & ROUTE_CHANGE ? run_change(call, err) : route->handle(call, err);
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
    const api_options *options = context;
    api_call call = {
        .options = options,
        .route = request->route->data,
        .request = request,
        .response = response,
        .memory = request->memory,
        .catalog = {.owner = options->owner, .memory = request->memory},
    };
    int64_t started = log_enabled(LOG_DEBUG) ? clock_steady_ms() : 0;
    error err;
    response->status = 204;
    if (!serve(&call, &err)) {
        response->headers.count = 0;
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
                            row->flags & ROUTE_UPLOAD ? HTTP_BODY_FILE : HTTP_BODY_MEMORY, row};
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
    listener->context = (void *)options;
}
