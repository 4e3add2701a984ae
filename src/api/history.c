/* A table's snapshots, schemas, files and partitions. A page's token is two numbers. */

#include "growler/catalog/snapshots.h"
#include "growler/scan/listing.h"
#include "handlers.h"

typedef struct {
    open_table opened;
    size_t limit;
    bool resumes;
    int64_t token[2];
} history_page;

static bool open_page(api_call *call, history_page *page, error *err)
{
    page_request wanted;
    TRY(page_parse(call, &wanted, err));
    page->limit = wanted.limit;
    page->resumes = wanted.token != NULL;
    if (wanted.token) {
        const char *second = strchr(wanted.token, '_');
        if (!second || !text_to_int64(second + 1, &page->token[1]) ||
            !text_to_int64(
                slice_text(call->memory, (slice){wanted.token, (size_t)(second - wanted.token)}),
                &page->token[0]))
            return page_token_is_invalid(err);
    }
    return catalog_open_table(&call->catalog, &call->name, &page->opened, err);
}

static const char *token_of(const api_call *call, int64_t first, int64_t second)
{
    return text_format(call->memory, "%" PRId64 "_%" PRId64, first, second);
}

static bool find_by_id(const table_metadata *table, const char *text, const snapshot **found,
                       error *err)
{
    int64_t id;
    if (!text_to_int64(text, &id))
        return fail(err, ERROR_INVALID, "snapshot-id: expected an integer, got \"%s\"", text);
    *found = table_find_snapshot(table, id);
    return *found || fail(err, ERROR_NOT_FOUND, "The table has no snapshot %" PRId64, id);
}

/* NULL when the query chooses none. */
static bool choose_snapshot(const api_call *call, const table_metadata *table,
                            const snapshot **chosen, error *err)
{
    const char *id = http_query_parameter(call->request, "snapshot-id");
    const char *ref = http_query_parameter(call->request, "ref");
    const char *time = http_query_parameter(call->request, "as-of");
    *chosen = NULL;
    if ((id != NULL) + (ref != NULL) + (time != NULL) > 1)
        return fail(err, ERROR_INVALID, "Give at most one of snapshot-id, ref and as-of");
    if (id)
        return find_by_id(table, id, chosen, err);
    if (ref) {
        *chosen = table_ref_head(table, ref);
        return *chosen || text_equal(ref, MAIN_BRANCH) ||
               fail(err, ERROR_NOT_FOUND, "The table has no branch or tag named %s", ref);
    }
    if (time) {
        int64_t milliseconds;
        TRY(as_of_parse(time, &milliseconds, err));
        *chosen = table_snapshot_as_of(table, milliseconds);
        return *chosen || fail(err, ERROR_NOT_FOUND, "The table has no snapshot as of %s", time);
    }
    return true;
}

typedef ARRAY_OF(const snapshot *) snapshot_list;

static bool newest_first(api_call *call, const table_metadata *table, snapshot_list *list,
                         error *err)
{
    const snapshot *head;
    TRY(choose_snapshot(call, table, &head, err));
    if (head) {
        ancestry walk = table_ancestry(table, head->id, call->memory);
        for (const snapshot *item = ancestry_next(&walk); item; item = ancestry_next(&walk))
            ARRAY_PUSH(call->memory, *list, item);
    } else if (!http_query_parameter(call->request, "ref")) {
        for (size_t i = table->snapshots.count; i-- > 0;)
            ARRAY_PUSH(call->memory, *list, &table->snapshots.items[i]);
    }
    return true;
}

/* After the last snapshot of the page before or, if that has since expired, after its time. */
static size_t resume_position(const snapshot_list *list, int64_t last_id, int64_t last_time)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->id == last_id)
            return i + 1;
    size_t position = 0;
    while (position < list->count && list->items[position]->timestamp_ms >= last_time)
        position++;
    return position;
}

bool list_snapshots(api_call *call, error *err)
{
    history_page page;
    snapshot_list list = {0};
    TRY(open_page(call, &page, err) && newest_first(call, page.opened.table, &list, err));
    size_t position = page.resumes ? resume_position(&list, page.token[0], page.token[1]) : 0;

    buffer out = page_open(call, "snapshots");
    const snapshot *last = NULL;
    for (size_t written = 0; written < page.limit && position < list.count; written++) {
        last = list.items[position++];
        json_write_raw(&out, NULL, last->json);
    }
    return page_close(call, &out,
                      last && position < list.count ? token_of(call, last->id, last->timestamp_ms)
                                                    : NULL);
}

bool load_snapshot(api_call *call, error *err)
{
    open_table opened;
    const snapshot *found;
    TRY(catalog_open_table(&call->catalog, &call->name, &opened, err));
    return find_by_id(opened.table, http_path_parameter(call->request, "snapshot-id"), &found,
                      err) &&
           reply_json(call, found->json);
}

/* A new schema takes an id above all others, so newest first is by falling id. */
bool list_schemas(api_call *call, error *err)
{
    history_page page;
    TRY(open_page(call, &page, err));
    const table_metadata *table = page.opened.table;
    metadata_parts schemas = metadata_parts_by_falling_id(&table->schemas, call->memory);
    size_t position = 0;
    while (page.resumes && position < schemas.count && schemas.items[position].id >= page.token[0])
        position++;

    buffer out = buffer_new(call->memory);
    json_open_object(&out, NULL);
    json_write_integer(&out, "current-schema-id", table->current_schema_id);
    json_open_array(&out, "schemas");
    for (size_t written = 0; written < page.limit && position < schemas.count; written++)
        json_write_raw(&out, NULL, schemas.items[position++].json);
    return page_close(call, &out,
                      position < schemas.count ? token_of(call, schemas.items[position - 1].id, 0)
                                               : NULL);
}

typedef bool (*listing_writer)(const listing_page *page, buffer *out, uint64_t *next, error *err);

static bool parse_filter(const api_call *call, listing_page *listing, error *err)
{
    const char *text = http_query_parameter(call->request, "filter");
    if (!text)
        return true;
    schema *columns = ARENA_NEW(call->memory, schema);
    column_finder finder = {.columns = columns, .case_sensitive = true, .memory = call->memory};
    json_cursor root;
    listing->filter_text = slice_of(text);
    TRY(table_load_schema(listing->table, listing->table->current_schema_id, call->memory, columns,
                          err));
    return (json_parse(listing->filter_text, call->memory, &root, err) &&
            expression_parse(&root, &finder, &listing->filter, err)) ||
           fail_within(err, err->kind, "filter");
}

/* The token names the first page's snapshot, so that a commit between pages changes nothing. */
static bool list_contents(api_call *call, const char *key, listing_writer write, error *err)
{

    history_page page;
    TRY(open_page(call, &page, err));
    listing_page listing = {.io = &page.opened.io, .table = page.opened.table, .limit = page.limit};
    TRY(parse_filter(call, &listing, err));
    if (page.resumes) {
        listing.start = (uint64_t)page.token[1];
        listing.target = table_find_snapshot(listing.table, page.token[0]);
        if (!listing.target)
            return fail(err, ERROR_INVALID,
                        "pageToken: the table has no snapshot %" PRId64
                        ". Start again at the first page",
                        page.token[0]);
    } else {
        TRY(choose_snapshot(call, listing.table, &listing.target, err));
        listing.target =
            listing.target ? listing.target : table_ref_head(listing.table, MAIN_BRANCH);
    }

    buffer out = page_open(call, key);
    uint64_t next = 0;
    TRY(!listing.target || write(&listing, &out, &next, err));
    return page_close(call, &out,
                      listing.target && next ? token_of(call, listing.target->id, (int64_t)next)
                                             : NULL);
}

bool list_files(api_call *call, error *err)
{
    return list_contents(call, "files", listing_write_files, err);
}

bool list_partitions(api_call *call, error *err)
{
    return list_contents(call, "partitions", listing_write_partitions, err);
}
