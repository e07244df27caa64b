/* Neighbour lists (Verlet, 1967): for each target, the particles that were within a range and a
 * skin of it when the list was made. A list is kept until they may have closed in by the skin.
 *
 * It checks that by geometry alone, so pokes, births, compaction and rewinding need tell it
 * nothing. Its age shows in the order of its entries and in those that are out of range, and no
 * result may depend on either. */
#pragma once

#include "sim/neighbors/bodies.h"
#include "sim/neighbors/grid.h"

/* A chunk is LANE_GROUP targets, one in each lane. Its row k has the k-th neighbour of each. */
enum { CHUNKS_PER_TASK = 32, BLOCK_ROWS = BLOCK_LANES / LANE_GROUP };
/* Two blocks hold a whole chunk of a usual liquid in 2D. */
enum { BATCH_LANES = 2 * BLOCK_LANES, BATCH_ROWS = BATCH_LANES / LANE_GROUP };

typedef struct {
    const Bodies *own, *other; /* the same within one group; each has some that live */
    double range;
    bool is_fresh; /* the order of the entries must follow from the positions alone */
    /* Columns by slot that come with the sources' points: as many as make four numbers, or NULL. */
    const double *carried[2];
} NeighborQuery;

typedef struct {
    GridEntries entries; /* as they stood when the list was made */
    size_t slots;        /* that the group had then */
    /* Where they stand now, folded: x and y for each entry, and if they are wide two numbers more,
     * so that one load fetches all. Those are z in 3D, and what is carried. The dead are at NaN, as
     * is the entry after the last, which pads rows. */
    double *points;
    uint64_t placing; /* of the bodies that they were taken from */
    bool are_wide;
    double moved; /* see follow */
} NeighborSide;

typedef struct {
    ARRAY(uint32_t) rows;
    uint32_t ends[CHUNKS_PER_TASK]; /* of each chunk's rows */
    size_t chunks;                  /* that are kept; the others are searched each time */
    double moved;                   /* the square of the longest way that an entry has come */
    size_t living;
} NeighborTask;

typedef struct NeighborList {
    NeighborQuery query; /* the latest */
    const Group *source;
    Grid grid;
    NeighborSide targets, sources;
    double reach;        /* the range and the skin; 0 while it holds nothing */
    double search_reach; /* a little more, for rounding */
    ARRAY(NeighborTask) tasks;
    Arena memory;

    /* What the next skin is chosen by. */
    double greatest_range, closed_in;
    size_t moves, passes;
    uint64_t step; /* of its last use */
} NeighborList;

/* One of the targets' group's lists, true for the particles as they stand, until the next call.
 * For the main thread. NULL when out of memory. */
NeighborList *neighbors_ready(NeighborQuery query);
/* Frees the group's lists: all, or those that have long gone unused. */
void neighbors_free(Group *group, bool only_idle);

static inline bool neighbors_are_wide(const NeighborList *list)
{
    return list->grid.dimensions == 3 || list->query.carried[0];
}

static inline size_t neighbors_task_count(const NeighborList *list)
{
    return divide_up(list->targets.entries.count, (size_t)CHUNKS_PER_TASK * LANE_GROUP);
}

typedef struct {
    const NeighborList *list;
    Worker *worker; /* what is taken from its arena lasts for this chunk */
    size_t task;
    size_t first; /* the entry of the targets in lane 0 */
    size_t row_count;
    const uint32_t *rows; /* of the sources' places */
} NeighborChunk;

typedef void NeighborVisitor(void *context, const NeighborChunk *chunk);

/* Visits one task's chunks that have rows, in order. Tasks may run at once. False when out of
 * memory. */
bool neighbors_visit(NeighborList *list, size_t task, Worker *worker, NeighborVisitor *visit,
                     void *context);

/* For a lane that is in range. */
static inline size_t chunk_target_slot(const NeighborChunk *chunk, size_t lane)
{
    return chunk->list->targets.entries.slots[chunk->first + lane % LANE_GROUP];
}

static inline size_t chunk_source_slot(const NeighborChunk *chunk, size_t row, size_t lane)
{
    return chunk->list->sources.entries.slots[chunk->rows[row * LANE_GROUP + lane] / ENTRY_PLACES];
}

/* Up to BATCH_ROWS rows of a chunk, as lanes. */
typedef struct {
    /* A lane that is out of range, or padding, has the range itself. */
    alignas(CACHE_LINE) double distance[BATCH_LANES];
    double apart[4][BATCH_LANES]; /* to the source's nearest image; then what that carries */
    double own[2][BATCH_LANES];   /* what the target carries, if it is of the sources' group */
} Separations;

typedef struct {
    /* Writes the points of some entries, and gives how many of them live. `moved` is as a task's.
     */
    size_t (*follow)(const NeighborList *list, const NeighborSide *side, const Bodies *bodies,
                     size_t first, size_t end, double *moved);
    /* Writes only what they carry. */
    void (*carry)(const NeighborList *list, size_t first, size_t end);
    /* It writes up to three rows more. */
    void (*interleave)(uint32_t *const found[LANE_GROUP], size_t row_count, uint32_t *rows);
    void (*measure)(const NeighborChunk *chunk, size_t row, size_t count, Separations *out);
    /* The two numbers that a plane has at each place in some rows. */
    void (*gather)(const double *plane, const uint32_t *rows, size_t count, double *first,
                   double *second);
    /* The targets' values from a column by slot, again for each row of a batch. */
    void (*repeat)(const NeighborChunk *chunk, const double *column, double *out);
} NeighborLoops;

WIDE_DECLARE(const NeighborLoops, neighbor_loops);
