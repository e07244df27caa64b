#include "sim/step/observe.h"

#include "sim/forces/coupling.h"
#include "sim/motion/motion.h"
#include "sim/step/staged.h"
#include "sim/world.h"

bool field_is_observed(Field field)
{
    return field <= FIELD_VZ || field == FIELD_SPEED || field == FIELD_AGE ||
           field == FIELD_ROTATION;
}

static void mark_observed(Group *group)
{
    staged_require_all(group);
    group->step.is_observed = group->step.staged;
}

/* An interrupt's action may give a rule another particle to read in the rest of the step. */
static bool may_read_others(const Group *reader, const Rule *rule)
{
    bool may = rule->may_read_unforeseen;
    for (size_t i = 0; i < reader->watches.count; i++) {
        may |= reader->watches.items[i].event->interrupts;
    }
    return may;
}

/* A rule that is not compiled may read anything. The groups that are neither staged nor adaptive
 * catch up if it does read them. */
static void mark_sources(Group *reader, Group *const *groups, size_t count)
{
    for (size_t i = 0; i < reader->observers.count; i++) {
        const Rule *rule = reader->observers.items[i];
        bool reads_others = may_read_others(reader, rule);
        if (rule->has_table) {
            staged_require_all(reader);
        }
        for (size_t k = 0; rule->compiled && k < rule->observations.count; k++) {
            Group *source = rule->observations.items[k].group;
            staged_require(source, rule->observations.items[k].slot);
            if (reads_others) {
                staged_require_all(source);
            }
            source->step.is_observed = source->step.staged;
        }
        for (size_t k = 0; !rule->compiled && k < count; k++) {
            if (groups[k]->step.interprets || pairs_need_stages(groups[k]) ||
                groups[k]->is_constrained || groups[k]->observers.count > 0 ||
                motion_is_adaptive(groups[k])) {
                mark_observed(groups[k]);
            }
        }
    }
    for (size_t i = 0; i < reader->pairs.sources.count; i++) {
        Group *source = reader->pairs.sources.items[i];
        if (source != reader && motion_stage_count(source) == 1) {
            mark_observed(source);
        }
    }
}

void observe_join_sets(Group *reader, Group *source)
{
    if (source->step.staged && motion_is_adaptive(source)) {
        source->step.leader = source->step.leader ? source->step.leader : source;
    }
    reader->step.leader = reader->step.leader ? reader->step.leader : reader;
    Group *a = group_set_leader(reader), *b = source->step.leader ? group_set_leader(source) : a;
    a->step.leader = b->step.leader = a->index < b->index ? a : b;
}

/* A group that no other needs in mid-step follows their paths afterwards, particle by particle. */
static void join_sources(Group *reader, Group *const *groups, size_t count)
{
    for (size_t i = 0; i < reader->pairs.sources.count; i++) {
        observe_join_sets(reader, reader->pairs.sources.items[i]);
    }
    for (size_t i = 0; i < reader->observers.count; i++) {
        const Rule *rule = reader->observers.items[i];
        bool is_needed = reader->step.is_observed || pairs_need_stages(reader) ||
                         reader->is_constrained || rule->has_table;
        if (!is_needed || role_info(rule->role)->returns != RETURNS_VECTOR) {
            continue;
        }
        for (size_t k = 0; k < (rule->compiled ? rule->observations.count : count); k++) {
            observe_join_sets(reader,
                              rule->compiled ? rule->observations.items[k].group : groups[k]);
        }
    }
}

void observe_plan(Group *const *groups, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (groups[i]->step.slots > 0) {
            mark_sources(groups[i], groups, count);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (groups[i]->step.staged && motion_is_adaptive(groups[i])) {
            join_sources(groups[i], groups, count);
        }
    }
}

/* A copy, if it lies in the store, which changes before the last reader is done. */
static Lanes lasting(Block *block, Field field)
{
    Lanes values = block_field(block, field);
    return block->changed & field_bit(field) ? values : lanes_varying(block_copy(block, values));
}

static void record(Block *block, Waypoints *state)
{
    state->time = block->time;
    for (int axis = 0; axis < block->dimensions; axis++) {
        state->position[axis] = lasting(block, position_field(axis));
        state->velocity[axis] = lasting(block, velocity_field(axis));
    }
    block->writable = 0;
}

void observe_start(Block *block)
{
    block->progress.history = block_allocate(block, sizeof(History));
    if (block->progress.history) {
        block->progress.keeps_trajectory = true;
        record(block, &block->progress.history->stages[0]);
        block->progress.history->live = block->live;
        block->progress.history->has_moved = false;
        /* The newborn start at their birth. */
        block->progress.history->stages[0].time =
            block_op2(block, OP_MAX, block->time, block_field(block, FIELD_BIRTH));
    }
}

void observe_phase(Block *block, Phase phase)
{
    History *history = block->progress.history;
    if (history && (int)phase < block->group->step.stages) {
        record(block, &history->stages[phase + 1]);
        /* Other threads read it, and only a failure changes it while they run. */
        if (history->live != block->live) {
            history->live = block->live;
        }
        history->has_moved = (int)phase + 1 == block->group->step.stages;
    } else if (history && phase == PHASE_UPDATE) {
        record(block, &history->updated);
    }
}

static Waypoint coast(Waypoint from, Vec3 acceleration, double time)
{
    double span = time - from.time;
    if (span == 0) {
        return from;
    }
    Vec3 mean = vec3_add_scaled(from.velocity, acceleration, span / 2);
    return (Waypoint){ time, vec3_add_scaled(from.position, mean, span),
                       vec3_add_scaled(from.velocity, acceleration, span) };
}

/* Whether the stages of both are those of one method for one system. */
static bool is_in_lockstep(const Group *reader, const Group *source)
{
    const IntegratorInfo *method = integrator_info(source->integrator);
    return reader->integrator == source->integrator && !method->is_adaptive &&
           source->step.stages > 1 && (reader->motion == source->motion || method->substeps == 0);
}

/* Whether its first stage takes it to the step's end. */
static bool drifts_first(const Group *source)
{
    const IntegratorInfo *method = integrator_info(source->integrator);
    return source->step.stages == 1 ||
           (source->motion == MOTION_DYNAMIC && !method->follows_tableau && method->substeps == 0);
}

/* From its first stage alone, which is all that every reader can count on. */
static Waypoint foresee(const Block *block, size_t lane, double time)
{
    const Waypoints *stages = block->progress.history->stages;
    if (drifts_first(block->group)) {
        return trajectory_at(block, lane, &stages[1], time);
    }
    Waypoint from = waypoint_of(&stages[0], lane, block->dimensions);
    Waypoint next = waypoint_of(&stages[1], lane, block->dimensions);
    Vec3 acceleration =
        vec3_scale(vec3_sub(next.velocity, from.velocity), 1 / (next.time - from.time));
    if (block->group->motion == MOTION_INERTIALESS || next.time == from.time) {
        from.velocity = next.velocity;
        acceleration = vec3(0, 0, 0);
    }
    return coast(from, acceleration, time);
}

bool observe_is_ahead(const Group *source, size_t slot)
{
    return source->world->moving && source->step.is_ahead && slot < source->step.slots;
}

static Waypoint observe(const Group *source, size_t slot, const Group *reader, int phase,
                        double time)
{
    const GroupStep *step = &source->step;
    const Vec3 none = { 0 };
    size_t lane = slot % BLOCK_LANES;
    const Block *block = step->is_observed ? group_kept_block(source, slot) : NULL;
    const History *history = block ? block->progress.history : NULL;
    if (phase == NO_PHASE || !history || !(history->live & lane_bit(lane))) {
        bool is_ahead = phase != NO_PHASE && !history && observe_is_ahead(source, slot);
        Waypoint stored = { is_ahead ? source->world->next_time : world_time(source->world),
                            group_vector(source, FIELD_X, slot),
                            group_vector(source, FIELD_VX, slot) };
        return phase == NO_PHASE || store_get(&source->store, FIELD_PINNED, slot) != 0
                   ? stored
                   : coast(stored, none, time);
    }
    if (step->is_adapting) {
        Waypoint now = { lane_value(block->time, lane), block_vector(block, FIELD_X, lane),
                         block_vector(block, FIELD_VX, lane) };
        return coast(now, none, time);
    }
    if (phase == 0 ||
        (phase < MAX_MOTION_STAGES && phase <= step->stages && is_in_lockstep(reader, source))) {
        return coast(waypoint_of(&history->stages[phase], lane, block->dimensions), none, time);
    }
    if (phase < MAX_MOTION_STAGES && !motion_is_adaptive(source)) {
        return foresee(block, lane, time);
    }
    if (!history->has_moved) {
        return coast(waypoint_of(&history->stages[0], lane, block->dimensions), none, time);
    }
    if (phase == PHASE_EVENTS && time == source->world->next_time) {
        return waypoint_of(&history->updated, lane, block->dimensions);
    }
    return trajectory_at(block, lane, &history->stages[step->stages], time);
}

double observe_field(const Observation *observation, const Group *reader, int phase, double time)
{
    const Group *source = observation->group;
    size_t slot = observation->slot;
    Field field = observation->field;
    if (slot == NO_SLOT) {
        return 0;
    }
    const Store *store = &source->store;
    double birth = store_get(store, FIELD_BIRTH, slot), now = world_time(source->world);
    time = phase == NO_PHASE ? now : time;
    if (field == FIELD_AGE) {
        return fmax(time - birth, 0);
    }
    if (field == FIELD_ROTATION) {
        return store_get(store, FIELD_SPIN, slot) * (time - fmax(birth, fmin(now, time))) +
               store_get(store, field, slot);
    }
    Waypoint point = observe(source, slot, reader, phase, time);
    return field == FIELD_SPEED ? vec3_length(point.velocity)
           : field < FIELD_VX   ? point.position.axis[field - FIELD_X]
                                : point.velocity.axis[field - FIELD_VX];
}

/* The lanes in which the particle reads itself, as in a loop over all. */
static LaneMask own_lanes(const Observation *observation, const Block *reader)
{
    LaneMask lanes = 0;
    if (observation->group != reader->group) {
        return lanes;
    }
    if (!reader->slots) {
        size_t lane = observation->slot - reader->first;
        return lane < reader->count ? lane_bit(lane) : 0;
    }
    for (size_t lane = 0; lane < reader->count; lane++) {
        lanes |= reader->slots[lane] == observation->slot ? lane_bit(lane) : 0;
    }
    return lanes;
}

Lanes observe_lanes(const Observation *observation, Block *reader)
{
    LaneMask own = own_lanes(observation, reader);
    Lanes values = block_constant(
        reader, observe_field(observation, reader->group, reader->phase, reader->time.at[0]));
    if (!reader->time.step && !own) {
        return values;
    }
    double *each = block_copy(reader, values);
    FOR_EACH_LANE (lane, reader->time.step ? reader->live : 0) {
        each[lane] =
            observe_field(observation, reader->group, reader->phase, reader->time.at[lane]);
    }
    FOR_EACH_LANE (lane, own) {
        each[lane] = lane_value(block_field(reader, observation->field), lane);
    }
    return lanes_varying(each);
}

static void fill_table(Rule *rule, const Group *reader, int phase, double time)
{
    for (size_t i = 0; i < rule->observations.count; i++) {
        const Observation *each = &rule->observations.items[i];
        if (each->entry_place) {
            kernel_set_entry(rule->compiled, each->entry_place,
                             observe_field(each, reader, phase, time));
        }
    }
    kernel_refresh(rule->compiled);
    rule->table_phase = phase;
    rule->table_time = time;
}

void observe_prepare(Rule *rule, const Group *reader)
{
    for (size_t i = 0; i < rule->observations.count; i++) {
        Observation *each = &rule->observations.items[i];
        each->slot = store_find(&each->group->store, each->id, each->slot);
    }
    if (rule->has_table) {
        fill_table(rule, reader, NO_PHASE, world_time(reader->world));
    }
}

void observe_fill_tables(const Group *reader, int phase, double time)
{
    for (size_t i = 0; i < reader->observers.count; i++) {
        if (reader->observers.items[i]->has_table) {
            fill_table(reader->observers.items[i], reader, phase, time);
        }
    }
}
