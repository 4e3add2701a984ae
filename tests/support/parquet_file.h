#pragma once

#include "unit.h"

/*
 * Builds a Parquet file that has a real footer and zeros for pages, from JSON such as
 *
 *   {'schema': [{'name': 'a', 'type': 'INT64', 'id': 1}, {'name': 's', 'children': [...]}],
 *    'groups': [{'rows': 3, 'chunks': [{'nulls': 0, 'min': 1, 'max': 7}, ...]}]}
 *
 * A node may also have `repetition`, `length`, `converted`, `precision`, `scale` and `logical`. A
 * chunk may have `values`, `nans`, `old-min`, `old-max`, `exact` and `levels`, and may be left out.
 * A bound is a number, a string or {'hex': ...}. The file may have `created-by` and `order`, the
 * member of the ColumnOrder union or 0 for none. `logical`, and `raw` at any level, are Thrift
 * structs by field number; `raw` overrides what would be written.
 */
slice unit_parquet_file(const json_cursor *description);

/* Puts the magic numbers, a few pages' worth of zeros and the length around a footer. */
slice unit_parquet_wrap(slice footer);

enum {
    UNIT_PARQUET_CHUNK_SIZE = 10,
    UNIT_PARQUET_FIRST_OFFSET = 4
};
