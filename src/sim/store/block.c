#include "sim/store/block.h"

#include "sim/world.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Field by field, since clearing `values` would cost more than a small group's whole step. */
static void begin(Block *block, Group *group, size_t count, Worker *worker, Arena *arena)
{
    const World *world = group->world;
    block->group = group;
    block->store = &group->store;
    block->dimensions = world->dimensions;
    block->loops = world->loops;
    block->worker = worker;
    block->arena = arena;
    block->first = 0;
    block->slots = NULL;
    block->count = count;
    block->lanes = round_up(count, LANE_GROUP);
    block->live = first_lanes(count);
    block->killed = 0;
    block->is_partial = block->may_interpret = block->deferred = false;
    block->time = lanes_shared(&world->now);
    block->start = lanes_shared(&world->now);
    block->dt = lanes_zero();
    block->is_native = true;
    block->phase = NO_PHASE;
    block->progress.keeps_trajectory = block->progress.is_resumed = block->progress.has_moved =
        false;
    block->progress.history = NULL;
    block->progress.impulses = NULL;
    block->progress.stopped = NULL;
    block->progress.knotted = 0;
    block->progress.firings = NULL;
    block->progress.turned = NULL;
    block->changed = block->writable = 0;
}

void block_open(Block *block, Group *group, size_t index, Worker *worker, Arena *arena)
{
    size_t first = index * BLOCK_LANES;
    begin(block, group, size_min(group->store.count - first, BLOCK_LANES), worker, arena);
    block->first = first;
    block->live = group->store.live[index];
}

void block_gather(Block *block, Group *group, const size_t *slots, size_t count, Worker *worker)
{
    begin(block, group, count, worker, &worker->arena);
    block->slots = slots;
}

void block_open_start(Block *block, const Block *of)
{
    begin(block, of->group, of->count, of->worker, of->arena);
    block->first = of->first;
    block->slots = of->slots;
    block->live = of->live;
    block->may_interpret = of->may_interpret;
    block->time = block->start = of->start;
    block->phase = PHASE_ON_PATH;
}

void block_share_fate(Block *block, const Block *view)
{
    block->live &= view->live;
    block->is_partial |= view->is_partial;
    block->deferred |= view->deferred;
}

/* Picks lanes out of values that belong to another block. */
static Lanes block_pick(Block *block, Lanes values, const uint8_t *lanes)
{
    if (!values.step) {
        return values;
    }
    double *picked = block_take(block, block->lanes);
    for (size_t lane = 0; lane < block->lanes; lane++) {
        picked[lane] = values.at[lanes[lane < block->count ? lane : 0]];
    }
    return lanes_varying(picked);
}

void block_extract(Block *block, Block *from, const uint8_t *lanes, size_t count)
{
    block_gather(block, from->group, NULL, count, from->worker);
    size_t *slots = arena_take(block->arena, block->lanes * sizeof *slots);
    if (!slots) {
        block->first = block_slot(from, 0) & ~(size_t)(BLOCK_LANES - 1);
        block_fail(block, block->live, "out of memory");
        block->count = block->lanes = 0;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        slots[i] = block_slot(from, lanes[i]);
    }
    block->slots = slots;
    block->may_interpret = from->may_interpret;
    block->phase = from->phase;
    block->time = block_pick(block, from->time, lanes);
    FOR_EACH_LANE (field, from->changed) {
        block_set(block, (Field)field, block_pick(block, from->values[field], lanes));
    }
}

static void commit_column(const Block *block, double *column, Lanes values)
{
    if (block->slots) {
        FOR_EACH_LANE (lane, block->live) {
            column[block->slots[lane]] = lane_value(values, lane);
        }
    } else if (values.step && !block->is_partial) {
        memcpy(column + block->first, values.at, block->count * sizeof *column);
    } else {
        lanes_copy_chosen(column + block->first, values, block->live);
    }
}

void block_commit(const Block *block)
{
    Store *store = &block->group->store;
    if (block->deferred) {
        return;
    }
    if (block->progress.stopped) {
        block_commit(block->progress.stopped);
    }
    FOR_EACH_LANE (field, block->live ? block->changed : 0) {
        commit_column(block, store->columns.items[field].values, block->values[field]);
    }
    FOR_EACH_LANE (lane, block->changed & LIFESPAN_FIELDS ? block->live : 0) {
        store_note_write(store, block->changed, block_slot(block, lane) / BLOCK_LANES);
    }
    FOR_EACH_LANE (lane, block->killed & block->live) {
        size_t slot = block_slot(block, lane);
        store->doomed[slot / BLOCK_LANES] |= lane_bit(slot % BLOCK_LANES);
    }
    if (block->progress.firings) {
        firings_commit(block);
    }
}

Lanes block_gathered(Block *block, Lanes column)
{
    double *values = block_take(block, block->lanes);
    for (size_t lane = 0; lane < block->lanes; lane++) {
        values[lane] = column.at[block->slots[lane < block->count ? lane : 0]];
    }
    return lanes_varying(values);
}

void block_set_lanes(Block *block, Field field, Lanes values, LaneMask lanes)
{
    if (lanes == block->live) {
        block_set(block, field, values);
        return;
    }
    double *mixed = block_copy(block, block_field(block, field));
    FOR_EACH_LANE (lane, lanes) {
        mixed[lane] = lane_value(values, lane);
    }
    block_set(block, field, lanes_varying(mixed));
}

double *block_writable(Block *block, Field field)
{
    if (!(block->writable & field_bit(field))) {
        block_set(block, field, lanes_varying(block_copy(block, block_field(block, field))));
        block->writable |= field_bit(field);
    }
    return (double *)block->values[field].at;
}

void *block_allocate(Block *block, size_t size)
{
    void *memory = arena_take(block->arena, round_up(size, CACHE_LINE));
    if (!memory) {
        block_fail(block, block->live, "out of memory");
    }
    return memory;
}

double *block_copy(Block *block, Lanes values)
{
    double *copy = block_take(block, block->lanes);
    block->loops->ops[OP_COPY](copy, (Lanes[OP_MAX_OPERANDS]){ values }, block->lanes);
    return copy;
}

bool block_run_kernel(Block *block, const Kernel *kernel, size_t map, LaneMask lanes,
                      KernelRun *run)
{
    run->lanes = block->lanes;
    run->live = lanes;
    run->results = block->arena;
    run->scratch = &block->worker->arena;
    RunResult result = kernel_run(kernel, map, run);
    block->is_native &= result == RAN_NATIVE;
    if (result == RAN_OUT_OF_MEMORY) {
        block_fail(block, block->live, "out of memory");
    }
    return result == RAN_NATIVE || result == RAN_VM;
}

void block_fail(Block *block, LaneMask lanes, const char *format, ...)
{
    lanes &= block->live;
    if (!lanes) {
        return;
    }
    block->live &= ~lanes;
    block->is_partial = true;
    Fault *fault = &block->worker->fault;
    double id = block_id(block, lowest_lane(lanes));
    if (!fault->happened || id < fault->id) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(fault->error.message, sizeof fault->error.message, format, arguments);
        va_end(arguments);
        fault->happened = true;
        fault->id = id;
    }
}

void block_defer(Block *block)
{
    block->deferred = true;
    block->live = 0;
}
