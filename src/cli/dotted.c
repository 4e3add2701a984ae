#include "dotted.h"

#include "growler/base/encoding.h"
#include "remote.h"

const char *const thing_kind_names[] = {"table", "view", "namespace"};

/* Moves past one part. False if its backticks are not around all of it. */
static bool read_part(const char **rest, buffer *out)
{
    const char *at = *rest;
    if (*at != '`') {
        size_t size = strcspn(at, ".`");
        buffer_append(out, (slice){at, size});
        at += size;
    } else {
        for (at++; *at != '`' || at[1] == '`'; at += *at == '`' ? 2 : 1) {
            TRY(*at);
            buffer_byte(out, *at);
        }
        at++;
    }
    *rest = at;
    return !*at || *at == '.';
}

bool dotted_parse(const char *text, arena *memory, const char **path, error *err)
{
    if (!utf8_is_valid(slice_of(text)) || utf8_has_control(slice_of(text)))
        return wrong_usage(err, "A name must be UTF-8, without control characters: %s", text);
    buffer out = buffer_new(memory);
    for (const char *rest = text;; rest++) {
        size_t start = out.size;
        if (!read_part(&rest, &out))
            return wrong_usage(
                err, "Backticks must enclose a whole part of a name, as in ns.`a.b`: %s", text);
        if (out.size == start)
            return wrong_usage(
                err,
                "The name \"%s\" has an empty part. If it had backticks, put it in single quotes",
                text);
        if (!*rest)
            break;
        buffer_byte(&out, NAMESPACE_SEPARATOR);
    }
    *path = out.data;
    return true;
}

bool dotted_parse_object(const char *text, arena *memory, object_name *name, error *err)
{
    const char *path;
    TRY(dotted_parse(text, memory, &path, err));
    *name = path_split(path, memory);
    return *name->namespace_path ||
           wrong_usage(err, "Name the namespace too, as in NAMESPACE.%s", text);
}

void dotted_append(buffer *out, const char *part)
{
    const char *quote = strpbrk(part, ".`") ? "`" : "";
    buffer_printf(out, "%s%s", out->size ? "." : "", quote);
    for (const char *at = part; *at; at++)
        buffer_append(out, *at == '`' ? SLICE("``") : (slice){at, 1});
    buffer_text(out, quote);
}

const char *dotted_format(const char *path, arena *memory)
{
    static const char separator[] = {NAMESPACE_SEPARATOR, '\0'};
    buffer out = buffer_new(memory);
    for (char *rest = text_copy(memory, path); rest;)
        dotted_append(&out, strsep(&rest, separator));
    return buffer_slice(&out).data;
}

const char *shell_word(const char *text, arena *memory)
{
    if (!strpbrk(text, " !\"#$&'()*;<>?[\\]^`{|}~"))
        return text;
    buffer out = buffer_new(memory);
    for (const char *at = text; *at; at++)
        buffer_append(&out, *at == '\'' ? SLICE("'\\''") : (slice){at, 1});
    return text_format(memory, "'%s'", out.data);
}

object_name path_split(const char *path, arena *memory)
{
    const char *separator = strrchr(path, NAMESPACE_SEPARATOR);
    return (object_name){namespace_parent(path, memory), separator ? separator + 1 : path};
}

const char *path_join(const object_name *name, arena *memory)
{
    return text_format(memory, "%s%c%s", name->namespace_path, NAMESPACE_SEPARATOR, name->name);
}

json_t *path_to_json(const char *path, arena *memory)
{
    json_t *levels = json_keep(memory, json_array());
    while (*path) {
        const char *end = strchrnul(path, NAMESPACE_SEPARATOR);
        json_array_append_new(levels, json_stringn(path, (size_t)(end - path)));
        path = *end ? end + 1 : end;
    }
    return levels;
}

json_t *name_to_json(const object_name *name, arena *memory)
{
    return json_keep(memory,
                     json_pack("{s:O, s:s*}", "namespace",
                               path_to_json(name->namespace_path, memory), "name", name->name));
}

const char *thing_route(const char *root, thing_kind kind, const char *path, arena *memory)
{
    if (kind == THING_NAMESPACE)
        return with_segment(with_segment(root, "namespaces", memory), path, memory);
    object_name name = path_split(path, memory);
    const char *holder = thing_route(root, THING_NAMESPACE, name.namespace_path, memory);
    return with_segment(text_format(memory, "%s/%ss", holder, thing_kind_names[kind]), name.name,
                        memory);
}

bool table_route(const invocation *call, const char *root, const char **route, error *err)
{
    object_name name;
    TRY(dotted_parse_object(argument_at(call, 0), call->memory, &name, err));
    *route = thing_route(root, THING_TABLE, path_join(&name, call->memory), call->memory);
    return true;
}

/* A namespace is asked for with GET, since only a body can tell that the warehouse is missing. */
static bool thing_exists(const invocation *call, const named_thing *thing, bool *exists, error *err)
{
    remote_request request = {.method = thing->kind == THING_NAMESPACE ? "GET" : "HEAD",
                              .path = thing->route};
    *exists = remote_send(call->server, &request, call->memory, NULL, err);
    if (!*exists && call->server->status / 100 == 4 && call->server->status != 404 &&
        call->server->status != 401) {
        request.method = "GET";
        *exists = remote_send(call->server, &request, call->memory, NULL, err);
    }
    return *exists || (call->server->status == 404 && err->kind != ERROR_NO_WAREHOUSE &&
                       err->kind != ERROR_UNAUTHORIZED);
}

bool thing_find(const invocation *call, const char *text, named_thing *out, error *err)
{
    const char *type = flag_text(call, FLAG_TYPE);
    bool is_known_type = !type;
    TRY(dotted_parse(text, call->memory, &out->path, err));
    out->shown = dotted_format(out->path, call->memory);
    for (thing_kind kind = THING_TABLE; kind <= THING_NAMESPACE; kind++) {
        bool exists;
        if (type && !text_equal(type, thing_kind_names[kind]))
            continue;
        is_known_type = true;
        if (kind != THING_NAMESPACE && !strchr(out->path, NAMESPACE_SEPARATOR))
            continue;
        out->kind = kind;
        out->route = thing_route(call->spec, kind, out->path, call->memory);
        TRY(thing_exists(call, out, &exists, err));
        if (exists)
            return true;
    }
    if (!is_known_type)
        return wrong_usage(err, "--type: expected table, view or namespace");
    return fail(err, ERROR_NO_TABLE, "There is no %s %s", type ? type : "table, view or namespace",
                out->shown);
}

bool narrow_to_name(const invocation *call, const char *text, const char **route, error *err)
{
    named_thing thing = {.path = ""};
    if (!text)
        return true;
    bool exists = thing_find(call, text, &thing, err);
    TRY(exists || (err->kind == ERROR_NO_TABLE && strchr(thing.path, NAMESPACE_SEPARATOR)));
    object_name name = exists && thing.kind == THING_NAMESPACE
                           ? (object_name){thing.path, NULL}
                           : path_split(thing.path, call->memory);
    *route = with_query(*route, "namespace", name.namespace_path, call->memory);
    *route = with_query(*route, "table", name.name, call->memory);
    return true;
}
