#include "sim/evaluate.h"

enum { BLOCKS_PER_TASK = 32 };

typedef struct {
    Group *group;
    Rule *rule;
    const double *only;
    double *values; /* by slot, or else... */
    Totals *totals; /* ...by block */
    bool *deferred;
} Evaluation;

static void evaluate_block(const Evaluation *job, size_t index, Worker *worker, bool may_interpret)
{
    ArenaMark mark = arena_mark(&worker->arena);
    Block block;
    block_open(&block, job->group, index, worker, &worker->arena);
    block.may_interpret = may_interpret;
    for (size_t lane = 0; job->only && lane < block.count; lane++) {
        block.live &= job->only[block.first + lane] != 0 ? ~(LaneMask)0 : ~lane_bit(lane);
    }
    Lanes result = rule_run_now(job->rule, &block).results[0];
    if (role_info(job->rule->role)->returns == RETURNS_TRUTH) {
        result = block_op2(&block, OP_AND, result, block_constant(&block, 1));
    }
    if (job->totals) {
        block.loops->totals(result, block.live, &job->totals[index]);
    }
    bool is_sound = job->totals && !isnan(job->totals[index].sum);
    LaneMask not_finite = is_sound ? 0 : block.loops->not_finite(result, block.lanes) & block.live;
    FOR_EACH_LANE (lane, not_finite) {
        if (isnan(lane_value(result, lane))) {
            block_fail(&block, lane_bit(lane),
                       "%s: the result is not a number (NaN) for particle %.0f at t = %.9g",
                       job->rule->place, block_id(&block, lane), world_time(job->group->world));
        }
    }
    if (job->values) {
        lanes_copy_chosen(job->values + block.first, result, block.live);
    }
    job->deferred[index] = block.deferred;
    arena_release(&worker->arena, mark);
}

/* A short formula costs less than the call for a block. False if they must be taken one by one. */
static bool total_together(const Evaluation *job, size_t first, Worker *worker)
{
    const Store *store = &job->group->store;
    ArenaMark mark = arena_mark(&worker->arena);
    Block block;
    block_open(&block, job->group, first, worker, &worker->arena);
    const double *values = rule_run_blocks(job->rule, &block);
    for (size_t i = first; values && i < first + MOST_BLOCKS_IN_PLACE; i++) {
        block.loops->totals(lanes_varying(values), store->live[i], &job->totals[i]);
        values = isnan(job->totals[i].sum) ? NULL : values + BLOCK_LANES;
    }
    arena_release(&worker->arena, mark);
    return values != NULL;
}

static void evaluate_blocks(void *context, size_t task, int worker)
{
    const Evaluation *job = context;
    const Store *store = &job->group->store;
    Worker *own = &job->group->world->workers[worker];
    size_t index = task * BLOCKS_PER_TASK,
           end = size_min(index + BLOCKS_PER_TASK, store_blocks(store));
    size_t whole = job->totals && role_info(job->rule->role)->returns != RETURNS_TRUTH &&
                           !job->rule->is_potential
                       ? size_min(end, store->count / BLOCK_LANES)
                       : 0;
    while (index + MOST_BLOCKS_IN_PLACE <= whole && total_together(job, index, own)) {
        index += MOST_BLOCKS_IN_PLACE;
    }
    for (; index < end; index++) {
        evaluate_block(job, index, own, false);
    }
}

static bool evaluate(Evaluation *job, Error *error)
{
    World *world = job->group->world;
    if (!rule_prepare(job->rule, job->group, 0, error) ||
        (!world->moving && rule_may_read_acceleration(job->rule) &&
         !(group_prepare_motion(job->group, error) && touch_measure(job->group, error)))) {
        return false;
    }
    size_t blocks = store_blocks(&job->group->store);
    bool compiled = job->rule->kernel != NULL;
    /* This may be called from a rule in the middle of a step that already has a fault. */
    Fault earlier;
    world_take_fault(world, &earlier);
    if (compiled) {
        pool_run(world->pool, divide_up(blocks, BLOCKS_PER_TASK), evaluate_blocks, job);
    }
    for (size_t index = 0; index < blocks && !(world->workers[0].fault.happened && !compiled);
         index++) {
        if (!compiled || job->deferred[index]) {
            evaluate_block(job, index, &world->workers[0], true);
        }
    }
    return world_restore_fault(world, &earlier, error);
}

double *evaluate_group(Group *group, Rule *rule, const double *only, Error *error)
{
    Evaluation job = { group, rule,
                       only,  memory_zeroed(group->store.count, sizeof(double)),
                       NULL,  memory_zeroed(store_blocks(&group->store), sizeof(bool)) };
    if (!(job.values && job.deferred ? evaluate(&job, error) : fail_memory(error))) {
        memory_free(job.values);
        job.values = NULL;
    }
    memory_free(job.deferred);
    return job.values;
}

/* One by one, so that the sum has the bits of the same loop in Lua. */
static bool total_in_order(Group *group, Rule *rule, Totals *totals, Error *error)
{
    double *values = evaluate_group(group, rule, NULL, error);
    for (size_t slot = 0; values && slot < group->store.count; slot++) {
        if (store_is_live(&group->store, slot)) {
            *totals = totals_join(*totals, (Totals){ values[slot], values[slot], values[slot] });
        }
    }
    memory_free(values);
    return values != NULL;
}

bool evaluate_totals(Group *group, Rule *rule, Totals *totals, Error *error)
{
    size_t blocks = store_blocks(&group->store);
    *totals = NO_TOTALS;
    if (blocks <= BLOCKS_PER_TASK) {
        return total_in_order(group, rule, totals, error);
    }
    Evaluation job = { group, rule, .totals = memory_zeroed(blocks, sizeof(Totals)),
                       .deferred = memory_zeroed(blocks, sizeof(bool)) };
    bool done = job.totals && job.deferred ? evaluate(&job, error) : fail_memory(error);
    for (size_t index = 0; done && index < blocks; index++) {
        *totals = totals_join(*totals, job.totals[index]);
    }
    memory_free(job.totals);
    memory_free(job.deferred);
    return done;
}
