#include "sim/touch/levels.h"

#include "sim/neighbors/bodies.h"

#include <stdatomic.h>

enum { BOUNDS_PER_TASK = 1024, BOUNDS_PER_SEARCH = 64 };
/* A skin is worth having if it lasts this many steps. Otherwise the next try waits. */
enum { FEWEST_USES = 4, MOST_USES = 32, PAUSE = 16 };
/* For each particle: so many pairs cost little to go through, beside a search. */
#define USUAL_PAIRS 1.0

void sweep_free(Sweep *sweep)
{
    if (sweep) {
        for (size_t i = 0; i < sweep->finds.count; i++) {
            ARRAY_FREE(&sweep->finds.items[i].near);
            ARRAY_FREE(&sweep->finds.items[i].hits);
        }
        ARRAY_FREE(&sweep->entries);
        ARRAY_FREE(&sweep->finds);
        ARRAY_FREE(&sweep->bounds);
        ARRAY_FREE(&sweep->colliding);
        arena_free(&sweep->memory);
        memory_free(sweep);
    }
}

static bool block_collides(const Solver *solver, size_t block)
{
    return solver_member(solver, (uint32_t)(block * BLOCK_LANES))->group->touch.collides;
}

static void order_axes(const Solver *solver, Level *level, GridEntries *spheres)
{
    double *position[3], lengths[3];
    for (int axis = 0; axis < solver->dimensions; axis++) {
        double ends[2];
        WIDE_CHOOSE(grid_loops)->span(spheres, axis, ends);
        lengths[axis] = ends[1] - ends[0];
        position[axis] = spheres->position[axis];
    }
    level->axes[2] = 2;
    for (int axis = 0; axis < solver->dimensions; axis++) {
        int rank = 0;
        for (int other = 0; other < solver->dimensions; other++) {
            rank +=
                lengths[other] < lengths[axis] || (lengths[other] == lengths[axis] && other < axis);
        }
        level->axes[rank] = axis;
        spheres->position[rank] = position[axis];
    }
    level->grid = (Grid){ .dimensions = solver->dimensions,
                          .period = { level_point(level, solver->period.min),
                                      level_point(level, solver->period.size) } };
}

/* Lists the bounds whose reach is above the first limit and at most the second, and gives the
 * greatest. */
static double list_bounds(const Solver *solver, bool collides, const double limits[2],
                          GridEntries *given)
{
    const Bound *bounds = solver->bounds.items;
    GridEntries spheres = *given;
    double low = limits[0], high = limits[1], skin = solver->sweep->skin;
    size_t count = 0;
    for (size_t i = 0; i < solver->members.count; i++) {
        const Member *member = &solver->members.items[i];
        size_t end =
            member->first + (member->group->touch.collides == collides ? member->slots : 0);
        for (uint32_t number = member->first; number < end; number++) {
            const Bound *bound = &bounds[number];
            spheres.slots[count] = number;
            spheres.radii[count] = with_skin(solver, bound->reach, skin);
            spheres.position[0][count] = bound->center.x;
            spheres.position[1][count] = bound->center.y;
            if (spheres.position[2]) {
                spheres.position[2][count] = bound->center.z;
            }
            count += (bound->reach > low) & (bound->reach <= high);
        }
    }
    given->count = count;
    for (int axis = 0; axis < solver->dimensions; axis++) {
        memset(spheres.position[axis] + count, 0, LANE_GROUP * sizeof(double));
    }
    double ends[2];
    WIDE_CHOOSE(grid_loops)
        ->span(&(GridEntries){ .count = count, .position = { spheres.radii } }, 0, ends);
    return ends[1];
}

/* Takes some of those that are left. */
static bool add_level(Solver *solver, Sweep *sweep, bool collides, const double limits[2],
                      size_t *left)
{
    Arena *scratch = &solver->world->step_memory;
    ArenaMark mark = arena_mark(scratch);
    Level *level = &sweep->levels[sweep->level_count];
    GridEntries spheres;
    bool has_memory = grid_take_entries(&spheres, *left, solver->dimensions, true, scratch);
    level->most_reach = has_memory ? list_bounds(solver, collides, limits, &spheres) : 0;
    level->collides = collides;
    if (has_memory && spheres.count > 0) {
        order_axes(solver, level, &spheres);
        has_memory = grid_make(&level->grid, solver->world, &spheres, 2 * level->most_reach,
                               &sweep->memory, &level->spheres);
        for (size_t i = 0; has_memory && i < spheres.count; i++) {
            sweep->entries.items[level->spheres.slots[i]] =
                (uint32_t)(i * MOST_LEVELS + sweep->level_count);
        }
        *left -= spheres.count;
        sweep->level_count++;
    }
    arena_release(scratch, mark);
    return has_memory;
}

static bool sort_bounds(Solver *solver, Sweep *sweep)
{
    size_t left[2] = { 0, 0 };
    double sum = 0;
    for (size_t block = 0; block < solver->traits.count; block++) {
        left[block_collides(solver, block)] += count_lanes(solver->traits.items[block].bounded);
        sum += solver->traits.items[block].reaches;
    }
    sweep->mean_reach = sum / (double)size_max(left[0] + left[1], 1);
    /* The fastest of a gas would hardly be worth a level. */
    double limits[2] = { -0.5, (solver->is_dilute ? 3 : 2) * sweep->mean_reach };
    bool has_memory = SOLVER_RESIZE(solver, &sweep->entries, solver->count);
    arena_reset(&sweep->memory);
    sweep->level_count = 0;
    for (size_t rank = 1; has_memory && left[0] + left[1] > 0; rank++) {
        for (int collides = 0; has_memory && collides < 2; collides++) {
            has_memory =
                left[collides] == 0 || add_level(solver, sweep, collides, limits, &left[collides]);
        }
        limits[0] = limits[1];
        limits[1] = rank + 1 < MOST_SIZES ? 4 * limits[1] : INFINITY;
    }
    solver->has_failed |= !has_memory;
    return has_memory;
}

/* `places` are in the task's own level and in the other. Those of one sphere lie together. */
static void add_finds(const Solver *solver, Finds *finds, const Level *other,
                      uint32_t *const places[2], size_t count)
{
    if (!ARRAY_RESERVE(&finds->near, finds->near.count + 2 * count + LANE_GROUP)) {
        finds->has_failed = true;
        return;
    }
    const GridEntries *own = &finds->level->spheres;
    uint32_t *pairs = finds->near.items + finds->near.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t a = pairs[2 * i] = own->slots[places[0][i] / ENTRY_PLACES];
        pairs[2 * i + 1] = other->spheres.slots[places[1][i] / ENTRY_PLACES];
        if (i + MOST_PARTNERS <= count && places[0][i + MOST_PARTNERS - 1] == places[0][i]) {
            double radius = solver->radii.items[a];
            finds->is_crushed = true;
            finds->is_too_fast |=
                radius > 0 && own->radii[places[0][i] / ENTRY_PLACES] > 2 * radius;
        }
    }
    memset(pairs + 2 * count, 0, LANE_GROUP * sizeof *pairs);
    finds->near.count += 2 * count;
}

static void find_some(void *context, size_t task, int worker)
{
    (void)worker;
    const Solver *solver = context;
    const Sweep *sweep = solver->sweep;
    Finds finds = sweep->finds.items[task];
    const Level *level = finds.level;
    uint32_t room[2][BOUNDS_PER_SEARCH * MOST_PARTNERS + LANE_GROUP],
        *places[] = { room[0], room[1] };
    size_t last = size_min(level->spheres.count, finds.first + BOUNDS_PER_TASK);
    for (size_t first = finds.first; first < last; first += BOUNDS_PER_SEARCH) {
        size_t end = size_min(first + BOUNDS_PER_SEARCH, last);
        size_t count = level->collides ? WIDE_CHOOSE(grid_loops)
                                             ->find_overlaps(&level->grid, &level->spheres, first,
                                                             end, MOST_PARTNERS, places)
                                       : 0;
        add_finds(solver, &finds, level, places, count);
        for (const Level *other = level + 1; other < sweep->levels + sweep->level_count; other++) {
            count = 0;
            for (size_t entry = first; (level->collides || other->collides) && entry < end;
                 entry++) {
                Bound bound = { .reach = level->spheres.radii[entry] };
                for (int rank = 0; rank < solver->dimensions; rank++) {
                    bound.center.axis[level->axes[rank]] = level->spheres.position[rank][entry];
                }
                for (size_t found =
                         level_find_around(other, &bound, MOST_PARTNERS, room[1] + count);
                     found > 0; found--) {
                    room[0][count++] = (uint32_t)(ENTRY_PLACES * entry);
                }
            }
            add_finds(solver, &finds, other, places, count);
        }
    }
    sweep->finds.items[task] = finds;
}

/* In a periodic box, only the nearest image of another is looked at. */
static bool may_pass_images(const Solver *solver)
{
    double side = INFINITY;
    for (int axis = 0; axis < solver->dimensions; axis++) {
        side =
            solver->period.size.axis[axis] > 0 ? fmin(side, solver->period.size.axis[axis]) : side;
    }
    const Sweep *sweep = solver->sweep;
    bool may = false;
    for (const Level *level = sweep->levels; level < sweep->levels + sweep->level_count; level++) {
        for (size_t i = 0; 6 * level->most_reach > side && i < level->spheres.count; i++) {
            uint32_t number = level->spheres.slots[i];
            double reach = solver->bounds.items[number].reach;
            double travel = reach - (1 + SKIN) * solver->radii.items[number];
            may |= 6 * reach > side && 16 * travel > side;
        }
    }
    return may;
}

static bool search(Solver *solver, Sweep *sweep, bool may_slice)
{
    size_t pairs = 0, spheres = 0;
    sweep->tasks = 0;
    solver->world->searches++;
    if (!sort_bounds(solver, sweep) || (may_slice && may_pass_images(solver))) {
        return false;
    }
    for (const Level *level = sweep->levels; level < sweep->levels + sweep->level_count; level++) {
        spheres += level->spheres.count;
        for (size_t first = 0; first < level->spheres.count; first += BOUNDS_PER_TASK) {
            if (sweep->tasks == sweep->finds.count) {
                ARRAY_ADD(&sweep->finds, (Finds){ 0 });
            }
            Finds *finds = &sweep->finds.items[sweep->tasks++];
            *finds = (Finds){ level, first, .near = finds->near, .hits = finds->hits };
            finds->near.count = 0;
        }
    }
    pool_run(solver->world->pool, sweep->tasks, find_some, solver);
    bool is_too_fast = false;
    for (const Finds *finds = sweep->finds.items; finds != sweep->finds.items + sweep->tasks;
         finds++) {
        solver->has_failed |= finds->has_failed;
        solver->is_crushed |= finds->is_crushed;
        is_too_fast |= finds->is_too_fast;
        pairs += finds->near.count / 2;
    }
    sweep->pairs_each = (double)pairs / (double)size_max(spheres, 1);
    return !solver->has_failed && !(is_too_fast && may_slice);
}

/* As thick as gives the usual number of pairs, to judge by the last search. */
static double choose_skin(const Solver *solver, Sweep *sweep)
{
    if (!solver->is_dilute || sweep->level_count == 0 || sweep->pause > 0) {
        sweep->pause -= sweep->pause > 0;
        return 0;
    }
    double travel = 0, growth = USUAL_PAIRS / sweep->pairs_each;
    for (size_t number = 0; number < solver->count; number++) {
        double reach = solver->bounds.items[number].reach;
        double own = reach < 0 ? 0 : 2 * (reach - (1 + SKIN) * solver->radii.items[number]);
        travel = own > travel ? own : travel;
    }
    growth = fmin(solver->dimensions == 3 ? cbrt(growth) : sqrt(growth), 3);
    double skin = (sweep->mean_reach + sweep->skin) * growth - sweep->mean_reach;
    bool is_worth = skin > FEWEST_USES * travel && (sweep->skin == 0 || sweep->uses > 1);
    sweep->pause = is_worth ? 0 : PAUSE;
    return is_worth ? fmin(skin, fmax(MOST_USES * travel, SKIN * sweep->mean_reach)) : 0;
}

/* A search with no skin must not be crushed while this list lasts, or its age would show. */
static bool has_few_partners(const Solver *solver, const Sweep *sweep)
{
    Arena *scratch = &solver->world->step_memory;
    ArenaMark mark = arena_mark(scratch);
    uint8_t *partners = scratch_take(scratch, solver->count, 1);
    bool has_few = partners && !solver->is_crushed;
    if (has_few) {
        memset(partners, 0, solver->count);
    }
    for (size_t task = 0; has_few && task < sweep->tasks; task++) {
        const Indices *near = &sweep->finds.items[task].near;
        for (size_t i = 0; i < near->count; i++) {
            has_few &= ++partners[near->items[i]] < MOST_PARTNERS;
        }
    }
    arena_release(scratch, mark);
    return has_few;
}

static bool remember(Solver *solver, Sweep *sweep)
{
    if (!SOLVER_RESIZE(solver, &sweep->bounds, solver->count) ||
        !SOLVER_RESIZE(solver, &sweep->colliding, solver->traits.count)) {
        return false;
    }
    memcpy(sweep->bounds.items, solver->bounds.items, solver->count * sizeof(Bound));
    for (size_t block = 0; block < solver->traits.count; block++) {
        sweep->colliding.items[block] = block_collides(solver, block);
    }
    sweep->period = solver->period;
    sweep->uses = 1;
    return true;
}

typedef struct {
    const Solver *solver;
    atomic_bool has_left;
} Check;

static void check_skins(void *context, size_t task, int worker)
{
    (void)worker;
    Check *check = context;
    const Solver *solver = check->solver;
    size_t first = task * BOUNDS_PER_TASK;
    if (!WIDE_CHOOSE(way_loops)->stay_within(solver->bounds.items + first,
                                             solver->sweep->bounds.items + first,
                                             size_min(solver->count - first, BOUNDS_PER_TASK),
                                             solver->sweep->skin, &solver->period.size)) {
        atomic_store_explicit(&check->has_left, true, memory_order_relaxed);
    }
}

static bool still_holds(const Solver *solver, const Sweep *sweep)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is meant. */
    bool holds = memcmp(&solver->period, &sweep->period, sizeof(Period)) == 0 &&
                 solver->is_dilute && sweep->skin > 0 && sweep->bounds.count == solver->count;
    for (size_t block = 0; holds && block < solver->traits.count; block++) {
        holds = sweep->colliding.items[block] == block_collides(solver, block);
    }
    Check check = { solver, !holds };
    if (holds) {
        pool_run(solver->world->pool, divide_up(solver->count, BOUNDS_PER_TASK), check_skins,
                 &check);
    }
    return !check.has_left;
}

bool levels_ready(Solver *solver, bool may_slice)
{
    Sweep *sweep = solver->sweep = solver->sweep ? solver->sweep : memory_new(1, sizeof *sweep);
    if (still_holds(solver, sweep)) {
        sweep->uses++;
        return !(may_slice && may_pass_images(solver));
    }
    sweep->skin = choose_skin(solver, sweep);
    if (sweep->skin > 0) {
        if (search(solver, sweep, may_slice) && has_few_partners(solver, sweep) &&
            remember(solver, sweep)) {
            return true;
        }
        sweep->skin = 0;
        sweep->pause = PAUSE;
        solver->is_crushed = false;
    }
    return !solver->has_failed && search(solver, sweep, may_slice);
}
