#include "growler/base/map.h"
#include "unit.h"

static void count_call(void *counter)
{
    ++*(int *)counter;
}

TEST(an_arena_ends_with_its_last_holder)
{
    int ended = 0;
    arena *shared = arena_new();
    arena *holder = arena_new();
    arena_defer(shared, count_call, &ended);
    arena_hold(holder, shared);
    arena_release(shared);
    ck_assert_int_eq(ended, 0);
    arena_release(holder);
    ck_assert_int_eq(ended, 1);
}

TEST(a_copy_of_an_array_without_capacity_never_writes_into_the_original)
{
    ARRAY_OF(int) original = {0};
    ARRAY_PUSH(memory, original, 1);
    __typeof__(original) copy = original;
    copy.capacity = 0;
    ARRAY_PUSH(memory, original, 2);
    ARRAY_PUSH(memory, copy, 3);
    ck_assert_int_eq(original.items[1], 2);
    ck_assert_int_eq(copy.items[0], 1);
    ck_assert_int_eq(copy.items[1], 3);
}

TEST(buffers_that_grow_side_by_side_keep_their_bytes_and_give_back_spare_room)
{
    buffer even = buffer_new(memory);
    buffer odd = buffer_new(memory);
    for (int i = 0; i < 600000; i++)
        buffer_byte(i % 2 ? &odd : &even, (char)('a' + i % 2));
    ck_assert_uint_eq(strspn(buffer_finish(&even).data, "a"), 300000);
    ck_assert_uint_eq(strspn(buffer_finish(&odd).data, "b"), 300000);
    ck_assert_uint_lt(arena_size(memory), 650000);
}

TEST(a_map_keeps_integer_and_text_keys_apart_as_it_grows)
{
    static int items[1000];
    map table = map_new(memory);
    for (int i = 0; i < 500; i++) {
        ck_assert_ptr_null(map_put_id(&table, i - 250, &items[i]));
        ck_assert_ptr_null(
            map_put(&table, slice_of(text_format(memory, "%d", i)), &items[500 + i]));
    }
    for (int i = 0; i < 500; i++) {
        ck_assert_ptr_eq(map_get_id(&table, i - 250), &items[i]);
        ck_assert_ptr_eq(map_get(&table, slice_of(text_format(memory, "%d", i))), &items[500 + i]);
    }
    ck_assert_ptr_null(map_get(&table, SLICE("")));
    ck_assert_ptr_eq(map_put_id(&table, 0, &items[0]), &items[250]);
    ck_assert_uint_eq(table.count, 1000);
}
