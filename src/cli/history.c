/* What a table holds and has held. */

#include "client.h"
#include "growler/iceberg/calendar.h"
#include "growler/iceberg/transform.h"

static const char *word_change(const json_t *summary, const char *added, const char *removed,
                               arena *memory)
{
    int64_t more = integer_at(summary, added);
    int64_t fewer = integer_at(summary, removed);
    return text_format(memory, "%s%s%s",
                       more ? text_format(memory, "+%s", format_count(more, memory)) : "",
                       more && fewer ? " " : "",
                       fewer ? text_format(memory, "-%s", format_count(fewer, memory)) : "");
}

static const char *cell_row_change(const json_t *summary, arena *memory)
{
    return word_change(summary, "added-records", "deleted-records", memory);
}

static const char *cell_file_change(const json_t *summary, arena *memory)
{
    return word_change(summary, "added-data-files", "deleted-data-files", memory);
}

static void add_refs(json_t *snapshot, const json_t *metadata)
{
    const json_t *refs = value_at(metadata, "refs");
    json_t *names = json_array();
    JSON_EACH_MEMBER (name, refs)
        if (integer_at(json_object_get(refs, name), "snapshot-id") ==
            integer_at(snapshot, "snapshot-id"))
            json_array_append_new(names, json_string(name));
    json_object_set_new(snapshot, "refs", names);
}

/* The units of time are stored as counts since 1970. */
static const char *word_partition_value(const char *function, const json_t *stored, arena *memory)
{
    int64_t count = json_integer_value(stored);
    if (!json_is_integer(stored) || count < INT32_MIN || count > INT32_MAX)
        return json_is_boolean(stored) ? (json_is_true(stored) ? "true" : "false")
                                       : cell_plain(stored, memory);
    buffer out = buffer_new(memory);
    switch (transform_parse(function, memory).kind) {
    case TRANSFORM_YEAR:
        return text_format(memory, "%" PRId64, 1970 + count);
    case TRANSFORM_MONTH:
        return text_format(memory, "%" PRId64 "-%02" PRId64, 1970 + floor_divide(count, 12),
                           count - floor_divide(count, 12) * 12 + 1);
    case TRANSFORM_HOUR:
        calendar_write_date(&out, floor_divide(count, 24));
        return text_format(memory, "%s-%02" PRId64, out.data, count - floor_divide(count, 24) * 24);
    default:
        return cell_plain(stored, memory);
    }
}

static void add_partition_name(json_t *item, const json_t *metadata)
{
    SCOPED_ARENA(scratch);
    const json_t *specs = value_at(metadata, "partition-specs");
    const json_t *tuple = value_at(item, "partition");
    const json_t *fields = NULL;
    for (size_t i = 0; i < json_array_size(specs); i++)
        if (integer_at(json_array_get(specs, i), "spec-id") == integer_at(item, "spec-id"))
            fields = value_at(json_array_get(specs, i), "fields");
    buffer name = buffer_new(scratch);
    for (size_t i = 0; i < json_array_size(tuple); i++) {
        const json_t *part = json_array_get(fields, i);
        buffer_printf(
            &name, "%s%s=%s", i ? "/" : "", text_at(part, "name"),
            word_partition_value(text_at(part, "transform"), json_array_get(tuple, i), scratch));
    }
    json_object_set_new(item, "partition-name", json_string(buffer_slice(&name).data));
}

static const char *cell_delete_files(const json_t *totals, arena *memory)
{
    int64_t count = integer_at(totals, "position-delete-file-count") +
                    integer_at(totals, "equality-delete-file-count");
    return count ? format_count(count, memory) : "";
}

/* The listing's key is also the last word of its route. */
static bool show_part(listing *list, const char *usual_ref, item_decorator decorate, error *err)
{
    const invocation *call = list->call;
    const char *load;
    const char *route;
    json_t *loaded = NULL;
    TRY(flags_exclude(call, SNAPSHOT_CHOICE | WITH(ALL), err));
    TRY(table_route(call, call->spec, &load, err) && table_route(call, call->own, &route, err));
    TRY(flag_is_on(call, FLAG_JSON) ||
        remote_get(call->server, with_query(load, "snapshots", "refs", call->memory), call->memory,
                   &loaded, err));
    route = flags_to_query(call, SNAPSHOT_CHOICE | WITH(FILTER),
                           with_segment(route, list->key, call->memory));
    if (!strchr(route, '?'))
        route = with_query(route, "ref", usual_ref, call->memory);
    return listing_show(list, route, decorate, value_at(loaded, "metadata"), err);
}

bool run_log(invocation *call, error *err)
{
    static const listing_column columns[] = {
        {"SNAPSHOT", "snapshot-id", cell_plain, false},
        {"TIME", "timestamp-ms", cell_time, false},
        {"OPERATION", "summary.operation", cell_plain, false},
        {"ROWS", "summary", cell_row_change, true},
        {"FILES", "summary", cell_file_change, true},
        {"TOTAL ROWS", "summary.total-records", cell_count, true},
        {"TOTAL SIZE", "summary.total-files-size", cell_size, true},
        {"REFS", "refs", cell_plain, false},
    };
    listing list =
        LISTING(call, "snapshots", columns, "There are no snapshots. growler append makes one.");
    return show_part(&list, flag_is_on(call, FLAG_ALL) ? NULL : "main", add_refs, err);
}

bool run_files(invocation *call, error *err)
{
    static const listing_column columns[] = {
        {"ROWS", "record-count", cell_count, true},
        {"SIZE", "file-size-in-bytes", cell_size, true},
        {"PARTITION", "partition-name", cell_plain, false},
        {"PATH", "file-path", cell_plain, false},
    };
    return show_part(&LISTING(call, "files", columns, "There are no files."), NULL,
                     add_partition_name, err);
}

bool run_partitions(invocation *call, error *err)
{
    static const listing_column columns[] = {
        {"PARTITION", "partition-name", cell_plain, false},
        {"FILES", "file-count", cell_count, true},
        {"ROWS", "record-count", cell_count, true},
        {"SIZE", "size-in-bytes", cell_size, true},
        {"DELETE FILES", NULL, cell_delete_files, true},
    };
    return show_part(&LISTING(call, "partitions", columns, "There are no partitions."), NULL,
                     add_partition_name, err);
}

bool run_rollback(invocation *call, error *err)
{
    const char *id_text = argument_at(call, 1);
    const char *route;
    int64_t id;
    json_t *body = flags_to_object(call, WITH(AS_OF) | WITH(BRANCH));
    json_t *reply;
    TRY(table_route(call, call->own, &route, err));
    if (!id_text == !flag_text(call, FLAG_AS_OF) || (id_text && !text_to_int64(id_text, &id)))
        return wrong_usage(err, "Give either a snapshot's id, as growler log shows it, or --as-of");
    if (id_text)
        json_object_set_new(body, "snapshot-id", json_integer(id));
    TRY(remote_change(call->server, "POST", with_segment(route, "rollback", call->memory), body,
                      call->memory, &reply, err));

    const char *branch = flag_text(call, FLAG_BRANCH);
    return print_outcome(call, reply, "Rolled %s%s back to snapshot %" PRId64 " of %s.",
                         branch ? text_format(call->memory, "the branch %s of ", branch) : "",
                         argument_at(call, 0), integer_at(reply, "snapshot.snapshot-id"),
                         format_time(integer_at(reply, "snapshot.timestamp-ms"), call->memory));
}
