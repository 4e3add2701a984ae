#pragma once

#include "deletes.h"
#include "growler/scan/plan.h"

/* Copies what a page needs of an entry, which was unpacked in full. */
MUST_CHECK bool task_copy_file(table_layout *layout, const scan_request *scan,
                               const scan_page *page, const manifest *source,
                               const manifest_entry *entry, bool has_deletes, arena *memory,
                               planned_file *out, error *err);

/* Writes `file-scan-tasks`, and `delete-files` with exactly those that the tasks refer to. */
void tasks_write(buffer *out, const planned_files *files, slice residual, arena *memory);
