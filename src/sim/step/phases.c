/* The step of one particle, from its start to its end. */
#include "sim/contact/unwrap.h"
#include "sim/events/detect.h"
#include "sim/events/scan.h"
#include "sim/motion/magnetic.h"
#include "sim/motion/motion.h"
#include "sim/step/splitter.h"

static void start_at_birth(Builder *b)
{
    Ir *ir = b->ir;
    Node birth = build_field(b, FIELD_BIRTH);
    b->is_newborn = ir_less(ir, b->start, birth);
    b->dt = ir_select(ir, b->is_newborn, ir_sub(ir, b->end, birth), b->dt);
    b->now.time = b->start = ir_select(ir, b->is_newborn, birth, b->start);
}

static void start_where_stopped(Builder *b)
{
    Node time = splitter_input(b, (Place){ AT_TIME, .index = 0 });
    b->now.time = b->start = ir_op1(b->ir, OP_COPY, time);
    b->dt = ir_sub(b->ir, b->end, b->start);
}

static void spin(Builder *b)
{
    if (!assume_common(b, FIELD_SPIN, 0)) {
        Node turned = ir_mul(b->ir, build_field(b, FIELD_SPIN), b->dt);
        build_set(b, FIELD_ROTATION, ir_add(b->ir, turned, build_field(b, FIELD_ROTATION)));
    }
}

/* The quaternion's rate is spin·q / 2. It is only drawn, so one step of Euler's will do. */
static void turn_attitude(Builder *b)
{
    Ir *ir = b->ir;
    const Touching *touch = &b->group->touch;
    if (!ASSUME(b, touch->spin_x)) {
        return;
    }
    Field first = ASSUME(b, touch->attitude);
    IrVec spin = { { build_field(b, touch->spin_x), build_field(b, ASSUME(b, touch->spin_y)),
                     build_field(b, FIELD_SPIN) } };
    IrVec half = vec_scale(ir, spin, ir_scale(ir, b->dt, 0.5)), vector = build_vector(b, first);
    Node one = ir_constant(ir, 1), scalar = ir_add(ir, build_field(b, first + 3), one);
    IrVec turned = vec_add_scaled(ir, magnetic_add_cross(ir, vector, half, vector), half, scalar);
    scalar = ir_sub(ir, scalar, vec_dot(ir, half, vector));
    Node size =
        ir_op1(ir, OP_SQRT, ir_add(ir, vec_dot(ir, turned, turned), ir_mul(ir, scalar, scalar)));
    build_set_vector(b, first, vec_divide(ir, turned, size));
    build_set(b, first + 3, ir_sub(ir, ir_div(ir, scalar, size), one));
}

static Node find_expiring(Builder *b, Node whole_dt)
{
    Ir *ir = b->ir;
    Node lifetime = build_field(b, FIELD_LIFETIME);
    if (lifetime == ir_constant(ir, INFINITY)) {
        return IR_FALSE;
    }
    Node late = ir_add(ir, b->end, ir_scale(ir, whole_dt, LIFETIME_TOLERANCE));
    return ir_at_most(ir, lifetime, ir_sub(ir, late, build_field(b, FIELD_BIRTH)));
}

void build_step(Builder *b, ProgramKind kind)
{
    Group *group = b->group;
    Node whole_dt = b->dt;
    build_phase(b, 0);
    if (kind == PROGRAM_FUSED_NEWBORN || kind > PROGRAM_SPLIT) {
        start_at_birth(b);
    }
    Node lived = b->dt;
    if (kind == PROGRAM_RESUMED) {
        start_where_stopped(b);
    }
    b->ignores_walls = kind != PROGRAM_RESUMED && ASSUME(b, group->touch.is_solved);
    motion_build(b);
    spin(b);
    turn_attitude(b);

    build_phase(b, PHASE_INTERRUPT);
    detect_build_interrupts(b);
    unwrap_build_settle(b);

    build_phase(b, PHASE_DEFLECT);
    size_t deflectors = group->motion == MOTION_KINEMATIC ? 0 : ASSUME_ARRAY(b, group->deflectors);
    for (size_t i = 0; i < deflectors; i++) {
        detect_build_deflection(b, &group->deflectors.items[i]);
    }

    build_phase(b, PHASE_UPDATE);
    b->dt = lived;
    if (ASSUME(b, group->update)) {
        build_rule(b, &group->update);
    }

    build_phase(b, PHASE_EVENTS);
    bool is_young = kind == PROGRAM_FUSED_YOUNG;
    detect_build_firings(b, is_young ? IR_FALSE : find_expiring(b, whole_dt));

    build_phase(b, PHASE_EXPIRE);
    b->killed = ir_or(b->ir, b->killed, is_young ? IR_FALSE : find_expiring(b, whole_dt));
}
