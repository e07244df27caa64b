#include "sim/events/detect.h"

#include "sim/events/interrupt.h"
#include "sim/events/scan.h"
#include "sim/events/search.h"
#include "sim/step/builder.h"
#include "sim/world.h"

/* Where each starts among a call's values. */
enum { MIDDLE = 0, EXPIRES = 6, FIRING_VALUES };

static void find_firings(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)subject;
    const Group *group = block->group;
    LaneMask expiring = block_where(block, values[EXPIRES]);
    for (size_t i = 0; i < group->watches.count && block->live; i++) {
        const Watch *watch = &group->watches.items[i];
        LaneMask latched = scan_read_latches(block, watch);
        scan_write_latches(block, watch, latched,
                           scan_event(block, watch, lanes, latched, values + MIDDLE));
        if (watch->event->trigger == ON_DEATH) {
            scan_expiries(block, watch, expiring & block->live);
            expiring = 0;
        }
    }
}

/* The particle at a share of a free flight. Its other fields are as at the step's start. */
static ParticleState state_on_flight(Builder *b, double share, IrVec position, IrVec velocity)
{
    Ir *ir = b->ir;
    ParticleState state = { .time = build_time_at(b, share),
                            .share = share,
                            .phase = PHASE_ON_PATH };
    for (int axis = 0; axis < b->dimensions; axis++) {
        state.fields[position_field(axis)] = position.axis[axis];
        state.fields[velocity_field(axis)] = velocity.axis[axis];
        state.known |= field_bit(position_field(axis)) | field_bit(velocity_field(axis));
    }
    if (!assume_common(b, FIELD_SPIN, 0)) {
        Node turned = ir_mul(ir, build_stored(b, FIELD_SPIN), ir_sub(ir, state.time, b->start));
        state.fields[FIELD_ROTATION] = ir_add(ir, turned, build_stored(b, FIELD_ROTATION));
        state.known |= field_bit(FIELD_ROTATION);
    }
    return state;
}

static IrVec inline_condition(Builder *b, const Watch *watch, ParticleState state,
                              const ParticleState *start, Node band)
{
    ParticleState now = b->now;
    b->now = state;
    IrVec results = build_inline(
        b, &watch->condition, (InlinedCall){ IR_TRUE, { state.time, start->time, band }, start });
    b->now = now;
    return results;
}

/* As margin_may_peak, with the margins turned over for the lanes that are `reversed`. */
static Node may_pass_by(Builder *b, const Watch *watch, const ParticleState *start, Node reversed)
{
    Ir *ir = b->ir;
    const FreeFlight *flight = &b->flight;
    ParticleState states[] = { *start,
                               state_on_flight(b, 0.5, flight->middle[0], flight->middle[1]),
                               state_on_flight(b, 1, flight->end[0], flight->end[1]) };
    Node margins[COUNT_OF(states)], sign = ir_and(ir, reversed, IR_SIGN_BIT);
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        Node margin = inline_condition(b, watch, states[i], start, IR_ZERO).axis[RESULT_MARGIN];
        margins[i] = sign == IR_ZERO ? margin : ir_op2(ir, OP_XOR, margin, sign);
    }
    Node peak =
        ir_sub(ir, ir_add(ir, margins[1], margins[1]), ir_op2(ir, OP_MIN, margins[0], margins[2]));
    Node is_concave = ir_less(ir, ir_op2(ir, OP_MAX, margins[0], margins[2]), peak);
    return ir_and(ir, ir_at_most(ir, IR_ZERO, peak), is_concave);
}

/* The lanes that may fire on a free flight, or whose latch may change. */
static Node may_fire(Builder *b, const Watch *watch)
{
    Ir *ir = b->ir;
    const World *world = b->group->world;
    const Event *event = watch->event;
    Node latched = ir_less(ir, IR_ZERO, build_field(b, ASSUME(b, watch->latch)));
    if (event->trigger == ON_BIRTH) {
        Node age = ir_scale(ir, ir_bound(ir, &world->dt), NEWBORN_AGE);
        Node is_new =
            ir_less(ir, ir_sub(ir, ir_bound(ir, &world->now), age), build_field(b, FIELD_BIRTH));
        return ir_rate(ir, is_new) == RATE_LANE
                   ? ir_select_rare(ir, is_new, ir_not(ir, latched), IR_FALSE)
                   : is_new;
    }
    ParticleState start =
        state_on_flight(b, 0, build_stored_vector(b, FIELD_X), b->flight.start_velocity);
    Node holds = inline_condition(b, watch, b->now, &start, ir_bound(ir, &event->band)).axis[0];
    bool is_once = ASSUME(b, event->once), may_rearm = !is_once && !watch_has_crossings(watch);
    Node changes = ir_select(ir, latched,
                             may_rearm ? ir_not(ir, holds)
                             : is_once ? IR_FALSE
                                       : IR_TRUE,
                             holds);
    if (!watch->condition->kernel || !rule_may_pass_by(watch->condition)) {
        return changes;
    }
    Node passes = may_pass_by(b, watch, &start, may_rearm ? latched : IR_FALSE);
    return ir_or(ir, changes, is_once ? ir_and(ir, ir_not(ir, latched), passes) : passes);
}

static void call_with_middle(Builder *b, PassCall *function, Node lanes, Node expires)
{
    Node values[FIRING_VALUES] = { [EXPIRES] = expires };
    memcpy(values + MIDDLE, b->flight.middle, sizeof b->flight.middle);
    build_call(b, (Call){ function, NULL, lanes, values, .count = FIRING_VALUES });
}

/* The lanes that the enabled events with this `interrupt` may concern. */
static Node concerned_lanes(Builder *b, bool only_interrupts, bool *has_death)
{
    Node lanes = IR_FALSE;
    for (size_t i = 0, count = ASSUME_ARRAY(b, b->group->watches); i < count; i++) {
        const Watch *watch = &b->group->watches.items[i];
        const Event *event = ASSUME(b, watch->event);
        Trigger trigger = ASSUME(b, event->trigger);
        if (!ASSUME(b, event->enabled) || (only_interrupts && !ASSUME(b, event->interrupts))) {
            continue;
        }
        *has_death |= trigger == ON_DEATH;
        if (!b->is_fused || trigger == ON_BIRTH || trigger == ON_CONDITION) {
            lanes = ir_or(b->ir, lanes, b->is_fused ? may_fire(b, watch) : IR_TRUE);
        }
    }
    return lanes;
}

void detect_build_interrupts(Builder *b)
{
    call_with_middle(b, interrupt_lanes, concerned_lanes(b, true, &(bool){ false }), IR_FALSE);
}

void detect_build_firings(Builder *b, Node expires)
{
    bool has_death = false;
    Node lanes = concerned_lanes(b, false, &has_death);
    expires = has_death ? expires : IR_FALSE;
    call_with_middle(b, find_firings, ir_or(b->ir, lanes, expires), expires);
}

static bool waits_for(const Watch *watch, const Rule *deflector)
{
    return watch->deflector == deflector && watch->event->enabled;
}

/* The hit is where the deflector put the particle, with the velocity that it came in with. */
static void fire_deflections(Block *block, Block *before, const Watch *watch, LaneMask acted)
{
    LaneMask latched = scan_read_latches(block, watch);
    LaneMask fired = search_test(watch, before, before, acted & ~latched, watch->event->band);
    block_share_fate(block, before);
    FOR_EACH_LANE (lane, fired) {
        Hit hit = hit_now(before, lane), after = hit_now(block, lane);
        Vec3 pushed = vec3_sub(after.position, hit.position),
             turned = vec3_sub(after.velocity, hit.velocity);
        hit.normal = vec3_unit(vec3_extent(pushed) > 0 ? pushed : turned);
        hit.position = after.position;
        hit.is_impact = true;
        firings_note(block, lane, watch->event, hit, FIRING_PLAIN);
    }
    scan_write_latches(block, watch, latched, watch->event->once ? latched | fired : latched);
}

static void deflect(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)values;
    Rule *deflector = *(Rule *const *)subject;
    const Group *group = block->group;
    RuleCall call = { .block = block, .lanes = lanes, .numbers = { block->time } };
    size_t first = 0;
    while (first < group->watches.count && !waits_for(&group->watches.items[first], deflector)) {
        first++;
    }
    if (first == group->watches.count) {
        rule_run(deflector, &call);
        return;
    }
    block->writable = 0;
    Block before = *block;
    rule_run(deflector, &call);
    LaneMask acted = block_where(block, call.results[0]) & lanes;
    for (size_t i = first; acted && i < group->watches.count; i++) {
        if (waits_for(&group->watches.items[i], deflector)) {
            fire_deflections(block, &before, &group->watches.items[i], acted);
        }
    }
}

void detect_build_deflection(Builder *b, Rule *const *deflector)
{
    Node lanes = build_is_free(b);
    if (b->is_fused) {
        Node acted =
            build_inline(b, deflector, (InlinedCall){ lanes, .numbers = { b->now.time } }).axis[0];
        for (size_t i = 0; i < (*deflector)->writes.count; i++) {
            build_check_finite(b, build_field(b, (*deflector)->writes.items[i]), NULL);
        }
        bool is_watched = false;
        for (size_t i = 0, count = ASSUME_ARRAY(b, b->group->watches); i < count; i++) {
            is_watched |= ASSUME(b, b->group->watches.items[i].deflector) == *deflector;
        }
        lanes = is_watched ? ir_and(b->ir, lanes, acted) : IR_FALSE;
    }
    build_call(b, (Call){ deflect, deflector, .lanes = lanes });
}

Hit detect_present_hit(const Group *group, size_t slot)
{
    return (Hit){ .time = world_time(group->world),
                  .id = store_id(&group->store, slot),
                  .position = group_vector(group, FIELD_X, slot),
                  .velocity = group_vector(group, FIELD_VX, slot) };
}

bool detect_death(Group *group, const Watch *watch, size_t slot)
{
    Worker *worker = &group->world->workers[0];
    if (watch->event->trigger != ON_DEATH || !watch->event->enabled ||
        store_get(&group->store, watch->latch, slot) != 0) {
        return false;
    }
    ArenaMark mark = arena_mark(&worker->arena);
    Block block;
    block_gather(&block, group, &slot, 1, worker);
    block.may_interpret = true;
    bool holds = search_test(watch, &block, &block, block.live, watch->event->band) != 0;
    if (holds && !store_set(&group->store, watch->latch, slot, 1)) {
        block_fail(&block, block.live, "out of memory");
    }
    arena_release(&worker->arena, mark);
    return holds && block.live;
}
