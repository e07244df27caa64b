#include "unit.h"

#include "base/arena.h"
#include "base/memory.h"

#include <string.h>

TEST(what_is_taken_is_aligned_and_never_moves_or_overlaps)
{
    enum { COUNT = 200 };
    unsigned char *pieces[COUNT];
    size_t sizes[COUNT];
    Arena arena = { 0 };
    for (size_t i = 0; i < COUNT; i++) {
        sizes[i] = CACHE_LINE * (i == 77 ? 40000 : 1 + i * i % 301);
        pieces[i] = arena_take(&arena, sizes[i]);
        assert_int_equal((uintptr_t)pieces[i] % CACHE_LINE, 0);
        memset(pieces[i], (int)i, sizes[i]);
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(pieces[i][0] == i && pieces[i][sizes[i] - 1] == i);
    }
    arena_free(&arena);
}

TEST(released_memory_is_used_again)
{
    Arena arena = { 0 };
    void *first = arena_take(&arena, 1);
    ArenaMark mark = arena_mark(&arena);
    void *small = arena_take(&arena, 0), *large = arena_take(&arena, 100000);
    assert_ptr_not_equal(small, first);
    arena_release(&arena, mark);
    assert_ptr_equal(arena_take(&arena, 0), small);
    assert_ptr_equal(arena_take(&arena, 100000), large);
    arena_reset(&arena);
    assert_ptr_equal(arena_take(&arena, 1), first);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_taken_is_aligned_and_never_moves_or_overlaps),
        cmocka_unit_test(released_memory_is_used_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
