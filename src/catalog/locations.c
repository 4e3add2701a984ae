#include "locations.h"

#include <ctype.h>
#include <limits.h>

#include "growler/store/claims.h"
#include "state.h"

/* S3 keys end at 1,024 bytes, and a folder must leave room for the names of its files. */
enum {
    SAFE_NAME_SIZE = 40,
    FOLDER_PATH_MAX_SIZE = 900
};

static bool within_roots(const warehouse *house, const location *place, bool may_be_root)
{
    for (size_t i = 0; i <= house->other_roots.count; i++) {
        const location *root = i ? &house->other_roots.items[i - 1] : &house->root;
        if (location_contains(root, place) && (may_be_root || !location_equal(root, place)))
            return true;
    }
    return false;
}

bool warehouse_holds(const warehouse *house, const location *place)
{
    return within_roots(house, place, false);
}

const char *safe_name(const char *name, arena *memory)
{
    buffer safe = buffer_new(memory);
    for (; *name && safe.size < SAFE_NAME_SIZE; name++)
        if ((*name & 0xC0) != 0x80)
            buffer_byte(&safe, (char)(isalnum((unsigned char)*name) || *name == '-' ? *name : '_'));
    return buffer_slice(&safe).data;
}

size_t metadata_folders(const object_metadata *metadata, const char *folders[MOST_FOLDERS])
{
    static const char *const keys[] = {METADATA_PATH_PROPERTY, DATA_PATH_PROPERTY};
    size_t count = 0;
    folders[count++] = metadata_location(metadata);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *custom = property_text(metadata_properties(metadata), keys[i], NULL);
        if (custom)
            folders[count++] = custom;
    }
    return count;
}

static bool outside(const warehouse *house, const location *place, error *err)
{
    return fail(
        err, ERROR_INVALID,
        "The location %s is not inside the warehouse %s or a prefix given with --allow-location",
        place->text, house->root.text);
}

static bool overlaps(const location *place, const claim_owner *owner, arena *memory, error *err)
{
    return fail(err, ERROR_INVALID, "The location %s overlaps that of the %s %s", place->text,
                object_kind_names[owner->kind], name_display(&owner->name, memory));
}

static bool check_unclaimed(store_session *session, const location *place, int64_t object_id,
                            error *err)
{
    claim_owner owner;
    TRY(store_find_claim_over(session, place->key, object_id, &owner, err));
    return !owner.object_id || overlaps(place, &owner, session->memory, err);
}

bool check_readable(store_session *session, const warehouse *house, const location *file,
                    int64_t object_id, error *err)
{
    return warehouse_holds(house, file) ? check_unclaimed(session, file, object_id, err)
                                        : outside(house, file, err);
}

static bool check_length(const location *folder, error *err)
{
    for (const char *at = folder->path; folder->kind == LOCATION_FILE && *at;
         at += strspn(at, "/")) {
        if (strcspn(at, "/") > NAME_MAX)
            return fail(err, ERROR_INVALID,
                        "A folder's name in the location is past the limit of %d bytes", NAME_MAX);
        at += strcspn(at, "/");
    }
    size_t size = strlen(folder->path);
    return size <= FOLDER_PATH_MAX_SIZE ||
           fail(err, ERROR_INVALID, "A location's path of %zu bytes is past the limit of %d", size,
                FOLDER_PATH_MAX_SIZE);
}

bool check_claim(store_session *session, const warehouse *house, const location *folder,
                 int64_t object_id, error *err)
{
    TRY(check_length(folder, err) && check_readable(session, house, folder, object_id, err));
    const char *path;
    TRY(store_find_namespace_under(session, folder->key, &path, err));
    if (path)
        return fail(
            err, ERROR_INVALID,
            "The location %s is, or contains, that of the namespace %s. Choose a folder below it",
            folder->text, namespace_display(path, session->memory));
    claim_owner owner;
    TRY(store_find_claim_under(session, folder->key, object_id, &owner, err));
    return !owner.object_id || overlaps(folder, &owner, session->memory, err);
}

bool check_namespace_location(store_session *session, const warehouse *house,
                              const location *folder, error *err)
{
    TRY(check_length(folder, err));
    return within_roots(house, folder, true) ? check_unclaimed(session, folder, 0, err)
                                             : outside(house, folder, err);
}

static bool is_among(const char *text, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(text, texts[i]))
            return true;
    return false;
}

bool collect_claims(store_session *session, const warehouse *house, const object_metadata *previous,
                    const object_metadata *next, int64_t object_id, location_list *claims,
                    error *err)
{
    const char *held[MOST_FOLDERS];
    const char *wanted[MOST_FOLDERS];
    size_t held_count = previous ? metadata_folders(previous, held) : 0;
    size_t wanted_count = metadata_folders(next, wanted);
    for (size_t i = 0; i < wanted_count; i++) {
        location folder;
        if (is_among(wanted[i], held, held_count))
            continue;
        TRY(location_parse_folder(wanted[i], session->memory, &folder, err));
        TRY(check_claim(session, house, &folder, object_id, err));
        ARRAY_PUSH(session->memory, *claims, folder);
    }
    return true;
}
