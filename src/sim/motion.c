/* All three integrators end in the same two moves, which lets them share their contacts: a drift
 * along the parabola of one constant acceleration, then a kick for how the force changed. */
#include "sim/motion.h"

#include "sim/contact/contacts.h"
#include "sim/group.h"

static void move_into(Block *block, double *out, Field field, Lanes rate, Lanes span)
{
    block_set(block, field,
              block_op_into(block, out, OP_MUL_ADD, rate, span, block_stored(block, field)));
}

static void hold_pinned(Block *block)
{
    Lanes pinned = block_field(block, FIELD_PINNED);
    if (lanes_all_are(pinned, 0)) {
        return;
    }
    FOR_EACH_LANE (lane, block_where(block, block_op2(block, OP_LESS, lanes_zero(), pinned))) {
        for (int axis = 0; axis < block->dimensions; axis++) {
            block->progress.position[axis][lane] =
                lane_value(block_stored(block, position_field(axis)), lane);
            block->progress.velocity[axis][lane] = 0;
        }
    }
}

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

static void kick(Block *block, const Lanes last[3], double share)
{
    Lanes change[3], span = block_scaled(block, block->dt, share);
    for (int axis = 0; axis < block->dimensions; axis++) {
        change[axis] = block_op3(block, OP_DIFFERENCE_MUL, last[axis],
                                 block->progress.first_acceleration[axis], span);
    }
    contacts_restrain(block, change);
    for (int axis = 0; axis < block->dimensions; axis++) {
        double *velocity = block->progress.velocity[axis];
        block_op_into(block, velocity, OP_ADD, lanes_varying(velocity), change[axis], (Lanes){ 0 });
    }
}

static void euler_stage(Block *block, int stage, const Lanes acceleration[3])
{
    (void)stage;
    drift(block, acceleration, FLIGHT_STAGGERED);
}

/* The second force is taken at v + a·dt, which keeps the order when it depends on velocity. */
static void verlet_stage(Block *block, int stage, const Lanes acceleration[3])
{
    if (stage == 0) {
        drift(block, acceleration, FLIGHT_EXACT);
    } else {
        kick(block, acceleration, 0.5);
    }
}

/* For x'' = a, the classical weights come to a drift at (k1 + k2 + k3) / 3 and a kick of
 * (k4 - k1)·dt / 6. */
static void rk4_stage(Block *block, int stage, const Lanes acceleration[3])
{
    Progress *progress = &block->progress;
    Lanes *sum = progress->summed_acceleration;
    if (stage == 3) {
        for (int axis = 0; axis < block->dimensions; axis++) {
            sum[axis] = block_op2(block, OP_DIV, sum[axis], block_constant(block, 3));
        }
        drift(block, sum, FLIGHT_EXACT);
        kick(block, acceleration, 1.0 / 6);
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

typedef struct {
    void (*run_stage)(Block *block, int stage, const Lanes acceleration[3]);
    int stages;
    int midway_stages; /* the first ones, which end at half the step */
} Method;

static const Method *method_of(const Group *group)
{
    static const Method methods[] = {
        [INTEGRATOR_VERLET] = { verlet_stage, 2, 0 },
        [INTEGRATOR_EULER] = { euler_stage, 1, 0 },
        [INTEGRATOR_RK4] = { rk4_stage, 4, 2 },
    };
    /* Under gravity alone, one drift is the exact answer. */
    static const Method parabola = { verlet_stage, 1, 0 };
    bool is_parabola = group->forces.count == 0 && group->integrator != INTEGRATOR_EULER;
    return is_parabola ? &parabola : &methods[group->integrator];
}

int motion_stage_count(const Group *group)
{
    return method_of(group)->stages;
}

void motion_run_stage(Block *block, int stage, Lanes end)
{
    const Method *method = method_of(block->group);
    Progress *progress = &block->progress;
    Lanes acceleration[3];
    forces_accelerate(block, acceleration);
    if (block->deferred) {
        return;
    }
    for (int axis = 0; stage == 0 && axis < block->dimensions; axis++) {
        progress->position[axis] = block_take(block, block->lanes);
        progress->velocity[axis] = block_take(block, block->lanes);
        progress->first_acceleration[axis] = acceleration[axis];
    }
    block->time =
        stage < method->midway_stages
            ? block_op3(block, OP_MUL_ADD, block->dt, block_constant(block, 0.5), block->start)
            : end;
    method->run_stage(block, stage, acceleration);
    hold_pinned(block);
}

void motion_net_acceleration(Block *block, Lanes acceleration[3])
{
    forces_accelerate(block, acceleration);
    contacts_add_support(block, acceleration);
    Lanes pinned = block_field(block, FIELD_PINNED);
    for (int axis = 0; !lanes_all_are(pinned, 0) && axis < block->dimensions; axis++) {
        Lanes is_free = block_op2(block, OP_EQUAL, pinned, lanes_zero());
        acceleration[axis] = block_op2(block, OP_AND, is_free, acceleration[axis]);
    }
}
