#include "sim/express.h"

#include "sim/contact/contacts.h"
#include "sim/express/program.h"

/* Smaller groups would not earn back the making of a program. */
enum { FEWEST_SLOTS = 1024, STEPS_OF_REST = 30 };

/* How far the program has taken a block in this step. */
enum { UNTRIED, FINISHED, HANDED_ON };

/* What it hands on to the phases. */
typedef struct {
    LaneMask left;
    LaneMask counted;            /* those of them whose impulse on the floor is among... */
    double impulses[LANE_GROUP]; /* ...these partial sums */
} Outcome;

struct Express {
    ExpressProgram program;
    uint64_t signature;
    bool has_tried; /* to make a program for it */
    bool is_ready;
    uint64_t store_version;
    int resting_steps;
    ARRAY(uint8_t) progress;
    ARRAY(Outcome) outcomes; /* only those of blocks that were handed on are set */
};

void express_destroy(Express *express)
{
    if (express) {
        express_program_free(&express->program);
        ARRAY_FREE(&express->progress);
        ARRAY_FREE(&express->outcomes);
        memory_free(express);
    }
}

/* Where most blocks need the phases anyway, trying first only adds to the cost. */
static void review(Express *express)
{
    size_t wasted = 0;
    for (size_t i = 0; i < express->progress.count; i++) {
        wasted += express->progress.items[i] == HANDED_ON && express->outcomes.items[i].left != 0;
    }
    express->resting_steps =
        3 * wasted > 2 * express->progress.count ? STEPS_OF_REST : express->resting_steps;
    express->progress.count = 0;
}

/* A program is made only for a shape that has lasted from one step to the next. */
static bool has_program(Express *express, const Group *group)
{
    uint64_t signature = express_signature(group);
    if (signature != express->signature) {
        express_program_free(&express->program);
        express->signature = signature;
        express->has_tried = false;
    } else if (signature && !express->has_tried) {
        express->has_tried = true;
        express_program_make(&express->program, group);
    }
    return express->program.native != NULL;
}

/* A little more, since the curve's values are rounded. */
static double most_growth(const Curve *curve)
{
    double most = curve->points.count > 0 ? 0 : 1;
    for (size_t i = 0; i < curve->points.count; i++) {
        most = fmax(most, curve->points.items[i].value);
    }
    return most * (1 + 1e-9);
}

void express_prepare(Group *group)
{
    const Store *store = &group->store;
    if (!group->express && store->count >= FEWEST_SLOTS && native_is_available()) {
        group->express = memory_zeroed(1, sizeof *group->express);
    }
    Express *express = group->express;
    if (!express) {
        return;
    }
    review(express);
    express->resting_steps -= express->resting_steps > 0;
    express->is_ready = has_program(express, group) && express->resting_steps == 0 &&
                        ARRAY_RESERVE(&express->progress, store_blocks(store) + 1) &&
                        ARRAY_RESERVE(&express->outcomes, store_blocks(store));
    if (express->is_ready) {
        ExpressProgram *program = &express->program;
        express->progress.count = store_blocks(store);
        memset(express->progress.items, UNTRIED, express->progress.count);
        express->store_version = store->version;
        program->start = world_time(group->world);
        program->end = world_next_time(group->world);
        program->most_growth = most_growth(&group->over_life[CURVE_SCALE]);
        mirrors_apply(&program->mirrors, native_uniforms(program->native));
    }
}

/* In the order in which the phases would add them. */
static void sum_impulses(double impulses[BLOCK_LANES], LaneMask live, Outcome *outcome)
{
    double sums[LANE_GROUP] = { 0 };
    FOR_EACH_LANE (lane, ~live) {
        impulses[lane] = 0;
    }
    FOR_EACH_LANE (lane, outcome->left) {
        outcome->counted |= impulses[lane] != 0 ? lane_bit(lane) : 0;
    }
    for (size_t first = 0; first < BLOCK_LANES; first += LANE_GROUP) {
#pragma GCC unroll 8
        for (size_t i = 0; i < LANE_GROUP; i++) {
            sums[i] += impulses[first + i];
        }
    }
    memcpy(outcome->impulses, sums, sizeof sums);
}

static uint8_t run_program(const ExpressProgram *program, Store *store, size_t index, void *scratch,
                           Outcome *outcome)
{
    double *columns[FIELD_STORED_LIMIT + 1];
    alignas(CACHE_LINE) double impulses[BLOCK_LANES];
    LaneMask masks[NATIVE_MASKS];
    for (size_t i = 0; i < program->columns.count; i++) {
        columns[i] = store->columns.items[program->columns.items[i]].values + index * BLOCK_LANES;
    }
    columns[program->columns.count] = impulses;
    native_run(program->native, columns, scratch, masks);
    if (!(masks[EXPRESS_LEFT] | masks[EXPRESS_KILLED]) && !program->floor) {
        return FINISHED;
    }
    LaneMask live = store->live[index], left = live & masks[EXPRESS_LEFT];
    store->doomed[index] |= live & masks[EXPRESS_KILLED] & ~left;
    if (!left && !program->floor) {
        return FINISHED;
    }
    *outcome = (Outcome){ .left = left };
    if (program->floor) {
        sum_impulses(impulses, live, outcome);
    }
    return HANDED_ON;
}

bool express_finishes(Group *group, size_t index, Worker *worker, double *impulses)
{
    Express *express = group->express;
    /* The newborn fly only a part of the step. And an interpreted rule of another group may have
     * changed the store since the step began. */
    if (!express || !express->is_ready || express->store_version != group->store.version ||
        (index + 1) * BLOCK_LANES > size_min(group->step.newborn, group->step.slots) ||
        express->progress.items[index] != UNTRIED) {
        return false;
    }
    ArenaMark mark = arena_mark(&worker->arena);
    void *scratch = arena_take(&worker->arena, native_scratch_size(express->program.native));
    if (scratch) {
        express->progress.items[index] = run_program(&express->program, &group->store, index,
                                                     scratch, &express->outcomes.items[index]);
    }
    arena_release(&worker->arena, mark);
    const Outcome *outcome = &express->outcomes.items[index];
    if (express->progress.items[index] == HANDED_ON && !outcome->left) {
        double *total = &impulses[express->program.floor - group->surfaces.items], sum = *total;
        for (size_t i = 0; i < LANE_GROUP; i++) {
            sum += outcome->impulses[i];
        }
        *total = sum;
        express->progress.items[index] = FINISHED;
    }
    return express->progress.items[index] == FINISHED;
}

bool express_hand_on(Block *block)
{
    const Express *express = block->group->express;
    size_t index = block->first / BLOCK_LANES;
    if (!express || index >= express->progress.count ||
        express->progress.items[index] != HANDED_ON) {
        return false;
    }
    const Outcome *outcome = &express->outcomes.items[index];
    block->live &= outcome->left;
    block->is_partial = true;
    if (express->program.floor) {
        contacts_credit(block, express->program.floor, outcome->impulses, outcome->counted);
    }
    return true;
}
