#include "unit.h"

#include "script/scene.h"
#include "sim/forces/pair_law.h"
#include "sim/neighbors/pair_program.h"
#include "sim/world.h"

static size_t count_known(const PairProgram *program)
{
    size_t known = 0;
    for (size_t i = 0; i < program->conditions.count; i++) {
        known += program->conditions.list[i].is_known;
    }
    return known;
}

TEST(what_holds_for_every_particle_is_left_out_of_the_map_until_one_differs)
{
    Error error;
    SceneOptions options = { .path = FIXTURES "/kinds_table.lua",
                             .pool = pool_create(1),
                             .particle_limit = 100 };
    Scene *scene = scene_load(&options, &error);
    assert_true(scene && scene_step(scene, &error));
    const PairLaw *law = scene_world(scene)->groups.items[0]->pairs.couplings.items[0]->state;
    const PairProgram *program = law->programs[SUM_FORCE];
    size_t known = count_known(program), length = kernel_length(program->kernel);
    assert_true(known > 0);

    assert_true(scene_step(scene, &error) && scene_step(scene, &error));
    assert_true(count_known(program) < known);
    assert_true(kernel_length(program->kernel) > length);
    scene_destroy(scene);
    pool_destroy(options.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_holds_for_every_particle_is_left_out_of_the_map_until_one_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
