/* Newton's second law. All three integrators end in the same two moves, which lets them share
 * their contacts: a drift along the parabola of one constant acceleration, then a kick for how
 * the force changed. */
#include "sim/contact/contacts.h"
#include "sim/motion/magnetic.h"
#include "sim/motion/method.h"

static void drift(Block *block, const Lanes acceleration[3], FlightStyle style)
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
    contacts_resolve(block, acceleration, style);
}

static void kick(Block *block, const Lanes from[3], const Lanes to[3], Lanes span)
{
    Lanes change[3];
    for (int axis = 0; axis < block->dimensions; axis++) {
        change[axis] = block_op3(block, OP_DIFFERENCE_MUL, to[axis], from[axis], span);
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

void applied_acceleration(Block *block, Lanes acceleration[3])
{
    forces_accelerate(block, acceleration);
    if (block->group->magnets.count > 0) {
        Lanes velocity[3], turning[3];
        read_velocity(block, velocity);
        magnetic_turning(block, turning);
        magnetic_add_cross(block, acceleration, velocity, turning);
    }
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
        drift(block, acceleration, style);
    }
}

static void euler_stage(Block *block, int stage, Lanes end)
{
    (void)stage;
    drift_from_start(block, end, FLIGHT_STAGGERED);
}

/* The second force is taken at v + a·dt, which keeps the order when it depends on velocity. */
static void verlet_stage(Block *block, int stage, Lanes end)
{
    if (stage == 0) {
        drift_from_start(block, end, FLIGHT_EXACT);
        return;
    }
    Lanes acceleration[3], half = block_scaled(block, block->dt, 0.5);
    forces_accelerate(block, acceleration);
    if (block->group->magnets.count > 0) {
        Lanes velocity[3], change[3];
        read_velocity(block, velocity);
        magnetic_turning(block, change);
        for (int axis = 0; axis < 3; axis++) {
            change[axis] =
                block_op2(block, OP_SUB, change[axis], block->progress.first_turning[axis]);
        }
        magnetic_add_rotation(block, acceleration, velocity, change, half);
    }
    if (!block->deferred) {
        kick(block, block->progress.first_acceleration, acceleration, half);
    }
}

/* For x'' = a, the classical weights come to a drift at (k1 + k2 + k3) / 3 and a kick of
 * (k4 - k1)·dt / 6. */
static void rk4_stage(Block *block, int stage, Lanes end)
{
    Progress *progress = &block->progress;
    Lanes acceleration[3], *sum = progress->summed_acceleration;
    applied_acceleration(block, acceleration);
    if (block->deferred) {
        return;
    }
    if (stage == 0) {
        begin_progress(block);
        memcpy(progress->first_acceleration, acceleration, sizeof acceleration);
    }
    block->time = stage < 2 ? midway_time(block) : end;
    if (stage == 3) {
        for (int axis = 0; axis < block->dimensions; axis++) {
            sum[axis] = block_op2(block, OP_DIV, sum[axis], block_constant(block, 3));
        }
        drift(block, sum, FLIGHT_EXACT);
        kick(block, progress->first_acceleration, acceleration,
             block_scaled(block, block->dt, 1.0 / 6));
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
