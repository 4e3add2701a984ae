#include "growler/auth/access.h"
#include "unit.h"

static caller holder_of(grant_row *grants, size_t count)
{
    return (caller){.name = "ada",
                    .grants = grant_index_new(&(grant_rows){grants, count, 0}, memory)};
}

static grant_row on(const char *level, const char *path, int64_t object_id)
{
    return (grant_row){
        .privilege = level, .warehouse_id = 1, .name.namespace_path = path, .object_id = object_id};
}

static privilege level_of(const caller *who, const char *path, int64_t object_id)
{
    return access_level(who, (securable){1, path, object_id});
}

TEST(the_highest_grant_on_the_way_down_applies)
{
    grant_row grants[] = {on("describe", "", 0), on("write", "a", 0),
                          on("read",
                             "a\x1F"
                             "b",
                             0),
                          on("manage", "c", 7), on("read", "c", 7)};
    caller who = holder_of(grants, COUNT_OF(grants));
    ck_assert_int_eq(level_of(&who, "", 0), PRIVILEGE_DESCRIBE);
    ck_assert_int_eq(level_of(&who,
                              "a\x1F"
                              "b\x1F"
                              "z",
                              9),
                     PRIVILEGE_WRITE);
    ck_assert_int_eq(level_of(&who, "ab", 0), PRIVILEGE_DESCRIBE);
    ck_assert_int_eq(level_of(&who, "c", 8), PRIVILEGE_DESCRIBE);
    ck_assert_int_eq(level_of(&who, "moved", 7), PRIVILEGE_MANAGE);
    ck_assert_int_eq(access_level(&who, (securable){2, "a", 0}), PRIVILEGE_LOGIN);
}

TEST(only_the_way_to_a_grant_on_a_live_object_shows)
{
    grant_row grants[] = {on("read",
                             "a\x1F"
                             "b",
                             7),
                          on("write",
                             "a\x1F"
                             "b",
                             7),
                          on("read", "gone", 8), on("read", "all", 0)};
    grants[2].is_dropped = true;
    caller who = holder_of(grants, COUNT_OF(grants));
    ck_assert_str_eq(access_children(&who, (securable){1, "", 0}, CHILD_NAMESPACES, memory),
                     "[\"a\",\"all\"]");
    ck_assert_str_eq(access_children(&who, (securable){1, "a", 0}, CHILD_OBJECTS, memory), "[]");
    ck_assert_str_eq(access_children(&who,
                                     (securable){1,
                                                 "a\x1F"
                                                 "b",
                                                 0},
                                     CHILD_OBJECTS, memory),
                     "[7]");
    ck_assert_ptr_null(access_children(&who,
                                       (securable){1,
                                                   "all\x1F"
                                                   "below",
                                                   0},
                                       CHILD_OBJECTS, memory));
    ck_assert(access_reaches(&who, 1, "a") && !access_reaches(&who, 1, "gone") &&
              !access_reaches(&who, 2, ""));
    ck_assert_int_eq(level_of(&who, "gone", 8), PRIVILEGE_READ);
}

TEST(a_privilege_that_this_version_does_not_know_gives_nothing)
{
    grant_row grants[] = {on("admin", "", 0), on("own", "a", 0)};
    caller who = holder_of(grants, COUNT_OF(grants));
    ck_assert_int_eq(level_of(&who, "a", 0), PRIVILEGE_LOGIN);
}
