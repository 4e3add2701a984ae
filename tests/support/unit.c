#include "unit.h"

#include <stdlib.h>

enum {
    MAX_TESTS = 1024,
    TIMEOUT_SECONDS = 60
};

static error last_error;
static const TTest *const *tests[MAX_TESTS];
static size_t test_count;

arena *memory;
error *const err = &last_error;

void unit_register(const TTest *const *test)
{
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count++] = test;
}

void unit_assert_failure(bool succeeded, const char *call, error_kind kind, const char *part)
{
    ck_assert_msg(!succeeded, "%s succeeded", call);
    ck_assert_msg(strstr(err->message, part), "%s: no \"%s\" in: %s", call, part, err->message);
    ck_assert_msg(err->kind == kind, "%s: kind %d for: %s", call, err->kind, err->message);
}

const json_cursor *unit_json(const char *format, ...)
{
    buffer text = buffer_new(memory);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '\'')
            text.data[i] = '"';

    json_cursor *root = ARENA_NEW(memory, json_cursor);
    ASSERT_OK(json_parse(buffer_slice(&text), memory, root, err));
    return root;
}

static void set_up(void)
{
    memory = arena_new();
    last_error = (error){0};
}

static void tear_down(void)
{
    arena_release(memory);
}

int main(int count, char **arguments)
{
    Suite *suite = suite_create(count > 0 ? arguments[0] : "unit");
    TCase *all = tcase_create("all");
    tcase_set_timeout(all, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(all, set_up, tear_down);
    for (size_t i = 0; i < test_count; i++)
        tcase_add_test(all, *tests[i]);
    suite_add_tcase(suite, all);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
