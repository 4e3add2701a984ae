#pragma once

#include "commit.h"

/*
 * For an engine's commit that has just failed with ERROR_CONFLICT in `err`: if the table allows it
 * and the commit is a pure append, lands it on the branch's head. Otherwise the conflict stands.
 */
MUST_CHECK bool rebase_append(catalog_call *call, change *refused, error *err);

/* Commits a staged snapshot, and deletes the staged files that turn out to be unused. */
MUST_CHECK bool commit_staged(catalog_call *call, change *wanted, answer_kind answer, error *err);
