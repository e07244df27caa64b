#include "sim/step/builder.h"

#include "sim/contact/unwrap.h"
#include "sim/forces/coupling.h"
#include "sim/motion/motion.h"
#include "sim/step/splitter.h"
#include "sim/world.h"

#include <assert.h>

bool assume_bytes(Builder *b, const void *address, const void *value, size_t size)
{
    size_t offset = (uintptr_t)address % sizeof(uint64_t);
    assert(offset + size <= sizeof(uint64_t));
    Assumption made = { .word = (const char *)address - offset };
    memset((char *)&made.mask + offset, 0xff, size);
    memcpy((char *)&made.bits + offset, value, size);
    made.seen = assumption_word(&made);
    made.were_equal = (made.seen & made.mask) == made.bits;
    for (size_t i = 0; i < b->program->assumptions.count; i++) {
        const Assumption *each = &b->program->assumptions.items[i];
        if (each->word == made.word && each->mask == made.mask && each->bits == made.bits) {
            return made.were_equal;
        }
    }
    ARRAY_ADD(&b->program->assumptions, made);
    return made.were_equal;
}

bool assume_equal(Builder *b, const double *number, double value)
{
    return assume_bytes(b, number, &value, sizeof value);
}

/* NULL if the field has an array. */
static const double *assume_no_array(Builder *b, Field field)
{
    const Column *column = &ASSUME(b, b->group->store.columns.items)[field];
    return assume_bytes(b, &column->values, &(double *){ NULL }, sizeof(double *))
               ? column->common.copies
               : NULL;
}

bool assume_common(Builder *b, Field field, double value)
{
    const double *common = assume_no_array(b, field);
    return common && assume_equal(b, common, value);
}

IrVec build_gravity(Builder *b)
{
    IrVec gravity = { 0 };
    for (int axis = 0; axis < b->dimensions; axis++) {
        const double *part = &b->group->gravity.axis[axis];
        gravity.axis[axis] = assume_equal(b, part, 0) ? IR_ZERO : ir_bound(b->ir, part);
    }
    return gravity;
}

/* Whole parts of the step fall away while one of these fields is as it starts. */
static bool is_as_it_starts(Builder *b, Field field)
{
    const char *name = b->group->store.columns.items[field].name;
    bool is_seldom_set = field == FIELD_MASS || field == FIELD_SCALE || field == FIELD_LIFETIME ||
                         field == FIELD_PINNED || (name && name[0] == HIDDEN_FIELD_MARK);
    return is_seldom_set && b->is_undisturbed &&
           assume_common(b, field, field_info(field)->initial);
}

static Node read_column(Builder *b, Field field)
{
    const double *common = assume_no_array(b, field);
    if (!common) {
        ARRAY_ADD(&b->program->columns, field);
        return ir_input(b->ir);
    }
    return ir_bound(b->ir, common);
}

Node build_stored(Builder *b, Field field)
{
    if (field_is_depth(field) && b->dimensions == 2) {
        return IR_ZERO;
    }
    if (is_as_it_starts(b, field)) {
        return ir_constant(b->ir, field_info(field)->initial);
    }
    if (!(b->stored.known & field_bit(field))) {
        b->stored.known |= field_bit(field);
        b->stored.fields[field] = b->is_fused
                                      ? read_column(b, field)
                                      : splitter_input(b, (Place){ AT_STORED, .index = field });
    }
    return b->stored.fields[field];
}

static Node build_growth(Builder *b)
{
    const Curve *curve = &b->group->over_life[CURVE_SCALE];
    Node growth = ir_constant(b->ir, 1);
    if (ASSUME(b, curve->kernel)) {
        Node inputs[] = { build_field(b, FIELD_AGE), build_field(b, FIELD_LIFETIME) };
        (void)ASSUME(b, *kernel_serial(curve->kernel));
        kernel_inline(curve->kernel, b->ir, inputs, IR_TRUE, &growth, NULL);
    }
    return growth;
}

static Node build_derived(Builder *b, Field field)
{
    Ir *ir = b->ir;
    if (field_is_wrap_offset(field)) {
        return unwrap_build_offset(b, (int)(field - FIELD_WRAP_X));
    }
    switch (field) {
    case FIELD_AGE:
        return ir_op2(ir, OP_MAX, ir_sub(ir, b->now.time, build_field(b, FIELD_BIRTH)), IR_ZERO);
    case FIELD_GROWTH:
        return build_growth(b);
    case FIELD_SIZE: {
        Node radius = build_field(b, FIELD_RADIUS),
             plain = ir_mul(ir, radius, build_field(b, FIELD_SCALE));
        return ir_mul(ir, plain, build_growth(b));
    }
    default:
        assert(field_is_acceleration(field));
        return motion_build_net_acceleration(b).axis[field - FIELD_AX];
    }
}

Node build_field(Builder *b, Field field)
{
    if (field >= FIELD_STORED_LIMIT) {
        return build_derived(b, field);
    }
    if (b->now.known & field_bit(field)) {
        return b->now.fields[field];
    }
    if (b->is_fused || (field_is_depth(field) && b->dimensions == 2) || is_as_it_starts(b, field)) {
        return build_stored(b, field);
    }
    b->now.known |= field_bit(field);
    return b->now.fields[field] = splitter_input(b, (Place){ AT_FIELD, .index = field });
}

void build_set(Builder *b, Field field, Node value)
{
    /* Workers commit to columns side by side, so those must exist before. */
    b->lacks_column |= !store_spread(&b->group->store, field);
    assume_no_array(b, field);
    b->now.fields[field] = value;
    b->now.known |= field_bit(field);
    b->now.changed |= field_bit(field);
}

static IrVec read_vector(Builder *b, Field first, Node (*read)(Builder *, Field))
{
    IrVec vector = { 0 };
    for (int axis = 0; axis < b->dimensions; axis++) {
        vector.axis[axis] = read(b, first + axis);
    }
    return vector;
}

IrVec build_vector(Builder *b, Field first)
{
    return read_vector(b, first, build_field);
}

IrVec build_stored_vector(Builder *b, Field first)
{
    return read_vector(b, first, build_stored);
}

void build_set_vector(Builder *b, Field first, IrVec value)
{
    for (int axis = 0; axis < b->dimensions; axis++) {
        build_set(b, first + axis, value.axis[axis]);
    }
}

Node build_coupling_force(Builder *b, const Coupling *coupling, int axis)
{
    if (b->is_fused) {
        return ir_bound(b->ir, &coupling->force_elsewhere);
    }
    Node force = splitter_input(b, (Place){ AT_COUPLING, (uint32_t)axis, coupling });
    b->checksum = ir_sum(b->ir, b->checksum, force);
    return force;
}

Node build_is_free(Builder *b)
{
    return ir_equal(b->ir, build_field(b, FIELD_PINNED), IR_ZERO);
}

void build_call(Builder *b, Call call)
{
    assert(call.result_count <= call.count && call.count <= MOST_CALL_VALUES);
    if (b->is_fused) {
        b->exits = ir_or(b->ir, b->exits, call.lanes);
    } else if (call.lanes != IR_FALSE) {
        splitter_cut(b, call);
    }
}

static Node is_not_finite(Ir *ir, Node value)
{
    return ir_op2(ir, OP_BEYOND, value, ir_constant(ir, INFINITY));
}

/* In the split form, the checksum holds the couplings' forces of the present stage. */
void build_check_finite(Builder *b, Node value, PassCall *function)
{
    if (b->is_fused || function) {
        b->checksum = ir_sum(b->ir, b->checksum, value);
    }
    if (!b->is_fused && function && b->checksum != IR_ZERO) {
        Node lanes = is_not_finite(b->ir, b->checksum);
        b->checksum = IR_ZERO;
        build_call(b, (Call){ function, .lanes = lanes });
    }
}

Node build_time_at(Builder *b, double share)
{
    return share == 0   ? b->start
           : share == 1 ? b->end
                        : ir_add(b->ir, ir_scale(b->ir, b->dt, share), b->start);
}

void build_set_time(Builder *b, double share)
{
    b->now.time = build_time_at(b, share);
    b->now.share = share;
}

void build_phase(Builder *b, Phase phase)
{
    b->now.phase = (int)phase;
    if (!b->is_fused) {
        build_check_finite(b, IR_ZERO, forces_report);
        splitter_start_phase(b, phase);
    }
}

/* The newborn are at instants of their own. */
static Node build_observed(Builder *b, const Observation *observation)
{
    Observed *made = memory_new(1, sizeof *made);
    *made = (Observed){ b->program->observed, observation, b->now.phase, b->now.share, 0 };
    b->program->observed = made;
    b->exits = ir_or(b->ir, b->exits, b->is_newborn);
    return ir_bound(b->ir, &made->value);
}

static Node build_input(Builder *b, const Rule *rule, RuleInput input, const InlinedCall *call)
{
    if (input.source == INPUT_NUMBER) {
        return call->numbers[input.index];
    }
    if (input.source == INPUT_RANDOM_KEY) {
        return ir_bound(b->ir, &rule->random_key);
    }
    if (input.source == INPUT_OBSERVED) {
        return build_observed(b, &rule->observations.items[input.index]);
    }
    if (input.source == INPUT_OFF_TABLE) {
        return IR_TRUE;
    }
    ParticleState now = b->now;
    b->now = input.source == INPUT_OTHER_FIELD ? *call->other : now;
    Node value = build_field(b, (Field)input.index);
    b->now = now;
    return value;
}

IrVec build_inline(Builder *b, Rule *const *place, InlinedCall call)
{
    Ir *ir = b->ir;
    const Rule *rule = ASSUME(b, *place);
    IrVec results = { 0 };
    assert(b->is_fused);
    if (!ASSUME(b, rule->kernel)) {
        b->exits = ir_or(ir, b->exits, call.lanes);
        return results;
    }
    (void)ASSUME(b, *kernel_serial(rule->kernel));
    Node inputs[RULE_MAX_INPUTS] = { 0 }, outputs[RULE_MAX_OUTPUTS], masks[RULE_MASKS];
    for (size_t i = 0; i < rule->inputs.count; i++) {
        if (kernel_reads_input(rule->kernel, i)) {
            inputs[i] = build_input(b, rule, rule->inputs.items[i], &call);
        }
    }
    /* A lane that has exited may hold anything, and must keep no loop going. */
    kernel_inline(rule->kernel, ir, inputs, ir_and(ir, call.lanes, ir_not(ir, b->exits)), outputs,
                  masks);
    b->exits = ir_or(ir, b->exits, ir_and(ir, call.lanes, masks[RULE_TRAPPED]));
    b->killed = ir_or(ir, b->killed, ir_and(ir, call.lanes, masks[RULE_KILLED]));
    const Node *output = outputs;
    for (int i = 0; i < role_result_count(rule->role, b->dimensions); i++) {
        results.axis[i] = *output++;
    }
    if (role_info(rule->role)->returns == RETURNS_TRUTH) {
        results.axis[RESULT_MARGIN] = *output++;
    }
    for (size_t i = 0; i < rule->writes.count; i++) {
        Field field = rule->writes.items[i];
        build_set(b, field, ir_select(ir, call.lanes, *output++, build_field(b, field)));
    }
    return results;
}

static void run_rule(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)lanes;
    Rule *rule = *(Rule *const *)subject;
    RuleCall call = rule_run_now(rule, block);
    for (int i = 0; i < role_result_count(rule->role, block->dimensions); i++) {
        values[i] = call.results[i];
    }
}

IrVec build_rule(Builder *b, Rule *const *rule)
{
    const Rule *made = ASSUME(b, *rule);
    if (ASSUME(b, made->methods)->build) {
        return made->methods->build(b, made);
    }
    if (b->is_fused) {
        return build_inline(b, rule, (InlinedCall){ IR_TRUE, .numbers = { b->now.time, b->dt } });
    }
    IrVec results = { 0 };
    size_t count = (size_t)role_result_count(ASSUME(b, made->role), b->dimensions);
    b->is_undisturbed &= made->role != ROLE_UPDATE;
    build_call(b, (Call){ run_rule, rule, IR_TRUE, results.axis, count, count });
    return results;
}

static void finish_fused(Builder *b)
{
    Ir *ir = b->ir;
    Program *program = b->program;
    Node exits = ir_or(ir, b->exits, is_not_finite(ir, b->checksum));
    Node outputs[FIELD_STORED_LIMIT + SLIDE_OUTPUTS];
    size_t count = 0;
    program->written = 0;
    FOR_EACH_LANE (field, b->now.changed) {
        Node before = build_stored(b, (Field)field), after = b->now.fields[field];
        if (after != before) {
            outputs[count++] = ir_select_rare(ir, exits, before, after);
            program->written |= field_bit((Field)field);
        }
    }
    FOR_EACH_LANE (field, program->written) {
        ARRAY_ADD(&program->columns, (Field)field);
    }
    program->has_slides = b->slides != IR_FALSE;
    for (size_t i = 0; program->has_slides && i < SLIDE_OUTPUTS; i++) {
        outputs[count++] = b->slide_outputs[i];
    }
    for (size_t i = 0; i < count; i++) {
        bool is_input = ir->nodes.items[outputs[i]].kind == NODE_INPUT;
        outputs[i] = is_input ? ir_op1(ir, OP_COPY, outputs[i]) : outputs[i];
    }
    Node masks[] = {
        [FUSED_EXITS] = exits, [FUSED_KILLED] = b->killed, [FUSED_SLIDES] = b->slides
    };
    MapSpec spec = {
        .outputs = outputs, .output_count = count, .masks = masks, .mask_count = FUSED_MASKS
    };
    program->always_exits = exits == IR_TRUE;
    program->kernel = kernel_create(ir, &spec, 1);
    program->is_native = kernel_compile_in_place(program->kernel);
}

void build_program(Program *program, Group *group, ProgramKind kind)
{
    World *world = group->world;
    Ir ir;
    ir_init(&ir);
    Splitter splitter = { 0 };
    Builder b = { &ir, program, group, .is_fused = kind <= PROGRAM_FUSED_NEWBORN,
                  .splitter = &splitter };
    b.dimensions = ASSUME(&b, world->dimensions);
    b.is_undisturbed = b.is_fused || (kind < PROGRAM_SETTLE && !ASSUME(&b, world->interprets));
    b.dt = ir_bound(&ir, &world->dt);
    b.end = ir_bound(&ir, &world->next_time);
    b.start = kind < PROGRAM_SETTLE ? ir_bound(&ir, &world->now)
                                    : splitter_input(&b, (Place){ AT_TIME, .index = 0 });
    b.now.time = b.start;
    splitter_begin(&b);
    IrVec results = { 0 };
    if (kind < PROGRAM_SETTLE) {
        build_step(&b, kind);
    } else if (kind == PROGRAM_SETTLE) {
        motion_build_settling(&b);
    } else {
        results = kind == PROGRAM_FORCES    ? forces_build(&b)
                  : kind == PROGRAM_APPLIED ? motion_build_applied_acceleration(&b)
                                            : motion_build_net_acceleration(&b);
    }
    if (b.is_fused) {
        finish_fused(&b);
    } else {
        build_check_finite(&b, IR_ZERO, forces_report);
        splitter_finish(&b, results);
    }
    if (b.lacks_column) {
        kernel_destroy(program->kernel);
        program->kernel = NULL;
    }
}
