/* What the catalog has already, and which of it a table in storage is. */

#include "recover.h"

/* The server's answer for a table whose file is gone is all that tells which file that was. */
#define BEFORE_LOST_FILE "Failed to open input stream for file: "
#define AFTER_LOST_FILE ". The metadata file does not exist"

known_catalog known_new(const invocation *call)
{
    map empty = map_new(call->memory);
    return (known_catalog){
        call,          .by_path = empty,    .by_identity = empty, .by_file = empty,
        .lost = empty, .namespaces = empty, .by_folder = empty};
}

static const char *lost_file(const error *err, arena *memory)
{
    const char *start = strstr(err->message, BEFORE_LOST_FILE);
    const char *end = start ? strstr(start, AFTER_LOST_FILE) : NULL;
    if (!end)
        return "";
    start += strlen(BEFORE_LOST_FILE);
    return slice_text(memory, (slice){start, (size_t)(end - start)});
}

bool known_load(const invocation *call, object_kind kind, const char *path, arena *memory,
                known_object **out, error *err)
{
    SCOPED_ARENA(scratch);
    bool is_table = kind == OBJECT_TABLE;
    const char *route =
        thing_brief_route(call->spec, is_table ? THING_TABLE : THING_VIEW, path, scratch);
    json_t *reply = NULL;
    *out = NULL;
    bool is_loaded = remote_get(call->server, route, scratch, &reply, err);
    if (!is_loaded && err->kind != ERROR_NOT_FOUND && err->kind != ERROR_INTERNAL &&
        err->kind != ERROR_FORBIDDEN)
        return err->kind == ERROR_NO_TABLE || err->kind == ERROR_NO_VIEW ||
               err->kind == ERROR_NO_NAMESPACE;

    known_object *object = *out = ARENA_NEW(memory, known_object);
    *object = (known_object){kind, .path = text_copy(memory, path)};
    const char *file = is_loaded ? text_at(reply, "metadata-location") : lost_file(err, scratch);
    if (!location_parse(file, memory, &object->pointer, err))
        object->pointer.text = NULL;
    if (!is_loaded)
        return true;
    location home;
    object->uuid =
        text_copy(memory, text_at(reply, is_table ? "metadata.table-uuid" : "metadata.view-uuid"));
    if (location_parse(text_at(reply, "metadata.location"), memory, &home, err))
        object->home_key = home.key;
    return true;
}

static void add_object(known_catalog *known, known_object *object)
{
    ARRAY_PUSH(known->call->memory, known->objects, object);
    map_put(&known->by_path, slice_of(object->path), object);
    if (object->pointer.text)
        map_put(&known->by_file, slice_of(object->pointer.key), object);
    if (object->home_key)
        map_put(&known->by_identity, slice_of(object->home_key), object);
    if (object->uuid)
        map_put(&known->by_identity, slice_of(object->uuid), object);
    else if (object->pointer.text)
        map_put(&known->lost, folder_key(&object->pointer), object);
}

static bool load_objects(known_catalog *known, const char *path, object_kind kind, error *err)
{
    const invocation *call = known->call;
    SCOPED_ARENA(memory);
    const char *holder = thing_route(call->spec, THING_NAMESPACE, path, memory);
    SCOPED_PAGER(pages, call->server,
                 text_format(memory, "%s/%ss", holder, object_kind_names[kind]), "identifiers");
    for (json_t *item; (item = pager_next(&pages, err));) {
        SCOPED_ARENA(scratch);
        known_object *object;
        const char *name = path_join(&(object_name){path, text_at(item, "name")}, scratch);
        TRY(known_load(call, kind, name, call->memory, &object, err));
        if (object)
            add_object(known, object);
        if (progress_is_due())
            progress_show("Loading the catalog", (int64_t)known->objects.count, 0,
                          format_count((int64_t)known->objects.count, scratch));
    }
    return !pages.has_failed;
}

static bool load_namespace(known_catalog *known, const char *path, error *err)
{
    const invocation *call = known->call;
    SCOPED_ARENA(scratch);
    json_t *reply;
    location folder;
    TRY(remote_get(call->server, thing_route(call->spec, THING_NAMESPACE, path, scratch), scratch,
                   &reply, err));
    map_put(&known->namespaces, slice_of(path), path);
    if (location_parse(text_at(reply, "properties.location"), call->memory, &folder, err) &&
        map_put(&known->by_folder, slice_of(folder.key), path))
        map_put(&known->by_folder, slice_of(folder.key), "");
    return load_objects(known, path, OBJECT_TABLE, err) &&
           load_objects(known, path, OBJECT_VIEW, err);
}

static bool load_below(known_catalog *known, const char *path, error *err)
{
    const invocation *call = known->call;
    SCOPED_ARENA(scratch);
    const char *route = with_segment(call->spec, "namespaces", scratch);
    SCOPED_PAGER(pages, call->server, with_query(route, "parent", *path ? path : NULL, scratch),
                 "namespaces");
    for (json_t *item; (item = pager_next(&pages, err));) {
        const char *child;
        TRY(namespace_parse(&(json_cursor){.value = item}, NULL, call->memory, &child, err));
        TRY(strlen(child) <= strlen(path) ||
            (load_namespace(known, child, err) && load_below(known, child, err)) ||
            err->kind == ERROR_NO_NAMESPACE);
    }
    return !pages.has_failed;
}

bool known_load_all(known_catalog *known, error *err)
{
    return load_below(known, "", err);
}

/* One whose file is gone has no UUID to show, and is known by the folder that the file was in. */
const known_object *known_match(const known_catalog *known, const stored_object *found)
{
    const known_object *match = NULL;
    ARRAY_EACH (offer, found->candidates)
        match = match ? match : map_get(&known->by_file, slice_of(offer->file.key));
    match = match ? match : map_get(&known->by_identity, slice_of(found->identity));
    ARRAY_EACH (offer, found->candidates)
        match = match ? match : map_get(&known->lost, folder_key(&offer->file));
    ARRAY_EACH (file, found->former)
        match = match ? match : map_get(&known->lost, folder_key(file));
    return match && match->kind == found->kind ? match : NULL;
}
