#include "sim/step/fused.h"

#include "base/platform/interrupt.h"
#include "sim/contact/flights.h"
#include "sim/step/blocks.h"
#include "sim/world.h"

#include <stdatomic.h>

/* A smaller group stays in the cache, where two more columns cost next to nothing. */
enum { FEWEST_BLOCKS_FOR_YOUNG = 8 * BLOCKS_PER_RUN };

typedef struct {
    Group *group;
    const Program *programs[2]; /* without and with newborn lanes */
    const Program *young;       /* NULL if it would read no less */
    size_t blocks, fused_blocks;
    LaneMask *exits;
    atomic_bool has_exits;
    atomic_bool has_long_loop; /* which may be endless, so the other blocks do not wait as long */
    ExitBatch *batches;
} Job;

static void fuse_blocks(Job *job, const Program *program, size_t first, size_t end, Worker *worker)
{
    Group *group = job->group;
    Store *store = &group->store;
    double *columns[2 * FIELD_STORED_LIMIT + SLIDE_OUTPUTS + 1];
    alignas(CACHE_LINE) double slides[SLIDE_OUTPUTS][MOST_BLOCKS_IN_PLACE * BLOCK_LANES];
    ArenaMark mark = arena_mark(&worker->arena);
    void *scratch = program && !program->always_exits
                        ? arena_take(&worker->arena, kernel_in_place_scratch_size(program->kernel))
                        : NULL;
    size_t most = scratch ? kernel_most_blocks_in_place(program->kernel) : 1, others = 0;
    bool is_native = scratch && program->is_native, has_exits = false;
    FieldSet written = scratch ? program->written : 0;
    for (size_t start = first, count; start < end; start += count) {
        bool is_fused = scratch && start < job->fused_blocks &&
                        !atomic_load_explicit(&job->has_long_loop, memory_order_relaxed);
        count = is_fused ? size_min(most, size_min(end, job->fused_blocks) - start) : 1;
        size_t slots = size_min(group->step.slots - start * BLOCK_LANES, count * BLOCK_LANES);
        size_t lanes = round_up(slots, LANE_GROUP), done = 0;
        LaneMask live[MOST_BLOCKS_IN_PLACE], masks[MOST_BLOCKS_IN_PLACE][FUSED_MASKS];
        memcpy(live, store->live + start, count * sizeof *live);
        live[count - 1] &= first_lanes(slots - (count - 1) * BLOCK_LANES);
        memset(masks[0], 0, sizeof masks[0]);
        if (is_fused) {
            size_t i = 0;
            for (; i < program->columns.count; i++) {
                columns[i] =
                    store->columns.items[program->columns.items[i]].values + start * BLOCK_LANES;
            }
            columns[i] = slides[0];
            columns[i + 1] = slides[1];
            done = kernel_run_in_place(program->kernel, columns, lanes, live, masks[0], scratch);
        }
        /* Only a single block can fall short. */
        if (done < lanes) {
            masks[0][FUSED_EXITS] |= live[0] & ~first_lanes(done);
        }
        if (done < lanes && is_fused) {
            job->has_long_loop = true;
        }
        for (size_t i = 0; i < count; i++) {
            LaneMask exits = job->exits[start + i] = masks[i][FUSED_EXITS];
            if (exits || !is_native) {
                has_exits |= exits != 0;
                others += count_lanes(is_native ? exits : live[i]);
            }
            store_note_write(store, written, start + i);
            if (masks[i][FUSED_KILLED]) {
                store->doomed[start + i] |= masks[i][FUSED_KILLED] & ~exits;
            }
            if (masks[i][FUSED_SLIDES]) {
                impulses_sum_slides(group, start + i, masks[i][FUSED_SLIDES],
                                    lanes_varying(slides[0] + i * BLOCK_LANES),
                                    lanes_varying(slides[1] + i * BLOCK_LANES));
            }
        }
    }
    worker->native_lanes -= others;
    if (has_exits) {
        atomic_store_explicit(&job->has_exits, true, memory_order_relaxed);
    }
    arena_release(&worker->arena, mark);
}

/* Leaves out the staged blocks. */
static void fuse_range(Job *job, const Program *program, size_t first, size_t end, Worker *worker)
{
    for (size_t index = first; job->group->step.staged && index < end; index++) {
        if (group_pending_block(job->group, index * BLOCK_LANES)) {
            fuse_blocks(job, program, first, index, worker);
            job->exits[index] = 0;
            worker->native_lanes -= count_lanes(job->group->store.live[index]);
            first = index + 1;
        }
    }
    fuse_blocks(job, program, first, end, worker);
}

static void fuse_run(void *context, size_t run, int worker)
{
    Job *job = context;
    size_t first = run * BLOCKS_PER_RUN, end = size_min(first + BLOCKS_PER_RUN, job->blocks);
    size_t newborn = size_max(first, size_min(first_newborn_block(job->group), end));
    const World *world = job->group->world;
    Worker *own = &world->workers[worker];
    if (interrupt_should_cancel()) {
        job->has_long_loop = true;
    }
    if (first < newborn) {
        bool is_young =
            job->young && newborn < job->blocks &&
            store_none_expires(&job->group->store, first, newborn, world->next_time + world->dt);
        fuse_range(job, is_young ? job->young : job->programs[0], first, newborn, own);
    }
    if (newborn < end) {
        fuse_range(job, job->programs[1], newborn, end, own);
    }
}

static void finish_batch(const Job *job, size_t number, Worker *worker, bool may_interpret)
{
    ExitBatch *batch = &job->batches[number];
    if (interrupt_should_cancel()) {
        batch->deferred = false;
        return;
    }
    size_t slots[BLOCK_LANES], count = 0;
    for (size_t index = batch->first; index < batch->end; index++) {
        FOR_EACH_LANE (lane, job->exits[index]) {
            slots[count++] = index * BLOCK_LANES + lane;
        }
    }
    /* A firing needs its id, which the map has not read. */
    for (size_t i = 0; job->group->watches.count > 0 && i < count; i++) {
        __builtin_prefetch(&job->group->store.columns.items[FIELD_ID].values[slots[i]]);
    }
    ArenaMark mark = arena_mark(&worker->arena);
    Block block;
    block_gather(&block, job->group, slots, count, worker);
    block.may_interpret = may_interpret;
    step_begin_block(&block, job->programs[batch->end > first_newborn_block(job->group)]);
    for (Phase phase = 0; phase < PHASE_END && block.live; phase++) {
        step_run_phase(&block, phase, batch->first);
    }
    block_commit(&block);
    batch->deferred = block.deferred;
    arena_release(&worker->arena, mark);
}

static void finish_batch_task(void *context, size_t number, int worker)
{
    const Job *job = context;
    finish_batch(job, number, &job->group->world->workers[worker], false);
}

static size_t list_batches(Job *job)
{
    size_t count = 0, room = 0;
    for (size_t index = 0; index < job->blocks; index++) {
        size_t lanes = job->exits[index] ? count_lanes(job->exits[index]) : 0;
        /* Impulses add up in the order of the blocks, the staged ones among them. */
        room = group_pending_block(job->group, index * BLOCK_LANES) ? 0 : room;
        if (lanes > room) {
            job->batches[count++].first = index;
            room = BLOCK_LANES;
        }
        if (lanes > 0) {
            job->batches[count - 1].end = index + 1;
            room -= lanes;
        }
    }
    return count;
}

static const Program *ready_young(Group *group, const Program *general)
{
    Store *store = &group->store;
    if (!general || blocks_in_step(group) < FEWEST_BLOCKS_FOR_YOUNG ||
        (general->written & LIFESPAN_FIELDS) || store_all_are(store, FIELD_LIFETIME, INFINITY)) {
        return NULL;
    }
    const Program *young = program_ready(group, PROGRAM_FUSED_YOUNG);
    return young && young->columns.count < general->columns.count && store_reserve_expiries(store)
               ? young
               : NULL;
}

void fused_step(Group *group)
{
    World *world = group->world;
    Job job = { group, .blocks = blocks_in_step(group), .exits = group->step.exits };
    /* An interpreted rule may have added particles, which a vector must not take along. */
    job.fused_blocks = group->store.count > group->step.slots ? job.blocks - 1 : job.blocks;
    step_ready_programs(group, PROGRAM_FUSED, job.programs);
    job.young = ready_young(group, job.programs[0]);
    /* The few that native code does not finish are quicker to count. */
    world->workers[0].native_lanes += group->step.living;
    pool_run(world->pool, divide_up(job.blocks, BLOCKS_PER_RUN), fuse_run, &job);
    if (!job.has_exits) {
        return;
    }
    job.batches = group->step.batches;
    size_t count = list_batches(&job);
    step_ready_programs(group, PROGRAM_SPLIT, job.programs);
    if (count > 1) {
        pool_run(world->pool, count, finish_batch_task, &job);
    }
    for (size_t i = 0; i < count; i++) {
        if (count == 1 || job.batches[i].deferred) {
            finish_batch(&job, i, &world->workers[0], true);
        }
    }
}
