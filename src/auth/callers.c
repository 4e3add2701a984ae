/* From a token to a caller. Callers are cached by epoch, so none is ever invalidated. */

#include "state.h"

enum {
    CACHE_SIZE = 64 * 1024 * 1024
};

authenticator *auth_open(const auth_options *options, arena *memory)
{
    authenticator *self = ARENA_NEW(memory, authenticator);
    *self = (authenticator){*options, cache_new(memory, CACHE_SIZE), throttle_new(memory),
                            caller_with_every_privilege(options->admin_id, "admin"),
                            caller_with_every_privilege(ANONYMOUS, ANONYMOUS)};
    return self;
}

const auth_options *auth_settings(const authenticator *self)
{
    return &self->options;
}

bool auth_is_on(const authenticator *self)
{
    return self->options.admin_id || self->options.oidc;
}

/* The holder of a secret, or else an issuer's subject. */
typedef struct {
    store *database;
    const char *secret_hash;
    oidc_identity vouched;
} wanted_caller;

static void add_roles(caller *who, const text_list *roles, map *seen)
{
    ARRAY_EACH (given, *roles) {
        const char *role = text_copy(seen->memory, *given);
        if (!map_put(seen, slice_of(role), role))
            ARRAY_PUSH(seen->memory, who->roles, role);
        who->is_admin |= text_equal(role, ADMIN_ROLE);
    }
}

static bool load_caller(void *context, arena *memory, const void **item, error *err)
{
    const wanted_caller *wanted = context;
    const oidc_identity *vouched = &wanted->vouched;
    STORE_SESSION(session, wanted->database, memory);
    principal_row row;
    TRY(wanted->secret_hash
            ? store_find_principal_by_secret(&session, wanted->secret_hash, &row, err) &&
                  (row.id || token_is_revoked(err))
            : store_find_principal_by_subject(&session, vouched->issuer, vouched->subject, &row,
                                              err));

    caller *who = ARENA_NEW(memory, caller);
    who->name = row.id ? row.name : text_format(memory, OIDC_NAME_PREFIX "%s", vouched->subject);
    who->identity = row.id ? text_format(memory, "principal %" PRId64, row.id)
                           : text_format(memory, "oidc %s %s", vouched->issuer, vouched->subject);
    map seen = map_new(memory);
    add_roles(who, &row.roles, &seen);
    add_roles(who, &vouched->roles, &seen);

    grant_rows grants = {0};
    TRY(who->is_admin || store_find_grants_of(&session, row.id, &who->roles, &grants, err));
    who->grants = grant_index_new(&grants, memory);
    *item = who;
    return true;
}

bool auth_identify(authenticator *self, const char *token, int64_t epoch, arena *memory,
                   const caller **out, error *err)
{
    *out = auth_is_on(self) ? NULL : &self->anonymous;
    if (*out)
        return true;
    if (!token)
        return fail(err, ERROR_UNAUTHORIZED,
                    "This catalog needs a token, as \"Authorization: Bearer TOKEN\". Get one from "
                    "/v1/oauth/tokens, or give the client a credential");

    wanted_caller wanted = {.database = self->options.database};
    buffer key = buffer_new(memory);
    buffer_integer(&key, epoch);
    if (self->options.oidc && strchr(token, '.')) {
        TRY(oidc_verify(self->options.oidc, token, memory, &wanted.vouched, err));
        buffer_printf(&key, "\n%s\n%s", wanted.vouched.issuer, wanted.vouched.subject);
        ARRAY_EACH (role, wanted.vouched.roles)
            buffer_printf(&key, "\n%s", *role);
    } else {
        const token_row *row;
        TRY(token_find(self, token, memory, &row, err));
        if (!row->secret_hash) {
            *out = &self->admin;
            return true;
        }
        wanted.secret_hash = row->secret_hash;
        buffer_byte(&key, ' ');
        buffer_text(&key, row->secret_hash);
    }

    const void *item;
    TRY(cache_fetch(self->known, buffer_slice(&key), load_caller, &wanted, memory, &item, err));
    *out = item;
    return true;
}
