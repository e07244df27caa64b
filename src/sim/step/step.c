/* A block is either fused or staged. Staged ones go first, so whatever the interpreter reads from
 * the store is still as at the step's start. */
#include "sim/step/step.h"

#include "base/platform/interrupt.h"
#include "kernel/native/native.h"
#include "sim/constraint/constraint.h"
#include "sim/contact/flights.h"
#include "sim/forces/coupling.h"
#include "sim/motion/motion.h"
#include "sim/step/blocks.h"
#include "sim/step/fused.h"
#include "sim/step/observe.h"
#include "sim/step/staged.h"
#include "sim/world.h"

#include <stdio.h>

static bool plan(Group *group, Error *error)
{
    GroupStep *step = &group->step;
    step->slots = group->store.living > 0 ? group->store.count : 0;
    step->impulses = NULL;
    step->stages_all = step->is_ahead = false;
    if (step->slots == 0) {
        return true;
    }
    if (!group_prepare(group, error)) {
        return false;
    }
    Arena *memory = &group->world->step_memory;
    size_t blocks = blocks_in_step(group);
    if (group->surfaces.count > 0) {
        step->impulses = arena_take(memory, blocks * sizeof *step->impulses);
        if (!step->impulses) {
            return fail_memory(error);
        }
        for (size_t i = 0; i < blocks; i++) {
            step->impulses[i].slid = step->impulses[i].first = step->impulses[i].end = 0;
        }
    }
    if (step->interprets) {
        staged_require_all(group);
    }
    group->world->interprets |= step->interprets;
    /* Which blocks are staged is yet to be found. */
    step->ranks = arena_take(memory, blocks * sizeof *step->ranks);
    step->deferred = arena_take(memory, blocks * sizeof *step->deferred);
    step->exits = arena_take(memory, blocks * sizeof *step->exits);
    step->batches = arena_take(memory, blocks * sizeof *step->batches);
    return (step->ranks && step->deferred && step->exits && step->batches) || fail_memory(error);
}

static void move_groups(World *world, Group *const *groups, size_t count, bool any_staged)
{
    for (int i = 0; i < world->worker_count; i++) {
        world->workers[i].impulses.count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        world->particle_steps += groups[i]->step.living = groups[i]->store.living;
    }
    if (any_staged) {
        world->is_staging = true;
        staged_advance(groups, count);
        world->is_staging = false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!groups[i]->step.stages_all && groups[i]->step.slots > 0) {
            groups[i]->step.is_ahead = true;
            fused_step(groups[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (groups[i]->step.staged) {
            groups[i]->step.is_ahead = true;
            staged_finish(groups[i]);
        }
        if (groups[i]->step.impulses) {
            impulses_total(groups[i], blocks_in_step(groups[i]));
        }
    }
}

bool step_begin(World *world, Error *error)
{
    world_update_sleep(world);
    for (size_t i = 0; i < world->awake.count; i++) {
        world->awake.items[i]->step.is_observed = world->awake.items[i]->step.is_ahead = false;
    }
    for (size_t i = 0; i < world->awake.count; i++) {
        Group *group = world->awake.items[i];
        group->step.newborn = group->store.count;
        Error cause;
        if (group->emitters.active.count > 0 && !emitters_run(group, &cause)) {
            return fail(error, "%s: emitter: %s", group->place, cause.message);
        }
    }
    return true;
}

bool step_advance(World *world, Error *error)
{
    /* Those that an emitter's `init` has woken take their places. */
    world_update_sleep(world);
    /* No group may be made while the world is moving, so this list stays put. */
    Group *const *groups = world->awake.items;
    size_t count = world->awake.count;
    bool any_staged = false, is_followed = true;
    arena_reset(&world->step_memory);
    world->interprets = false;
    world_start_clock(world);
    bool planned = (!world->constraints || constraints_begin_step(world, error)) &&
                   touch_plan(groups, count, error);
    for (size_t i = 0; planned && i < count; i++) {
        planned = pairs_begin_step(groups[i], error);
    }
    for (size_t i = 0; planned && i < count; i++) {
        planned = plan(groups[i], error);
    }
    for (size_t i = 0; planned && i < count; i++) {
        pairs_plan_stages(groups[i]);
    }
    if (planned && world->constraints) {
        constraints_require_stages(world);
    }
    if (planned) {
        observe_plan(groups, count);
    }
    if (planned && world->constraints) {
        constraints_plan_stages(world);
    }
    for (size_t i = 0; planned && i < count; i++) {
        any_staged |= groups[i]->step.staged;
        planned = !groups[i]->step.staged || staged_open(groups[i]) || fail_memory(error);
    }
    if (planned) {
        world->moving = true;
        audit_step(groups, count);
        move_groups(world, groups, count, any_staged);
        world->moving = false;
        if (world->grids.list.count > 0) {
            grids_take_deposits(world);
        }
        world_set_steps(world, world->steps + 1);
        is_followed = world->firings.stalls.count == 0 || stalls_settle(world, 0, error);
    }
    for (size_t i = 0; i < count; i++) {
        groups[i]->step.staged = false;
        groups[i]->step.leader = NULL;
        pairs_finish_motion(groups[i], planned);
    }
    if (world->constraints) {
        constraints_end_step(world);
    }
    Fault fault;
    world_take_fault(world, &fault);
    if (interrupt_has_cancelled()) {
        return fail(error, "interrupted");
    }
    return planned && (!fault.happened || fail(error, "%s", fault.error.message)) && is_followed;
}

void step_end(World *world)
{
    for (size_t i = 0; i < world->awake.count; i++) {
        Group *group = world->awake.items[i];
        size_t slots = group->store.count;
        store_bury_doomed(&group->store);
        pairs_end_step(group);
        store_compact(&group->store, world->pool);
        if (group->store.count < slots) {
            links_settle(&group->links, &group->store);
        }
    }
}

static bool is_source_of_force(const Group *group)
{
    bool found = false;
    for (size_t i = 0; i < group->world->groups.count; i++) {
        const Pairs *pairs = &group->world->groups.items[i]->pairs;
        for (size_t k = 0; k < pairs->sources.count; k++) {
            found |= pairs->sources.items[k] == group;
        }
    }
    return found;
}

static bool reads_table_of_particles(const Group *group)
{
    bool found = false;
    for (size_t i = 0; i < group->observers.count; i++) {
        found |= group->observers.items[i]->has_table;
    }
    return found;
}

bool step_describe(Group *group, char text[STEP_DESCRIPTION_SIZE], Error *error)
{
    if (!group_prepare(group, error)) {
        return false;
    }
    audit_group(group);
    const Program *fused = program_ready(group, PROGRAM_FUSED);
    if (!fused) {
        return fail_memory(error);
    }
    const char *target = native_target_name(), *how = "in one loop";
    if ((pairs_need_stages(group) && !pairs_are_only_links(group)) || is_source_of_force(group) ||
        group->touch.collides) {
        how = "stage by stage, since particles act on each other";
    } else if (reads_table_of_particles(group)) {
        how = "stage by stage, since a function picks among many other particles";
    } else if (touch_is_needed(group)) {
        how = "stage by stage, since they can roll or a wall turns";
    } else if (group->is_constrained) {
        how = "stage by stage where constraints hold its particles";
    } else if (pairs_are_only_links(group)) {
        how = "stage by stage where springs link its particles";
    } else if (motion_is_adaptive(group)) {
        how = "with steps of its own for each particle";
    } else if (fused->always_exits) {
        how = "but one particle at a time, since a track holds them";
    }
    if (group->step.interprets) {
        snprintf(text, STEP_DESCRIPTION_SIZE,
                 "in the interpreter, since a function is not compiled");
    } else if (fused->is_native) {
        snprintf(text, STEP_DESCRIPTION_SIZE, "native (%s), %s", target, how);
    } else {
        snprintf(text, STEP_DESCRIPTION_SIZE, "in the block VM, since %s",
                 target ? "the system refuses memory for native code"
                        : "there is no native code for this instruction set");
    }
    return true;
}
