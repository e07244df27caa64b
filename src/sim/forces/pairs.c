#include "sim/forces/pairs.h"

#include "sim/forces/coupling.h"
#include "sim/forces/neighbor_sums.h"
#include "sim/motion/motion.h"
#include "sim/neighbors/list.h"
#include "sim/step/staged.h"
#include "sim/world.h"

void pairs_clear(Pairs *pairs)
{
    for (size_t i = 0; i < pairs->sums.count; i++) {
        neighbor_sums_destroy(pairs->sums.items[i]);
    }
    pairs->couplings.count = pairs->sums.count = pairs->sources.count = 0;
}

void pairs_settle(Pairs *pairs)
{
    for (size_t i = 0; i < pairs->couplings.count; i++) {
        Coupling *coupling = pairs->couplings.items[i];
        ARRAY_ADD(&pairs->sources, coupling->source);
        coupling->law_salt = 0;
        for (size_t k = 0; k < i; k++) {
            const Coupling *earlier = pairs->couplings.items[k];
            coupling->law_salt += earlier->law && earlier->source == coupling->source;
        }
    }
    for (size_t i = 0; i < pairs->sums.count; i++) {
        const NeighborSums *sums = pairs->sums.items[i];
        for (size_t k = 0; sums->is_fresh && k < sums->sources.count; k++) {
            ARRAY_ADD(&pairs->sources, sums->sources.items[k].group);
        }
    }
}

void pairs_free(Group *group)
{
    Pairs *pairs = &group->pairs;
    pairs_clear(pairs);
    ARRAY_FREE(&pairs->couplings);
    ARRAY_FREE(&pairs->sums);
    ARRAY_FREE(&pairs->sources);
    neighbors_free(group, false);
}

static bool refresh_own(Group *group, Error *error)
{
    for (size_t i = 0; group->store.living > 0 && i < group->pairs.sums.count; i++) {
        NeighborSums *sums = group->pairs.sums.items[i];
        if (sums->is_fresh &&
            !(neighbor_sums_prepare(sums, i, error) && neighbor_sums_take(sums, true, error))) {
            return false;
        }
    }
    return true;
}

bool pairs_refresh(Group *group, Error *error)
{
    const Pairs *pairs = &group->pairs;
    if (pairs->is_stepping || group->world->moving) {
        return true;
    }
    for (size_t i = 0; i < pairs->sources.count; i++) {
        if (pairs->sources.items[i] != group && !refresh_own(pairs->sources.items[i], error)) {
            return false;
        }
    }
    return refresh_own(group, error);
}

bool pairs_begin_step(Group *group, Error *error)
{
    Pairs *pairs = &group->pairs;
    pairs->is_stepping = true;
    if (pairs->lists.count > 0) {
        neighbors_free(group, true);
    }
    if (group->store.living == 0) {
        return true;
    }
    for (size_t i = 0; i < pairs->sources.count; i++) {
        Group *source = pairs->sources.items[i];
        source->pairs.is_source |= source != group && source->is_awake;
    }
    for (size_t i = 0; i < pairs->sums.count; i++) {
        NeighborSums *sums = pairs->sums.items[i];
        if (!neighbor_sums_prepare(sums, i, error) ||
            !(sums->is_fresh || neighbor_sums_take(sums, false, error))) {
            return false;
        }
    }
    return true;
}

bool pairs_need_stages(const Group *group)
{
    return group->pairs.sources.count > 0 || group->pairs.is_source || group->touch.is_solved;
}

bool pairs_are_only_links(const Group *group)
{
    const Pairs *pairs = &group->pairs;
    size_t springs = 0;
    for (size_t i = 0; i < pairs->couplings.count; i++) {
        springs += pairs->couplings.items[i]->methods == &LINK_SPRINGS;
    }
    return springs > 0 && springs == pairs->sources.count && !pairs->is_source &&
           !group->touch.is_solved;
}

void pairs_plan_stages(Group *group)
{
    if (!pairs_need_stages(group)) {
        return;
    }
    Links *links = &group->links;
    /* So many would leave hardly a block out. */
    if (!pairs_are_only_links(group) || 4 * links->list.count > group->step.slots) {
        staged_require_all(group);
        return;
    }
    links_settle(links, &group->store);
    staged_require(group, NO_SLOT);
    for (size_t i = 0; i < links->list.count; i++) {
        staged_require(group, links->list.items[i].from_slot);
        staged_require(group, links->list.items[i].to_slot);
    }
}

bool pairs_await_motion(const Group *group)
{
    bool has_fresh_sums = group->pairs.sources.count > group->pairs.couplings.count;
    return has_fresh_sums || group->pairs.is_source || group->touch.is_solved ||
           group->step.reads_acceleration;
}

static void take_fresh_sums(Group *group)
{
    for (size_t i = 0; group->step.staged && i < group->pairs.sums.count; i++) {
        NeighborSums *sums = group->pairs.sums.items[i];
        Error error;
        if (!sums->is_fresh || neighbor_sums_take(sums, false, &error)) {
            continue;
        }
        FOR_EACH_STAGED_BLOCK (block, group) {
            block->worker = group->world->workers;
            block_fail(block, block->live, "%s", error.message);
        }
    }
}

static void sum_forces(Group *group, int stage)
{
    bool feels_forces = group->step.staged && group->motion != MOTION_KINEMATIC;
    for (size_t i = 0; feels_forces && i < group->pairs.couplings.count; i++) {
        coupling_sum(group->pairs.couplings.items[i], stage);
    }
}

void pairs_sum(Group *const *groups, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        take_fresh_sums(groups[i]);
    }
    for (size_t i = 0; i < count; i++) {
        sum_forces(groups[i], STAGE_NONE);
    }
}

static bool has_stage(const Group *group, int stage)
{
    return stage < group->step.stages && !motion_is_adaptive(group);
}

void pairs_before_stage(Group *const *groups, size_t count, int stage)
{
    for (size_t i = 0; i < count; i++) {
        if (has_stage(groups[i], stage)) {
            take_fresh_sums(groups[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (has_stage(groups[i], stage)) {
            sum_forces(groups[i], stage);
        }
    }
}

void pairs_after_motion(Group *const *groups, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        take_fresh_sums(groups[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (groups[i]->motion == MOTION_DYNAMIC && groups[i]->step.reads_acceleration) {
            sum_forces(groups[i], STAGE_NONE);
        }
    }
}

void pairs_finish_motion(Group *group, bool has_moved)
{
    group->pairs.is_stepping = group->pairs.is_source = false;
    group->pairs.has_moved = has_moved && group->step.slots > 0;
}

void pairs_end_step(Group *group)
{
    Pairs *pairs = &group->pairs;
    for (size_t i = 0; pairs->has_moved && i < pairs->couplings.count; i++) {
        Coupling *coupling = pairs->couplings.items[i];
        if (coupling->methods->end_step) {
            coupling->methods->end_step(coupling);
        }
    }
    pairs->has_moved = false;
}

void pairs_foresee_end(Block *block)
{
    const Pairs *pairs = &block->group->pairs;
    for (size_t i = 0; i < pairs->couplings.count; i++) {
        const Coupling *coupling = pairs->couplings.items[i];
        if (coupling->methods->foresee_end) {
            coupling->methods->foresee_end(coupling, block);
        }
    }
}
