#include "growler/iceberg/expression.h"

#include "unit.h"

enum {
    SMALLEST = -25,
    LARGEST = 25
};

static const expression *bind(const char *type, const char *filter)
{
    schema *columns = ARENA_NEW(memory, schema);
    ASSERT_OK(schema_parse(unit_json("{'type': 'struct', 'fields': [{'id': 1, 'name': 'Œ', 'type': "
                                     "'%s', 'required': false}]}",
                                     type),
                           memory, columns, err));
    column_finder finder = {.columns = columns, .memory = memory};
    const expression *bound;
    return expression_parse(unit_json("%s", filter), &finder, &bound, err) ? bound : NULL;
}

static value_range read_one(const void *item, const value_test *test)
{
    const value *only = item;
    bool is_nan = value_is_nan(test->type, only);
    return (value_range){only->is_null, is_nan, !only->is_null && !is_nan, *only, *only};
}

static bool holds(const char *type, const char *filter, value item)
{
    const expression *bound = bind(type, filter);
    ck_assert_msg(bound, "%s", err->message);
    return expression_may_match(bound, read_one, &item);
}

static const char *compare(const char *operation, const char *constant)
{
    return text_format(memory, "{'type': '%s', 'term': 'œ', 'value': %s}", operation, constant);
}

/* The expression spec: comparisons are false for null and NaN, and `not` makes them true. */
TEST(logic_has_two_values)
{
    const char *less = compare("lt", "1");
    const char *negated = text_format(memory, "{'type': 'not', 'child': %s}", less);
    value nan = {.real = __builtin_nan("")};
    ck_assert(!holds("double", less, VALUE_NULL) && !holds("double", less, nan));
    ck_assert(holds("double", negated, VALUE_NULL) && holds("double", negated, nan));
    ck_assert(!holds("double", negated, (value){.real = 0}));
    ck_assert(holds("double", compare("not-eq", "1"), VALUE_NULL));
    ck_assert(holds("double", compare("eq", "0.0"), (value){.real = -0.0}));
}

TEST(a_constant_on_the_left_or_between_two_values_keeps_its_meaning)
{
    const char *flipped = "{'type': 'lt', 'left': 5, 'right': {'type': 'reference', 'id': 1}}";
    ck_assert(holds("int", flipped, (value){.integer = 6}) &&
              !holds("int", flipped, (value){.integer = 5}));
    ck_assert(holds("int", compare("lt", "5.5"), (value){.integer = 5}) &&
              !holds("int", compare("lt", "5.5"), (value){.integer = 6}));
    ck_assert(holds("int", compare("not-eq", "5.5"), (value){.integer = 5}));
    ck_assert(holds("decimal(4,1)", compare("gt", "'-1.25'"), (value){.decimal = -12}));
    ck_assert(!holds("decimal(4,1)", compare("gt", "'-1.25'"), (value){.decimal = -13}));
    ck_assert_ptr_null(bind("int", compare("eq", "'5'")));
    ck_assert_ptr_nonnull(strstr(err->message, "Œ is of type int"));
}

TEST(a_decimal_sent_as_a_long_number_still_matches_its_own_value)
{
    value exact = {.decimal = (__int128)1234567890123456789 * 100 + 25};
    const char *equal = compare("eq", "1234567890123456789.25");
    ck_assert(holds("decimal(30,2)", equal, exact));
    ck_assert(!holds("decimal(30,2)", equal, (value){.decimal = 1}));

    partition_field part = {.source_id = 1,
                            .function = transform_parse("bucket[1000]", memory),
                            .type = type_simple(TYPE_INT)};
    const expression *filter = bind("decimal(30,2)", equal);
    value bucket = transform_apply(&part.function, filter->test.type, &exact);
    ck_assert(expression_may_match(
        expression_project(filter, &(partition_spec){.fields = {&part, 1, 0}}, memory), read_one,
        &bucket));
}

static bool row_matches(size_t operation, int64_t row, int64_t constant)
{
    const bool results[] = {row<constant, row <= constant, row> constant, row >= constant,
                            row == constant, row != constant};
    return results[operation];
}

/* Never tighter than the rows, and for truncation no looser either. */
TEST(a_projection_keeps_exactly_the_partitions_with_a_matching_row)
{
    static const char *const operations[] = {"lt", "lt-eq", "gt", "gt-eq", "eq", "not-eq"};
    const data_type *type = type_simple(TYPE_INT);
    partition_field part = {
        .source_id = 1, .function = transform_parse("truncate[5]", memory), .type = type};
    partition_spec spec = {.fields = {&part, 1, 0}};
    for (size_t operation = 0; operation < COUNT_OF(operations); operation++) {
        for (int constant = SMALLEST; constant <= LARGEST; constant++) {
            const expression *projected = expression_project(
                bind("int", compare(operations[operation], text_format(memory, "%d", constant))),
                &spec, memory);
            for (int first = SMALLEST; first <= LARGEST; first += 5) {
                bool any = false;
                for (int row = first; row < first + 5; row++)
                    any |= row_matches(operation, row, constant);
                if (expression_may_match(projected, read_one, &(value){.integer = first}) != any)
                    ck_abort_msg("%s %d in the partition %d", operations[operation], constant,
                                 first);
            }
        }
    }
    value wrapped = transform_apply(&part.function, type, &(value){.integer = INT32_MIN});
    ck_assert(expression_may_match(
        expression_project(bind("int", compare("lt", "0")), &spec, memory), read_one, &wrapped));
}
