/* Crowded islands, by substeps of soft contacts with warm starting and relaxation (Catto, Solver2D,
 * 2024). Contacts that are not yet closed have rows too, so that nothing tunnels.
 *
 * The balls come in the order of the broad phase's grid, and are cut into chunks. A task has the
 * contacts within one chunk and with the next, coloured into batches for the vector loops
 * (batches.c). Even tasks run before odd ones, so the order is the same on any number of threads.
 * Contacts with what cannot move are few; they are rigid, and go last (anchors.c). */
#pragma once

#include "sim/touch/heap_loops.h"
#include "sim/touch/solver.h"

enum { LEAST_CHUNK = 512 };

/* A contact that closes in this step. */
typedef struct {
    uint32_t candidate, lane; /* among its task's batches */
    double parting, time, bounce;
    Vec3 incoming[2], positions[2];
} Arrival;

/* A candidate between two of the heap's balls. */
typedef struct {
    uint32_t candidate, places[2];
} Pairing;

typedef struct {
    uint32_t first, end; /* of its pairings */
    Batch *batches;
    size_t count, capacity;
    ARRAY(uint8_t) colors;
    Indices kept; /* for each member: how many forces it adds, and then where the next one goes */
    ARRAY(Arrival) arrivals;
    Indices anchors; /* of its chunk's balls */
    Strain strain;
    bool is_crushed; /* as the last pass has found */
    bool has_failed;
} Task;

/* A contact with a wall, or with a ball that cannot move. */
typedef struct {
    uint32_t candidate;
    Ball *free;
    double side; /* 1 if the free ball is the candidate's first, else -1 */
    bool is_track;
    Meeting meeting;
    Vec3 shift; /* of the free ball, when that was taken */
    Material material;
    Load impulse;
    double total;
    Arrival arrival; /* with a `parting` of 0 if it is none */
} Anchor;

/* An island's kinetic energy, and the work of its applied forces. */
typedef struct {
    double before, after, work;
    bool has_leaned, is_exempt; /* the first on an anchor */
} Budget;

struct Heap {
    Solver *solver;
    Indices balls, places;   /* of each other */
    ARRAY(Pairing) pairings; /* by task */
    ARRAY(uint64_t) colors;  /* that each ball's contacts have */
    ARRAY(Quad) quads;       /* behind those of the pass */
    ARRAY(Task) tasks;       /* the last in use has the contacts between far chunks */
    ARRAY(Anchor) anchors;
    ARRAY(Budget) budgets; /* by the place of an island's root */
    ARRAY(bool) strays;    /* by place: a wall may yet have a say in where it ends */
    size_t chunk, chunks;
    double substep;
    HeapPass pass;
};

/* heap.c */
/* A ball's velocity and spin, into the quads and back. */
void heap_put_motion(Heap *heap, const Ball *ball);
void heap_take_motion(const Heap *heap, Ball *ball);
Vec3 heap_shift_of(const Heap *heap, const Ball *ball);
/* Its `parting` is 0 unless the two are about to strike each other. `b` is NULL for an anchor. */
Arrival heap_find_arrival(const Solver *solver, const Meeting *meeting, const Ball *a,
                          const Ball *b, double bounce);
/* The substeps have stopped the two. This gives back what they should have kept, and tells events.
 */
void heap_end_arrival(Solver *solver, const Arrival *arrival, const Meeting *meeting,
                      const uint32_t ends[2], double taken, const Surface *surface);

/* batches.c */
/* Shares the candidates out among the tasks and the anchors. */
bool batches_sort(Heap *heap);
/* Their impulses are forces, until the substep is known. */
void batches_make(Heap *heap, Task *task);
void batches_scale_impulses(const Heap *heap, Task *task, double factor);
/* Makes room among the members' forces for each task to keep its own, which it may then do at once
 * with the others. */
void batches_count_forces(Heap *heap);
void batches_keep_forces(const Heap *heap, Task *task);
void batches_end_arrivals(const Heap *heap, const Task *task);

/* anchors.c */
bool anchors_add(Heap *heap, uint32_t candidate);
void anchors_begin(Heap *heap);
void anchors_run(Heap *heap, const Task *task, HeapPassKind kind);
/* After the balls have moved on to this time. */
void anchors_keep_out(Heap *heap, const Task *task, double time);
void anchors_end(Heap *heap);

/* substeps.c */
void substeps_run(Heap *heap, int substeps);

/* energy.c. The second comes when the balls have their results. */
bool energy_begin(Heap *heap);
void energy_end(Heap *heap);

/* Without inertia, the last step's forces tell nothing. */
static inline const ContactForce *warm_force(const Candidate *candidate, const Ball *ball)
{
    return ball->group->motion == MOTION_DYNAMIC ? candidate->last : NULL;
}
