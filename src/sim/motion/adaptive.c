/* Chooses the steps. One is good if the last term of its polynomial is small beside the
 * acceleration, or lost in the rounding of the positions. Steps are kept as shares of the lanes'
 * dt. */
#include "sim/motion/adaptive.h"
#include "sim/contact/flights.h"

#include "base/elementary.h"
#include "base/random.h"
#include "base/warning.h"
#include "sim/constraint/constraint.h"
#include "sim/forces/coupling.h"
#include "sim/motion/adaptive_block.h"
#include "sim/motion/kinds.h"
#include "sim/step/observe.h"
#include "sim/world.h"

#include <float.h>

enum { MOST_ITERATIONS = 12, MOST_REJECTIONS = 5000, MOST_STEPS = 1000000 };
#define FIRST_STEP 1e-6
#define LEAST_STEP 1e-15
#define LEAST_PROGRESS 1e-9
#define BENDING_STEP 0.1
#define MOST_GROWTH 4.0
/* Of the tolerance. What the iteration leaves undone has one sign, and would add up. */
#define ITERATION_SHARE 0x1p-16
/* The last term is a seventh divided difference, which magnifies rounding errors. Without inertia,
 * a force that jumps needs more room, since its error shrinks only with the step itself. */
#define ROUNDING (1e3 * DBL_EPSILON)
#define ROUNDING_WITHOUT_INERTIA (1e6 * DBL_EPSILON)
/* The share of a step within which a wall is flown into. It doubles for each so many steps that
 * walls have cut short, so that endless tiny bounces still get through dt. */
#define NEAR_WALL 1e-7
enum { WALL_STEPS_PER_DOUBLING = 64 };
/* For a particle on a wall: how much its acceleration may change in a step, and its least step. */
#define SLIDING_CHANGE 2e-4
#define LEAST_SLIDING_STEP 1e-4

typedef enum { ITERATING, CONVERGED, DIVERGED, FINISHED } Progression;

/* Of one particle, or of all in a set. */
typedef struct {
    Progression state;
    double span;               /* its dt */
    double done, step, wanted; /* `step` may be cut short by a wall or the end */
    double last_step, offset; /* of the polynomial to go on from; the first is 0 if there is none */
    double strongest;         /* acceleration, in steps that were not tiny */
    int steps, rejections, wall_steps;
    double stalled_at; /* if it did in the last dt; otherwise 0 */
    bool is_accepted, has_stalled;
    /* The largest of its lanes'. */
    double change, last_change, strength, error, extent, sliding_change;
    const AdaptiveBlock *worst_block;
    size_t worst_lane;
} Control;

typedef struct {
    World *world;
    Group *const *groups; /* of a set; otherwise there are none */
    size_t group_count;
    AdaptiveBlock *blocks, *end;
    Control *controls;
    size_t control_count;
    double tolerance;
    bool has_inertia;
} Job;

#define FOR_EACH_BLOCK(block, job) \
    for (AdaptiveBlock *block = (job)->blocks; block < (job)->end; (block)++)
#define FOR_EACH_CONTROL(control, job)                                                         \
    for (Control *control = (job)->controls; control < (job)->controls + (job)->control_count; \
         (control)++)

static Control *control_of(const Job *job, size_t lane)
{
    return &job->controls[job->groups ? 0 : lane];
}

static LaneMask lanes_in(const Job *job, const AdaptiveBlock *block, Progression state)
{
    LaneMask lanes = 0;
    for (size_t i = 0; i < job->control_count; i++) {
        lanes |= job->controls[i].state != state ? 0 : job->groups ? ~lanes : lane_bit(i);
    }
    return lanes & block->moving;
}

/* For the lanes in this state. False if the block was deferred. */
static bool evaluate(const Job *job, int row, Progression state)
{
    FOR_EACH_BLOCK(block, job)
    {
        adaptive_block_place(block, row);
    }
    for (size_t i = 0; i < job->group_count; i++) {
        Group *group = job->groups[i];
        if (group->observers.count > 0) {
            observe_fill_tables(group, 1, bodies_time(group));
        }
    }
    pairs_sum(job->groups, job->group_count);
    if (job->groups) {
        constraints_adapt(job->world);
    }
    FOR_EACH_BLOCK(block, job)
    {
        adaptive_block_evaluate(block, row, lanes_in(job, block, state));
    }
    return !job->blocks->block->deferred;
}

static void choose_steps(const Job *job)
{
    FOR_EACH_CONTROL(control, job)
    {
        control->step = fmin(control->wanted, 1 - control->done);
    }
    FOR_EACH_BLOCK(block, job)
    {
        FOR_EACH_LANE (lane, flights_meet_walls(block->block) ? block->moving : 0) {
            Control *control = control_of(job, lane);
            double span = lane_value(block->block->dt, lane),
                   wanted = fmin(control->wanted, 1) * span;
            double near =
                fmin(ldexp(NEAR_WALL, control->wall_steps / WALL_STEPS_PER_DOUBLING), 0.25);
            control->step = fmin(control->step,
                                 adaptive_block_limit(block, lane, wanted, near * wanted) / span);
        }
    }
    FOR_EACH_CONTROL(control, job)
    {
        control->wall_steps += control->step < fmin(control->wanted, 1 - control->done);
        /* So that the steps add up without rounding. */
        control->step = fmin(control->done + fmax(control->step, LEAST_STEP), 1) - control->done;
        control->last_change = INFINITY;
    }
}

static void begin_steps(const Job *job)
{
    FOR_EACH_BLOCK(block, job)
    {
        const Radau *r = &block->radau;
        FOR_EACH_LANE (lane, block->block->live) {
            const Control *control = control_of(job, lane);
            double ratio = control->step / control->last_step;
            r->span[lane] = control->step * lane_value(block->block->dt, lane);
            r->h[lane] = block->moving & lane_bit(lane) ? r->span[lane] : 0;
            r->offset[lane] = control->offset;
            r->ratio[lane] = ratio < 2 * MOST_GROWTH ? ratio : 0;
            r->iterates[lane] = double_from_bits(r->h[lane] > 0 ? UINT64_MAX : 0);
        }
        adaptive_block_begin(block);
    }
}

/* NaN is the largest. */
static bool keep_larger(double *largest, double value)
{
    bool is_larger = !(value <= *largest) && !isnan(*largest);
    *largest = is_larger ? value : *largest;
    return is_larger;
}

static double allowed_error(const Job *job, const Control *control)
{
    double h = control->step * control->span, moment = 1e-3 * control->span;
    /* The second term lets a force jump where the coordinates are 0. */
    double rounding =
        job->has_inertia
            ? ROUNDING * (control->extent + control->strongest * moment * moment) / (h * h)
            : ROUNDING_WITHOUT_INERTIA * (control->extent + control->strongest * moment) / h;
    /* The method's own error is about the square of the last term. */
    return sqrt(job->tolerance) * control->strength + rounding + DBL_MIN;
}

/* False once none iterates. */
static bool judge_iteration(const Job *job, int round)
{
    FOR_EACH_CONTROL(control, job)
    {
        control->change = control->strength = control->extent = 0;
    }
    FOR_EACH_BLOCK(block, job)
    {
        block->loops->summarize(&block->radau);
        FOR_EACH_LANE (lane, block->moving) {
            Control *control = control_of(job, lane);
            keep_larger(&control->change, block->radau.change[lane]);
            keep_larger(&control->strength, block->radau.strength[lane]);
            keep_larger(&control->extent,
                        vec3_extent(adaptive_vector(block, block->radau.x0, lane)));
        }
    }
    bool goes_on = false;
    FOR_EACH_CONTROL(control, job)
    {
        if (control->state != ITERATING) {
            continue;
        }
        /* Each round shrinks the change by about the same factor. */
        double next = control->change * (round == 0 ? 1 : control->change / control->last_change);
        if (control->change == 0 || next <= job->tolerance * ITERATION_SHARE * control->strength) {
            control->state = CONVERGED;
        } else if (round + 1 == MOST_ITERATIONS || !(control->change < control->last_change)) {
            control->state =
                control->change <= 1e-4 * allowed_error(job, control) ? CONVERGED : DIVERGED;
        }
        control->last_change = control->change;
        goes_on |= control->state == ITERATING;
    }
    FOR_EACH_BLOCK(block, job)
    {
        FOR_EACH_LANE (lane, goes_on ? block->moving & ~lanes_in(job, block, ITERATING) : 0) {
            block->radau.iterates[lane] = 0;
        }
    }
    return goes_on;
}

static void measure_errors(const Job *job)
{
    FOR_EACH_CONTROL(control, job)
    {
        control->error = control->sliding_change = 0;
        control->worst_block = NULL;
    }
    FOR_EACH_BLOCK(block, job)
    {
        const Radau *r = &block->radau;
        FOR_EACH_LANE (lane, block->moving) {
            Control *control = control_of(job, lane);
            double error = 0;
            if (block->touching & lane_bit(lane)) {
                keep_larger(&control->sliding_change,
                            2 * vec3_extent(adaptive_vector(block, r->once, lane)));
            } else {
                error = control->state == CONVERGED ? adaptive_block_mismatch(block, lane) : 0;
                keep_larger(&error, r->error[lane]);
            }
            if (keep_larger(&control->error, error) || !control->worst_block) {
                control->worst_block = block;
                control->worst_lane = lane;
            }
        }
    }
}

/* How many times as long the step should have been. */
static double judge_step(const Job *job, Control *control)
{
    if (control->state == DIVERGED || !isfinite(control->error)) {
        return 0.25;
    }
    if (control->step >= FIRST_STEP) {
        control->strongest = fmax(control->strongest, control->strength);
    }
    double factor =
        elementary_exp(elementary_log(allowed_error(job, control) / control->error) / RADAU_NODES);
    if (control->sliding_change > 0) {
        double sliding = SLIDING_CHANGE * control->strongest / control->sliding_change;
        factor = fmin(factor, fmax(sliding, LEAST_SLIDING_STEP / control->step));
    }
    return factor;
}

static bool has_events(const Job *job)
{
    FOR_EACH_BLOCK(block, job)
    {
        if (block->block->group->watches.count > 0) {
            return true;
        }
    }
    return false;
}

static void give_up(const Job *job, Control *control)
{
    Block *worst = control->worst_block->block;
    size_t lane = control->worst_lane;
    const char *why =
        control->rejections > MOST_REJECTIONS
            ? "its force keeps jumping (smooth it, or use \"verlet\")"
        : control->steps > MOST_STEPS
            ? "it needs over a million steps in one dt (use a shorter dt, and smooth a force that "
              "jumps)"
            : "its force is singular there, as in a collision of two points (add softening)";
    Stall stall = { worst->group, block_slot(worst, lane), control->worst_block->radau.start[lane],
                    why, job->groups ? group_set_leader(worst->group) : NULL };
    if (control->done > LEAST_PROGRESS && has_events(job)) {
        stall_note(worst, stall);
        control->state = FINISHED;
        control->has_stalled = true;
        return;
    }
    Error error;
    stall.time = control->stalled_at > 0 && control->done <= LEAST_PROGRESS ? control->stalled_at
                                                                            : stall.time;
    stall_describe(&stall, &error);
    FOR_EACH_BLOCK(block, job)
    {
        block_fail(block->block, job->groups ? block->block->live : lane_bit(lane), "%s",
                   error.message);
        block->moving &= block->block->live;
    }
}

/* Collisions take the way through dt as a parabola, which a pass of many steps is not. The particle
 * that needs those steps is the one to look at. */
static void check_overlap(const Job *job, const Control *control)
{
    const AdaptiveBlock *own = control->worst_block;
    const Group *group = own->block->group;
    size_t slot = block_slot(own->block, control->worst_lane);
    Vec3 position = adaptive_vector(own, own->radau.x0, control->worst_lane);
    FOR_EACH_BLOCK(block, job)
    {
        FOR_EACH_LANE (lane, block->block->group == group ? block->block->live : 0) {
            size_t other = block_slot(block->block, lane);
            Vec3 apart = vec3_sub(adaptive_vector(block, block->radau.x0, lane), position);
            double reach = group_stored_reach(group, slot) + group_stored_reach(group, other);
            if (other != slot && vec3_length(apart) < reach / 2) {
                warn_at(group->place,
                        "collide: particles %.0f and %.0f meet at t = %.6g on a path that bends "
                        "too much within dt, so their collision is late or missed; use a dt of "
                        "%.2g or less",
                        block_id(own->block, control->worst_lane), block_id(block->block, lane),
                        own->radau.start[control->worst_lane], control->step * control->span);
                return;
            }
        }
    }
}

static void decide(const Job *job, Control *control)
{
    double factor = judge_step(job, control), step = control->step;
    control->is_accepted = factor >= 0.5;
    control->last_step = control->state == CONVERGED ? step : 0;
    control->offset = control->is_accepted;
    control->steps++;
    control->rejections += !control->is_accepted;
    control->done += control->is_accepted ? step : 0;
    control->state = control->done == 1 ? FINISHED : ITERATING;
    if (job->groups && control->is_accepted && factor < 2 && step < BENDING_STEP &&
        control->worst_block->block->group->touch.collides) {
        check_overlap(job, control);
    }
    double next = step * clamp(factor, 0.1, MOST_GROWTH);
    /* A step that was cut short says nothing against a longer one. */
    control->wanted =
        factor >= 1 && step < 0.99 * control->wanted ? fmax(next, control->wanted) : next;
    if (control->state != FINISHED &&
        (control->wanted < LEAST_STEP || control->rejections > MOST_REJECTIONS ||
         control->steps > MOST_STEPS)) {
        give_up(job, control);
    }
}

/* Gives whether a flight has left some acceleration to be taken anew. */
static bool end_steps(const Job *job)
{
    bool has_flown = false;
    measure_errors(job);
    FOR_EACH_CONTROL(control, job)
    {
        if (control->worst_block) {
            decide(job, control);
        } else {
            control->state = FINISHED;
            control->is_accepted = false;
        }
    }
    FOR_EACH_BLOCK(block, job)
    {
        const Block *lanes = block->block;
        FOR_EACH_LANE (lane, lanes->live) {
            const Control *control = control_of(job, lane);
            if (control->is_accepted && (block->moving & lane_bit(lane))) {
                adaptive_block_accept(block, lane);
                has_flown |= (block->touching & lane_bit(lane)) != 0;
            }
            block->radau.start[lane] =
                lane_value(lanes->start, lane) + control->done * lane_value(lanes->dt, lane);
        }
        block->moving = lanes_in(job, block, ITERATING);
        block->touching &= block->moving;
    }
    return has_flown;
}

static bool is_moving(const Job *job)
{
    FOR_EACH_BLOCK(block, job)
    {
        if (block->moving) {
            return true;
        }
    }
    return false;
}

static void start(const Job *job)
{
    FOR_EACH_CONTROL(control, job)
    {
        *control = (Control){ .state = FINISHED, .wanted = INFINITY };
    }
    FOR_EACH_BLOCK(block, job)
    {
        FOR_EACH_LANE (lane, block->moving) {
            Control *control = control_of(job, lane);
            double kept = block_value(block->block, block->block->group->step_field, lane);
            control->state = ITERATING;
            control->span = job->groups ? job->world->dt : lane_value(block->block->dt, lane);
            control->wanted =
                kept > 0 ? fmin(control->wanted, kept / control->span) : control->wanted;
            control->stalled_at = fmax(control->stalled_at, -kept);
        }
    }
    FOR_EACH_CONTROL(control, job)
    {
        /* A longer one could leap over the singularity. */
        control->wanted = control->stalled_at > 0     ? 2 * LEAST_STEP
                          : isfinite(control->wanted) ? control->wanted
                                                      : FIRST_STEP;
    }
}

static void note_start_velocities(const Job *job)
{
    FOR_EACH_BLOCK(block, job)
    {
        for (int axis = 0; axis < block->radau.dimensions; axis++) {
            Lanes velocity = lanes_varying(block->radau.v0 + (size_t)axis * block->radau.lanes);
            block->block->progress.start_velocity[axis] =
                lanes_varying(block_copy(block->block, velocity));
        }
    }
}

static void finish(const Job *job)
{
    FOR_EACH_BLOCK(each, job)
    {
        Block *block = each->block;
        double *steps = block_writable(block, block->group->step_field);
        FOR_EACH_LANE (lane, block->live) {
            const Control *control = control_of(job, lane);
            steps[lane] = control->done == 1 ? fmin(control->wanted * control->span, job->world->dt)
                                             : steps[lane];
            if (control->has_stalled) {
                /* In place of a step, for the error that follows if the event changes nothing. */
                steps[lane] = -each->radau.start[lane];
                adaptive_block_stand(each, lane);
            }
        }
        for (int axis = 0; axis < block->dimensions; axis++) {
            block_set(block, position_field(axis),
                      lanes_varying(each->radau.x0 + (size_t)axis * block->lanes));
            block_set(block, velocity_field(axis),
                      lanes_varying(each->radau.v0 + (size_t)axis * block->lanes));
        }
        block->progress.has_moved = true;
    }
}

static bool iterate(const Job *job)
{
    for (int round = 0; round == 0 || judge_iteration(job, round - 1); round++) {
        for (int row = 1; row <= RADAU_NODES; row++) {
            if (!evaluate(job, row, ITERATING)) {
                return false;
            }
        }
    }
    return evaluate(job, RADAU_END, CONVERGED);
}

static void integrate(const Job *job)
{
    start(job);
    if (!evaluate(job, 0, ITERATING)) {
        return;
    }
    if (!job->has_inertia) {
        note_start_velocities(job);
    }
    while (is_moving(job)) {
        choose_steps(job);
        begin_steps(job);
        if (!iterate(job) || (end_steps(job) && !evaluate(job, 0, ITERATING))) {
            return;
        }
    }
    finish(job);
}

static void move_alone(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)subject, (void)lanes, (void)values;
    Group *group = block->group;
    AdaptiveBlock alone;
    Control controls[BLOCK_LANES];
    if (!block->progress.has_moved && adaptive_block_open(&alone, block)) {
        integrate(&(Job){ group->world, NULL, 0, &alone, &alone + 1, controls, block->count,
                          group->tolerance, group->motion == MOTION_DYNAMIC });
    }
}

void adaptive_build(Builder *b)
{
    Field step = ASSUME(b, b->group->step_field);
    build_set(b, step, build_field(b, step));
    /* A set moves between the two phases. */
    build_phase(b, 1);
    build_call(b, (Call){ move_alone, .lanes = IR_TRUE });
    build_set_time(b, 1);
}

bool adaptive_prepare(Group *group)
{
    static const char NAME[] = "@step";
    if (store_find_field(&group->store, NAME) == FIELD_END &&
        !store_add_field(&group->store, NAME, 0)) {
        return false;
    }
    group->step_field = store_find_field(&group->store, NAME);
    if (!group->radau) {
        radau_fill_tables(group->radau = memory_new(1, sizeof *group->radau));
    }
    return true;
}

static void move_set(Group *const *groups, size_t count)
{
    World *world = groups[0]->world;
    Worker *worker = world->workers;
    size_t blocks = 0;
    for (size_t i = 0; i < count; i++) {
        blocks += divide_up(groups[i]->step.slots, BLOCK_LANES);
    }
    Control control;
    Job job = { world, groups,   count, memory_new(blocks, sizeof(AdaptiveBlock)), NULL, &control,
                1,     INFINITY, true };
    BlockImpulses *impulses = NULL;
    size_t first_impulse = worker->impulses.count;
    job.end = job.blocks;
    for (size_t i = 0; i < count; i++) {
        Group *group = groups[i];
        group->step.is_adapting = true;
        impulses = impulses ? impulses : group->step.impulses;
        job.tolerance = fmin(job.tolerance, group->tolerance);
        job.has_inertia &= group->motion == MOTION_DYNAMIC;
        FOR_EACH_STAGED_BLOCK (block, group) {
            block->worker = worker;
            block->may_interpret = true;
            block->phase = 1;
            job.end += block->live && adaptive_block_open(job.end, block);
        }
    }
    if (job.end > job.blocks) {
        integrate(&job);
    }
    for (size_t i = 0; i < count; i++) {
        groups[i]->step.is_adapting = false;
    }
    /* The first group with walls is the first to be added up. */
    if (impulses) {
        *impulses = (BlockImpulses){ .list = &worker->impulses,
                                     .first = first_impulse,
                                     .end = worker->impulses.count };
    }
    memory_free(job.blocks);
}

void adaptive_move_sets(Group *const *groups, size_t count)
{
    ARRAY(Group *) set = { 0 };
    for (size_t i = 0; i < count; i++) {
        set.count = 0;
        for (size_t k = i; group_set_leader(groups[i]) == groups[i] && k < count; k++) {
            if (group_set_leader(groups[k]) == groups[i]) {
                ARRAY_ADD(&set, groups[k]);
            }
        }
        if (set.count > 0) {
            move_set(set.items, set.count);
        }
    }
    ARRAY_FREE(&set);
}
