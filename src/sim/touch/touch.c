/* Which groups are solved together, and the order of the work. */
#include "sim/touch/touch.h"

#include "sim/constraint/constraint.h"
#include "sim/motion/motion.h"
#include "sim/touch/solver.h"

enum { MOST_SLICES = 256, RANGE = 8 * BLOCK_LANES };

typedef struct {
    Solver *solver;
    size_t count;
    RangeJob *job;
} Ranges;

static void run_range(void *context, size_t index, int worker)
{
    const Ranges *ranges = context;
    ranges->job(ranges->solver, index * RANGE, size_min(ranges->count, (index + 1) * RANGE),
                worker);
}

void solver_share(Solver *solver, size_t count, RangeJob *job)
{
    pool_run(solver->world->pool, divide_up(count, RANGE), run_range,
             &(Ranges){ solver, count, job });
}

/* These arrays are read all over, so they get huge pages, and no bound lies across two lines. */
bool solver_grow(Solver *solver, void *items, size_t count, size_t *capacity, size_t wanted,
                 size_t item_size)
{
    size_t grown = size_max(wanted, *capacity + *capacity / 2);
    void *former, *memory = memory_aligned(grown, item_size);
    if (!memory) {
        solver->has_failed = true;
        return false;
    }
    memcpy(&former, items, sizeof former);
    if (count > 0) {
        memcpy(memory, former, count * item_size);
    }
    memory_free(former);
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return true;
}

void solver_free(Solver *solver)
{
    for (size_t i = 0; i < solver->members.count; i++) {
        ARRAY_FREE(&solver->members.items[i].forces);
    }
    ARRAY_FREE(&solver->members);
    ARRAY_FREE(&solver->bounds);
    ARRAY_FREE(&solver->courses);
    ARRAY_FREE(&solver->radii);
    ARRAY_FREE(&solver->ball_of);
    ARRAY_FREE(&solver->first_link);
    ARRAY_FREE(&solver->traits);
    ARRAY_FREE(&solver->links);
    ARRAY_FREE(&solver->numbers);
    ARRAY_FREE(&solver->linked);
    ARRAY_FREE(&solver->moved);
    ARRAY_FREE(&solver->balls);
    ARRAY_FREE(&solver->starts);
    ARRAY_FREE(&solver->islands);

    ARRAY_FREE(&solver->candidates);
    ARRAY_FREE(&solver->contacts);
    ARRAY_FREE(&solver->jumps);
    ARRAY_FREE(&solver->queue);
    ARRAY_FREE(&solver->nearby);
    ARRAY_FREE(&solver->found);
    ARRAY_FREE(&solver->near_walls);
    ARRAY_FREE(&solver->mechanisms);
    ARRAY_FREE(&solver->joined);
    sweep_free(solver->sweep);
    cluster_free(solver->cluster);
    heap_free(solver->heap);
    memory_free(solver);
}

void touch_free(Touching *touching)
{
    ARRAY_FREE(&touching->with);
    ARRAY_FREE(&touching->turning);
    ARRAY_FREE(&touching->forces);
    ARRAY_FREE(&touching->measured);
    if (touching->solver) {
        solver_free(touching->solver);
    }
}

static bool add_columns(Group *group, Field *first, const char *const *names, int count,
                        Error *error)
{
    Store *store = &group->store;
    if (*first) {
        return true;
    }
    if (store->columns.count + (size_t)count > FIELD_STORED_LIMIT) {
        return fail(error, "%s: group: it has too many fields to collide or roll", group->place);
    }
    for (int i = 0; i < count; i++) {
        if (store_find_field(store, names[i]) == FIELD_END &&
            !store_add_field(store, names[i], 0)) {
            return fail_memory(error);
        }
    }
    *first = store_find_field(store, names[0]);
    return true;
}

bool touch_add_columns(Group *group, Error *error)
{
    static const char *const support[] = { "@support x", "@support y", "@support z" };
    static const char *const attitude[] = { "@attitude x", "@attitude y", "@attitude z",
                                            "@attitude" };
    Touching *touch = &group->touch;
    return add_columns(group, &touch->support, support, group->world->dimensions, error) &&
           (!touch->spin_x || add_columns(group, &touch->attitude, attitude, 4, error));
}

Vec3 touch_support(const Group *group, size_t slot)
{
    Vec3 support = { 0 };
    for (int axis = 0; group->touch.support && axis < group->world->dimensions; axis++) {
        support.axis[axis] = store_get(&group->store, group->touch.support + axis, slot);
    }
    return support;
}

bool touch_is_needed(const Group *group)
{
    const Touching *touch = &group->touch;
    bool turns = false;
    for (size_t i = 0; i < group->walls.count; i++) {
        turns |= wall_turns(group->walls.items[i]);
    }
    bool rolls = touch->inertia > 0 && group->walls.count > 0 && group->motion == MOTION_DYNAMIC;
    return group->motion != MOTION_KINEMATIC && (touch->collides || turns || rolls);
}

static Group *find_leader(Group *group)
{
    while (group->touch.leader != group) {
        group = group->touch.leader = group->touch.leader->touch.leader;
    }
    return group;
}

static void join(Group *a, Group *b)
{
    a->touch.is_solved = b->touch.is_solved = true;
    a = find_leader(a), b = find_leader(b);
    a->touch.leader = b->touch.leader = a->index < b->index ? a : b;
}

/* A program takes a field without an array for one that cannot change. */
bool touch_spread_columns(Group *group)
{
    const Touching *touch = &group->touch;
    Store *store = &group->store;
    bool has_memory = true;
    for (int axis = 0; axis < group->world->dimensions; axis++) {
        has_memory &= store_spread(store, touch->support + axis) != NULL;
    }
    const Field turning[] = { FIELD_SPIN, FIELD_ROTATION, touch->spin_x, touch->spin_y };
    for (size_t i = 0; touch->inertia > 0 && i < COUNT_OF(turning); i++) {
        has_memory &= !turning[i] || store_spread(store, turning[i]);
    }
    return has_memory;
}

static void forget_forces(Group *group)
{
    Touching *touch = &group->touch;
    for (int axis = 0; touch->support && axis < group->world->dimensions; axis++) {
        store_fill(&group->store, touch->support + axis, 0, group->store.count, 0);
    }
    touch->forces.count = 0;
}

bool touch_plan(Group *const *groups, size_t count, Error *error)
{
    bool has_work = false;
    for (size_t i = 0; i < count; i++) {
        Touching *touch = &groups[i]->touch;
        touch->is_solved = groups[i]->store.living > 0 && touch_is_needed(groups[i]);
        touch->leader = groups[i];
        has_work |= touch->is_solved || touch->with.count > 0 || touch->support ||
                    touch->forces.count + touch->measured.count > 0;
    }
    if (!has_work) {
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; groups[i]->store.living > 0 && k < groups[i]->touch.with.count; k++) {
            Group *other = groups[i]->touch.with.items[k];
            if (other->store.living > 0 && other->is_awake) {
                join(groups[i], other);
            }
        }
    }
    if (count > 0 && groups[0]->world->constraints) {
        constraints_join_solved(groups[0]->world, join);
    }
    for (size_t i = 0; i < count; i++) {
        Group *group = groups[i];
        group->touch.leader = find_leader(group);
        if (!group->touch.is_solved) {
            forget_forces(group);
        } else if (!touch_add_columns(group, error)) {
            return false;
        } else if (!touch_spread_columns(group)) {
            return fail_memory(error);
        }
    }
    for (size_t i = 0; i < count; i++) {
        /* Euler's velocity depends on whether a particle is at rest. */
        if (groups[i]->touch.is_solved && integrator_info(groups[i]->integrator)->is_staggered &&
            !touch_measure(groups[i], error)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        groups[i]->touch.measured.count = 0;
    }
    return true;
}

static bool drifts_first(const Group *group)
{
    const IntegratorInfo *method = integrator_info(group->integrator);
    return group->step.stages == 1 || (group->motion == MOTION_DYNAMIC && !method->is_adaptive &&
                                       !method->follows_tableau && method->substeps == 0);
}

void solver_enlist(Solver *solver, Group *group, size_t slots)
{
    if (solver->members.count == 0) {
        solver->count = solver->most_surfaces = 0;
        solver->world = group->world;
        solver->dimensions = group->world->dimensions;
        solver->is_early = true;
        solver->is_periodic = solver->has_joints = solver->has_failed = false;
    }
    ARRAY_ADD(&solver->members,
              (Member){ group, .first = (uint32_t)solver->count, .slots = slots });
    solver->count += round_up(slots, BLOCK_LANES);
    solver->has_joints |= group->is_constrained;
    solver->most_surfaces = size_max(solver->most_surfaces, surface_count(group));
    if (!solver->is_periodic) {
        solver->period = period_of(group);
        solver->is_periodic = vec3_extent(solver->period.size) > 0;
    }
}

/* The leader comes first, and begins the list anew. */
static void enlist(Group *group)
{
    Touching *leader = &group->touch.leader->touch;
    Solver *solver = leader->solver =
        leader->solver ? leader->solver : memory_new(1, sizeof *solver);
    bool is_first = group->touch.leader == group;
    ContactForces spare = { 0 };
    while (is_first && solver->members.count > 0) {
        ARRAY_FREE(&spare);
        spare = solver->members.items[--solver->members.count].forces;
    }
    solver_enlist(solver, group, group->step.slots);
    solver->members.items[solver->members.count - 1].forces = spare;
    solver->is_early &= drifts_first(group);
}

static void begin_slice(Solver *solver, double from, double to)
{
    solver->from = from;
    solver->to = to;
    solver->candidates.count = solver->contacts.count = 0;
    for (size_t i = 0; i < solver->members.count; i++) {
        solver->members.items[i].forces.count = 0;
        solver->members.items[i].forces.substeps = 0;
    }
    for (uint32_t i = 0; i < solver->balls.count; i++) {
        ball_begin_slice(solver, i);
    }
    balls_bound(solver);
}

static void end_slice(Solver *solver)
{
    clusters_close(solver);
    for (size_t i = 0; i < solver->members.count; i++) {
        Member *member = &solver->members.items[i];
        ContactForces last = member->group->touch.forces;
        member->group->touch.forces = member->forces;
        member->forces = last;
    }
}

/* Between slices, the balls alone know where the particles are. */
static void take_all(Solver *solver)
{
    for (size_t block = 0; block < solver->traits.count; block++) {
        FOR_EACH_LANE (lane, solver->traits.items[block].bounded) {
            ball_reserve(solver, (uint32_t)(block * BLOCK_LANES + lane));
        }
    }
    balls_load(solver);
    if (SOLVER_RESIZE(solver, &solver->starts, solver->balls.count)) {
        memcpy(solver->starts.items, solver->balls.items, solver->balls.count * sizeof(Ball));
    }
}

static bool may_be_dilute(const Solver *solver)
{
    bool may = solver->members.count > 1 || solver->members.items[0].group->touch.collides;
    for (size_t i = 0; i < solver->members.count; i++) {
        const Group *group = solver->members.items[i].group;
        may &= !group->is_constrained &&
               (group->touch.forces.count == 0 || group->touch.forces.substeps == 0);
    }
    return may;
}

/* Leaves the last slice open, for the kick. */
static void drift(Solver *solver)
{
    double dt = solver->world->dt;
    solver->balls.count = solver->loaded = solver->starts.count = solver->jumps.count = 0;
    solver->is_dilute = may_be_dilute(solver);
    solver->is_jammed = false;
    int slices = 1;
    for (int slice = 0; !solver->has_failed;) {
        begin_slice(solver, dt * slice / slices, dt * (slice + 1) / slices);
        if (slices > 1 && !solver->has_failed) {
            take_all(solver);
        }
        if (solver->has_failed || !sweep_find_pairs(solver, slices < MOST_SLICES)) {
            slice *= 4, slices *= 4;
            solver->is_dilute = false;
            continue;
        }
        events_run(solver);
        if (solver->is_dilute && solver->is_crowded) {
            solver->is_dilute = false;
            solver->balls.count = solver->loaded = solver->jumps.count = 0;
            continue;
        }
        if (!solver->has_failed) {
            heap_solve(solver);
        }
        if (++slice == slices) {
            break;
        }
        end_slice(solver);
    }
    if (!solver->has_failed && solver_has_kicks(solver)) {
        balls_write_drift(solver);
    }
}

void solver_try(Solver *solver)
{
    begin_slice(solver, 0, solver->world->dt / 128);
    if (!solver->has_failed && sweep_find_pairs(solver, false)) {
        events_run(solver);
    }
    if (!solver->has_failed) {
        heap_solve(solver);
    }
    if (!solver->has_failed) {
        clusters_close(solver);
        balls_write_support(solver);
    }
    for (size_t i = 0; i < solver->members.count; i++) {
        Member *member = &solver->members.items[i];
        ContactForces former = member->group->touch.measured;
        member->group->touch.measured = member->forces;
        member->forces = former;
    }
}

static void finish(Solver *solver)
{
    if (!solver->has_failed && solver_has_kicks(solver)) {
        balls_take_kicks(solver);
    }
    if (!solver->has_failed) {
        end_slice(solver);
    }
    if (!solver->has_failed) {
        balls_write_end(solver);
    }
    for (size_t i = 0; solver->has_failed && i < solver->members.count; i++) {
        Group *group = solver->members.items[i].group;
        FOR_EACH_STAGED_BLOCK (block, group) {
            block_fail(block, block->live, "out of memory");
        }
    }
}

static Solver *solver_led_by(const Group *group)
{
    return group->touch.is_solved && group->touch.leader == group ? group->touch.solver : NULL;
}

void touch_after_first_stage(Group *const *groups, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (groups[i]->touch.is_solved) {
            enlist(groups[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        Solver *solver = solver_led_by(groups[i]);
        if (solver && solver->is_early) {
            drift(solver);
        }
        if (solver && !solver_has_kicks(solver)) {
            finish(solver);
        }
    }
}

void touch_after_motion(Group *const *groups, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Solver *solver = solver_led_by(groups[i]);
        if (solver && !solver->is_early) {
            drift(solver);
        }
        if (solver && solver_has_kicks(solver)) {
            finish(solver);
        }
    }
}
