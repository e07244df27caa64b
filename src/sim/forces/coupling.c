#include "sim/forces/coupling.h"

#include "sim/motion/motion.h"
#include "sim/step/builder.h"
#include "sim/world.h"

#include <stdio.h>

const char *const COUPLING_SETTING_NAMES[SETTING_END] = {
    "G",         "softening", "theta", "range", "stiffness", "length", "damping",
    "centering", "repulsion", "boost", "pull",  "flow",      "leak",   "decay",
};

static FieldSet fields_read(const Coupling *self, InputSource subject, const Group *group)
{
    return self->methods->reads ? self->methods->reads(self, subject, group) : 0;
}

static bool capture(Coupling *self, bool *changed)
{
    Group *group = self->group, *source = self->source;
    FieldSet own = fields_read(self, INPUT_FIELD, group);
    FieldSet theirs = fields_read(self, INPUT_OTHER_FIELD, source);
    own |= source == group ? theirs : 0;
    return bodies_capture(&self->own, group, (Capture){ .fields = own }, changed) &&
           (source == group || bodies_capture_source(&self->other, source, group, theirs, changed));
}

bool coupling_evaluate_timed(Rule *formula, Group *group, size_t slot, double time, double *value)
{
    Worker *worker = &group->world->workers[0];
    ArenaMark mark = arena_mark(&worker->arena);
    Block block;
    block_gather(&block, group, &slot, 1, worker);
    block.may_interpret = true;
    block.time = block_constant(&block, time);
    *value = rule_run_now(formula, &block).results[0].at[0];
    arena_release(&worker->arena, mark);
    return block.live != 0;
}

static bool read_inputs(Coupling *self)
{
    Group *group = self->group;
    CouplingInputs *inputs = &self->inputs;
    size_t slot = self->has_formulas ? store_next_living(&group->store, 0) : NO_SLOT;
    for (CouplingSetting setting = 0; slot != NO_SLOT && setting < SETTING_END; setting++) {
        if (self->formulas[setting] &&
            !coupling_evaluate_timed(self->formulas[setting], group, slot, bodies_time(group),
                                     &inputs->settings[setting])) {
            return false;
        }
    }
    if (self->methods->reads_links) {
        links_settle(&group->links, &group->store);
        inputs->links_revision = group->links.revision;
    }
    if (self->law) {
        inputs->kernel_serial = self->law->kernel ? *kernel_serial(self->law->kernel) : 0;
        inputs->kernel_revision = self->law->kernel ? kernel_revision(self->law->kernel) : 0;
    }
    inputs->period = period_of(group);
    inputs->dt = group->world->dt;
    return true;
}

static bool sum_if_changed(Coupling *self, int stage)
{
    const World *world = self->group->world;
    bool changed = false;
    if (!capture(self, &changed) ||
        (self->methods->capture && !self->methods->capture(self, stage, &changed))) {
        return false;
    }
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is meant. */
    changed = changed || memcmp(&self->inputs, &self->summed_inputs, sizeof self->inputs) != 0;
    /* A loop that reads each particle's acceleration must not repeat the sum for each. */
    uint64_t asked_at = world->moving ? 0 : world->steps + 1;
    if (!changed && (self->is_timeless || (asked_at && asked_at == self->asked_at))) {
        return true;
    }
    self->summed_inputs = self->inputs;
    self->asked_at = asked_at;
    self->is_timeless = true;
    for (int axis = 0; axis < world->dimensions; axis++) {
        if (!numbers_clear(&self->force[axis], self->own.slots)) {
            return false;
        }
    }
    return self->methods->sum(self);
}

void coupling_sum(Coupling *self, int stage)
{
    World *world = self->group->world;
    ArenaMark mark = arena_mark(&world->step_memory);
    Fault earlier;
    world_take_fault(world, &earlier);
    self->is_void = !read_inputs(self) || !sum_if_changed(self, stage) ||
                    (self->methods->after_sum && !self->methods->after_sum(self));
    self->force_elsewhere = self->is_void ? NAN : 0;
    world_take_fault(world, &self->fault);
    if (self->is_void && !self->fault.happened) {
        self->fault.happened = true;
        fail_memory(&self->fault.error);
    }
    if (self->fault.happened) {
        self->is_timeless = false;
        self->asked_at = 0;
    }
    if (earlier.happened) {
        world_restore_fault(world, &earlier, NULL);
    }
    arena_release(&world->step_memory, mark);
}

bool coupling_check_source(const Group *group, const Group *source, const char *place,
                           const char *option, Error *error)
{
    return source->integrator == group->integrator || source->motion == MOTION_KINEMATIC ||
           fail(error,
                "%s: %s: with: \"%s\" must share the integrator of \"%s\", which is \"%s\", "
                "but has \"%s\"",
                place, option, source->name, group->name, integrator_info(group->integrator)->name,
                integrator_info(source->integrator)->name);
}

static bool prepare(Rule *rule, Error *error)
{
    Coupling *self = (Coupling *)rule;
    Group *group = self->group;
    if (!coupling_check_source(group, self->source, rule->place, "force", error)) {
        return false;
    }
    for (size_t i = 0; self->has_formulas && i < SETTING_END; i++) {
        if (self->formulas[i] &&
            !rule_prepare(self->formulas[i], group, rule->random_key + i, error)) {
            return false;
        }
    }
    if (self->law && !rule_prepare(self->law, group, self->law_salt, error)) {
        return false;
    }
    /* Outside a step, whoever readies the forces is about to read them. */
    if (!group->pairs.is_stepping) {
        coupling_sum(self, STAGE_NONE);
    }
    return true;
}

Lanes coupling_gathered(const Numbers *column, Block *block, double otherwise)
{
    double *values = block_take(block, block->lanes);
    for (size_t lane = 0; lane < block->lanes; lane++) {
        size_t slot = block_slot(block, lane < block->count ? lane : 0);
        values[lane] = slot < column->count ? column->items[slot] : otherwise;
    }
    return lanes_varying(values);
}

static void hand_out(Rule *rule, RuleCall *call)
{
    const Coupling *self = (Coupling *)rule;
    Block *block = call->block;
    LaneMask bad = 0;
    for (int axis = 0; axis < block->dimensions; axis++) {
        call->results[axis] = coupling_force(self, block, axis);
        bad |= block->loops->not_finite(call->results[axis], block->lanes) & call->lanes;
    }
    if (bad && self->fault.happened) {
        block_fail(block, bad, "%s", self->fault.error.message);
    } else if (bad) {
        block_fail(
            block, bad,
            "%s: force: the result is not finite for particle %.0f at t = %.9g (is dt too large?)",
            rule->place, block_id(block, lowest_lane(bad)), self->own.time);
    }
}

/* A copy, since the next stage's sum overwrites the column. */
static IrVec build(Builder *b, const Rule *rule)
{
    IrVec force = { 0 };
    for (int axis = 0; axis < b->dimensions; axis++) {
        force.axis[axis] =
            ir_op1(b->ir, OP_COPY, build_coupling_force(b, (const Coupling *)rule, axis));
    }
    return force;
}

static void free_state(Coupling *self)
{
    if (self->state) {
        self->methods->free_state(self);
    }
    memory_free(self->state);
    self->state = NULL;
}

void coupling_reset(Coupling *self, const CouplingMethods *kind, const char *place)
{
    static const RuleMethods methods = { .prepare = prepare, .run = hand_out, .build = build };
    free_state(self);
    self->methods = kind;
    self->state = kind->state_size > 0 ? memory_new(1, kind->state_size) : NULL;
    self->has_formulas = false;
    for (size_t i = 0; i < SETTING_END; i++) {
        self->has_formulas |= self->formulas[i] != NULL;
    }
    self->rule.methods = &methods;
    self->rule.role = ROLE_FORCE;
    size_t length = strlen(place);
    snprintf(self->rule.place, RULE_PLACE_LENGTH, "%s",
             place + length - size_min(length, RULE_PLACE_LENGTH - 1));
    self->is_timeless = false;
    self->asked_at = 0;
}

void coupling_destroy(Coupling *self)
{
    if (!self) {
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        ARRAY_FREE(&self->force[axis]);
    }
    free_state(self);
    bodies_free(&self->own);
    bodies_free(&self->other);
    memory_free(self);
}
