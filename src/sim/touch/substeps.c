/* A heap's substeps, as a list of operations on its chunks.
 *
 * A large heap does not fit in the cache, so several operations go over it together, each a little
 * behind the one that it needs (time skewing; Wonnacott, 2002). Each thread does that within its
 * own segment, less a wedge at each border, and the wedges come afterwards. Every ball still meets
 * the operations in the one order, so neither the skew nor the threads change a bit. */
#include "sim/touch/heap.h"

typedef enum {
    KICK,
    HOLD_JOINTS,
    SOLVE,
    SOLVE_ANCHORS,
    DRIFT,
    SEPARATE,
    KEEP_OUT,
    RELAX,
    RELAX_ANCHORS,
} Operation;

static const Operation SUBSTEP[] = { KICK,        HOLD_JOINTS, SOLVE,        SOLVE_ANCHORS,
                                     HOLD_JOINTS, DRIFT,       SEPARATE,     SEPARATE,
                                     KEEP_OUT,    RELAX,       RELAX_ANCHORS };

/* A segment is so many times as long as the skew, or its wedges would leave threads idle. */
enum { MOST_SKEW = 8, SEGMENT_PER_SKEW = 12 };

/* Operations that go over the heap together. It counts in couples of chunks: an even task has one,
 * and an odd one lies across two. */
typedef struct {
    Heap *heap;
    size_t first, end; /* of the operations of all substeps */
    long skew;         /* those of them that are on batches */
    long couples, segments;
} Wave;

static Operation operation_at(size_t index)
{
    return SUBSTEP[index % COUNT_OF(SUBSTEP)];
}

static bool is_on_batches(Operation operation)
{
    return operation == SOLVE || operation == SEPARATE || operation == RELAX;
}

static double time_after(const Heap *heap, size_t index)
{
    size_t substeps = index / COUNT_OF(SUBSTEP) + 1;
    return heap->solver->from + (double)substeps * heap->substep;
}

static void run_batches(Heap *heap, size_t index, Task *task)
{
    Operation operation = operation_at(index);
    HeapPassKind kind = operation == SOLVE   ? HEAP_SOLVE
                        : operation == RELAX ? HEAP_RELAX
                                             : HEAP_SEPARATE;
    if (operation == SOLVE && index < COUNT_OF(SUBSTEP)) {
        batches_scale_impulses(heap, task, heap->substep);
    }
    bool is_due = task->count > 0 && (task->is_crushed || operation != SEPARATE);
    task->is_crushed =
        is_due && WIDE_CHOOSE(heap_loops)->run(&heap->pass, kind, task->batches, task->count);
}

static void run_chunk(Heap *heap, size_t index, size_t chunk)
{
    const Task *task = &heap->tasks.items[chunk];
    size_t first = chunk * heap->chunk, end = size_min(first + heap->chunk, heap->balls.count);
    switch (operation_at(index)) {
    case KICK:
        WIDE_CHOOSE(heap_loops)
            ->kick(&heap->pass, first, end, heap->substep,
                   index < COUNT_OF(SUBSTEP) ? heap->substep : 1);
        anchors_run(heap, task, HEAP_WARM_START);
        break;
    case SOLVE_ANCHORS:
        anchors_run(heap, task, HEAP_SOLVE);
        break;
    case DRIFT:
        WIDE_CHOOSE(heap_loops)->drift(&heap->pass, first, end, heap->substep);
        break;
    case KEEP_OUT:
        anchors_keep_out(heap, task, time_after(heap, index));
        break;
    case RELAX_ANCHORS:
        anchors_run(heap, task, HEAP_RELAX);
        break;
    default:
        break;
    }
}

/* Takes the couples between two borders, which each operation on batches moves inward by `slope`,
 * unless they are the heap's own ends. */
static void run_between(const Wave *wave, long low, long high, long slope)
{
    Heap *heap = wave->heap;
    long low_slope = low > 0 ? slope : 0, high_slope = high < wave->couples ? slope : 0;
    for (long front = low; front <= high + 2 * wave->skew; front++) {
        long lag = 0;
        for (size_t index = wave->first; index < wave->end; index++) {
            bool has_batches = is_on_batches(operation_at(index));
            long couple = front - lag, first = low + lag * low_slope, end = high - lag * high_slope;
            size_t even = 2 * (size_t)couple;
            if (couple >= first && couple < end && has_batches) {
                run_batches(heap, index, &heap->tasks.items[even]);
            }
            for (size_t i = even; couple >= first && couple < end && !has_batches &&
                                  i < size_min(even + 2, heap->chunks);
                 i++) {
                run_chunk(heap, index, i);
            }
            /* An odd task on a border belongs to the wedge. */
            bool has_odd = slope > 0 ? couple > first && couple < end + (high == wave->couples)
                                     : couple >= first && couple <= end;
            if (has_batches && has_odd && even - 1 < heap->chunks) {
                run_batches(heap, index, &heap->tasks.items[even - 1]);
            }
            lag += has_batches;
        }
    }
}

static long border(const Wave *wave, size_t number)
{
    return (long)number * wave->couples / wave->segments;
}

static void run_segment(void *context, size_t number, int worker)
{
    (void)worker;
    run_between(context, border(context, number), border(context, number + 1), 1);
}

static void run_wedge(void *context, size_t number, int worker)
{
    (void)worker;
    run_between(context, border(context, number + 1), border(context, number + 1), -1);
}

static bool is_any_crushed(const Heap *heap)
{
    bool is_crushed = false;
    for (size_t i = 0; i <= heap->chunks; i++) {
        is_crushed |= heap->tasks.items[i].is_crushed;
    }
    return is_crushed;
}

/* Joints, and the contacts between far chunks, wait for the whole heap. */
void substeps_run(Heap *heap, int substeps)
{
    Solver *solver = heap->solver;
    Pool *pool = solver->world->pool;
    Task *far = &heap->tasks.items[heap->chunks];
    long couples = (long)divide_up(heap->chunks, 2), workers = pool_workers(pool);
    long skew = workers > 1 ? couples / workers / SEGMENT_PER_SKEW : MOST_SKEW;
    skew = far->count > 0 || skew < 1 ? 1 : skew < MOST_SKEW ? skew : MOST_SKEW;
    Wave wave = { heap, .couples = couples,
                  .segments = skew > 1 || workers == 1 ? workers : couples };
    for (size_t count = (size_t)substeps * COUNT_OF(SUBSTEP); wave.first < count;
         wave.first = wave.end) {
        wave.end = wave.first + 1;
        if (operation_at(wave.first) == HOLD_JOINTS) {
            joints_hold_heap(solver, time_after(heap, wave.first), heap->substep);
            continue;
        }
        if (operation_at(wave.first) == SEPARATE && !is_any_crushed(heap)) {
            continue;
        }
        wave.skew = is_on_batches(operation_at(wave.first));
        while (wave.end < count && wave.skew < skew &&
               !(solver->has_joints && operation_at(wave.end) == HOLD_JOINTS)) {
            wave.skew += is_on_batches(operation_at(wave.end++));
        }
        pool_run(pool, (size_t)wave.segments, run_segment, &wave);
        pool_run(pool, wave.skew > 0 ? (size_t)wave.segments - 1 : 0, run_wedge, &wave);
        if (is_on_batches(operation_at(wave.end - 1))) {
            run_batches(heap, wave.end - 1, far);
        }
    }
}
