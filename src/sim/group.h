/* A group is a store of particles and the rules that they share. It refers to its rules, walls
 * and emitters; whoever set them keeps them alive, and changes them only between steps. */
#pragma once

#include "base/vec3.h"
#include "sim/audit/audit.h"
#include "sim/birth/emitter.h"
#include "sim/contact/broad_phase.h"
#include "sim/contact/wall.h"
#include "sim/events/event.h"
#include "sim/forces/force.h"
#include "sim/forces/links.h"
#include "sim/forces/pairs.h"
#include "sim/look.h"
#include "sim/motion/integrator.h"
#include "sim/neighbors/nearest.h"
#include "sim/rule.h"
#include "sim/step/program.h"
#include "sim/store/curve.h"
#include "sim/touch/touch.h"

typedef enum { MOTION_DYNAMIC, MOTION_KINEMATIC, MOTION_INERTIALESS } Motion;

typedef enum {
    CURVE_SCALE,
    CURVE_RED,
    CURVE_GREEN,
    CURVE_BLUE,
    CURVE_ALPHA,
    CURVE_END
} CurveTarget;

/* A block that is kept from phase to phase. */
typedef struct {
    ArenaMark last_top; /* of its arena in the step before */
    Arena arena;
    Phase next_phase; /* of those that it takes alone */
    Block block;
} StagedBlock;

enum { MAX_FLOORS = 8 };

/* What the walls take from one block. It is added up in order, whichever thread ran the block. */
struct BlockImpulses {
    LaneMask slid;
    double slides[MAX_FLOORS]; /* of those lanes, if there are any, for each floor */
    ImpulseList *list;         /* a worker's, with those of its flights from `first` on */
    size_t first, end;
};

/* The exits of some blocks in a row. No two batches share a block, so they can commit at once. */
typedef struct {
    size_t first, end;
    bool deferred;
} ExitBatch;

/* What lasts for one step. */
typedef struct {
    size_t slots;            /* that take part; those born later in the step wait for the next */
    size_t living;           /* among them, at its start */
    size_t newborn;          /* the first slot that an emitter filled in this step */
    bool staged;             /* some blocks go phase by phase, and commit when all are done */
    bool stages_all;         /* otherwise the other blocks are fused */
    bool interprets;         /* some rule needs the main thread */
    bool reads_acceleration; /* some rule may */
    bool is_ahead;           /* the store may hold the step's end already */
    bool is_observed, is_adapting; /* see observe.h; the second while its set moves */
    Group *leader;                 /* toward the first of its adaptive set; NULL if it is in none */
    /* If it is staged. From the first free phase on, no block waits for another. */
    const Program *program;
    int stages;
    Phase next_phase, first_free_phase;
    size_t staged_count; /* of blocks */
    /* One for each block. */
    uint32_t *ranks;         /* unless it stages all: from 1 among the staged ones, or 0 */
    BlockImpulses *impulses; /* NULL without walls */
    bool *deferred;          /* if it is staged */
    LaneMask *exits;         /* if it is fused... */
    ExitBatch *batches;      /* ...and at most as many of these */
} GroupStep;

struct Group {
    World *world;
    size_t index;
    char *name;
    char place[RULE_PLACE_LENGTH]; /* "file:line" where the scene made it */
    Store store;
    Links links;
    uint64_t spawned; /* by group_spawn; the counter of its random numbers */

    bool has_unsettled;              /* see motion_settle */
    bool is_awake, has_sleep_change; /* it is in the world's lists of those */

    Motion motion; /* set by motion_set_kind */
    Field anchor;  /* the first hidden column of kinematic motion; 0 until it has them */
    Rule *path;
    Integrator integrator;
    /* For the adaptive one. */
    double tolerance;
    Field step_field;
    struct RadauTables *radau;
    Vec3 gravity;
    double contact_scale;
    ARRAY(Force) forces;
    ARRAY(Rule *) magnets;
    ARRAY(Wall *) walls;
    const Wall *ground; /* one of the walls, or NULL */
    ARRAY(Rule *) deflectors;
    Emitters emitters;
    Rule *update;
    ARRAY(Watch) watches;
    Pairs pairs;
    struct Constraint *rigid_links; /* or NULL */
    /* As constraints were last planned: whether they move it or follow it, and by slot, the number
     * of its mass in the plan or 0. */
    bool is_constrained;
    ARRAY(uint32_t) point_masses;
    Touching touch;
    Curve over_life[CURVE_END];
    Look look;
    Shades shades;

    /* Its prepared forces and conditions that read other particles, or are not compiled and may. */
    ARRAY(Rule *) observers;
    SurfaceList surfaces;                   /* of the walls; group_prepare_motion renews them */
    size_t floors[MAX_FLOORS], floor_count; /* the first planes among them that stand still */
    BroadPhase broad_phase;
    NearestIndex nearest;
    GroupStep step;
    Audit audit;
    uint64_t revision; /* rises whenever its programs may be out of date */
    Program *_Atomic programs[PROGRAM_END];
    ARRAY(StagedBlock) staged;
};

Group *group_create(World *world, const char *name);
void group_destroy(Group *group);

/* Readies what an acceleration needs, or all that a step needs. */
bool group_prepare_motion(Group *group, Error *error);
bool group_prepare(Group *group, Error *error);

/* The key and counter from which group_spawn draws next. */
RandomStream group_spawn_stream(const Group *group);
/* Adds particles now. They take the slots from the store's old count on. */
bool group_spawn(Group *group, const SpawnSpec *spec, size_t count, Error *error);

/* For a group that was staged in the present or the last step: a slot's block, if that was. */
static inline Block *group_kept_block(const Group *group, size_t slot)
{
    const GroupStep *step = &group->step;
    size_t index = slot / BLOCK_LANES;
    size_t rank = slot >= step->slots ? 0 : step->stages_all ? index + 1 : step->ranks[index];
    return rank > 0 ? &group->staged.items[rank - 1].block : NULL;
}

/* The block that holds a slot's pending changes, if it is staged and in the middle of a step. */
static inline Block *group_pending_block(const Group *group, size_t slot)
{
    return group->step.staged ? group_kept_block(group, slot) : NULL;
}

static inline Block *group_staged_block(const Group *group, size_t number)
{
    bool has_it = group->step.staged && number < group->step.staged_count;
    return has_it ? &group->staged.items[number].block : NULL;
}

#define FOR_EACH_STAGED_BLOCK(block, group)                  \
    for (Block *block = group_staged_block(group, 0); block; \
         block = group_staged_block(group, group_staged_number(group, block) + 1))

static inline size_t group_staged_number(const Group *group, const Block *block)
{
    size_t index = block->first / BLOCK_LANES;
    return group->step.stages_all ? index : group->step.ranks[index] - 1;
}

static inline Group *group_set_leader(Group *group)
{
    while (group && group->step.leader != group) {
        group = group->step.leader;
    }
    return group;
}

/* Sets a field from outside the group's own rules, so that a step in progress keeps the value. */
bool group_poke(Group *group, size_t slot, Field field, double value);

static inline Vec3 group_vector(const Group *group, Field first, size_t slot)
{
    const Store *store = &group->store;
    return vec3(store_get(store, first, slot), store_get(store, first + 1, slot),
                store_get(store, first + 2, slot));
}

/* The radius at which a particle touches walls, from its stored fields: no growth over life. */
static inline double group_stored_reach(const Group *group, size_t slot)
{
    const Store *store = &group->store;
    return store_get(store, FIELD_RADIUS, slot) * store_get(store, FIELD_SCALE, slot) *
           group->contact_scale;
}
