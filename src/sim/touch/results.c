/* From what the solver has made of the balls back to their blocks. */
#include "sim/events/trajectory.h"
#include "sim/neighbors/bodies.h"
#include "sim/step/observe.h"
#include "sim/touch/solver.h"

static Block *block_of(const Ball *ball)
{
    return member_block(ball->member, ball->number);
}

static void add_support(Ball *ball, Vec3 force, double sign)
{
    if (ball) {
        ball->support = vec3_add_scaled(ball->support, force, sign * ball->inverse_mass);
    }
}

void solver_keep_force(Solver *solver, const Candidate *candidate, Vec3 normal, Load force)
{
    Ball *ball = &solver->balls.items[candidate->a];
    Vec3 total = vec3_add_scaled(force.friction, normal, force.push);
    if (force.push == 0 || !isfinite(vec3_extent(total) + vec3_extent(force.torque))) {
        return;
    }
    add_support(ball, total, 1);
    add_support(other_ball(solver, candidate), total, -1);
    const Island *islands = solver->islands.items;
    bool is_iterated = islands[candidate->a].is_crowded ||
                       (candidate->b != NONE && islands[candidate->b].is_crowded);
    SOLVER_PUSH(solver, &ball->member->forces,
                (ContactForce){ ball->id, other_key(solver, candidate), ball->slot, is_iterated,
                                force.push, normal, force.friction, force.torque });
}

static inline bool is_written(const Ball *ball)
{
    return ball->is_changed && ball->inverse_mass > 0 &&
           isfinite(vec3_extent(ball->position) + vec3_extent(ball->velocity) +
                    vec3_extent(ball->spin));
}

/* The balls of one block whose results stand, and the block's columns for them. */
typedef struct {
    Group *group;
    Block *block;
    BlockBalls list;
} Written;

static void find_written(const Solver *solver, size_t first, int worker, Written *written)
{
    const Member *member = solver_member(solver, (uint32_t)first);
    written->group = member->group;
    written->block = member_block(member, first);
    written->block->worker = &solver->world->workers[worker];
    BlockBalls taken;
    list_balls(solver, first, solver->traits.items[first / BLOCK_LANES].taken, &taken);
    size_t count = 0;
    for (size_t i = 0; i < taken.count; i++) {
        written->list.balls[count] = listed_ball(&taken, i);
        written->list.lanes[count] = taken.lanes[i];
        count += is_written(taken.balls[i]);
    }
    written->list.count = count;
}

/* `offset` is that of a number in a ball. */
static void write_column(const Written *written, double *column, size_t offset)
{
    for (size_t i = 0, count = written->list.count; i < count; i++) {
        memcpy(&column[written->list.lanes[i]], (const char *)written->list.balls[i] + offset,
               sizeof(double));
    }
}

static void write_vector(const Written *written, Field first, size_t offset)
{
    for (int axis = 0; written->list.count > 0 && axis < written->block->dimensions; axis++) {
        write_column(written, block_writable(written->block, first + axis),
                     offset + axis * sizeof(double));
    }
}

static void add_knots(const Solver *solver)
{
    for (const Jump *jump = solver->jumps.items; jump < solver->jumps.items + solver->jumps.count;
         jump++) {
        const Ball *ball = &solver->balls.items[jump->ball];
        Knot knot = { jump->time,     jump->position, jump->normal,      jump->incoming,
                      jump->outgoing, jump->wall,     .leap = jump->leap };
        if (jump->other != NONE) {
            const Ball *other = &solver->balls.items[jump->other];
            knot.partner = (Partner){ other->id, other->group->index, jump->impulse };
        }
        trajectory_add_knot(block_of(ball), ball->slot % BLOCK_LANES, knot);
    }
}

/* Those who read these particles later in the step get them as they are now. */
static void publish(const Solver *solver, bool has_ended)
{
    for (size_t i = 0; i < solver->members.count; i++) {
        Group *group = solver->members.items[i].group;
        FOR_EACH_STAGED_BLOCK (block, group) {
            if (has_ended && trajectory_is_kept(block)) {
                trajectory_note_end(block);
                block->writable = 0;
            }
            if (has_ended || solver->is_early) {
                observe_phase(block, has_ended ? (Phase)(group->step.stages - 1) : 0);
            }
        }
    }
}

static bool has_kick(const Group *group)
{
    return group->motion == MOTION_DYNAMIC && group->step.stages > 1;
}

bool solver_has_kicks(const Solver *solver)
{
    bool has_kicks = false;
    for (size_t i = 0; i < solver->members.count; i++) {
        has_kicks |= solver->members.items[i].group->step.stages > 1;
    }
    return has_kicks;
}

static void write_drifts(Solver *solver, size_t first, size_t end, int worker)
{
    for (Written written; first < end; first += BLOCK_LANES) {
        find_written(solver, first, worker, &written);
        write_vector(&written, FIELD_X, offsetof(Ball, position));
        if (has_kick(written.group) && solver->is_early) {
            write_vector(&written, FIELD_VX, offsetof(Ball, velocity));
        }
    }
}

void balls_write_drift(Solver *solver)
{
    solver_share(solver, solver->count, write_drifts);
    add_knots(solver);
    publish(solver, false);
}

static Vec3 kick_of(const Solver *solver, const Ball *ball)
{
    const Block *block = block_of(ball);
    size_t lane = ball->slot % BLOCK_LANES;
    Vec3 drifted = solver->is_early
                       ? ball->velocity
                       : vec3_add_scaled(group_vector(ball->group, FIELD_VX, ball->slot),
                                         ball->applied, lane_value(block->dt, lane));
    return vec3_sub(block_vector(block, FIELD_VX, lane), drifted);
}

/* A magnetic force is not aimed anew after an impact. Where it is the only one beside gravity, the
 * work that it has so done is known. */
static void undo_magnetic_work(const Solver *solver, Ball *ball, double squared)
{
    const Group *group = ball->group;
    if (group->magnets.count == 0 || group->forces.count > 0 || !has_kick(group) ||
        !is_written(ball)) {
        return;
    }
    Vec3 way = solver_between(solver, group_vector(group, FIELD_X, ball->slot), ball->position);
    double wanted = squared - 2 * vec3_dot(vec3_sub(ball->applied, group->gravity), way),
           speed = vec3_length(ball->velocity);
    ball->velocity = vec3_scale(ball->velocity,
                                speed > 0 ? sqrt(clamp(wanted, 0, 4 * speed * speed)) / speed : 0);
}

/* The kick stands for a force that the drift has missed all through the step, so what that had
 * added by the time of an impact bounces too. Otherwise each impact would add a little energy. */
void balls_take_kicks(Solver *solver)
{
    ArenaMark mark = arena_mark(&solver->world->step_memory);
    struct {
        Vec3 missed, bounced;
        double squared; /* its speed, before the kick */
    } *kicks = scratch_take(&solver->world->step_memory, solver->balls.count, sizeof *kicks);
    solver->has_failed |= !kicks;
    for (size_t i = 0; kicks && i < solver->balls.count; i++) {
        Ball *ball = &solver->balls.items[i];
        kicks[i].missed = kicks[i].bounced = vec3(0, 0, 0);
        kicks[i].squared = vec3_dot(ball->velocity, ball->velocity);
        if (is_written(ball) && has_kick(ball->group)) {
            Vec3 kick = kick_of(solver, ball);
            kicks[i].missed = vec3_scale(kick, 1 / solver->world->dt);
            ball->velocity = vec3_add(ball->velocity, kick);
        }
    }
    for (size_t i = 0; kicks && i < solver->jumps.count; i++) {
        const Jump *jump = &solver->jumps.items[i];
        if (jump->impulse == 0 || jump->other < jump->ball) {
            continue;
        }
        const uint32_t ends[] = { jump->ball, jump->other };
        int count = jump->other == NONE ? 1 : 2;
        double parting = 0, mobility = 0;
        for (int k = 0; k < count; k++) {
            Vec3 added = vec3_add_scaled(kicks[ends[k]].bounced, kicks[ends[k]].missed, jump->time);
            parting += (1 - 2 * k) * vec3_dot(added, jump->normal);
            mobility += solver->balls.items[ends[k]].inverse_mass;
        }
        for (int k = 0; k < count; k++) {
            Ball *ball = &solver->balls.items[ends[k]];
            double speed =
                (2 * k - 1) * (1 + jump->bounce) * parting * ball->inverse_mass / mobility;
            kicks[ends[k]].bounced = vec3_add_scaled(kicks[ends[k]].bounced, jump->normal, speed);
            ball->velocity = vec3_add_scaled(ball->velocity, jump->normal, speed);
        }
    }
    for (size_t i = 0; kicks && i < solver->balls.count; i++) {
        undo_magnetic_work(solver, &solver->balls.items[i], kicks[i].squared);
    }
    arena_release(&solver->world->step_memory, mark);
}

static void write_spin(const Written *written)
{
    const Touching *touch = &written->group->touch;
    const Field fields[] = { touch->spin_x, touch->spin_y, FIELD_SPIN };
    for (int axis = 0; axis < 3; axis++) {
        if (fields[axis]) {
            write_column(written, block_writable(written->block, fields[axis]),
                         offsetof(Ball, spin) + axis * sizeof(double));
        }
    }
    Lanes before = block_stored(written->block, FIELD_ROTATION);
    double *rotation = block_writable(written->block, FIELD_ROTATION);
    for (size_t i = 0; i < written->list.count; i++) {
        rotation[written->list.lanes[i]] =
            lane_value(before, written->list.lanes[i]) + written->list.balls[i]->turned.z;
    }
}

static void write_support(const Written *written)
{
    const Group *group = written->group;

    for (int axis = 0; axis < written->block->dimensions; axis++) {
        double *column =
            group->store.columns.items[group->touch.support + axis].values + written->block->first;
        memset(column, 0, written->block->count * sizeof *column);
        write_column(written, column, offsetof(Ball, support) + axis * sizeof(double));
    }
}

void balls_write_support(Solver *solver)
{
    Written written;
    for (size_t first = 0; first < solver->count; first += BLOCK_LANES) {
        find_written(solver, first, 0, &written);
        if (written.group->touch.support) {
            write_support(&written);
        }
    }
}

static void write_ends(Solver *solver, size_t first, size_t end, int worker)
{
    bool has_kicks = solver_has_kicks(solver);
    for (Written written; first < end; first += BLOCK_LANES) {
        find_written(solver, first, worker, &written);
        if (!has_kicks) {
            write_vector(&written, FIELD_X, offsetof(Ball, position));
        }
        written.list.count = written.group->motion == MOTION_DYNAMIC ? written.list.count : 0;
        size_t lagging = solver_is_staggered(solver, written.group) ? written.list.count : 0;
        for (size_t i = 0; i < lagging; i++) {
            Ball *ball = written.list.balls[i];
            double span = vec3_extent(ball->support) == 0
                              ? lane_value(written.block->dt, written.list.lanes[i])
                              : 0;
            ball->velocity = vec3_add_scaled(ball->velocity, ball->applied, -span / 2);
        }
        write_vector(&written, FIELD_VX, offsetof(Ball, velocity));
        if (written.list.count > 0 && written.group->touch.inertia > 0) {
            write_spin(&written);
        }
        write_support(&written);
    }
}

void balls_write_end(Solver *solver)
{
    solver_share(solver, solver->count, write_ends);
    if (!solver_has_kicks(solver)) {
        add_knots(solver);
    }
    publish(solver, true);
}
