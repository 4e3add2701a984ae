#include "growler/scan/listing.h"
#include "growler/scan/pruning.h"

/* A position is a manifest's place in the list, above an entry's place in the manifest. */
enum {
    ENTRY_BITS = 32
};

typedef struct {
    pruner pruning;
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
    return data_file_write_json(page->pruning.layout, &entry.file, BOUNDS_TYPED, page->out, err);
}

static bool write_manifest(void *context, size_t index, const manifest *source, arena *scratch,
                           bool *stop, error *err)
{

    file_page *page = context;
    uint64_t base = (uint64_t)page->places[index] << ENTRY_BITS;
    for (size_t i = page->start > base ? page->start - base : 0; i < source->count; i++) {
        manifest_entry entry;
        bool kept;
        TRY(pruner_keeps_entry(&page->pruning, source, i, scratch, &entry, &kept, err));
        if (!kept)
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

    file_page state = {
        .pruning = pruner_new(page->table, page->filter, scratch),
        .start = page->start,
        .room = page->limit,
        .out = out,
    };
    ARRAY_OF(manifest_file) files = {0};
    ARRAY_OF(size_t) places = {0};
    for (size_t i = page->start >> ENTRY_BITS; i < list.count; i++) {
        bool kept = false;
        TRY(list.items[i].holds_deletes ||
            pruner_keeps_manifest(&state.pruning, &list.items[i], &kept, err));
        if (!kept)
            continue;
        ARRAY_PUSH(scratch, files, list.items[i]);
        ARRAY_PUSH(scratch, places, i);
    }

    state.places = places.items;
    manifest_list walked = {files.items, files.count};
    TRY(manifest_walk(page->io, state.pruning.layout, walked, write_manifest, &state, err));
    *next = state.next;
    return true;
}
