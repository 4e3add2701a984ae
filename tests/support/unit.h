#pragma once

/* Check has a deprecated macro with the name of ours. */
#pragma push_macro("fail")
#undef fail
#include <check.h>
#pragma pop_macro("fail")

#include "growler/base/arena.h"
#include "growler/base/json.h"

/* A fresh arena and a clean error for each test. */
extern arena *memory;
extern error *const err;

void unit_register(const TTest *const *test);

/* Defines a test and adds it to the program's suite. */
#define TEST(name)                                                                                 \
    static void name##_body(void);                                                                 \
    static const TTest *name##_handle;                                                             \
    START_TEST(name)                                                                               \
    {                                                                                              \
        name##_body();                                                                             \
    }                                                                                              \
    END_TEST                                                                                       \
    __attribute__((constructor)) static void name##_register(void)                                 \
    {                                                                                              \
        name##_handle = name;                                                                      \
        unit_register(&name##_handle);                                                             \
    }                                                                                              \
    static void name##_body(void)

#define ASSERT_OK(call) ck_assert_msg((call), "%s failed: %s", #call, err->message)

/* The call fails with that kind of error, and its message contains `part`. */
#define ASSERT_FAILS(call, expected_kind, part)                                                    \
    unit_assert_failure((call), #call, expected_kind, part)
void unit_assert_failure(bool succeeded, const char *call, error_kind kind, const char *part);

/* Parses JSON that is written with single quotes in place of double ones. */
const json_cursor *unit_json(const char *format, ...) PRINTF_LIKE(1, 2);
