#include "s3_service.h"

#include <ctype.h>
#include <time.h>

#include "growler/base/encoding.h"
#include "xml.h"

#define LOWER_CASE_LABEL "abcdefghijklmnopqrstuvwxyz0123456789-"
#define REGION_CHARACTERS LOWER_CASE_LABEL "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define CODE_CHARACTERS REGION_CHARACTERS "."

enum {
    MAX_LABEL_SIZE = 63,
    MAX_QUOTED_CHARACTERS = 160
};

static bool is_made_of(const char *text, const char *characters)
{
    size_t size = strlen(text);
    return size > 0 && size <= MAX_LABEL_SIZE && strspn(text, characters) == size;
}

static bool is_set(const char *text)
{
    return text && *text;
}

static bool parse_endpoint(const char *text, const char *setting, arena *memory,
                           net_endpoint *endpoint, error *err)
{
    return !is_set(text) || net_endpoint_parse(text, memory, endpoint, err) ||
           fail_within(err, ERROR_INVALID, "Invalid %s", setting);
}

static net_endpoint aws_endpoint(const char *name, const char *region, arena *memory)
{
    const char *host = text_format(memory, "%s.%s.amazonaws.com%s", name, region,
                                   text_starts_with(region, "cn-") ? ".cn" : "");
    return (net_endpoint){"https", host, ""};
}

static const char *usual_keys_setting(const key_source *keys)
{
    if (!is_set(keys->access_key_id) && is_set(keys->web_identity_token_file))
        return "the role in AWS_ROLE_ARN";
    if (!is_set(keys->access_key_id) && is_set(keys->container_url))
        return "the role behind AWS_CONTAINER_CREDENTIALS_FULL_URI";
    return is_set(keys->session_token)
               ? "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN"
               : "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
}

static const char *copy_or(const char *text, const char *usual, arena *memory)
{
    return is_set(text) ? text_copy(memory, text) : usual;
}

bool s3_service_parse(const storage_options *options, arena *memory, s3_service *service,
                      error *err)
{
    *service = (s3_service){
        .is_aws = !is_set(options->endpoint),
        .region = copy_or(options->region, "us-east-1", memory),
        .endpoint_setting =
            copy_or(options->endpoint_setting, "AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL", memory),
        .region_setting = copy_or(options->region_setting, "AWS_REGION", memory),
        .keys_setting = copy_or(options->keys_setting, usual_keys_setting(&options->keys), memory),
    };
    if (!is_made_of(service->region, REGION_CHARACTERS))
        return fail(err, ERROR_INVALID, "%s must be a region's name, such as us-east-1",
                    service->region_setting);

    service->endpoint = aws_endpoint("s3", service->region, memory);
    TRY(parse_endpoint(options->endpoint,
                       text_format(memory, "S3 endpoint in %s", service->endpoint_setting), memory,
                       &service->endpoint, err));
    TRY(parse_endpoint(options->public_endpoint, "public S3 endpoint", memory,
                       &service->public_endpoint, err));
    service->sts_endpoint =
        service->is_aws ? aws_endpoint("sts", service->region, memory) : service->endpoint;
    return parse_endpoint(options->sts_endpoint, "STS endpoint in AWS_ENDPOINT_URL_STS", memory,
                          &service->sts_endpoint, err);
}

const char *s3_url(const net_endpoint *address, const net_fields *query, arena *memory)
{
    buffer url = buffer_new(memory);
    buffer_printf(&url, "%s://%s%s%s", address->scheme, address->authority, address->path,
                  query->count ? "?" : "");
    sigv4_write_query(&url, query);
    return url.data;
}

net_endpoint s3_service_address(const s3_service *service, const char *bucket, const char *key,
                                arena *memory)
{
    net_endpoint address = service->endpoint;
    buffer path = buffer_new(memory);
    /* AWS's certificates cover one more label, so a bucket with a dot goes in the path. */
    bool is_in_host = service->is_aws && is_made_of(bucket, LOWER_CASE_LABEL);
    if (is_in_host)
        address.authority = text_format(memory, "%s.%s", bucket, address.authority);
    else
        buffer_printf(&path, "%s/%s", address.path, bucket);
    if (is_in_host || *key)
        buffer_byte(&path, '/');
    percent_encode(&path, slice_of(key), "/");
    address.path = path.data;
    return address;
}

bool s3_key_is_plain(const char *key)
{
    TRY(key[0] != '/' && !strstr(key, "//"));
    /* MinIO trims a segment before it looks for dots, and on Windows also splits at a backslash. */
    for (const char *at = key; *at; at += strspn(at, "/\\")) {
        size_t size = strcspn(at, "/\\");
        size_t indent = strspn(at, " ");
        size_t dots = strspn(at + indent, ".");
        if ((dots == 1 || dots == 2) && indent + dots + strspn(at + indent + dots, " ") == size)
            return false;
        at += size;
    }
    return true;
}

bool aws_parse_time(const char *text, int64_t *milliseconds)
{
    struct tm calendar = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &calendar) : NULL;
    TRY(rest);
    int fraction = 0;
    if (*rest == '.')
        for (int weight = 100; isdigit((unsigned char)*++rest); weight /= 10)
            fraction += (*rest - '0') * weight;
    struct tm zone = {0};
    rest = strptime(rest, "%z", &zone);
    TRY(rest && !*rest);
    *milliseconds = (timegm(&calendar) - zone.tm_gmtoff) * 1000 + fraction;
    return true;
}

#define OVERLOADED "the object store is overloaded or failing"

typedef struct {
    const char *code;
    error_kind kind; /* ERROR_UNAVAILABLE is retried */
    const char *meaning;
} known_refusal;

static const known_refusal known_refusals[] = {
    {"NoSuchKey", ERROR_NOT_FOUND, "no such file"},
    {"RequestTimeTooSkewed", ERROR_STORAGE, "this machine's clock is far from the object store's"},
    {"KeyTooLongError", ERROR_INVALID, "the key is too long"},
    {"InvalidBucketName", ERROR_INVALID, "the object store does not take this bucket name"},
    {"XMinioInvalidObjectName", ERROR_INVALID, "the object store does not take this key"},
    {"EntityTooLarge", ERROR_TOO_LARGE, "the object store does not take a file this large"},
    {"XMinioStorageFull", ERROR_UNAVAILABLE, "the object store is full"},
    {"SlowDown", ERROR_UNAVAILABLE, OVERLOADED},
    {"RequestTimeout", ERROR_UNAVAILABLE, OVERLOADED},
    {"OperationAborted", ERROR_UNAVAILABLE, "another write of this key is in progress"},
    {"ConditionalRequestConflict", ERROR_UNAVAILABLE, "another write of this key is in progress"},
};

static bool is_about_keys(const char *code)
{
    static const char *const codes[] = {"InvalidAccessKeyId", "SignatureDoesNotMatch",
                                        "ExpiredToken", "InvalidToken", "InvalidTokenId"};
    for (size_t i = 0; code && i < COUNT_OF(codes); i++)
        if (text_equal(code, codes[i]))
            return true;
    return false;
}

static const known_refusal *find_known(const char *code)
{
    for (size_t i = 0; code && i < COUNT_OF(known_refusals); i++)
        if (text_equal(code, known_refusals[i].code))
            return &known_refusals[i];
    return NULL;
}

bool s3_is_transient(const net_response *response)
{
    SCOPED_ARENA(scratch);
    const known_refusal *known = find_known(xml_find_text(response->body, "Code", scratch));
    return response->status == 409 || (known && known->kind == ERROR_UNAVAILABLE);
}

/* NULL unless the reply names a region other than ours. */
static const char *other_region(const s3_service *service, const net_response *response,
                                arena *scratch)
{
    const char *region = net_field_find(&response->headers, "x-amz-bucket-region");
    if (!region)
        region = xml_find_text(response->body, "Region", scratch);
    bool differs =
        region && is_made_of(region, REGION_CHARACTERS) && !text_equal(region, service->region);
    return differs ? region : NULL;
}

/* The store's own words, unless they repeat a secret. */
static const char *quote_message(const sigv4_keys *keys, const net_response *response,
                                 arena *scratch)
{
    const char *message = xml_find_text(response->body, "Message", scratch);
    const char *secrets[] = {keys->secret_access_key, keys->session_token};
    for (size_t i = 0; message && i < COUNT_OF(secrets); i++)
        if (secrets[i] && strstr(message, secrets[i]))
            message = NULL;
    if (!is_set(message))
        return "";
    slice shown = utf8_prefix(slice_of(message), MAX_QUOTED_CHARACTERS);
    return text_format(scratch, ": %.*s", SLICE_FORMAT(shown));
}

bool s3_explain_refusal(const s3_service *service, const sigv4_keys *keys, const char *bucket,
                        const net_response *response, error *err)
{
    SCOPED_ARENA(scratch);
    int status = response->status;
    const char *code = xml_find_text(response->body, "Code", scratch);
    const known_refusal *known = find_known(code);
    if (known)
        return fail(err, known->kind, "%s (%s)", known->meaning, code);
    if (is_about_keys(code))
        return fail(err, ERROR_STORAGE, "the keys were refused; check %s (%s)",
                    service->keys_setting, code);
    if (code && text_equal(code, "NoSuchBucket"))
        return fail(err, ERROR_STORAGE, "the bucket %s does not exist (NoSuchBucket)", bucket);

    const char *reply = code && is_made_of(code, REGION_CHARACTERS)
                            ? text_format(scratch, "HTTP %d %s%s", status, code,
                                          quote_message(keys, response, scratch))
                            : text_format(scratch, "HTTP %d", status);
    if (status == 408 || status == 409 || status == 429 || (status >= 500 && status != 501))
        return fail(err, ERROR_UNAVAILABLE, OVERLOADED " (%s)", reply);

    const char *region = status <= 400 ? other_region(service, response, scratch) : NULL;
    if (region)
        return fail(err, ERROR_STORAGE, "the bucket is in region %s, not %s; set %s (%s)", region,
                    service->region, service->region_setting, reply);
    if (status == 401 || status == 403)
        return fail(err, ERROR_STORAGE, "access is denied; check the permissions of %s (%s)",
                    service->keys_setting, reply);
    if (status / 100 == 3)
        return fail(err, ERROR_STORAGE, "the bucket is served elsewhere; check %s and %s (%s)",
                    service->region_setting, service->endpoint_setting, reply);
    if (code)
        return fail(err, ERROR_STORAGE, "the object store refused (%s)", reply);
    return fail(err, ERROR_STORAGE, "%s://%s does not answer as S3 does; check %s (%s)",
                service->endpoint.scheme, service->endpoint.authority, service->endpoint_setting,
                reply);
}

bool s3_explain_code(const char *code, error *err)
{
    if (!code || !is_made_of(code, CODE_CHARACTERS))
        return fail(err, ERROR_STORAGE, "the object store refused without naming a cause");
    const known_refusal *known = find_known(code);
    if (known)
        return fail(err, known->kind, "%s (%s)", known->meaning, code);
    if (text_equal(code, "InternalError") || text_equal(code, "ServiceUnavailable"))
        return fail(err, ERROR_UNAVAILABLE, OVERLOADED " (%s)", code);
    return fail(err, ERROR_STORAGE, "the object store refused (%s)", code);
}

bool s3_explain_silence(const s3_service *service, error *err)
{
    const net_endpoint *endpoint = &service->endpoint;
    switch (err->kind) {
    case ERROR_UNAVAILABLE:
        return fail_within(err, ERROR_UNAVAILABLE, "the S3 endpoint %s://%s is unreachable",
                           endpoint->scheme, endpoint->authority);
    case ERROR_FORBIDDEN:
        return fail_within(err, ERROR_STORAGE,
                           "the certificate of the S3 endpoint %s cannot be verified; check "
                           "AWS_CA_BUNDLE",
                           endpoint->authority);
    case ERROR_INVALID:
        return fail_within(err, ERROR_STORAGE, "%s://%s does not answer as S3 does; check %s",
                           endpoint->scheme, endpoint->authority, service->endpoint_setting);
    default:
        return false;
    }
}
