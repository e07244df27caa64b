#include "sim/neighbors/pair_sum.h"

#include "base/platform/interrupt.h"
#include "sim/neighbors/list.h"
#include "sim/neighbors/pair_program.h"
#include "sim/neighbors/total.h"
#include "sim/world.h"

#include <stdatomic.h>

enum { ENTRIES_PER_RUN = 4096 };

typedef struct {
    const PairSum *sum;
    NeighborList *list;
    const NeighborLoops *loops;
    const TotalLoops *totals;
    int dimensions;
    size_t width;

    const Kernel *kernel; /* NULL if a rule is interpreted */
    size_t batch_rows;
    PairEnd ends[2];
    /* The first varying fields of b are carried by its point. The others are here, by entry and two
     * to a plane. */
    double *planes[FIELD_END / 2 + 1];
    size_t plane_count, carried;

    bool may_interpret;
    uint32_t *deferred; /* by task: a bit for each chunk that needs the interpreter */
    atomic_bool lacks_memory;
    bool is_abandoned; /* the interpreter has raised an error, which it would only repeat */
} Job;

FieldSet pair_sum_reads(const Rule *rule, InputSource subject, const Group *group)
{
    FieldSet fields = rule->kernel ? 0 : first_lanes(group->store.columns.count);
    for (size_t i = 0; rule->kernel && i < rule->inputs.count; i++) {
        RuleInput input = rule->inputs.items[i];
        if (input.source == subject && input.index < FIELD_STORED_LIMIT &&
            kernel_reads_input(rule->kernel, i)) {
            fields |= field_bit((Field)input.index);
        }
    }
    return fields;
}

bool pair_sum_is_timeless(const Rule *rule)
{
    for (size_t i = 0; rule->kernel && i < rule->inputs.count; i++) {
        RuleInput input = rule->inputs.items[i];
        bool is_derived = input.source != INPUT_NUMBER && input.index >= FIELD_STORED_LIMIT;
        if ((is_derived || input.source == INPUT_RANDOM_KEY) &&
            kernel_reads_input(rule->kernel, i)) {
            return false;
        }
    }
    return rule->kernel != NULL;
}

/* The compiled way. */

/* An age, or the growth that follows from it. `at` is NULL when out of memory. */
static Lanes derive(const Bodies *bodies, Field field, double time)
{
    Group *group = bodies->group;
    Worker *worker = group->world->workers;
    double *values = scratch_take(&group->world->step_memory, bodies->slots, sizeof *values);
    size_t step = LANE_GROUP;
    for (size_t first = 0; values && step && first < bodies->slots; first += BLOCK_LANES) {
        ArenaMark mark = arena_mark(&worker->arena);
        Block block;
        block_open(&block, group, first / BLOCK_LANES, worker, &worker->arena);
        block.live = first_lanes(block.count);
        block.time = block_constant(&block, time);
        Lanes lanes = block_field(&block, field);
        step = lanes.step;
        memcpy(values + first, lanes.at,
               (step ? size_min(block.count, bodies->slots - first) : 1) * sizeof *values);
        arena_release(&worker->arena, mark);
    }
    return (Lanes){ values, step };
}

static bool read_end(PairEnd *end, const PairSum *sum, InputSource subject)
{
    const Bodies *bodies = subject == INPUT_FIELD ? sum->own : sum->other;
    for (Rule *const *rule = sum->rules; rule < sum->rules + sum->rule_count; rule++) {
        for (size_t i = 0; i < (*rule)->inputs.count; i++) {
            RuleInput input = (*rule)->inputs.items[i];
            if (input.source != subject || !kernel_reads_input((*rule)->kernel, i) ||
                end->values[input.index].at) {
                continue;
            }
            Lanes *values = &end->values[input.index];
            *values = input.index < FIELD_STORED_LIMIT
                          ? (Lanes){ bodies->columns[input.index].copy.items,
                                     bodies->columns[input.index].step * LANE_GROUP }
                          : derive(bodies, (Field)input.index, sum->own->time);
            if (!values->at) {
                return false;
            }
            if (values->step) {
                end->varying[end->varying_count++] = (uint8_t)input.index;
            }
        }
    }
    return true;
}

static void fill_planes(void *context, size_t run, int worker)
{
    (void)worker;
    const Job *job = context;
    const NeighborSide *side = &job->list->sources;
    const PairEnd *b = &job->ends[END_B];
    size_t end = size_min((run + 1) * ENTRIES_PER_RUN, side->entries.count);
    size_t last_slot = job->sum->other->slots - 1;
    for (size_t i = job->carried; i < b->varying_count; i++) {
        double *to = job->planes[(i - job->carried) / 2] + (i - job->carried) % 2;
        const double *from = b->values[b->varying[i]].at;
        for (size_t entry = run * ENTRIES_PER_RUN; entry < end; entry++) {
            to[2 * entry] = from[size_min(side->entries.slots[entry], last_slot)];
        }
    }
}

static bool read_ends(Job *job, NeighborQuery *query)
{
    const PairEnd *b = &job->ends[END_B];
    if (!read_end(&job->ends[END_A], job->sum, INPUT_FIELD) ||
        !read_end(&job->ends[END_B], job->sum, INPUT_OTHER_FIELD)) {
        return false;
    }
    job->carried = size_min(b->varying_count, 4 - (size_t)job->dimensions);
    for (size_t i = 0; i < job->carried; i++) {
        query->carried[i] = b->values[b->varying[i]].at;
    }
    return true;
}

static bool compile(Job *job)
{
    World *world = job->sum->own->group->world;
    size_t count = job->list->sources.entries.count;
    job->plane_count = divide_up(job->ends[END_B].varying_count - job->carried, 2);
    for (size_t i = 0; i < job->plane_count; i++) {
        job->planes[i] = scratch_take(&world->step_memory, count + 1, 2 * sizeof(double));
        if (!job->planes[i]) {
            return false;
        }
        job->planes[i][2 * count] = job->planes[i][2 * count + 1] = 0;
    }
    if (job->plane_count > 0) {
        pool_run(world->pool, divide_up(count, ENTRIES_PER_RUN), fill_planes, job);
    }
    job->kernel = pair_program_ready(job->sum, job->ends);
    job->batch_rows = kernel_most_blocks_in_place(job->kernel) > 1 ? BATCH_ROWS : BLOCK_ROWS;
    return true;
}

/* What one task works with. */
typedef struct {
    Separations separations;
    double beyond[LANE_GROUP]; /* which the kernel may read */
    Job *job;
    double *columns[4 + 2 * FIELD_END + FIELD_STORED_LIMIT + 1]; /* the kernel's */
    double **outputs;
    double *a_fields, *b_fields; /* BATCH_LANES for each; the second has two for each plane */
    const double
        *repeated[FIELD_END]; /* the columns of those of a's fields that it does not carry */
    size_t repeated_count;
    void *scratch;
} Task;

static bool open_task(Task *task, Arena *arena)
{
    const Job *job = task->job;
    size_t a_count = job->ends[END_A].varying_count, count = 0;
    task->a_fields = scratch_take(arena, (a_count + 2 * job->plane_count) * BATCH_LANES, 8);
    task->scratch = scratch_take(arena, kernel_in_place_scratch_size(job->kernel), 1);
    if (!task->a_fields || !task->scratch) {
        return false;
    }
    memset(&task->separations, 0, sizeof task->separations);
    memset(task->beyond, 0, sizeof task->beyond);
    task->b_fields = task->a_fields + a_count * BATCH_LANES;
    task->columns[count++] = task->separations.distance;
    for (int axis = 0; axis < job->dimensions; axis++) {
        task->columns[count++] = task->separations.apart[axis];
    }
    const PairEnd *a = &job->ends[END_A], *b = &job->ends[END_B];
    task->repeated_count = 0;
    for (size_t i = 0; i < a_count; i++) {
        const uint8_t *carried = memchr(b->varying, a->varying[i], job->carried);
        if (carried && job->sum->own == job->sum->other) {
            task->columns[count++] = task->separations.own[carried - b->varying];
        } else {
            task->columns[count++] = task->a_fields + task->repeated_count * BATCH_LANES;
            task->repeated[task->repeated_count++] = a->values[a->varying[i]].at;
        }
    }
    for (size_t i = 0; i < b->varying_count; i++) {
        task->columns[count++] = i < job->carried
                                     ? task->separations.apart[(size_t)job->dimensions + i]
                                     : task->b_fields + (i - job->carried) * BATCH_LANES;
    }
    task->outputs = task->columns + count;
    return true;
}

/* `terms` has the chunk's rows for each column in turn. False if a loop takes very long. */
static bool run_compiled(Task *task, const NeighborChunk *chunk, double *terms)
{
    const Job *job = task->job;
    static const LaneMask all[] = { ~(LaneMask)0, ~(LaneMask)0 };
    for (size_t i = 0; i < task->repeated_count; i++) {
        job->loops->repeat(chunk, task->repeated[i], task->a_fields + i * BATCH_LANES);
    }
    for (size_t row = 0; row < chunk->row_count; row += job->batch_rows) {
        size_t count = size_min(chunk->row_count - row, job->batch_rows),
               lanes = count * LANE_GROUP;
        job->loops->measure(chunk, row, count, &task->separations);
        for (size_t i = 0; i < job->plane_count; i++) {
            double *first = task->b_fields + 2 * i * BATCH_LANES;
            job->loops->gather(job->planes[i], chunk->rows + row * LANE_GROUP, count, first,
                               first + BATCH_LANES);
        }
        for (size_t i = 0; i < job->width; i++) {
            task->outputs[i] = terms + (i * chunk->row_count + row) * LANE_GROUP;
        }
        if (kernel_run_in_place(job->kernel, task->columns, lanes, all, NULL, task->scratch) !=
            lanes) {
            return false;
        }
    }
    return true;
}

/* The careful way, which runs each rule by itself: for the interpreter, and to report failures. */

/* Some rows of a chunk, as two blocks whose living lanes are the pairs in range. */
typedef struct {
    Separations separations;
    Block ends[2];
    size_t slots[2][BLOCK_LANES];
    LaneMask in_range;
} Batch;

static void open_end(Batch *batch, const Job *job, int end, size_t lanes, Worker *worker)
{
    const Bodies *bodies = end == END_A ? job->sum->own : job->sum->other;
    Block *block = &batch->ends[end];
    block_gather(block, bodies->group, batch->slots[end], lanes, worker);
    block->may_interpret = job->may_interpret;
    block->time = block_constant(block, job->sum->own->time);
    FOR_EACH_LANE (field, bodies->fields) {
        const BodyColumn *column = &bodies->columns[field];
        if (column->step) {
            block_set(block, (Field)field,
                      block_gathered(block, lanes_varying(column->copy.items)));
        }
    }
}

static void open_batch(Batch *batch, const Job *job, const NeighborChunk *chunk, size_t row)
{
    size_t count = size_min(chunk->row_count - row, BLOCK_ROWS), lanes = count * LANE_GROUP;
    job->loops->measure(chunk, row, count, &batch->separations);
    batch->in_range = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        double distance = batch->separations.distance[lane];
        bool counts = distance < job->sum->range && (distance > 0 || job->sum->kind >= SUM_ENERGY);
        batch->in_range |= counts ? lane_bit(lane) : 0;
        batch->slots[END_A][lane] = counts ? chunk_target_slot(chunk, lane) : 0;
        batch->slots[END_B][lane] = counts ? chunk_source_slot(chunk, row, lane) : 0;
    }
    open_end(batch, job, END_A, lanes, chunk->worker);
    open_end(batch, job, END_B, lanes, chunk->worker);
}

/* These round as pair_program.c's write_terms does. */
static void set_terms(const Job *job, const Rule *rule, const RuleCall *call, size_t lane,
                      double terms[3])
{
    bool is_vector = rule->role == ROLE_PAIR_VECTOR;
    double distance = lane_value(call->numbers[0], lane);
    Vec3 apart = lanes_vector(call->numbers + 1, lane, job->dimensions);
    Vec3 value = is_vector ? lanes_vector(call->results, lane, job->dimensions)
                           : vec3(lane_value(call->results[0], lane), 0, 0);
    if (job->sum->kind == SUM_ENERGY) {
        value.x = lane_value(call->results[1], lane);
    } else if (job->sum->kind == SUM_VIRIAL) {
        value.x = is_vector ? -vec3_dot(value, apart) : value.x * distance;
    } else if (job->sum->kind == SUM_FORCE && !is_vector) {
        value = vec3_scale(apart, value.x / -distance);
    }
    memcpy(terms, value.axis, sizeof value.axis);
}

/* Gives the lanes that have failed. `stride` is from one column of terms to the next. */
static LaneMask run_rule(Job *job, Rule *rule, Batch *batch, double *terms, size_t stride)
{
    Block *block = &batch->ends[END_A];
    const Separations *separations = &batch->separations;
    block->live = batch->in_range;
    RuleCall call = { block, &batch->ends[END_B], block->live,
                      .numbers = { lanes_varying(separations->distance) } };
    for (int axis = 0; axis < 3; axis++) {
        call.numbers[1 + axis] =
            axis < job->dimensions ? lanes_varying(separations->apart[axis]) : lanes_zero();
    }
    rule_run(rule, &call);
    if (job->may_interpret && block->live != batch->in_range) {
        job->is_abandoned = true;
    }
    size_t columns = job->sum->kind == SUM_FORCE ? job->width : 1;
    FOR_EACH_LANE (lane, block->deferred ? 0 : block->live) {
        double values[3], distance = separations->distance[lane];
        set_terms(job, rule, &call, lane, values);
        for (size_t i = 0; i < columns; i++) {
            /* A neighbour at the very same place has no direction, so 0 / 0 is to be expected. */
            if (fabs(values[i]) < GREATEST_TERM) {
                terms[i * stride + lane] = values[i];
            } else if (distance > 0 && (block->live & lane_bit(lane))) {
                block_fail(block, lane_bit(lane),
                           "%s: %s: the result is not finite (%s) for particles %.0f and %.0f at "
                           "r = %.9g, t = %.9g",
                           rule->place, role_info(rule->role)->name,
                           isnan(lane_value(call.results[0], lane)) ? "NaN" : "infinite",
                           block_id(block, lane), block_id(call.other, lane), distance,
                           block->time.at[0]);
            }
        }
    }
    return batch->in_range & ~block->live;
}

/* False if it needs the interpreter, and may not use it. */
static bool run_carefully(Job *job, const NeighborChunk *chunk, double *terms, bool *has_failed)
{
    size_t stride = chunk->row_count * LANE_GROUP;
    memset(terms, 0, job->width * stride * sizeof *terms);
    bool is_deferred = false;
    for (size_t row = 0; row < chunk->row_count && !is_deferred; row += BLOCK_ROWS) {
        ArenaMark mark = arena_mark(&chunk->worker->arena);
        Batch batch;
        open_batch(&batch, job, chunk, row);
        for (size_t i = 0; i < job->sum->rule_count && !is_deferred && !job->is_abandoned; i++) {
            LaneMask failed = run_rule(job, job->sum->rules[i], &batch,
                                       terms + i * stride + row * LANE_GROUP, stride);
            FOR_EACH_LANE (lane, failed) {
                has_failed[lane % LANE_GROUP] = true;
            }
            is_deferred = batch.ends[END_A].deferred;
        }
        arena_release(&chunk->worker->arena, mark);
    }
    return !is_deferred;
}

/* Both ways. */

/* What a scene reads as a number gets every bit of a lone term back. */
static bool total(const Job *job, const double *terms, size_t rows, double totals[][LANE_GROUP])
{
    if (job->sum->kind == SUM_FORCE) {
        return job->totals->total_vector(terms, rows, job->dimensions, totals);
    }
    bool is_finite = true;
    for (size_t i = 0; is_finite && i < job->width; i++) {
        is_finite = job->totals->total_precise(terms + i * rows * LANE_GROUP, rows, totals[i]);
    }
    return is_finite;
}

static void visit(void *context, const NeighborChunk *chunk)
{
    Task *task = context;
    Job *job = task->job;
    uint32_t bit = 1U << chunk->first / LANE_GROUP % CHUNKS_PER_TASK;
    bool is_second_try = job->may_interpret && job->kernel;
    if ((is_second_try && !(job->deferred[chunk->task] & bit)) || job->is_abandoned ||
        interrupt_should_cancel()) {
        return;
    }
    size_t rows = chunk->row_count;
    double *terms = scratch_take(&chunk->worker->arena, job->width * rows * LANE_GROUP, 8);
    if (!terms) {
        job->lacks_memory = true;
        return;
    }
    alignas(CACHE_LINE) double totals[FIELD_STORED_LIMIT][LANE_GROUP];
    const uint32_t *slots = job->list->targets.entries.slots + chunk->first;
    size_t count = size_min(job->list->targets.entries.count - chunk->first, LANE_GROUP);
    size_t known = job->sum->own->slots;
    /* Neighbours in space lie anywhere in the columns. */
    for (size_t i = 0; i < job->width; i++) {
        const double *column = job->sum->results[i];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANE_GROUP; lane++) {
            __builtin_prefetch(column + slots[lane], 1);
        }
    }
    if (job->may_interpret || !run_compiled(task, chunk, terms) ||
        !total(job, terms, rows, totals)) {
        bool has_failed[LANE_GROUP] = { 0 };
        if (!run_carefully(job, chunk, terms, has_failed)) {
            job->deferred[chunk->task] |= bit;
            return;
        }
        total(job, terms, rows, totals);
        for (size_t lane = 0; lane < LANE_GROUP; lane++) {
            totals[0][lane] = has_failed[lane] ? NAN : totals[0][lane];
        }
    }
    for (size_t i = 0; i < job->width; i++) {
        double *column = job->sum->results[i];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANE_GROUP; lane++) {
            if (lane < count && slots[lane] < known) {
                column[slots[lane]] += totals[i][lane];
            }
        }
    }
}

static void run_task(void *context, size_t index, int worker_index)
{
    Job *job = context;
    Worker *worker = &job->sum->own->group->world->workers[worker_index];
    ArenaMark mark = arena_mark(&worker->arena);
    Task task;
    task.job = job;
    if (!interrupt_should_cancel() && !((job->may_interpret || open_task(&task, &worker->arena)) &&
                                        neighbors_visit(job->list, index, worker, visit, &task))) {
        job->lacks_memory = true;
    }
    arena_release(&worker->arena, mark);
}

bool pair_sum_run(PairSum *sum)
{
    sum->has_interpreted = false;
    if (sum->own->living == 0 || sum->other->living == 0 || sum->range == 0) {
        return true;
    }
    for (size_t i = 0; i < sum->rule_count; i++) {
        sum->has_interpreted |= !sum->rules[i]->kernel;
    }
    World *world = sum->own->group->world;
    /* A function that is not compiled may have side effects, which show the order of its calls. */
    NeighborQuery query = { sum->own, sum->other, sum->range, .is_fresh = sum->has_interpreted };
    Job job = { sum,
                NULL,
                WIDE_CHOOSE(neighbor_loops),
                WIDE_CHOOSE(total_loops),
                world->dimensions,
                .width = pair_sum_width(sum) };
    job.list = sum->has_interpreted || read_ends(&job, &query) ? neighbors_ready(query) : NULL;
    size_t tasks = job.list ? neighbors_task_count(job.list) : 0;
    job.deferred = scratch_take(&world->step_memory, tasks, sizeof *job.deferred);
    if (!job.list || !job.deferred || !(sum->has_interpreted || compile(&job))) {
        return false;
    }
    memset(job.deferred, 0, tasks * sizeof *job.deferred);
    if (job.kernel) {
        pool_run(world->pool, tasks, run_task, &job);
    }
    job.may_interpret = true;
    for (size_t task = 0; task < tasks && !job.is_abandoned; task++) {
        if (!job.kernel || job.deferred[task]) {
            sum->has_interpreted = true;
            run_task(&job, task, 0);
        }
    }
    for (size_t slot = 0; job.is_abandoned && slot < sum->own->slots; slot++) {
        sum->results[0][slot] = NAN;
    }
    return !job.lacks_memory;
}
