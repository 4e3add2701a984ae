#pragma once

#include "growler/iceberg/table_commit.h"

MUST_CHECK bool requirements_parse(const json_cursor *request, arena *memory, table_commit *out,
                                   error *err);
bool requirements_assert_ref(const table_commit *commit, const char *name);
