/* Newton's second law. All three integrators end in the same two moves, which lets them share
 * their contacts: a drift along the parabola of one constant acceleration, then a kick for how
 * the force changed. */
#include "sim/contact/contacts.h"
#include "sim/motion/magnetic.h"
#include "sim/motion/method.h"
#include "sim/motion/rebound.h"

/* `bending` is the magnetic part of the acceleration, or NULL. */
static void drift(Block *block, const Lanes acceleration[3], const Lanes *bending,
                  FlightStyle style)
{
    Progress *progress = &block->progress;
    Lanes half = style == FLIGHT_EXACT ? block_scaled(block, block->dt, 0.5) : block->dt;
    for (int axis = 0; axis < block->dimensions; axis++) {
        Field velocity = velocity_field(axis);
        move_into(block, progress->velocity[axis], velocity, acceleration[axis], block->dt);
        Lanes mean = style == FLIGHT_STAGGERED
                         ? block_field(block, velocity)
                         : block_op_into(block, progress->position[axis], OP_MUL_ADD,
                                         acceleration[axis], half, block_stored(block, velocity));
        move_into(block, progress->position[axis], position_field(axis), mean, block->dt);
    }
    contacts_resolve(block, acceleration, bending, style);
}

static void subtract(Block *block, const Lanes a[3], const Lanes b[3], Lanes out[3])
{
    for (int axis = 0; axis < block->dimensions; axis++) {
        out[axis] = block_op2(block, OP_SUB, a[axis], b[axis]);
    }
}

static void find_change(Block *block, const Lanes to[3], Lanes span, Lanes change[3])
{
    const Lanes *from = block->progress.first_acceleration;
    for (int axis = 0; axis < block->dimensions; axis++) {
        change[axis] = block_op3(block, OP_DIFFERENCE_MUL, to[axis], from[axis], span);
    }
}

static void kick(Block *block, Lanes change[3])
{
    if (block->deferred) {
        return;
    }
    contacts_restrain(block, change);
    for (int axis = 0; axis < block->dimensions; axis++) {
        double *velocity = block->progress.velocity[axis];
        block_op_into(block, velocity, OP_ADD, lanes_varying(velocity), change[axis], (Lanes){ 0 });
    }
}

static void read_velocity(Block *block, Lanes velocity[3])
{
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] = block_field(block, velocity_field(axis));
    }
}

static void add_magnetic(Block *block, Lanes acceleration[3], Lanes turning[3])
{
    Lanes velocity[3];
    read_velocity(block, velocity);
    magnetic_turning(block, turning);
    magnetic_add_cross(block, acceleration, velocity, turning);
}

void applied_acceleration(Block *block, Lanes acceleration[3])
{
    forces_accelerate(block, acceleration);
    if (block->group->magnets.count > 0) {
        add_magnetic(block, acceleration, (Lanes[3]){ 0 });
    }
}

/* Contacts must then know the magnetic force apart from the others. */
static bool is_bent_among_walls(const Group *group)
{
    return group->magnets.count > 0 && group->surfaces.count > 0;
}

/* The first stage of Euler and of Verlet. A magnetic field turns the velocity halfway through. */
static void drift_from_start(Block *block, Lanes end, FlightStyle style)
{
    Progress *progress = &block->progress;
    Lanes acceleration[3];
    forces_accelerate(block, acceleration);
    memcpy(progress->first_acceleration, acceleration, sizeof acceleration);
    if (block->group->magnets.count > 0) {
        Lanes velocity[3], half = block_scaled(block, block->dt, 0.5);
        read_velocity(block, velocity);
        for (int axis = 0; axis < block->dimensions; axis++) {
            velocity[axis] = block_op3(block, OP_MUL_ADD, acceleration[axis], half, velocity[axis]);
        }
        magnetic_turning(block, progress->first_turning);
        magnetic_add_rotation(block, acceleration, velocity, progress->first_turning, block->dt);
    }
    if (!block->deferred) {
        begin_progress(block);
        block->time = end;
        Lanes bending[3];
        bool is_bent = is_bent_among_walls(block->group);
        if (is_bent) {
            subtract(block, acceleration, progress->first_acceleration, bending);
        }
        drift(block, acceleration, is_bent ? bending : NULL, style);
    }
}

static void euler_stage(Block *block, int stage, Lanes end)
{
    (void)stage;
    drift_from_start(block, end, FLIGHT_STAGGERED);
    if (block->progress.turned) {
        rebound_after_euler(block);
    }
}

/* The second force is taken at v + a·dt, which keeps the order when it depends on velocity. */
static void verlet_stage(Block *block, int stage, Lanes end)
{
    if (stage == 0) {
        drift_from_start(block, end, FLIGHT_EXACT);
        return;
    }
    const Progress *progress = &block->progress;
    Lanes plain[3], acceleration[3], change[3], half = block_scaled(block, block->dt, 0.5);
    forces_accelerate(block, plain);
    memcpy(acceleration, plain, sizeof plain);
    if (block->group->magnets.count > 0) {
        Lanes velocity[3];
        read_velocity(block, velocity);
        magnetic_turning(block, change);
        for (int axis = 0; axis < 3; axis++) {
            change[axis] = block_op2(block, OP_SUB, change[axis], progress->first_turning[axis]);
        }
        magnetic_add_rotation(block, acceleration, velocity, change, half);
    }
    find_change(block, acceleration, half, change);
    if (progress->turned) {
        rebound_kick(block, progress->first_acceleration, progress->first_acceleration, plain,
                     change);
    }
    kick(block, change);
}

enum { FIRST_BENDING = 0, SUMMED_BENDING = 3, BENDINGS = 6 };

/* As applied_acceleration, and keeps the magnetic parts. Each stage makes them anew, since a
 * stage may be run again. */
static void accelerate_bent(Block *block, int stage, Lanes acceleration[3])
{
    Progress *progress = &block->progress;
    Lanes plain[3], turning[3], bending[3];
    forces_accelerate(block, plain);
    memcpy(acceleration, plain, sizeof plain);
    add_magnetic(block, acceleration, stage == 0 ? progress->first_turning : turning);
    subtract(block, acceleration, plain, bending);
    Lanes *kept = stage < 3 ? block_allocate(block, BENDINGS * sizeof *kept) : NULL;
    const Lanes *before = stage > 0 ? progress->bendings : NULL;
    for (int axis = 0; kept && axis < block->dimensions; axis++) {
        Lanes third = block_scaled(block, bending[axis], 1.0 / 3);
        kept[FIRST_BENDING + axis] = before ? before[FIRST_BENDING + axis] : bending[axis];
        kept[SUMMED_BENDING + axis] =
            before ? block_op2(block, OP_ADD, before[SUMMED_BENDING + axis], third) : third;
    }
    progress->bendings = kept ? kept : progress->bendings;
}

/* The stages knew nothing of walls, so the force is taken again where a turned lane has ended. */
static void finish_rk4(Block *block, const Lanes last[3])
{
    Progress *progress = &block->progress;
    const Lanes *bendings = progress->bendings;
    Lanes first[3], mean[3], change[3], end[3];
    for (int axis = 0; axis < block->dimensions; axis++) {
        first[axis] = progress->first_acceleration[axis];
        mean[axis] =
            block_op2(block, OP_DIV, progress->summed_acceleration[axis], block_constant(block, 3));
    }
    if (block->group->surfaces.count > 0) {
        /* That may put the block off, and it must then stand as it does now. */
        begin_progress(block);
    }
    drift(block, mean, bendings ? bendings + SUMMED_BENDING : NULL, FLIGHT_EXACT);
    find_change(block, last, block_scaled(block, block->dt, 1.0 / 6), change);
    if (progress->turned) {
        if (bendings) {
            subtract(block, first, bendings + FIRST_BENDING, first);
            subtract(block, mean, bendings + SUMMED_BENDING, mean);
        }
        rebound_accelerate(block, end);
        rebound_kick(block, first, mean, end, change);
    }
    kick(block, change);
}

/* For x'' = a, the classical weights come to a drift at (k1 + k2 + k3) / 3 and a kick of
 * (k4 - k1)·dt / 6. */
static void rk4_stage(Block *block, int stage, Lanes end)
{
    Progress *progress = &block->progress;
    Lanes acceleration[3], *sum = progress->summed_acceleration;
    if (is_bent_among_walls(block->group)) {
        accelerate_bent(block, stage, acceleration);
    } else {
        applied_acceleration(block, acceleration);
    }
    if (block->deferred) {
        return;
    }
    if (stage == 0) {
        begin_progress(block);
        memcpy(progress->first_acceleration, acceleration, sizeof acceleration);
    }
    block->time = stage < 2 ? midway_time(block) : end;
    if (stage == 3) {
        finish_rk4(block, acceleration);
        return;
    }
    Lanes span = block_scaled(block, block->dt, stage < 2 ? 0.5 : 1);
    for (int axis = 0; axis < block->dimensions; axis++) {
        Field velocity = velocity_field(axis);
        move_into(block, progress->position[axis], position_field(axis),
                  block_field(block, velocity), span);
        move_into(block, progress->velocity[axis], velocity, acceleration[axis], span);
        sum[axis] = stage == 0 ? acceleration[axis]
                               : block_op2(block, OP_ADD, sum[axis], acceleration[axis]);
    }
}

const Method *dynamic_method(const Group *group)
{
    static const Method methods[] = {
        [INTEGRATOR_VERLET] = { verlet_stage, 2 },
        [INTEGRATOR_EULER] = { euler_stage, 1 },
        [INTEGRATOR_RK4] = { rk4_stage, 4 },
    };
    /* Under gravity alone, one drift is the exact answer. */
    static const Method parabola = { verlet_stage, 1 };
    bool is_parabola =
        group->forces.count + group->magnets.count == 0 && group->integrator != INTEGRATOR_EULER;
    return is_parabola ? &parabola : &methods[group->integrator];
}
