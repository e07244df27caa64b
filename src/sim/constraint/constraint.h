/* Rods, ropes, equations and rigid links, as the step and the scene see them.
 *
 * Nothing here is carried from one step to the next: all follows from the particles. */
#pragma once

#include "sim/contact/surface.h"
#include "sim/rule.h"
#include "sim/step/program.h"

typedef enum {
    CONSTRAINT_ROD,
    CONSTRAINT_ROPE,
    CONSTRAINT_EQUATION,
    CONSTRAINT_LINKS, /* a rod for each link of a group */
} ConstraintKind;

/* A number, or a rule of ROLE_EQUATION that reads only the time. */
typedef struct {
    double value;
    Rule *formula;
} TimedNumber;

typedef struct {
    Group *group; /* NULL for a point */
    uint64_t id;
    size_t slot; /* a guess */
    TimedNumber point[3];
} ConstraintEnd;

/* Whoever lists it keeps it and its rules alive, and changes it only between steps. */
typedef struct Constraint {
    ConstraintKind kind;
    char place[RULE_PLACE_LENGTH];
    bool is_enabled, is_visible;
    ConstraintEnd ends[RULE_MAX_PARTICLES];
    size_t end_count;
    ARRAY(Vec3) pulleys;
    TimedNumber length; /* 0 for links that each have their own */
    Rule *zero;

    Surface stops[2]; /* keep a rope's ends from running through its pulleys */
    double tension;   /* see constraints_measure; of an equation, its force on the first end */
} Constraint;

typedef struct Constraints Constraints;

/* The world's list. Call the last whenever it, one on it or a group's rigid links has changed. */
void constraints_clear(World *world);
void constraints_add(World *world, Constraint *constraint);
void constraints_note_change(World *world);
/* NULL past the end. */
Constraint *constraints_at(const World *world, size_t index);
void constraints_destroy(Constraints *constraints);

/* Finds its particles' slots. False if one is dead, which ends it. */
bool constraint_find_ends(Constraint *constraint);
/* As of this time, for an end that is no particle. Only between steps. */
Vec3 constraint_point(const ConstraintEnd *end, World *world, double time);
double constraint_length(const Constraint *constraint, World *world, double time);

/* Between steps: if any has changed, moves the particles onto them. */
bool constraints_settle(World *world, Error *error);
/* Between steps: finds the tensions, and the forces that accelerations include. `group` is the one
 * that is asked about, or NULL for any. Within a step, the tensions are those of its start. */
bool constraints_measure(World *world, const Group *group, Error *error);
/* Whether the forces are being taken, so that no tension is known. */
bool constraints_are_solving(const World *world);
/* What they add to a particle's acceleration. */
Vec3 constraints_pull(const Group *group, size_t slot);
/* Whether they can move it. The second is for a world that may have changed since it stepped. */
bool constraints_hold(const Group *group, size_t slot);
bool constraints_find_hold(Group *group, size_t slot);
/* Whether it stands still, since its constraints cannot hold. */
bool constraints_are_stuck(const Group *group, size_t slot);
/* Whether a mechanism can move particles of both. */
bool constraints_join(const Group *group, const Group *other);
/* Two such particles do not collide. */
bool constraints_share_rod(const Group *group, size_t slot, const Group *other, size_t other_slot);
/* Between steps: takes a particle that they hold as near to a point as they allow. */
void constraints_drag(Group *group, size_t slot, Vec3 target);

/* The calls of one step, in order, for a world that has `constraints`. The first comes before the
 * groups are prepared, and marks those that must be staged; the third comes after. */
bool constraints_begin_step(World *world, Error *error);
/* Leaves each mechanism with a solved group (touch/touch.h) to that solver, and joins its other
 * groups to that one. */
void constraints_join_solved(World *world, void join(Group *a, Group *b));
void constraints_require_stages(World *world);
void constraints_plan_stages(World *world);
void constraints_before_stage(World *world, int stage);
void constraints_after_stage(World *world, int stage);
/* Whenever a set of adaptive groups is about to take its forces. */
void constraints_adapt(World *world);
void constraints_finish_motion(World *world);
/* Then finds the forces once more, if a later rule may read the acceleration. */
void constraints_after_motion(World *world);
void constraints_end_step(World *world);

/* For the step's programs: adds their forces, and gives the lanes whose walls they see to. */
IrVec constraints_build_pull(Builder *b, IrVec acceleration);
Node constraints_build_held(Builder *b);
