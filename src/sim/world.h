/* A world is the groups of one scene, and its clock. */
#pragma once

#include "base/platform/mutex.h"
#include "sim/events/firings.h"
#include "sim/grid/scalar_grid.h"
#include "sim/grip.h"
#include "sim/group.h"

enum { DEFAULT_PARTICLE_LIMIT = 20000000 };

typedef struct {
    double dt, base_time;
    uint64_t steps, base_steps;
} Clock;

typedef struct Interpolation Interpolation;

struct World {
    int dimensions;
    uint64_t seed;
    size_t particle_limit;
    ARRAY(Group *) groups;
    /* All but those that are empty and that no step can change. In the order of their indices when
     * a step begins. Both lists have room for every group, so waking one moves no memory. */
    ARRAY(Group *) awake;
    ARRAY(Group *) sleep_changes;
    uint64_t next_id;

    /* The time is counted in steps from the last change of dt, so that no error builds up. */
    double dt;
    uint64_t steps;
    uint64_t base_steps;
    double base_time;
    Shared now;
    /* These are set by world_start_clock. */
    Clock step_clock;
    Shared shared_dt, shared_next_time;
    double next_time;

    bool interprets;     /* in this step, some group has a rule that is not compiled */
    bool moving;         /* between the start of a step's motion and its commit */
    bool is_staging;     /* so far, no group has committed */
    bool dropped_births; /* an emitter has met the particle limit */

    uint64_t particle_steps; /* that it has taken; see also Worker.native_lanes */
    uint64_t staged_steps;   /* of those, in blocks that were not fused */
    uint64_t searches;       /* the neighbour lists that it has made */

    uint64_t placings; /* see Bodies.placing */

    Mutex programs_lock;
    AuditBudget audit_budget;
    bool has_high_range; /* pictures do, so the audit allows an additive alpha above 1 */
    Firings firings;
    Grids grids;
    struct Constraints *constraints; /* NULL until it has had any */
    Grip grip;                       /* no part of a state */
    /* Only carried for the view: it is set while pictures within the last step are drawn. */
    const Interpolation *interpolation;

    Pool *pool; /* not owned */
    Worker *workers;
    int worker_count;
    const LaneLoops *loops;
    Arena step_memory;
};

World *world_create(Pool *pool);
void world_destroy(World *world);

/* Call when a group gets particles, emitters or walls. */
void world_wake(Group *group);
/* Call when the groups' stores have been replaced. */
void world_wake_all(World *world);
/* Before a step: sorts the groups that are awake, and lets the idle ones sleep. */
void world_update_sleep(World *world);
/* One that has fallen asleep or woken since it was last taken, or NULL. */
Group *world_take_sleep_change(World *world);

void world_set_dt(World *world, double dt);
Clock world_clock(const World *world);
void world_set_clock(World *world, Clock clock);
/* As a step starts to move. */
void world_start_clock(World *world);
void world_set_steps(World *world, uint64_t steps);
/* How many of its particle-steps ran in native code. */
uint64_t world_native_steps(const World *world);
size_t world_living(const World *world);

/* Clears the workers' faults, and gives the one with the lowest particle id. */
void world_take_fault(World *world, Fault *fault);
/* Puts back a fault that was taken. False, with its message, if another has come since;
 * without an `error`, that one is dropped. */
bool world_restore_fault(World *world, const Fault *earlier, Error *error);

static inline double world_time_at(const World *world, uint64_t steps)
{
    return world->base_time + (double)(steps - world->base_steps) * world->dt;
}

static inline double world_next_time(const World *world)
{
    return world_time_at(world, world->steps + 1);
}

static inline double world_time(const World *world)
{
    return world->now.copies[0];
}
