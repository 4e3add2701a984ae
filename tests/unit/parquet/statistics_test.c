#include <math.h>

#include "growler/parquet/footer.h"
#include "parquet_file.h"

#define LONG "'type': 'INT64'"
#define UNSIGNED "'type': 'INT32', 'converted': 'UINT_32'"
#define DOUBLE "'type': 'DOUBLE'"
#define STRING "'type': 'BYTE_ARRAY', 'converted': 'UTF8'"
#define DECIMAL "'type': 'FIXED', 'length': 2, 'converted': 'DECIMAL', 'precision': 4, 'scale': 0"
#define NAN_BOUND "{'hex': '000000000000f87f'}"
#define GROUP(chunk) "{'rows': 4, 'chunks': [{" chunk "}]}"

static parquet_footer parse(const json_cursor *description)
{
    slice file = unit_parquet_file(description);
    parquet_footer footer;
    ASSERT_OK(parquet_footer_parse(file, file.size, memory, &footer, err));
    return footer;
}

/* `more` is empty, or members of the file with a comma after each. */
static parquet_column column_of(const char *more, const char *type, const char *groups)
{
    return parse(
               unit_json("{%s 'schema': [{'name': 'a', %s}], 'groups': [%s]}", more, type, groups))
        .columns[0];
}

static void assert_range(parquet_column column, int64_t lower, int64_t upper)
{
    ck_assert(column.has_bounds);
    ck_assert_int_eq((int64_t)parquet_bound_integer(column.node, column.lower), lower);
    ck_assert_int_eq((int64_t)parquet_bound_integer(column.node, column.upper), upper);
}

TEST(bounds_merge_in_the_order_of_the_logical_type)
{
    assert_range(column_of("", LONG, GROUP("'min': -1, 'max': 5") "," GROUP("'min': -7, 'max': 2")),
                 -7, 5);
    assert_range(column_of("", UNSIGNED,
                           GROUP("'min': 1, 'max': 5") "," GROUP("'min': 9, 'max': 4294967295")),
                 1, UINT32_MAX);
    assert_range(column_of("", DECIMAL,
                           GROUP("'min': {'hex': '0001'}, 'max': {'hex': '0080'}") "," GROUP(
                               "'min': {'hex': 'ff00'}, 'max': {'hex': '007f'}")),
                 -256, 128);
    parquet_column text =
        column_of("", STRING, GROUP("'min': 'b', 'max': 'é'") "," GROUP("'min': '', 'max': 'z'"));
    ck_assert(text.has_bounds && text.lower.size == 0 && slice_equal(text.upper, SLICE("é")));
}

TEST(one_row_group_without_statistics_spoils_the_column)
{
#define FULL GROUP("'nulls': 1, 'min': 1, 'max': 5")
    const char *const orders[] = {FULL "," GROUP(""), GROUP("") "," FULL};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        parquet_column column = column_of("", LONG, orders[i]);
        ck_assert(!column.has_bounds);
        ck_assert_int_eq(column.nulls, PARQUET_UNKNOWN_COUNT);
        ck_assert_int_eq(column.values, 8);
    }
}

TEST(row_groups_without_values_need_no_bounds)
{
    parquet_column column = column_of(
        "", LONG, GROUP("'nulls': 4") ", {'rows': 0}," GROUP("'nulls': 1, 'min': 1, 'max': 5"));
    assert_range(column, 1, 5);
    ck_assert_int_eq(column.nulls, 5);
}

TEST(a_null_count_is_known_only_if_stated_sensibly_or_implied)
{
    ck_assert_int_eq(column_of("", LONG, GROUP("'nulls': 5")).nulls, PARQUET_UNKNOWN_COUNT);
    ck_assert_int_eq(column_of("", LONG, GROUP("'nulls': -2")).nulls, PARQUET_UNKNOWN_COUNT);
    ck_assert_int_eq(column_of("", LONG ", 'repetition': 'required'", GROUP("")).nulls, 0);
}

TEST(deprecated_bounds_count_only_where_signed_order_is_right)
{
    assert_range(column_of("", LONG, GROUP("'old-min': -1, 'old-max': 5")), -1, 5);
    ck_assert(!column_of("", UNSIGNED, GROUP("'old-min': 1, 'old-max': 5")).has_bounds);
    ck_assert(!column_of("", STRING, GROUP("'old-min': 'a', 'old-max': 'b'")).has_bounds);
    ck_assert(!column_of("", DECIMAL, GROUP("'old-min': 'aa', 'old-max': 'ab'")).has_bounds);
    ck_assert(column_of("", STRING, GROUP("'old-min': 'a', 'old-max': 'a'")).has_bounds);
}

TEST(bounds_need_an_order_that_is_understood)
{
    ck_assert(!column_of("'order': 0,", STRING, GROUP("'min': 'a', 'max': 'b'")).has_bounds);
    ck_assert(column_of("'order': 0,", LONG, GROUP("'min': 1, 'max': 2")).has_bounds);
    ck_assert(!column_of("'order': 7,", LONG, GROUP("'min': 1, 'max': 2")).has_bounds);
    ck_assert(!column_of("'order': 2,", LONG, GROUP("'min': 1, 'max': 2")).has_bounds);
    ck_assert(column_of("'order': 2,", DOUBLE, GROUP("'min': 1.0, 'max': 2.0")).has_bounds);
    ck_assert(
        !column_of("", "'type': 'INT96'", GROUP("'min': 'twelve bytes', 'max': 'twelve bytes'"))
             .has_bounds);
    ck_assert(!column_of("", "'type': 'BYTE_ARRAY', 'logical': {'17': {}}",
                         GROUP("'min': 'a', 'max': 'b'"))
                   .has_bounds);
}

TEST(malformed_bounds_are_left_out)
{
    const char *const cases[][2] = {
        {LONG, GROUP("'min': 5, 'max': 1")},
        {LONG, GROUP("'min': 'four', 'max': 'four'")},
        {LONG, GROUP("'max': 1, 'old-min': 0, 'old-max': 1")},
        {"'type': 'BOOLEAN'", GROUP("'min': 0, 'max': 2")},
        {STRING, GROUP("'min': 'a', 'max': {'hex': '62c3'}")},
        {DECIMAL, GROUP("'min': {'hex': '0001'}, 'max': {'hex': 'ffff'}")},
        {DECIMAL, GROUP("'min': '', 'max': ''")},
        {"'type': 'FIXED', 'length': 3", GROUP("'min': 'aa', 'max': 'ab'")},
        {DOUBLE, GROUP("'min': 1.0, 'max': " NAN_BOUND)},
        {DOUBLE, GROUP("'min': " NAN_BOUND ", 'max': 1.0")},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(!column_of("", cases[i][0], cases[i][1]).has_bounds, "%s", cases[i][1]);
}

TEST(a_zero_bound_covers_both_zeros)
{
    const char *const types[] = {DOUBLE, "'type': 'FLOAT'"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        parquet_column column = column_of("", types[i], GROUP("'min': 0.0, 'max': -0.0"));
        double lower = parquet_bound_real(column.node, column.lower);
        double upper = parquet_bound_real(column.node, column.upper);
        ck_assert(lower == 0 && signbit(lower) && upper == 0 && !signbit(upper));
    }
}

TEST(nans_are_counted_only_if_every_row_group_counts_them)
{
#define SOME_NANS GROUP("'nulls': 0, 'nans': 1, 'min': 1.0, 'max': 2.0")
    parquet_column counted = column_of(
        "'order': 2,", DOUBLE,
        SOME_NANS "," GROUP("'nulls': 1, 'nans': 3, 'min': " NAN_BOUND ", 'max': " NAN_BOUND));
    ck_assert_int_eq(counted.nans, 4);
    ck_assert(counted.has_bounds && parquet_bound_real(counted.node, counted.upper) == 2.0);
    ck_assert_int_eq(column_of("", DOUBLE, SOME_NANS "," GROUP("'nulls': 0")).nans,
                     PARQUET_UNKNOWN_COUNT);
}

TEST(faulty_writers_lose_the_statistics_that_they_got_wrong)
{
    const char *equal = GROUP("'nulls': 0, 'min': 'aa', 'max': 'aa'");
    const char *bytes = GROUP("'nulls': 0, 'min': 'aa', 'max': 'ab'");
    const char *reals = GROUP("'nulls': 0, 'min': 1.0, 'max': 2.0");
    const char *longs = GROUP("'nulls': 0, 'min': 1, 'max': 2");
    const struct {
        const char *writer;
        const char *type;
        const char *groups;
        bool trusted;
    } cases[] = {
        {"parquet-mr version 1.7.0 (build a)", STRING, equal, false},
        {"parquet-mr", STRING, equal, false},
        {"", STRING, equal, false},
        {"parquet-mr version 1.7.0 (build a)", LONG, longs, true},
        {"parquet-mr version 1.8.2 (build a)", STRING, equal, true},
        {"parquet-mr version 1.9.0", STRING, bytes, false},
        {"parquet-mr version 1.9.0", DOUBLE, reals, false},
        {"parquet-mr version 1.10.0", STRING, bytes, true},
        {"parquet-mr version 1.10.0", DOUBLE, reals, true},
        {"parquet-cpp version 1.5.1-SNAPSHOT", DECIMAL, bytes, false},
        {"parquet-cpp version 1.5.1-SNAPSHOT", STRING, bytes, false},
        {"parquet-cpp-arrow version 5.0.0", STRING, bytes, false},
        {"parquet-cpp-arrow version 21.0.0", DECIMAL, bytes, true},
        {"Polars", DECIMAL, bytes, false},
        {"Polars", STRING, bytes, true},
        {"Polars (python) version 2.2.0 (build a)", DECIMAL, bytes, true},
        {"Arrow2 - Native Rust implementation of Arrow", LONG, longs, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        parquet_column column =
            column_of(text_format(memory, "'created-by': '%s',", cases[i].writer), cases[i].type,
                      cases[i].groups);
        ck_assert_msg((column.has_bounds && column.nulls == 0) == cases[i].trusted, "%s: %s",
                      cases[i].writer, cases[i].type);
    }
}

TEST(the_nulls_of_a_nested_node_are_told_from_those_above_it)
{
    const struct {
        const char *groups;
        parquet_nulls outer;
        parquet_nulls inner;
    } cases[] = {
        {GROUP("'nulls': 0"), PARQUET_NO_NULLS, PARQUET_NO_NULLS},
        {GROUP("'nulls': 1"), PARQUET_NULLS_UNKNOWN, PARQUET_NULLS_UNKNOWN},
        {GROUP("'levels': [1, 0, 3]"), PARQUET_SOME_NULLS, PARQUET_NO_NULLS},
        {GROUP("'levels': [0, 0, 4]") "," GROUP("'levels': [0, 1, 3]"), PARQUET_NO_NULLS,
         PARQUET_SOME_NULLS},
        {GROUP("'levels': [0, 0, 3]"), PARQUET_NULLS_UNKNOWN, PARQUET_NULLS_UNKNOWN},
        {GROUP("") "," GROUP("'levels': [0, 0, 4]"), PARQUET_NULLS_UNKNOWN, PARQUET_NULLS_UNKNOWN},
        {GROUP("'levels': [0, 0, 4]") "," GROUP(""), PARQUET_NULLS_UNKNOWN, PARQUET_NULLS_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        parquet_footer footer = parse(unit_json(
            "{'schema': [{'name': 's', 'children': [{'name': 'a', " LONG "}]}], 'groups': [%s]}",
            cases[i].groups));
        ck_assert_int_eq(parquet_node_nulls(&footer, footer.root->children[0]), cases[i].outer);
        ck_assert_int_eq(parquet_node_nulls(&footer, footer.columns[0].node), cases[i].inner);
    }
}
