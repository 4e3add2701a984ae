#include "growler/iceberg/function.h"

#include "examples.h"
#include "members.h"

static const char FUNCTION[] =
    "{'function-uuid': " EXAMPLE_UUID ", 'format-version': 1, 'location?': 's3://b/f', "
    "'properties?': {'owner?': 'ann'}, 'secure?': false, 'doc?': 'adds', 'definitions': [{"
    "'definition-id': 'int,map<string,list<int>>', 'specific-name?': 'add_1', 'doc?': 'of ints', "
    "'parameters': [{'name': 'a', 'type': 'int', 'doc?': 'the first'}, {'name': 'b', 'type': "
    "{'type': 'map', 'key': 'string', 'value': {'type': 'list', 'element': 'int'}}}], "
    "'function-type': 'udtf', 'return-nullable?': true, "
    "'return-type': {'type': 'struct', 'fields': [{'name': 'sum', 'type': 'long'}]}, "
    "'current-version-id': 1, 'versions': [{'version-id': 1, 'timestamp-ms': 1, "
    "'deterministic?': true, 'on-null-input?': 'call', "
    "'representations': [{'type': 'sql', 'dialect': 'trino', 'sql': 'select a'}]}]}], "
    "'definition-log': [{'timestamp-ms': 1, 'definition-versions': "
    "[{'definition-id': 'int', 'version-id': 1}]}]}";

static bool read_function(const json_cursor *root)
{
    return function_check(root, err);
}

TEST(function_metadata_has_the_members_and_types_of_the_spec)
{
    assert_each_member_is_checked(FUNCTION, read_function);
}

static bool read_with_definition(const char *changes)
{
    const json_cursor *root = example_document(FUNCTION);
    json_object_update(json_array_get(json_object_get(root->value, "definitions"), 0),
                       unit_json("%s", changes)->value);
    return read_function(root);
}

TEST(a_definition_has_distinct_parameters_and_spells_its_words_as_the_spec_does)
{
    ASSERT_FAILS(read_with_definition("{'definition-id': 'int,int', 'parameters': [{'name': 'a', "
                                      "'type': 'int'}, {'name': 'a', 'type': 'int'}]}"),
                 ERROR_INVALID, "two parameters are named a");
    ASSERT_FAILS(read_with_definition("{'function-type': 'UDTF'}"), ERROR_INVALID, "lower case");
}
