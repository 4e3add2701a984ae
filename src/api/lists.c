/* Lists of names. A page's token is its last name, in hexadecimal. */

#include "growler/base/encoding.h"
#include "growler/catalog/namespaces.h"
#include "growler/catalog/objects.h"
#include "handlers.h"

static bool is_text(slice bytes)
{
    return strlen(bytes.data) == bytes.size && utf8_is_valid(bytes);
}

static bool parse_name_page(const api_call *call, name_page *page, error *err)
{
    page_request wanted;
    slice after = SLICE("");
    TRY(page_parse(call, &wanted, err));
    if (wanted.token &&
        !(hex_decode(slice_of(wanted.token), call->memory, &after) && is_text(after)))
        return page_token_is_invalid(err);
    *page = (name_page){.after = after.data, .limit = wanted.limit};
    return true;
}

static bool close_name_page(api_call *call, buffer *out, const name_page *page)
{
    buffer token = buffer_new(call->memory);
    if (page->has_more)
        hex_encode(&token, slice_of(page->names.items[page->names.count - 1]));
    return page_close(call, out, token.data);
}

/* Each name as an array: the levels of `path`, and then itself. */
static void write_paths(buffer *out, const char *path, const name_page *page)
{
    ARRAY_EACH (name, page->names) {
        json_open_array(out, NULL);
        namespace_write_levels(out, path);
        json_write_text(out, NULL, *name);
        json_close_array(out);
    }
}

bool list_namespaces(api_call *call, error *err)
{
    name_page page;
    const char *parent = http_query_parameter(call->request, "parent");
    parent = parent ? parent : "";
    TRY(parse_name_page(call, &page, err));
    if (!catalog_list_namespaces(&call->catalog, parent, &page, err)) {
        /* PyIceberg and Java 1.7.0 encode the parent twice. */
        slice again;
        TRY(err->kind == ERROR_NO_NAMESPACE && strpbrk(parent, "%+") &&
            percent_decode(slice_of(parent), call->memory, &again) && is_text(again));
        parent = again.data;
        TRY(catalog_list_namespaces(&call->catalog, parent, &page, err));
    }
    buffer out = page_open(call, "namespaces");
    write_paths(&out, parent, &page);
    return close_name_page(call, &out, &page);
}

bool list_objects(api_call *call, error *err)
{
    name_page page;
    const char *path = call->name.namespace_path;
    TRY(parse_name_page(call, &page, err) &&
        catalog_list(&call->catalog, call->route->kind, path, &page, err));
    buffer out = page_open(call, "identifiers");
    if (call->route->kind == OBJECT_FUNCTION) {
        write_paths(&out, path, &page);
    } else {
        ARRAY_EACH (name, page.names) {
            json_open_object(&out, NULL);
            namespace_write(&out, "namespace", path);
            json_write_text(&out, "name", *name);
            json_close_object(&out);
        }
    }
    return close_name_page(call, &out, &page);
}
