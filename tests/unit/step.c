#include "unit.h"

#include "sim/step/step.h"

enum { COUNT = 50000, CHOSEN = 12345 };

static void step(World *world)
{
    Error error;
    assert_true(step_begin(world, &error) && step_advance(world, &error));
    step_end(world);
}

TEST(young_blocks_are_stepped_without_reading_their_lifetimes)
{
    Pool *pool = pool_create(2);
    World *world = world_create(pool);
    Store *store = &group_create(world, "sparks")->store;
    assert_true(store_append(store, COUNT, 1));
    for (Field field = FIELD_X; field <= FIELD_VZ; field++) {
        assert_true(store_fill(store, field, 0, COUNT, 0));
    }
    assert_true(store_fill(store, FIELD_LIFETIME, 0, COUNT, 100) &&
                store_set(store, FIELD_LIFETIME, 0, 200));
    step(world);

    store->columns.items[FIELD_LIFETIME].values[CHOSEN] = 0;
    step(world);
    assert_int_equal(store->living, COUNT);

    store_note_write(store, field_bit(FIELD_LIFETIME), CHOSEN / BLOCK_LANES);
    step(world);
    assert_int_equal(store->living, COUNT - 1);
    assert_false(store_is_live(store, CHOSEN));
    world_destroy(world);
    pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(young_blocks_are_stepped_without_reading_their_lifetimes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
