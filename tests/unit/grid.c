/* The search for neighbours, against a test of every pair. */
/* also: MOTE_ISA=avx2 */
/* also: MOTE_ISA=baseline */
#include "unit.h"

#include "base/random.h"
#include "sim/neighbors/grid.h"
#include "sim/world.h"

enum { COUNT = 400 };

typedef struct {
    Grid grid;
    GridEntries spheres;
    double greatest;
} Cloud;

static Vec3 center_of(const Cloud *cloud, size_t entry)
{
    Vec3 center = { 0 };
    for (int axis = 0; axis < cloud->grid.dimensions; axis++) {
        center.axis[axis] = cloud->spheres.position[axis][entry];
    }
    return center;
}

static bool overlaps(const Cloud *cloud, Vec3 center, double radius, size_t entry)
{
    Vec3 apart = period_between(&cloud->grid.period, center, center_of(cloud, entry));
    return vec3_length(apart) < radius + cloud->spheres.radii[entry];
}

/* From crowded to thin, with axes that wrap or are flat, and with clumps far apart. */
static Cloud make_cloud(World *world, uint64_t seed, Arena *arena)
{
    static const double SIZES[] = { 0, 1.5, 4, 9, 30, 200 };
    Cloud cloud = { .grid.dimensions = 2 + (int)(seed % 2), .greatest = 0.8 };
    GridEntries points;
    assert_true(grid_take_entries(&points, COUNT, cloud.grid.dimensions, true, arena));
    uint64_t draws = 0;
    for (int axis = 0; axis < cloud.grid.dimensions; axis++) {
        double size = SIZES[random_bits(seed, draws++) % COUNT_OF(SIZES)];
        uint64_t kind = random_bits(seed, draws++) % 4;
        cloud.grid.period.min.axis[axis] = -3;
        cloud.grid.period.size.axis[axis] = kind < 2 ? size : 0;
        for (size_t i = 0; i < COUNT; i++) {
            double clump = kind == 3 ? 1e4 * (double)(i % 3) : 0;
            points.position[axis][i] = size * (2 * random_unit(seed, draws++) - 1) + clump;
        }
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        points.slots[i] = i;
        points.radii[i] = cloud.greatest * random_unit(seed, draws++);
    }
    assert_true(grid_make(&cloud.grid, world, &points, 2 * cloud.greatest, arena, &cloud.spheres));
    return cloud;
}

static void expect_all_pairs(const Cloud *cloud, uint64_t seed)
{
    static uint32_t own[COUNT * COUNT], others[COUNT * COUNT];
    static uint8_t times[COUNT][COUNT];
    memset(times, 0, sizeof times);
    size_t count = WIDE_CHOOSE(grid_loops)
                       ->find_overlaps(&cloud->grid, &cloud->spheres, 0, COUNT, COUNT,
                                       (uint32_t *[]){ own, others });
    for (size_t i = 0; i < count; i++) {
        times[own[i] / ENTRY_PLACES][others[i] / ENTRY_PLACES]++,
            times[others[i] / ENTRY_PLACES][own[i] / ENTRY_PLACES]++;
    }
    for (size_t a = 0; a < COUNT; a++) {
        for (size_t b = 0; b <= a; b++) {
            if (times[a][b] !=
                (a != b && overlaps(cloud, center_of(cloud, a), cloud->spheres.radii[a], b))) {
                fail_msg("seed %d: entries %zu and %zu are found %d times", (int)seed, a, b,
                         times[a][b]);
            }
        }
    }
}

static void expect_all_around(const Cloud *cloud, uint64_t seed)
{
    for (size_t trial = 0; trial < 40; trial++) {
        uint32_t found[COUNT + LANE_GROUP];
        uint8_t times[COUNT] = { 0 };
        Vec3 center = vec3_scale(center_of(cloud, 10 * trial), 1 + 0.1 * (double)(trial % 3));
        double radius = 0.01 + 0.02 * (double)(trial * trial);
        size_t count = WIDE_CHOOSE(grid_loops)
                           ->find_around(&cloud->grid, &cloud->spheres, cloud->greatest, &center,
                                         radius, SIZE_MAX, found);
        for (size_t i = 0; i < count; i++) {
            times[found[i] / ENTRY_PLACES]++;
        }
        for (size_t entry = 0; entry < COUNT; entry++) {
            if (times[entry] != overlaps(cloud, center, radius, entry)) {
                fail_msg("seed %d, trial %zu: entry %zu is found %d times", (int)seed, trial, entry,
                         times[entry]);
            }
        }
    }
}

TEST(each_overlap_is_found_once_in_every_kind_of_grid)
{
    Pool *pool = pool_create(1);
    World *world = world_create(pool);
    Arena arena = { 0 };
    int sparse = 0, widened = 0;
    for (uint64_t seed = 0; seed < 160; seed++) {
        arena_reset(&arena);
        Cloud cloud = make_cloud(world, seed, &arena);
        sparse += !cloud.spheres.starts;
        widened += cloud.grid.period.size.x == 0 &&
                   cloud.grid.axes[0].scale < 0.9 * GRID_FINE / (2 * cloud.greatest);
        expect_all_pairs(&cloud, seed);
        expect_all_around(&cloud, seed);
    }
    assert_true(sparse > 10 && widened > 5);
    arena_free(&arena);
    world_destroy(world);
    pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_overlap_is_found_once_in_every_kind_of_grid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
