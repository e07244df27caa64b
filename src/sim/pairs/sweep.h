/* Finds the pairs of particles that are nearer than a range, and hands them on in batches.
 *
 * Within one group each pair comes once. The work is cut into tasks by the positions alone, and
 * two tasks that run at once never meet the same entry. So a visitor may add to sums for both
 * ends of a pair, and each sum grows in the same order on any number of threads. */
#pragma once

#include "sim/pairs/grid.h"

typedef struct Sweep Sweep;

enum { PAIR_BATCH_ROOM = BLOCK_LANES + LANE_GROUP };

typedef struct {
    /* a is an entry of the targets, and b one of the sources. */
    alignas(CACHE_LINE) uint64_t a[PAIR_BATCH_ROOM], b[PAIR_BATCH_ROOM];
    double apart[3][PAIR_BATCH_ROOM]; /* from a to b */
    double distance[PAIR_BATCH_ROOM];
    size_t count; /* at most BLOCK_LANES */
    Sweep *sweep;
    size_t task;
    Worker *worker;
    bool may_interpret;
} PairBatch;

struct Sweep {
    const Bodies *own, *other; /* the same within one group */
    double range;
    bool skips_coincident;
    void (*visit)(PairBatch *batch);
    void *context;

    /* These are set by sweep_prepare. */
    Grid grid;
    GridEntries targets; /* the grid's entries, within one group */
    size_t tasks;
    size_t *task_starts;
    bool is_cramped; /* the range reaches more than one image of a particle */
};

/* Uses the world's step memory; false when that fails. Neither group may be empty. */
bool sweep_prepare(Sweep *sweep, Period period);
/* With `may_interpret` it runs on the calling thread alone. */
void sweep_run(Sweep *sweep, bool may_interpret);

/* The vector loop that searches a task's entries. It leaves squared distances in the batch, and
 * calls sweep_flush whenever it holds a block's worth. */
typedef struct {
    void (*search)(PairBatch *batch, size_t begin, size_t end);
} SweepLoops;

WIDE_DECLARE(const SweepLoops, sweep_loops);

/* Visits up to BLOCK_LANES of the pairs, moves the rest to the front, and gives their number. */
size_t sweep_flush(PairBatch *batch, size_t count);
