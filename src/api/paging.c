#include "call.h"

enum {
    DEFAULT_PAGE_SIZE = 1000
};

bool page_parse(const api_call *call, page_request *page, error *err)
{
    const char *token = http_query_parameter(call->request, "pageToken");
    const char *size_text = http_query_parameter(call->request, "pageSize");
    int64_t size = DEFAULT_PAGE_SIZE;
    if (size_text && (!text_to_int64(size_text, &size) || size < 1))
        return fail(err, ERROR_INVALID, "pageSize: expected an integer above 0, got \"%s\"",
                    size_text);
    *page = (page_request){token && *token ? token : NULL, token ? (size_t)size : SIZE_MAX};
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
