#include "sim/step/partial.h"

#include "base/warning.h"
#include "sim/contact/flights.h"
#include "sim/motion/motion.h"
#include "sim/step/blocks.h"

/* Gives how many of the slots it has done. Equal ones in a row share a lane. */
static size_t foresee_some(Group *group, const Program *program, const uint64_t *slots,
                           const double *times, size_t count, Waypoint *points)
{
    size_t gathered[BLOCK_LANES] = { slots[0] }, lanes = 1, done = 1;
    for (; done < count && (slots[done] == slots[done - 1] || lanes < BLOCK_LANES); done++) {
        lanes += slots[done] != slots[done - 1];
        gathered[lanes - 1] = slots[done];
    }
    Worker *worker = group->world->workers;
    ArenaMark mark = arena_mark(&worker->arena);
    Block block;
    block_gather(&block, group, gathered, lanes, worker);
    block.may_interpret = true;
    step_begin_block(&block, program);
    block.progress.keeps_trajectory = true;
    for (Phase phase = 0; (int)phase < motion_stage_count(group) && block.live; phase++) {
        program_run_phase(&block, phase);
    }
    trajectory_note_end(&block);
    for (size_t i = 0, lane = 0; i < done; i++) {
        lane += i > 0 && slots[i] != slots[i - 1];
        /* The step itself will report what has failed here. */
        points[i] =
            block.live & lane_bit(lane)
                ? trajectory_at(&block, lane, &block.progress.end, times[i])
                : (Waypoint){ times[i], group_vector(group, FIELD_X, slots[i]), vec3(0, 0, 0) };
    }
    arena_release(&worker->arena, mark);
    return done;
}

bool step_foresee(Group *group, const uint64_t *slots, const double *times, size_t count,
                  Waypoint *points, Error *error)
{
    World *world = group->world;
    world_start_clock(world);
    if (!group_prepare_motion(group, error)) {
        return false;
    }
    Fault earlier;
    world_take_fault(world, &earlier);
    const Program *program = program_ready(group, PROGRAM_SPLIT);
    world->moving = true;
    group->step.impulses = NULL;
    for (size_t i = 0; i < count;) {
        i += foresee_some(group, program, slots + i, times + i, count - i, points + i);
    }
    world->moving = false;
    world->firings.stalls.count = 0;
    world_restore_fault(world, &earlier, NULL);
    return true;
}

typedef struct {
    size_t slots[BLOCK_LANES];
    alignas(CACHE_LINE) double times[BLOCK_LANES];
    size_t count;
} Stopped;

static bool prepare_to_resume(Group *group, Error *error)
{
    group->pairs.is_stepping = true;
    bool prepared = group_prepare(group, error);
    group->pairs.is_stepping = false;
    if (group->pairs.couplings.count > 0) {
        warn_at(group->place,
                "group: after an interrupt, the forces between particles stay as they "
                "were for the rest of the step; use a shorter dt to check the result");
    }
    return prepared;
}

static bool resume_some(Group *group, Stopped *stopped, Error *error)
{
    World *world = group->world;
    if (!prepare_to_resume(group, error)) {
        return false;
    }
    ArenaMark mark = arena_mark(&world->workers->arena);
    BlockImpulses impulses = { 0 };
    Block block;
    block_gather(&block, group, stopped->slots, stopped->count, world->workers);
    block.may_interpret = true;
    step_begin_block(&block, program_ready(group, PROGRAM_RESUMED));
    block.time = lanes_varying(stopped->times);
    block.progress.is_resumed = true;
    group->step.impulses = &impulses;
    world->moving = true;
    for (Phase phase = 0; phase < PHASE_END && block.live; phase++) {
        step_run_phase(&block, phase, 0);
    }
    world->moving = false;
    block_commit(&block);
    /* What lasting contacts give was counted for the whole step at first. */
    impulses_drop(&impulses, NO_SLOT, INFINITY);
    impulses_total(group, 1);
    group->step.impulses = NULL;
    stopped->count = 0;
    arena_release(&world->workers->arena, mark);
    return true;
}

/* Places in the list of firings, which may move as it grows. */
typedef ARRAY(size_t) Order;

/* Each particle sees those that were resumed before it, so threads must not set the order. */
static bool list_interrupts(World *world, size_t first, Order *order)
{
    const SortedFiring *sorted = firings_sort(world);
    bool has_memory = sorted != NULL;
    for (size_t i = 0; has_memory && i < world->firings.list.count; i++) {
        size_t place = (size_t)(sorted[i].firing - world->firings.list.items);
        has_memory =
            place < first || sorted[i].firing->kind != FIRING_INTERRUPT || ARRAY_PUSH(order, place);
    }
    return has_memory;
}

static bool resume_group(Group *group, const Order *order, bool stays, Error *error)
{
    World *world = group->world;
    const Store *store = &group->store;
    Stopped stopped = { .count = 0 };
    for (size_t i = 0; i < order->count; i++) {
        const Firing *firing = &world->firings.list.items[order->items[i]];
        size_t slot = firing->slot;
        if (firing->group != group || !store_is_live(store, slot) ||
            (store->doomed[slot / BLOCK_LANES] & lane_bit(slot % BLOCK_LANES))) {
            continue;
        }
        if (stays) {
            warn_at(firing->event->place,
                    "event: interrupted one particle %d times in a step, so it spends the rest of "
                    "that step where it is; a wall can hold a particle that comes to rest",
                    MOST_INTERRUPTS);
        }
        stopped.slots[stopped.count] = slot;
        stopped.times[stopped.count++] = stays ? world->next_time : firing->hit.time;
        if (stopped.count == BLOCK_LANES && !resume_some(group, &stopped, error)) {
            return false;
        }
    }
    return stopped.count == 0 || resume_some(group, &stopped, error);
}

bool step_resume(World *world, size_t first_firing, bool stays, Error *error)
{
    Clock now = world_clock(world);
    size_t end = world->firings.list.count;
    Fault earlier;
    world_take_fault(world, &earlier);
    world_set_clock(world, world->step_clock);
    Order order = { 0 };
    bool resumed = list_interrupts(world, first_firing, &order) || fail_memory(error);
    for (size_t i = 0; resumed && i < world->groups.count; i++) {
        Group *group = world->groups.items[i];
        resumed = group->watches.count == 0 || resume_group(group, &order, stays, error);
    }
    ARRAY_FREE(&order);
    world_set_clock(world, now);
    resumed = stalls_settle(world, end, resumed ? error : &(Error){ 0 }) && resumed;
    return world_restore_fault(world, &earlier, resumed ? error : NULL) && resumed;
}
