#include "growler/manifest/manifest.h"
#include "growler/scan/listing.h"

/* A position is a manifest's place in the list, above an entry's place in the manifest. */
enum {
    ENTRY_BITS = 32
};

typedef struct {
    table_layout *layout;
    const size_t *places; /* in the list, of the manifests that are walked */
    uint64_t start;
    size_t room;
    buffer *out;
    uint64_t next;
} file_page;

static MUST_CHECK bool write_entry(const file_page *page, const manifest *source, size_t index,
                                   error *err)
{
    SCOPED_ARENA(scratch);
    manifest_entry entry;
    TRY(manifest_entry_at(source, index, ENTRY_FULL, scratch, &entry, err));
    return data_file_write_json(page->layout, &entry.file, page->out, NULL, err);
}

static bool write_manifest(void *context, size_t index, const manifest *source, arena *scratch,
                           bool *stop, error *err)
{
    (void)scratch;
    file_page *page = context;
    uint64_t base = (uint64_t)page->places[index] << ENTRY_BITS;
    for (size_t i = page->start > base ? page->start - base : 0; i < source->count; i++) {
        if (manifest_status_at(source, i) == ENTRY_DELETED)
            continue;
        if (page->room == 0) {
            page->next = base + i;
            *stop = true;
            break;
        }
        TRY(write_entry(page, source, i, err));
        page->room--;
    }
    return true;
}

bool listing_write_files(const listing_page *page, buffer *out, uint64_t *next, error *err)
{
    SCOPED_ARENA(scratch);
    manifest_list list;
    TRY(manifest_list_load(page->io, page->target, scratch, &list, err));

    ARRAY_OF(manifest_file) files = {0};
    ARRAY_OF(size_t) places = {0};
    for (size_t i = page->start >> ENTRY_BITS; i < list.count; i++) {
        if (list.items[i].holds_deletes || !manifest_may_have_live_files(&list.items[i]))
            continue;
        ARRAY_PUSH(scratch, files, list.items[i]);
        ARRAY_PUSH(scratch, places, i);
    }

    file_page state = {
        .layout = table_layout_new(page->table, scratch),
        .places = places.items,
        .start = page->start,
        .room = page->limit,
        .out = out,
    };
    manifest_list walked = {files.items, files.count};
    TRY(manifest_walk(page->io, state.layout, walked, write_manifest, &state, err));
    *next = state.next;
    return true;
}
