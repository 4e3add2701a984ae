#include "growler/storage/location.h"

#include "growler/base/encoding.h"

enum {
    MAX_BUCKET_SIZE = 255
};

static const char BUCKET_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";

/* What follows a prefix is a bucket, or a path without its first slash. */
static const struct {
    const char *prefix;
    location_kind kind;
} spellings[] = {
    {"s3://", LOCATION_S3},      {"s3a://", LOCATION_S3},   {"s3n://", LOCATION_S3},
    {"file:///", LOCATION_FILE}, {"file:/", LOCATION_FILE}, {"/", LOCATION_FILE},
};

static bool refuse(const char *text, const char *reason, error *err)
{
    return fail(err, ERROR_INVALID, "Invalid location, %s: %s", reason, text);
}

static bool has_dot_segment(const char *path)
{
    for (const char *at = path; *at; at += strspn(at, "/")) {
        size_t size = strcspn(at, "/");
        if (size > 0 && size <= 2 && strspn(at, ".") == size)
            return true;
        at += size;
    }
    return false;
}

static bool parse_s3(const char *rest, arena *memory, location *out, error *err)
{
    size_t size = strcspn(rest, "/");
    if (size == 0)
        return refuse(out->text, "it names no bucket", err);
    if (size > MAX_BUCKET_SIZE || strspn(rest, BUCKET_CHARACTERS) != size)
        return refuse(out->text, "a bucket's name is at most 255 letters, digits, '.', '-' and '_'",
                      err);
    out->bucket = slice_text(memory, (slice){rest, size});
    out->path = rest[size] ? rest + size + 1 : "";
    out->key = text_format(memory, "s3://%s/", rest);
    return true;
}

/* A file system ignores doubled slashes, so they must not make a file seem to lie elsewhere. */
static void parse_file(const char *rest, arena *memory, location *out)
{
    char *path = arena_alloc(memory, strlen(rest) + 2, 1);
    size_t size = 0;
    path[size++] = '/';
    for (const char *at = rest; *at; at++)
        if (*at != '/' || path[size - 1] != '/')
            path[size++] = *at;
    out->path = path;
    out->key = text_format(memory, "file://%s%s", path, size > 1 ? "/" : "");
}

/* Also gives what follows the scheme. */
static bool parse(const char *text, arena *memory, location *out, const char **rest, error *err)
{
    slice whole = slice_of(text);
    if (whole.size > LOCATION_MAX_SIZE)
        return fail(err, ERROR_INVALID, "Invalid location, it is longer than %d bytes",
                    LOCATION_MAX_SIZE);
    if (!utf8_is_valid(whole) || utf8_has_control(whole))
        return fail(err, ERROR_INVALID,
                    "Invalid location, it must be UTF-8 without control characters");
    const char *authority = strstr(text, "://");
    const char *at_sign = authority ? strchr(authority, '@') : NULL;
    if (at_sign && strcspn(authority + 3, ":") < strcspn(authority + 3, "/"))
        return fail(err, ERROR_INVALID, "Invalid location, it must not hold keys or a password");
    if (text_starts_with(text, "file://") && !text_starts_with(text, "file:///"))
        return refuse(text, "a local path starts with file:/// and names no host", err);

    size_t row = 0;
    while (row < COUNT_OF(spellings) && !text_starts_with(text, spellings[row].prefix))
        row++;
    if (row == COUNT_OF(spellings))
        return refuse(text, "expected s3://bucket/path, file:///path or an absolute path", err);

    size_t prefix_size = strlen(spellings[row].prefix);
    while (whole.size > prefix_size && text[whole.size - 1] == '/')
        whole.size--;
    *out = (location){.kind = spellings[row].kind, .text = slice_text(memory, whole)};
    *rest = out->text + prefix_size;
    if (has_dot_segment(*rest))
        return refuse(text, "it has a '.' or '..' segment", err);
    if (out->kind == LOCATION_S3)
        return parse_s3(*rest, memory, out, err);
    parse_file(*rest, memory, out);
    return true;
}

bool location_parse(const char *text, arena *memory, location *out, error *err)
{
    const char *rest = NULL;
    return parse(text, memory, out, &rest, err);
}

bool location_parse_folder(const char *text, arena *memory, location *out, error *err)
{
    const char *rest = NULL;
    TRY(parse(text, memory, out, &rest, err));
    if (rest[0] == '/' || strstr(rest, "//"))
        return refuse(text, "it has an empty segment", err);
    if (strpbrk(rest, "*?") || strstr(rest, "${"))
        return refuse(text, "'*', '?' and '${' are wildcards in access policies", err);
    return true;
}

bool location_contains(const location *outer, const location *inner)
{
    return text_starts_with(inner->key, outer->key);
}

bool location_equal(const location *left, const location *right)
{
    return text_equal(left->key, right->key);
}
