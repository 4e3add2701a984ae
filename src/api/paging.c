#include "call.h"
#include "growler/base/encoding.h"

enum {
    DEFAULT_PAGE_SIZE = 1000
};

bool page_parse_size(const api_call *call, size_t *size, error *err)
{
    const char *text = http_query_parameter(call->request, "pageSize");
    int64_t number = DEFAULT_PAGE_SIZE;
    if (text && (!text_to_int64(text, &number) || number < 1))
        return fail(err, ERROR_INVALID, "pageSize: expected an integer above 0, got \"%s\"", text);
    *size = (size_t)number;
    return true;
}

bool page_parse(const api_call *call, page_request *page, error *err)
{
    const char *token = http_query_parameter(call->request, "pageToken");
    size_t size;
    TRY(page_parse_size(call, &size, err));
    *page = (page_request){token && *token ? token : NULL, token ? size : SIZE_MAX};
    return true;
}

buffer page_open(const api_call *call, const char *key)
{
    buffer out = buffer_new(call->memory);
    json_open_object(&out, NULL);
    json_open_array(&out, key);
    return out;
}

bool page_close(api_call *call, buffer *out, const char *next_token)
{
    json_close_array(out);
    json_write_text(out, "next-page-token", next_token);
    json_close_object(out);
    return reply_listing(call, buffer_slice(out));
}

bool bytes_are_text(slice bytes)
{
    return strlen(bytes.data) == bytes.size && utf8_is_valid(bytes);
}

bool items_open(const api_call *call, const char *key, item_page *page, error *err)
{
    page_request wanted;
    slice after = SLICE("");
    TRY(page_parse(call, &wanted, err));
    if (wanted.token &&
        !(hex_decode(slice_of(wanted.token), call->memory, &after) && bytes_are_text(after)))
        return page_token_is_invalid(err);
    buffer out = page_open(call, key);
    *page = (item_page){.after = after.data,
                        .limit = wanted.limit,
                        .out = arena_copy(call->memory, &out, 1, sizeof out)};
    return true;
}

bool items_close(api_call *call, buffer *out, const char *next)
{
    buffer token = buffer_new(call->memory);
    if (next)
        hex_encode(&token, slice_of(next));
    return page_close(call, out, token.data);
}

bool reply_items(api_call *call, const char *key,
                 bool (*list)(const catalog_call *call, item_page *page, error *err), error *err)
{
    item_page page;
    return items_open(call, key, &page, err) && list(&call->catalog, &page, err) &&
           items_close(call, page.out, page.next);
}
