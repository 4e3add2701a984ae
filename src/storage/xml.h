#pragma once

#include "growler/base/text.h"

/*
 * The text of the first element of that name, without its children's. NULL if the document has
 * none, is not well-formed up to there, or declares a DTD.
 */
const char *xml_find_text(slice document, const char *name, arena *memory);
