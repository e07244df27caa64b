#include "sim/step/staged.h"

#include "sim/constraint/constraint.h"
#include "sim/forces/coupling.h"
#include "sim/motion/adaptive.h"
#include "sim/motion/motion.h"
#include "sim/neighbors/bodies.h"
#include "sim/step/blocks.h"
#include "sim/step/observe.h"
#include "sim/world.h"

#include <stddef.h>

enum { MOST_PREFETCHED = 12 << 10 };
/* A smaller group is not worth two programs. */
enum { FEWEST_BLOCKS_FOR_PART = 8 };

typedef struct Job Job;

struct Job {
    Group *group;
    Phase phase;
    /* False if the block needs the interpreter, and was left so that it can be run again. */
    bool (*run)(const Job *job, size_t index, Worker *worker, bool may_interpret);
};

/* A block is read in one burst, which the processor's own prefetching does not foresee. */
__attribute__((always_inline)) static inline void prefetch_stored(const Store *store, size_t index)
{
    static const Field usual[] = { FIELD_X,  FIELD_Y,  FIELD_Z,       FIELD_VX,
                                   FIELD_VY, FIELD_VZ, FIELD_LIFETIME };
    for (size_t i = 0; index < store_blocks(store) && i < COUNT_OF(usual); i++) {
        const double *values = store->columns.items[usual[i]].values;
        if (values) {
            memory_prefetch(values + index * BLOCK_LANES, BLOCK_LANES * sizeof *values);
        }
    }
}

__attribute__((always_inline)) static inline void prefetch_couplings(const Group *group,
                                                                     size_t first)
{
    for (size_t i = 0; i < group->pairs.couplings.count; i++) {
        const Numbers *force = group->pairs.couplings.items[i]->force;
        for (int axis = 0; axis < 3 && first + BLOCK_LANES <= force[axis].count; axis++) {
            memory_prefetch(force[axis].items + first, BLOCK_LANES * sizeof(double));
        }
    }
}

/* For the two blocks after this one, unless another thread may have them. A kept block's
 * values lie where they did in the step before, in its arena's last chunk. */
__attribute__((always_inline)) static inline void prefetch_kept(const Group *group, size_t index)
{
    size_t end = size_min(round_up(index + 1, BLOCKS_PER_RUN), group->step.staged_count);
    const StagedBlock *staged = &group->staged.items[index];
    if (index + 2 < end) {
        memory_prefetch(&staged[2], offsetof(StagedBlock, block.values[FIELD_VZ + 1]));
    }
    if (index + 1 < end) {
        prefetch_stored(&group->store, staged[1].block.first / BLOCK_LANES);
        ArenaMark top = staged[1].last_top;
        memory_prefetch(top.chunk,
                        size_min((uintptr_t)top.next - (uintptr_t)top.chunk, MOST_PREFETCHED));
        prefetch_couplings(group, staged[1].block.first);
    }
}

/* All but the values of the fields that it has not changed, which are most of its size. */
static void copy_block(Block *to, const Block *from)
{
    memcpy(to, from, offsetof(Block, values));
    FOR_EACH_LANE (field, from->changed) {
        to->values[field] = from->values[field];
    }
}

static bool run_kept(Block *block, Phase phase, Worker *worker, bool may_interpret)
{
    /* An interpreted rule may have killed some from outside. */
    block->live &= block->group->store.live[block->first / BLOCK_LANES];
    if (!block->live) {
        return true;
    }
    block->worker = worker;
    block->may_interpret = may_interpret;
    Block before;
    if (!may_interpret) {
        copy_block(&before, block);
    }
    step_run_phase(block, phase, block->first / BLOCK_LANES);
    bool done = may_interpret || !block->deferred;
    if (!done) {
        copy_block(block, &before);
    }
    return done;
}

static bool run_staged(const Job *job, size_t index, Worker *worker, bool may_interpret)
{
    prefetch_kept(job->group, index);
    Block *block = &job->group->staged.items[index].block;
    bool done = run_kept(block, job->phase, worker, may_interpret);
    if (done && block->progress.history) {
        observe_phase(block, job->phase);
    }
    return done;
}

/* A rule may put off its block, which must then keep what the phases before it have made. */
static bool has_rules_after_motion(const Group *group)
{
    const size_t *starts = group->step.program->phase_starts;
    return starts[PHASE_INTERRUPT] < starts[PHASE_EXPIRE];
}

/* The phases from the job's own on, and the commit. */
static bool finish_staged(const Job *job, size_t index, Worker *worker, bool may_interpret)
{
    const Group *group = job->group;
    StagedBlock *staged = &group->staged.items[index];
    Block *block = &staged->block;
    prefetch_kept(group, index);
    /* The worker's memory is in the cache, and the block's own is not. */
    ArenaMark mark = arena_mark(&worker->arena);
    block->arena = has_rules_after_motion(group) ? &staged->arena : &worker->arena;
    bool done = true;
    const size_t *starts = group->step.program->phase_starts;
    for (Phase phase = size_max(staged->next_phase, job->phase);
         done && starts[phase] < starts[PHASE_END]; phase++) {
        staged->next_phase = phase;
        done = !program_has_phase(group->step.program, phase) ||
               run_kept(block, phase, worker, may_interpret);
    }
    if (done) {
        block_commit(block);
        worker->native_lanes += block->is_native ? count_lanes(block->live) : 0;
    }
    block->arena = &staged->arena;
    arena_release(&worker->arena, mark);
    return done;
}

static void run_blocks(void *context, size_t run, int worker)
{
    const Job *job = context;
    Group *group = job->group;
    size_t end = size_min((run + 1) * BLOCKS_PER_RUN, group->step.staged_count);
    for (size_t index = run * BLOCKS_PER_RUN; index < end; index++) {
        group->step.deferred[index] = !job->run(job, index, &group->world->workers[worker], false);
    }
}

static void run_job(Job job)
{
    Group *group = job.group;
    size_t blocks = group->step.staged_count;
    bool all_here = blocks <= BLOCKS_PER_RUN || (group->step.interprets && job.run == run_staged);
    if (!all_here) {
        pool_run(group->world->pool, divide_up(blocks, BLOCKS_PER_RUN), run_blocks, &job);
    }
    for (size_t index = 0; index < blocks; index++) {
        if (all_here || group->step.deferred[index]) {
            job.run(&job, index, &group->world->workers[0], true);
        }
    }
}

void staged_require_all(Group *group)
{
    group->step.staged = group->step.stages_all = group->step.slots > 0;
}

void staged_require(Group *group, size_t slot)
{
    GroupStep *step = &group->step;
    if (blocks_in_step(group) < FEWEST_BLOCKS_FOR_PART || group->world->interprets ||
        motion_is_adaptive(group)) {
        staged_require_all(group);
        return;
    }
    if (!step->staged) {
        memset(step->ranks, 0, blocks_in_step(group) * sizeof *step->ranks);
        /* The oldest particle tells the group's time. */
        step->ranks[store_next_living(&group->store, 0) / BLOCK_LANES] = 1;
        step->staged = true;
    }
    if (slot < step->slots) {
        step->ranks[slot / BLOCK_LANES] = 1;
    }
}

static void rank_blocks(Group *group)
{
    GroupStep *step = &group->step;
    size_t blocks = blocks_in_step(group);
    uint32_t count = 0;
    for (size_t index = 0; !step->stages_all && index < blocks; index++) {
        count += step->ranks[index];
        step->ranks[index] *= count;
    }
    step->stages_all |= count == blocks;
    step->staged_count = step->stages_all ? blocks : count;
}

bool staged_open(Group *group)
{
    rank_blocks(group);
    while (group->staged.count < group->step.staged_count) {
        if (!ARRAY_PUSH(&group->staged, (StagedBlock){ 0 })) {
            return false;
        }
    }
    const Program *programs[2];
    step_ready_programs(group, PROGRAM_SPLIT, programs);
    StagedBlock *staged = group->staged.items;
    for (size_t index = 0; index < blocks_in_step(group); index++) {
        if (!group_pending_block(group, index * BLOCK_LANES)) {
            continue;
        }
        staged->last_top = arena_mark(&staged->arena);
        arena_reset(&staged->arena);
        staged->next_phase = 0;
        block_open(&staged->block, group, index, &group->world->workers[0], &staged->arena);
        group->world->staged_steps += count_lanes(staged->block.live);
        step_begin_block(&staged->block, programs[index >= first_newborn_block(group)]);
        if (group->step.is_observed) {
            observe_start(&staged->block);
        }
        staged++;
    }
    group->step.stages = motion_stage_count(group);
    bool is_awaited = group->step.interprets || group->step.is_observed || group->step.leader ||
                      group->observers.count > 0 || pairs_await_motion(group) ||
                      group->is_constrained;
    group->step.next_phase = 0;
    group->step.first_free_phase = is_awaited ? PHASE_END : (Phase)(group->step.stages - 1);
    /* Both have the same phases. */
    group->step.program = programs[0] ? programs[0] : programs[1];
    return group->step.program != NULL;
}

/* Through the phases before this one. */
static void advance(Group *group, Phase end)
{
    GroupStep *step = &group->step;
    while (step->staged && step->next_phase < end && step->next_phase < step->first_free_phase) {
        Phase phase = step->next_phase++;
        bool is_noted = step->is_observed && ((int)phase < step->stages || phase == PHASE_UPDATE);
        if (program_has_phase(step->program, phase) || is_noted) {
            if (group->observers.count > 0) {
                observe_fill_tables(group, (int)phase, bodies_time(group));
            }
            run_job((Job){ group, phase, run_staged });
        }
    }
}

static void advance_all(Group *const *groups, size_t count, Phase phase)
{
    for (size_t i = 0; i < count; i++) {
        advance(groups[i], phase + 1);
    }
}

void staged_catch_up(Group *group, int phase)
{
    GroupStep *step = &group->step;
    if (group->world->is_staging && !step->staged && step->slots > 0) {
        staged_require_all(group);
        step->is_observed = true;
        step->staged = step->stages_all = step->is_observed = staged_open(group);
    }
    if (group->world->is_staging && !motion_is_adaptive(group)) {
        advance(group, (Phase)phase);
    }
}

/* These go before the others' second stage, which can then follow their paths. */
static void move_adaptive(Group *const *groups, size_t count)
{
    adaptive_move_sets(groups, count);
    for (size_t i = 0; i < count; i++) {
        if (groups[i]->step.is_observed && motion_is_adaptive(groups[i])) {
            advance(groups[i], 2);
        }
    }
}

void staged_advance(Group *const *groups, size_t count)
{
    World *world = groups[0]->world;
    int stages = 0;
    bool is_awaited = false, has_adaptive = false, has_touch = false;
    for (size_t i = 0; i < count; i++) {
        const GroupStep *step = &groups[i]->step;
        has_adaptive |= integrator_info(groups[i]->integrator)->is_adaptive;
        has_touch |= groups[i]->touch.is_solved;
        stages = step->staged && step->stages > stages ? step->stages : stages;
        is_awaited |= step->staged && step->first_free_phase == PHASE_END;
    }
    for (int stage = 0; stage < stages; stage++) {
        pairs_before_stage(groups, count, stage);
        if (world->constraints) {
            constraints_before_stage(world, stage);
        }
        advance_all(groups, count, (Phase)stage);
        if (world->constraints) {
            constraints_after_stage(world, stage);
        }
        if (stage == 0 && has_adaptive) {
            move_adaptive(groups, count);
        }
        if (stage == 0 && has_touch) {
            touch_after_first_stage(groups, count);
        }
    }
    if (world->constraints) {
        constraints_finish_motion(world);
    }
    if (has_touch) {
        touch_after_motion(groups, count);
    }
    if (is_awaited) {
        pairs_after_motion(groups, count);
    }
    if (world->constraints) {
        constraints_after_motion(world);
    }
    for (Phase phase = PHASE_INTERRUPT; is_awaited && phase < PHASE_END; phase++) {
        advance_all(groups, count, phase);
    }
}

void staged_finish(Group *group)
{
    run_job((Job){ group, group->step.first_free_phase, finish_staged });
}
