#pragma once

#include "growler/iceberg/table_commit.h"

MUST_CHECK bool requirements_parse(const json_cursor *request, arena *memory, table_commit *out,
                                   error *err);
/* Whether the ref is asserted on, and only ever to be absent or at the given snapshot. */
bool requirements_assert_ref(const table_commit *commit, const char *name, int64_t snapshot_id);
