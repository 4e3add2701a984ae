#pragma once

#include "growler/storage/sigv4.h"
#include "growler/storage/storage.h"

enum {
    S3_MAX_KEY_SIZE = 1024
};

/* Where S3 is. */
typedef struct {
    net_endpoint endpoint;
    net_endpoint public_endpoint; /* all NULL unless clients use another */
    net_endpoint sts_endpoint;
    bool is_aws;
    const char *region;
    const char *endpoint_setting;
    const char *region_setting;
    const char *keys_setting;
} s3_service;

/* An empty setting counts as unset. Errors name the variable that holds the setting. */
MUST_CHECK bool s3_service_parse(const storage_options *options, arena *memory, s3_service *service,
                                 error *err);

/* The address of an object, or of the bucket if the key is empty. */
net_endpoint s3_service_address(const s3_service *service, const char *bucket, const char *key,
                                arena *memory);

const char *s3_url(const net_endpoint *address, const net_fields *query, arena *memory);

/* Whether the key has no empty or dot segment, which some stores would resolve to another key. */
bool s3_key_is_plain(const char *key);

/* Parses a time as AWS's services write it: RFC 3339. The text may be NULL. */
MUST_CHECK bool aws_parse_time(const char *text, int64_t *milliseconds);

/* Whether a refusal that is not 5xx asks for the same request again. */
bool s3_is_transient(const net_response *response);

/* Each sets the error to what a user can act on, and returns false. */
bool s3_explain_refusal(const s3_service *service, const sigv4_keys *keys, const char *bucket,
                        const net_response *response, error *err);
bool s3_explain_code(const char *code, error *err); /* for a refusal within a 200; may be NULL */
bool s3_explain_silence(const s3_service *service, error *err); /* rewords one from `net_send` */
