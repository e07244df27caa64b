#include "sim/group.h"

#include "base/random.h"
#include "sim/constraint/constraint.h"
#include "sim/contact/contacts.h"
#include "sim/world.h"

Group *group_create(World *world, const char *name)
{
    Group *group = memory_zeroed(1, sizeof *group);
    if (!group) {
        return NULL;
    }
    *group = (Group){ .world = world, .index = world->groups.count, .contact_scale = 1 };
    group->name = memory_copy_text(name);
    if (!group->name || !store_init(&group->store, world->dimensions) ||
        !ARRAY_RESERVE(&world->awake, group->index + 1) ||
        !ARRAY_RESERVE(&world->sleep_changes, group->index + 1) ||
        !ARRAY_PUSH(&world->groups, group)) {
        group_destroy(group);
        return NULL;
    }
    world_wake(group);
    return group;
}

void group_destroy(Group *group)
{
    programs_free(group);
    broad_phase_free(&group->broad_phase);
    nearest_free(&group->nearest);
    store_free(&group->store);
    links_free(&group->links);
    pairs_free(group);
    ARRAY_FREE(&group->point_masses);
    touch_free(&group->touch);
    ARRAY_FREE(&group->forces);
    ARRAY_FREE(&group->magnets);
    ARRAY_FREE(&group->watches);
    ARRAY_FREE(&group->walls);
    ARRAY_FREE(&group->deflectors);
    ARRAY_FREE(&group->emitters.all);
    ARRAY_FREE(&group->emitters.active);
    ARRAY_FREE(&group->surfaces);
    ARRAY_FREE(&group->observers);
    memory_free(group->radau);
    for (int i = 0; i < CURVE_END; i++) {
        curve_free(&group->over_life[i]);
    }
    for (size_t i = 0; i < group->staged.count; i++) {
        arena_free(&group->staged.items[i].arena);
    }
    ARRAY_FREE(&group->staged);
    memory_free(group->shades.values);
    memory_free(group->name);
    memory_free(group);
}

static bool prepare_rule(Group *group, Rule *rule, uint64_t salt, Error *error)
{
    if (rule && !rule_prepare(rule, group, salt, error)) {
        return false;
    }
    if (rule && !rule->methods->run) {
        group->step.interprets |= !rule->kernel;
        group->step.reads_acceleration |=
            role_reads_acceleration(rule->role) && rule_may_read_acceleration(rule);
        if (role_observes(rule->role) && (rule->observations.count > 0 || !rule->compiled)) {
            ARRAY_ADD(&group->observers, rule);
        }
    }
    return true;
}

bool group_prepare_motion(Group *group, Error *error)
{
    group->step.interprets = group->step.reads_acceleration = false;
    group->revision++;
    group->observers.count = 0;
    if (!pairs_refresh(group, error)) {
        return false;
    }
    for (size_t i = 0; i < group->forces.count; i++) {
        if (!prepare_rule(group, group->forces.items[i].rule, i, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < group->magnets.count; i++) {
        if (!prepare_rule(group, group->magnets.items[i], i, error)) {
            return false;
        }
    }
    if (group->motion == MOTION_KINEMATIC && !prepare_rule(group, group->path, 0, error)) {
        return false;
    }
    /* Outside a step, whoever readies the forces is about to read them. */
    return (contacts_prepare(group) || fail_memory(error)) &&
           constraints_measure(group->world, group, error);
}

bool group_prepare(Group *group, Error *error)
{
    if (!group_prepare_motion(group, error) || !prepare_rule(group, group->update, 0, error)) {
        return false;
    }
    for (size_t i = 0; i < group->deflectors.count; i++) {
        if (!prepare_rule(group, group->deflectors.items[i], i, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < group->watches.count; i++) {
        const Watch *watch = &group->watches.items[i];
        if (watch->event->enabled && !prepare_rule(group, watch->condition, i, error)) {
            return false;
        }
        /* An interrupted step goes on with the last sums, so those must always be of its end. */
        group->step.reads_acceleration |=
            watch->event->enabled && watch->event->interrupts && group->pairs.couplings.count > 0;
    }
    for (int i = 0; i < CURVE_END; i++) {
        if (group->over_life[i].kernel) {
            kernel_compile_hot(group->over_life[i].kernel);
        }
    }
    return true;
}

RandomStream group_spawn_stream(const Group *group)
{
    return (RandomStream){ random_key_of_text(group->world->seed, group->name), group->spawned };
}

bool group_spawn(Group *group, const SpawnSpec *spec, size_t count, Error *error)
{
    if (!spawn(group, spec, count, group_spawn_stream(group), error)) {
        return false;
    }
    group->spawned += count;
    group->has_unsettled = true;
    return true;
}

bool group_poke(Group *group, size_t slot, Field field, double value)
{
    Block *pending = group_pending_block(group, slot);
    if (pending && (pending->changed & field_bit(field))) {
        block_writable(pending, field)[slot % BLOCK_LANES] = value;
    }
    return store_set(&group->store, field, slot, value);
}
