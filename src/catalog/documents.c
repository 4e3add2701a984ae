#include "documents.h"

#include <strings.h>

#include "growler/base/clock.h"
#include "growler/base/compress.h"
#include "growler/base/json_writer.h"
#include "growler/iceberg/function.h"
#include "locations.h"
#include "state.h"

/* Below a few packets, compressing costs more time than it saves. */
enum {
    SMALLEST_COMPRESSED = 4096,

    CACHE_KEY_SIZE = 64
};

const char *metadata_location(const object_metadata *metadata)
{
    return metadata->kind == OBJECT_TABLE  ? metadata->table.location
           : metadata->kind == OBJECT_VIEW ? metadata->view.location
                                           : metadata->function.location;
}

const json_t *metadata_properties(const object_metadata *metadata)
{
    return metadata->kind == OBJECT_TABLE  ? metadata->table.properties
           : metadata->kind == OBJECT_VIEW ? metadata->view.properties
                                           : NULL;
}

/* A registered file may have any value there, and Java fails to load a table with a wrong one. */
static void write_table_config(const catalog *owner, const table_metadata *table, buffer *out)
{
    const char *own = property_text(table->properties, SCAN_PLANNING_MODE, "");
    const char *mode = strcasecmp(own, "server") == 0   ? "server"
                       : strcasecmp(own, "client") == 0 ? "client"
                                                        : owner->options.scan_planning_mode;
    if (mode) {
        json_open_object(out, "config");
        json_write_text(out, SCAN_PLANNING_MODE, mode);
        json_close_object(out);
    }
}

static void seal_tree(const json_t *root, buffer *out, slice *json)
{
    json_keep(out->memory, json_incref((json_t *)root));
    SCOPED_ARENA(scratch);
    slice text = json_serialize(scratch, root);
    size_t start = json_write_raw(out, "metadata", text);
    json_close_object(out);
    arena_charge(out->memory, text.size * JSON_TREE_FACTOR);
    *json = (slice){buffer_finish(out).data + start, text.size};
}

const document *document_seal(const catalog *owner, const object_metadata *metadata,
                              const char *commit_id, const char *file,
                              const char *previous_commit_id, arena *memory)
{
    document *sealed = ARENA_NEW(memory, document);
    *sealed = (document){memory, text_copy(memory, commit_id), text_copy(memory, file),
                         text_copy(memory, previous_commit_id), .metadata = *metadata};
    buffer out = buffer_new(memory);
    json_open_object(&out, NULL);
    if (file)
        json_write_text(&out, "metadata-location", file);

    if (metadata->kind == OBJECT_TABLE) {
        write_table_config(owner, &metadata->table, &out);
        table_seal(&metadata->table, "metadata", &out, &sealed->json, &sealed->metadata.table);
    } else if (metadata->kind == OBJECT_VIEW) {
        seal_tree(metadata->view.root, &out, &sealed->json);
        sealed->metadata.view.location = text_copy(memory, metadata->view.location);
    } else {
        seal_tree(metadata->function.root, &out, &sealed->json);
        sealed->metadata.function.location = text_copy(memory, metadata->function.location);
    }
    sealed->reply = buffer_slice(&out);
    return sealed;
}

static bool parse_metadata(slice bytes, size_t limit, arena *memory, object_metadata *out,
                           error *err)
{
    buffer inflated = buffer_new(memory);
    if (is_gzip(bytes)) {
        TRY(decompress(CODEC_GZIP, bytes, limit, &inflated, err));
        bytes = buffer_slice(&inflated);
    }
    json_cursor root;
    TRY(json_parse(bytes, memory, &root, err));
    if (out->kind == OBJECT_TABLE)
        return table_parse(&root, memory, &out->table, err);
    if (out->kind == OBJECT_VIEW)
        return view_parse(&root, memory, &out->view, err);
    out->function.root = root.value;
    return function_check(&root, err);
}

static bool file_is_missing(const location *file, error *err)
{
    return fail(err, ERROR_NOT_FOUND,
                "Failed to open input stream for file: %s. The metadata file does not exist",
                file->text);
}

bool metadata_read(const catalog_call *call, object_kind kind, const location *file,
                   const char *commit_id, arena *memory, object_metadata *out, error *err)
{
    size_t limit = call->owner->options.max_metadata_size;
    slice bytes;
    if (!storage_get(call->house->files, file, limit, memory, &bytes, err))
        return err->kind == ERROR_NOT_FOUND && file_is_missing(file, err);

    *out = (object_metadata){.kind = kind};
    if (!parse_metadata(bytes, limit, memory, out, err))
        return fail_within(err, err->kind == ERROR_TOO_LARGE ? ERROR_TOO_LARGE : ERROR_INVALID,
                           "Invalid %s metadata in %s", object_kind_names[kind], file->text);
    if (kind == OBJECT_TABLE && !out->table.uuid)
        out->table.uuid = commit_id;
    return true;
}

/* A version is cached under its commit's id, and each other form of its reply under a variant of
 * it. */
static slice cache_key(const char *commit_id, reply_form form, char key[CACHE_KEY_SIZE])
{
    size_t size = strnlen(commit_id, CACHE_KEY_SIZE - 2);
    key[0] = '@';
    key[1] = (char)('0' + form.refs_only + 2 * form.gzip);
    memcpy(key + 2, commit_id, size);
    return (slice){key, size + 2};
}

void document_cache(catalog *owner, const document *version)
{
    char key[CACHE_KEY_SIZE];
    cache_put(owner->immutables, cache_key(version->commit_id, (reply_form){0}, key),
              version->memory, version);
}

void document_forget(catalog *owner, const char *commit_id)
{
    char key[CACHE_KEY_SIZE];
    for (int form = 0; form < 4; form++)
        cache_forget(owner->immutables,
                     cache_key(commit_id, (reply_form){form & 1, form & 2}, key));
}

typedef struct {
    const catalog_call *call;
    const object_row *row;
    location file;
} stored_version;

static bool load_stored(void *context, arena *memory, const void **item, error *err)
{
    const stored_version *wanted = context;
    SCOPED_ARENA(scratch);
    object_metadata metadata;
    if (!metadata_read(wanted->call, wanted->row->kind, &wanted->file, wanted->row->commit_id,
                       scratch, &metadata, err)) {
        if (err->kind == ERROR_INVALID || err->kind == ERROR_TOO_LARGE)
            err->kind = ERROR_CORRUPT;
        return false;
    }
    *item = document_seal(wanted->call->owner, &metadata, wanted->row->commit_id,
                          wanted->row->metadata_location, NULL, memory);
    return true;
}

/* People move and delete local files, and a look at the disk is cheap enough to notice that. */
static bool check_still_on_disk(const stored_version *wanted, error *err)
{
    uint64_t size;
    if (wanted->file.kind != LOCATION_FILE ||
        storage_stat(wanted->call->house->files, &wanted->file, &size, err))
        return true;
    return err->kind == ERROR_NOT_FOUND && file_is_missing(&wanted->file, err);
}

bool document_fetch(const catalog_call *call, const object_row *row, arena *holder,
                    const document **out, error *err)
{
    stored_version wanted = {.call = call, .row = row};
    if (!location_parse(row->metadata_location, holder, &wanted.file, err) ||
        !warehouse_holds(call->house, &wanted.file))
        return fail(err, ERROR_STORAGE,
                    "The metadata file %s is outside the warehouse %s. Start the server with "
                    "--allow-location for it",
                    row->metadata_location, call->house->root.text);

    char key[CACHE_KEY_SIZE];
    const void *item;
    if (check_still_on_disk(&wanted, err) &&
        cache_fetch(call->owner->immutables, cache_key(row->commit_id, (reply_form){0}, key),
                    load_stored, &wanted, holder, &item, err)) {
        *out = item;
        return true;
    }
    if (err->kind != ERROR_NOT_FOUND)
        return false;

    STORE_SESSION(session, call->owner->options.database, holder);
    object_row now;
    TRY(store_find_object_by_id(&session, row->id, &now, err));
    return now.version != row->version
               ? fail(err, ERROR_LOST_SWAP, "The %s keeps changing", object_kind_names[row->kind])
               : file_is_missing(&wanted.file, err);
}

bool document_current(const catalog_call *call, const object_key *key, object_row *row,
                      const document **out, error *err)
{
    int64_t deadline = clock_steady_ms() + call->owner->options.commit_timeout_ms;
    do {
        TRY(store_look_up(call->owner->options.database, key, call->memory, row, err));
        if (!row_matches(row, key))
            return no_such_object(key, call->memory, err);
        if (document_fetch(call, row, call->memory, out, err))
            return true;
    } while (err->kind == ERROR_LOST_SWAP && clock_steady_ms() < deadline);
    return false;
}

bool reply_compress(slice *bytes, arena *memory)
{
    if (bytes->size < SMALLEST_COMPRESSED)
        return false;
    SCOPED_ARENA(scratch);
    buffer compressed = buffer_new(scratch);
    compress_gzip(&compressed, *bytes);
    if (compressed.size > bytes->size / 10 * 9)
        return false;
    *bytes = slice_copy(memory, buffer_slice(&compressed));
    return true;
}

typedef struct {
    const catalog *owner;
    const document *version;
    reply_form form;
    slice bytes; /* with no data where the plain reply serves */
} reply_variant;

static bool make_variant(void *context, arena *memory, const void **item, error *err)
{
    (void)err;
    SCOPED_ARENA(scratch);
    reply_variant *made = arena_copy(memory, context, 1, sizeof *made);
    slice bytes = made->version->reply;
    if (made->form.refs_only) {
        object_metadata narrowed = {OBJECT_TABLE, .table = table_only_ref_snapshots(
                                                      &made->version->metadata.table, scratch)};
        bytes =
            document_seal(made->owner, &narrowed, NULL, made->version->file, NULL, scratch)->reply;
    }
    made->form.gzip = made->form.gzip && reply_compress(&bytes, scratch);
    if (made->form.gzip || made->form.refs_only)
        made->bytes = slice_copy(memory, bytes);
    made->version = NULL;
    *item = made;
    return true;
}

slice document_reply(const catalog_call *call, const document *version, reply_form *form)
{
    form->gzip = form->gzip && version->reply.size >= SMALLEST_COMPRESSED;
    char key[CACHE_KEY_SIZE];
    const void *item;
    error unused;
    if ((form->gzip || form->refs_only) &&
        cache_fetch(call->owner->immutables, cache_key(version->commit_id, *form, key),
                    make_variant,
                    &(reply_variant){.owner = call->owner, .version = version, .form = *form},
                    call->memory, &item, &unused)) {
        const reply_variant *variant = item;
        *form = variant->form;
        if (variant->bytes.data)
            return variant->bytes;
    }
    return version->reply;
}
