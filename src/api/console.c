/* The web console's files. They hold nothing of the catalog, so they need no token. */

#include "growler/base/hash.h"
#include "handlers.h"

#define CONSOLE_ROOT "/ui/"

/* With Trusted Types required and no policy allowed, no text can become markup or code. */
static const char content_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

static const char *content_type_of(const char *path)
{
    static const struct {
        const char *ending;
        const char *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_ends_with(path, types[i].ending))
            return types[i].type;
    return NULL;
}

static bool reply_file(api_call *call, const char *path, error *err)
{
    slice content;
    const char *type = content_type_of(path);
    if (!type || !call->options->find_console_file(path, &content))
        return fail(err, ERROR_NOT_FOUND, "The console has no such file. It is at " CONSOLE_ROOT);

    const char *etag =
        text_format(call->memory, "\"%.32s\"", hash_sha256_hex(call->memory, content));
    reply_header(call, "ETag", etag);
    reply_header(call, "Cache-Control", "no-cache");
    reply_header(call, "Content-Security-Policy", content_policy);
    reply_header(call, "X-Content-Type-Options", "nosniff");
    reply_header(call, "Referrer-Policy", "same-origin");
    if (http_matches_etag(call->request, etag)) {
        call->response->status = 304;
        return true;
    }
    call->response->status = 200;
    call->response->content_type = type;
    call->response->body = content;
    return true;
}

bool redirect_to_console(api_call *call, error *err)
{
    (void)err;
    call->response->status = 302;
    reply_header(call, "Location", CONSOLE_ROOT);
    return true;
}

/* The router overlooks stray slashes, but the page's relative links would not. */
bool get_console(api_call *call, error *err)
{
    return text_equal(call->request->path, CONSOLE_ROOT) ? reply_file(call, "index.html", err)
                                                         : redirect_to_console(call, err);
}

bool get_console_file(api_call *call, error *err)
{
    const char *folder = http_path_parameter(call->request, "folder");
    const char *file = http_path_parameter(call->request, "file");
    return reply_file(call, folder ? text_format(call->memory, "%s/%s", folder, file) : file, err);
}
