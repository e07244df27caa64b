/* From the blocks' free motion to bounds and balls, and the forces that they last had. */
#include "sim/constraint/constraint.h"
#include "sim/touch/solver.h"

Member *solver_member(const Solver *solver, uint32_t number)
{
    size_t low = 0;
    for (size_t high = solver->members.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(solver->members.items[middle].first <= number ? &low : &high) = middle;
    }
    return &solver->members.items[low];
}

/* Joints need the velocity of the same instant as the position. */
bool solver_is_staggered(const Solver *solver, const Group *group)
{
    return group->motion == MOTION_DYNAMIC && !solver->has_joints &&
           integrator_info(group->integrator)->is_staggered;
}

static Vec3 way_vector(const double values[3][BLOCK_LANES], size_t lane, int dimensions)
{
    return vec3(values[0][lane], values[1][lane], dimensions == 3 ? values[2][lane] : 0);
}

static void set_way_vector(double values[3][BLOCK_LANES], size_t lane, Vec3 vector)
{
    for (int axis = 0; axis < 3; axis++) {
        values[axis][lane] = vector.axis[axis];
    }
}

static void find_ways(const Solver *solver, Block *block, LaneMask lanes, Ways *ways)
{
    const Group *group = block->group;
    const World *world = solver->world;
    Drifted drifted = { .span = block->dt,
                        .pinned = block_stored(block, FIELD_PINNED),
                        .dt = world->dt,
                        .dimensions = solver->dimensions,
                        .has_inertia = group->motion == MOTION_DYNAMIC,
                        .is_staggered =
                            solver_is_staggered(solver, group) && !solver->members.items[0].trial,
                        .has_kick = !solver->is_early && group->step.stages > 1 };
    for (int axis = 0; axis < solver->dimensions; axis++) {
        for (Field field = position_field(axis); field <= FIELD_VZ; field += FIELD_VX) {
            drifted.before[field] = block_stored(block, field);
            drifted.after[field] = block_field(block, field);
        }
        drifted.support[axis] = block_stored(block, group->touch.support + axis);
    }
    WIDE_CHOOSE(way_loops)->find(&drifted, lanes, ways);
    /* One that is held comes to its place at the speed of the hand. */
    FOR_EACH_LANE (lane, world->grip.id && !lanes_all_are(drifted.pinned, 0) ? lanes : 0) {
        if (lane_value(drifted.pinned, lane) > 0 &&
            world->grip.id == (uint64_t)block_id(block, lane)) {
            Vec3 position = way_vector(ways->position, lane, solver->dimensions);
            set_way_vector(ways->velocity, lane, world->grip.velocity);
            set_way_vector(
                ways->position, lane,
                vec3_add_scaled(position, world->grip.velocity, -lane_value(block->dt, lane)));
        }
    }
}

/* For a later slice. */
static void find_ways_of_balls(const Solver *solver, size_t first, LaneMask lanes, Ways *ways)
{
    *ways = (Ways){ 0 };
    FOR_EACH_LANE (lane, lanes) {
        const Ball *ball = &solver->balls.items[solver->ball_of.items[first + lane]];
        ways->time[lane] = ball->time;
        set_way_vector(ways->position, lane, ball->position);
        set_way_vector(ways->velocity, lane, ball->velocity);
        set_way_vector(ways->acceleration, lane, ball->applied);
    }
}

static void open_block(Solver *solver, Block *block, size_t first)
{
    const Group *group = block->group;
    Traits *traits = &solver->traits.items[first / BLOCK_LANES];
    *traits = (Traits){ 0 };
    memset(solver->ball_of.items + first, 0xff, BLOCK_LANES * sizeof(uint32_t));
    if (!block->live) {
        return;
    }
    Lanes is_pinned = block_op2(block, OP_LESS, lanes_zero(), block_stored(block, FIELD_PINNED));
    traits->fixed = group->motion == MOTION_KINEMATIC ? block->live : block_where(block, is_pinned);
    FOR_EACH_LANE (lane, group->is_constrained ? block->live : 0) {
        traits->fixed |= constraints_are_stuck(group, block_slot(block, lane)) ? lane_bit(lane) : 0;
    }
    Lanes radii = block_scaled(block, block_field(block, FIELD_SIZE), group->contact_scale);
    block->loops->ops[OP_COPY](solver->radii.items + first, (Lanes[OP_MAX_OPERANDS]){ radii },
                               block->lanes);
    traits->points = block_where(block, block_op2(block, OP_LESS_EQUAL, radii, lanes_zero()));
}

/* Blocks are read in bursts, which the processor's own prefetching does not foresee. */
__attribute__((always_inline)) static inline void
prefetch_next_block(const Solver *solver, const Member *member, size_t first, size_t end)
{
    if (first + BLOCK_LANES >= size_min(end, member->first + member->slots)) {
        return;
    }
    Block *block = member_block(member, first + BLOCK_LANES);
    for (int axis = 0; axis < solver->dimensions; axis++) {
        const Field velocity = velocity_field(axis);
        const Lanes columns[] = { block_stored(block, position_field(axis)),
                                  block_stored(block, velocity),
                                  block->changed & field_bit(velocity) ? block->values[velocity]
                                                                       : lanes_zero() };
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            memory_prefetch(columns[i].at, columns[i].step ? BLOCK_LANES * sizeof(double) : 0);
        }
    }
}

static void bound_blocks(Solver *solver, size_t first, size_t end, int worker)
{
    for (; first < end; first += BLOCK_LANES) {
        const Member *member = solver_member(solver, (uint32_t)first);
        prefetch_next_block(solver, member, first, end);
        Block *block = member_block(member, first);
        Traits *traits = &solver->traits.items[first / BLOCK_LANES];
        LaneMask lanes = block->live;
        Ways ways;
        block->worker = &solver->world->workers[worker];
        if (solver->balls.count > 0) {
            find_ways_of_balls(solver, first, lanes &= traits->taken, &ways);
        } else {
            open_block(solver, block, first);
            find_ways(solver, block, lanes, &ways);
        }
        Bounding bounding = { solver->dimensions,
                              solver->to,
                              solver->members.items[0].group->gravity,
                              solver->radii.items + first,
                              solver->bounds.items + first,
                              solver->is_dilute ? solver->courses.items + first : NULL };
        traits->bounded = WIDE_CHOOSE(way_loops)->bound(&bounding, &ways, lanes, &traits->reaches);
        traits->near_wall =
            member->group->motion == MOTION_KINEMATIC
                ? 0
                : walls_near_block(solver, member->group, bounding.bounds, traits->bounded, worker);
        memset(solver->first_link.items + first, 0, BLOCK_LANES * sizeof(uint32_t));
    }
}

static void link_forces(Solver *solver)
{
    size_t total = 1;
    for (size_t i = 0; i < solver->members.count; i++) {
        total += solver->members.items[i].group->touch.forces.count;
    }
    if (!SOLVER_RESIZE(solver, &solver->links, total)) {
        return;
    }
    ForceLink *links = solver->links.items;
    uint32_t count = 0;
    links[count++] = (ForceLink){ 0 };
    for (size_t i = 0; i < solver->members.count; i++) {
        const Member *member = &solver->members.items[i];
        const Store *store = &member->group->store;
        const ContactForces *forces = &member->group->touch.forces;
        uint32_t *firsts = solver->first_link.items + member->first;
        for (size_t k = 0; k < forces->count; k++) {
            const ContactForce *force = &forces->items[k];
            size_t slot = force->slot;
            if (slot >= member->slots || store_id(store, slot) != force->particle) {
                slot = store_find(store, force->particle, slot);
            }
            if (slot < member->slots) {
                links[count] = (ForceLink){ force->other, force, firsts[slot], force->is_iterated };
                firsts[slot] = count++;
            }
        }
    }
}

void balls_bound(Solver *solver)
{
    size_t count = solver->count, workers = (size_t)solver->world->worker_count;
    size_t living = 0;
    for (size_t i = 0; i < solver->members.count; i++) {
        living += solver->members.items[i].slots;
    }
    size_t taken = solver->balls.count;
    bool has_room = SOLVER_RESIZE(solver, &solver->balls, living);
    solver->balls.count = taken;
    if (has_room && SOLVER_RESIZE(solver, &solver->bounds, count) &&
        SOLVER_RESIZE(solver, &solver->radii, count) &&
        (!solver->is_dilute || SOLVER_RESIZE(solver, &solver->courses, count)) &&
        SOLVER_RESIZE(solver, &solver->ball_of, count) &&
        SOLVER_RESIZE(solver, &solver->first_link, count) &&
        SOLVER_RESIZE(solver, &solver->traits, count / BLOCK_LANES) &&
        SOLVER_RESIZE(solver, &solver->numbers, living + 1) &&
        SOLVER_RESIZE(solver, &solver->islands, living) &&
        SOLVER_RESIZE(solver, &solver->near_walls, solver->most_surfaces) &&
        SOLVER_RESIZE(solver, &solver->nearby, workers * solver->most_surfaces)) {
        solver_share(solver, count, bound_blocks);
        link_forces(solver);
    }
}

__attribute__((always_inline)) static inline void make(const Solver *solver, uint32_t a, uint32_t b,
                                                       uint32_t surface, Candidate *made)
{
    bool is_older = b == NONE || solver->balls.items[a].id < solver->balls.items[b].id;
    uint32_t swapped = (a ^ b) & (is_older - 1U);
    Candidate candidate = { a ^ swapped, b ^ swapped, surface, .contact = NONE };
    const ForceLink *links = solver->links.items;
    uint64_t key = other_key(solver, &candidate);
    uint32_t i = solver->first_link.items[solver->numbers.items[candidate.a]];
    /* Most lists are short, and a step too many costs less than a branch that is guessed wrong. */
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        i ^= (i ^ links[i].next) & ((links[i].other == key) - 1U);
    }
    while ((i != 0) & (links[i].other != key)) {
        i = links[i].next;
    }
    made->a = candidate.a, made->b = candidate.b, made->surface = surface, made->contact = NONE;
    made->last = links[i].force;
    made->is_ignored = false;
    made->was_iterated = links[i].is_iterated;
}

Candidate candidate_make(const Solver *solver, uint32_t a, uint32_t b, uint32_t surface)
{
    Candidate candidate = { 0 };
    make(solver, a, b, surface, &candidate);
    return candidate;
}

void candidates_make(const Solver *solver, const uint32_t *pairs, size_t count, Candidate *made)
{
    enum { AHEAD = 32 };
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) {
            uint32_t far = pairs[2 * (i + AHEAD) + 1], near = pairs[2 * i + AHEAD + 1];
            __builtin_prefetch(&solver->balls.items[far].id);
            __builtin_prefetch(&solver->first_link.items[solver->numbers.items[far]]);
            __builtin_prefetch(
                &solver->links.items[solver->first_link.items[solver->numbers.items[near]]]);
        }
        make(solver, pairs[2 * i], pairs[2 * i + 1], 0, &made[i]);
    }
}

static void open_spins(const Group *group, Block *block, Lanes spins[3])
{
    const Field fields[] = { group->touch.spin_x, group->touch.spin_y, FIELD_SPIN };
    for (int axis = 0; axis < 3; axis++) {
        bool has_spin = group->touch.inertia > 0 && fields[axis];
        spins[axis] = has_spin ? block_stored(block, fields[axis]) : lanes_zero();
    }
}

__attribute__((always_inline)) static inline void
load_motion(const Ways *ways, const Lanes spins[3], size_t lane, int dimensions, Ball *ball)
{
    ball->time = ways->time[lane];
    ball->position = way_vector(ways->position, lane, dimensions);
    ball->velocity = way_vector(ways->velocity, lane, dimensions);
    ball->applied = way_vector(ways->acceleration, lane, dimensions);
    ball->spin = lanes_vector(spins, lane, 3);
    ball->turned = vec3(0, 0, 0);
    ball->acceleration = way_vector(ways->acceleration, lane, dimensions);
    ball->spin_rate = vec3(0, 0, 0);
}

static inline void clear_ball(Ball *ball)
{
    ball->first_candidate = NONE;
    ball->version = ball->mark = 0;
    ball->support = vec3(0, 0, 0);
}

static void start_island(Solver *solver, uint32_t index, bool is_fixed)
{
    solver->islands.items[index] = (Island){ index, .size = 1, .is_fixed = is_fixed };
}

static void load_lanes(Solver *solver, uint32_t first, LaneMask lanes)
{
    BlockBalls list;
    list_balls(solver, first, lanes, &list);
    Member *member = solver_member(solver, first);
    Group *group = member->group;
    Block *block = member_block(member, first);
    Traits *traits = &solver->traits.items[first / BLOCK_LANES];
    Ways ways;
    Lanes spins[3], masses = block_stored(block, FIELD_MASS);
    find_ways(solver, block, lanes, &ways);
    open_spins(group, block, spins);
    double inertia = group->motion == MOTION_DYNAMIC ? group->touch.inertia : 0;
    bool has_fixed = lanes & traits->fixed;
    traits->taken |= lanes;
    for (size_t i = 0; i < list.count; i++) {
        uint32_t lane = list.lanes[i], number = first + lane;
        Ball *ball = listed_ball(&list, i);
        ball->member = member;
        ball->group = group;
        ball->number = number;
        ball->slot = number - member->first;
        ball->id = store_id(&group->store, ball->slot);
        ball->radius = solver->radii.items[number];
        ball->inverse_mass =
            has_fixed && (traits->fixed & lane_bit(lane)) ? 0 : 1 / lane_value(masses, lane);
        double gyration = inertia * ball->radius * ball->radius;
        ball->inverse_inertia = gyration > 0 ? ball->inverse_mass / gyration : 0;
        ball->is_changed = false;
        load_motion(&ways, spins, lane, solver->dimensions, ball);
        ball_advance(ball, solver->from);
        clear_ball(ball);
    }
}

static void load_blocks(Solver *solver, size_t first, size_t end, int worker)
{
    (void)worker;
    for (; first < end; first += BLOCK_LANES) {
        Traits *traits = &solver->traits.items[first / BLOCK_LANES];
        if (traits->loading) {
            prefetch_next_block(solver, solver_member(solver, (uint32_t)first), first, end);
            load_lanes(solver, (uint32_t)first, traits->loading);
            traits->loading = 0;
        }
    }
}

void balls_load(Solver *solver)
{
    for (size_t i = solver->loaded; i < solver->balls.count; i++) {
        uint32_t number = solver->numbers.items[i];
        solver->traits.items[number / BLOCK_LANES].loading |= lane_bit(number % BLOCK_LANES);
        start_island(solver, (uint32_t)i, HAS_TRAIT(solver, number, fixed));
    }
    if (solver->loaded < solver->balls.count) {
        solver_share(solver, solver->count, load_blocks);
    }
    solver->loaded = solver->balls.count;
}

uint32_t ball_take(Solver *solver, uint32_t number)
{
    uint32_t index = ball_reserve(solver, number), lane = number % BLOCK_LANES;
    if (index == solver->loaded) {
        load_lanes(solver, number - lane, lane_bit(lane));
        start_island(solver, index, HAS_TRAIT(solver, number, fixed));
        solver->loaded++;
    }
    return index;
}

void ball_begin_slice(Solver *solver, uint32_t index)
{
    Ball *ball = &solver->balls.items[index];
    ball_advance(ball, solver->from);
    ball->acceleration = ball->applied;
    ball->spin_rate = vec3(0, 0, 0);
    clear_ball(ball);
    start_island(solver, index, ball->inverse_mass == 0);
}

void ball_reset(Solver *solver, uint32_t index)
{
    Ball *ball = &solver->balls.items[index];
    if (solver->starts.count > 0) {
        memcpy(ball, &solver->starts.items[index], offsetof(Ball, radius));
        return;
    }
    Block *block = member_block(ball->member, ball->number);
    size_t lane = ball->slot % BLOCK_LANES;
    Ways ways;
    Lanes spins[3];
    find_ways(solver, block, lane_bit(lane), &ways);
    open_spins(ball->group, block, spins);
    load_motion(&ways, spins, lane, solver->dimensions, ball);
}
