/*
 * Carries tests and ranges through transforms. A projection must also be no looser than Java's:
 * where that selects whole partitions, Spark drops the filter and trusts the plan.
 */

#include "literal.h"

static bool is_time_unit(const transform *function)
{
    return function->kind >= TRANSFORM_YEAR && function->kind <= TRANSFORM_HOUR;
}

static bool keeps_order(const transform *function)
{
    return is_time_unit(function) || function->kind == TRANSFORM_TRUNCATE;
}

/* Null where the input is past the type's range or the result wraps, so that order is lost. */
static value apply_in_order(const transform *function, const data_type *source, const value *input)
{
    static const int64_t last_hour = (int64_t)INT32_MAX * 3600 * 1000000;
    if (input->is_null || value_holder_of(source) != HELD_AS_INTEGER)
        return transform_apply(function, source, input);
    bool is_narrow = source->kind == TYPE_INT || source->kind == TYPE_DATE;
    bool in_microseconds = source->kind == TYPE_TIMESTAMP || source->kind == TYPE_TIMESTAMPTZ;
    int64_t most = is_narrow                                             ? INT32_MAX
                   : function->kind == TRANSFORM_HOUR && in_microseconds ? last_hour
                                                                         : INT64_MAX;
    if (input->integer > most || input->integer < -most)
        return VALUE_NULL;
    value result = transform_apply(function, source, input);
    return function->kind == TRANSFORM_TRUNCATE && result.integer > input->integer ? VALUE_NULL
                                                                                   : result;
}

value_range value_range_transform(value_range range, const transform *function,
                                  const data_type *source)
{
    if (function->kind == TRANSFORM_IDENTITY)
        return range;
    value lower =
        keeps_order(function) ? apply_in_order(function, source, &range.lower) : VALUE_NULL;
    value upper = lower.is_null ? VALUE_NULL : apply_in_order(function, source, &range.upper);
    if (function->kind == TRANSFORM_BUCKET && !range.lower.is_null && !range.upper.is_null &&
        value_compare(source, &range.lower, &range.upper) == 0)
        lower = upper = transform_apply(function, source, &range.lower);
    return (value_range){range.may_have_null || function->kind == TRANSFORM_VOID, false,
                         range.may_have_other, upper.is_null ? VALUE_NULL : lower, upper};
}

/* The nearest value on one side, where the type has a nearest. */
static value step(const data_type *type, value from, int direction)
{
    if (value_holder_of(type) == HELD_AS_INTEGER &&
        from.integer != (direction < 0 ? INT64_MIN : INT64_MAX))
        from.integer += direction;
    else if (value_holder_of(type) == HELD_AS_DECIMAL)
        from.decimal += direction;
    return from;
}

/* Iceberg before 0.11 put times before 1970 one unit too high, and Java still allows for that. */
static value allowing_old_writers(const transform *function, value unit)
{
    if (is_time_unit(function) && !unit.is_null && unit.integer < 0)
        unit.integer++;
    return unit;
}

static const expression *with_literals(value_test projected, test_operation operation,
                                       literal_list literals, arena *memory)
{
    literals_sort(&literals, projected.type);
    projected.operation = operation;
    projected.literals = literals.items;
    projected.literal_count = literals.count;
    return expression_test(&projected, memory);
}

static const expression *with_value(value_test projected, test_operation operation, value item,
                                    arena *memory)
{
    literal_list one = {0};
    if (!item.is_null)
        ARRAY_PUSH(memory, one, ((literal){item, item}));
    return with_literals(projected, item.is_null ? TEST_ANY : operation, one, memory);
}

static const expression *project_upper_limit(const value_test *test, value_test projected,
                                             const transform *function, arena *memory)
{
    const data_type *source = test->type;
    value last = test->operation == TEST_LESS ? step(source, test->literals->high, -1)
                                              : test->literals->high;
    const expression *result =
        with_value(projected, TEST_AT_MOST,
                   allowing_old_writers(function, apply_in_order(function, source, &last)), memory);
    if (source->kind != TYPE_INT && source->kind != TYPE_LONG)
        return result;
    /* The truncation of the lowest integers wraps round to the top. */
    value wrapped = transform_apply(
        function, source, &(value){.integer = source->kind == TYPE_INT ? INT32_MIN : INT64_MIN});
    return wrapped.integer < 0
               ? result
               : expression_join(EXPRESSION_OR, result,
                                 with_value(projected, TEST_IN, wrapped, memory), memory);
}

static const expression *project_members(const value_test *test, value_test projected,
                                         const transform *function, arena *memory)
{
    literal_list results = {0};
    for (size_t i = 0; i < test->literal_count; i++) {
        const literal *constant = &test->literals[i];
        /* Only a decimal's constant can span values that the column may hold. */
        if (test->type->kind == TYPE_DECIMAL && constant->high.decimal - 1 > constant->low.decimal)
            return with_value(projected, TEST_ANY, VALUE_NULL, memory);
        value result = transform_apply(function, test->type, &constant->low);
        value shifted = allowing_old_writers(function, result);
        ARRAY_PUSH(memory, results, ((literal){result, result}));
        if (is_time_unit(function) && shifted.integer != result.integer)
            ARRAY_PUSH(memory, results, ((literal){shifted, shifted}));
    }
    return with_literals(projected, TEST_IN, results, memory);
}

static const expression *project_onto(const value_test *test, const partition_field *target,
                                      size_t position, arena *memory)
{
    const transform *function = &target->function;
    value_test projected = *test;
    projected.position = position;
    projected.type = target->type;
    if (function->kind == TRANSFORM_VOID || !transform_accepts(function, &test->column->type))
        return expression_constant(true);
    if (text_equal(function->name, test->function.name))
        return expression_test(&projected, memory);
    if (test->function.kind != TRANSFORM_IDENTITY)
        return expression_constant(true);

    test_operation operation = test->operation;
    if (operation == TEST_NONE)
        return expression_test(&projected, memory);
    if (operation == TEST_IN)
        return project_members(test, projected, function, memory);
    if (!keeps_order(function) || operation == TEST_ANY || operation == TEST_NOT_IN)
        return with_value(projected, TEST_ANY, VALUE_NULL, memory);
    if (operation == TEST_LESS || operation == TEST_AT_MOST)
        return project_upper_limit(test, projected, function, memory);

    value first =
        operation == TEST_GREATER ? step(test->type, test->literals->low, 1) : test->literals->low;
    value result = apply_in_order(function, test->type, &first);
    if (operation == TEST_NOT_STARTS_WITH && result.bytes.size < first.bytes.size)
        result = VALUE_NULL;
    return with_value(projected, operation == TEST_GREATER ? TEST_AT_LEAST : operation, result,
                      memory);
}

const expression *expression_project(const expression *filter, const partition_spec *spec,
                                     arena *memory)
{
    if (filter->kind == EXPRESSION_AND || filter->kind == EXPRESSION_OR)
        return expression_join(filter->kind, expression_project(filter->left, spec, memory),
                               expression_project(filter->right, spec, memory), memory);
    if (filter->kind != EXPRESSION_TEST)
        return filter;

    const expression *all = expression_constant(true);
    for (size_t i = 0; i < spec->fields.count; i++)
        if (spec->fields.items[i].source_id == filter->test.column->id)
            all = expression_join(EXPRESSION_AND, all,
                                  project_onto(&filter->test, &spec->fields.items[i], i, memory),
                                  memory);
    return all;
}
