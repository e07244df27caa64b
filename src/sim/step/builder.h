/* Writing a program: IR over a particle's fields, with calls of C for what IR cannot do.
 *
 * Whatever decides the program's shape is read through ASSUME, and any other number through
 * ir_bound. A call may change the fields, so a node from build_field is not kept across one. */
#pragma once

#include "kernel/ir/vector.h"
#include "sim/group.h"

/* The particle at some point of the step. */
typedef struct {
    Node fields[FIELD_STORED_LIMIT];
    FieldSet known, changed;
    Node time;
    double share; /* of the step, at that time */
    int phase;
} ParticleState;

/* For events: a motion that meets no wall. Each pair is a position and a velocity. */
typedef struct {
    IrVec start_velocity, middle[2], end[2];
} FreeFlight;

typedef struct {
    PassCall *function;
    const void *subject;
    Node lanes;
    Node *values; /* the first `result_count` are replaced */
    size_t count, result_count;
} Call;

typedef struct Splitter Splitter;

struct Builder {
    Ir *ir;
    Program *program;
    Group *group;
    int dimensions;
    bool is_fused;
    bool ignores_walls;  /* they are left to the solver; see touch/touch.h */
    bool is_undisturbed; /* only the group's own rules can change its fields while it runs */

    ParticleState now, stored;
    /* The part of the step that each lane lives through: less than all of it for the newborn. */
    Node start, dt, end;
    Node is_newborn;
    FreeFlight flight;
    bool lacks_column; /* that it writes, for want of memory */
    Node killed;
    Node checksum; /* finite only if all that must be finite, and is not yet checked, is */

    /* The fused form. */
    Node exits;
    Node slides, slide_outputs[SLIDE_OUTPUTS];

    Splitter *splitter; /* of the split form */
};

/* The program must be empty. It gets no kernel if memory runs out. */
void build_program(Program *program, Group *group, ProgramKind kind);

/* Whether the bytes at the address equal those of the value. */
bool assume_bytes(Builder *b, const void *address, const void *value, size_t size);
bool assume_equal(Builder *b, const double *number, double value);
/* Gives its value. It must stay at its address for as long as the earlier assumptions hold. */
#define ASSUME(b, place) (assume_bytes(b, &(place), &(place), sizeof(__typeof__(place))), (place))
/* Gives an ARRAY's count. */
#define ASSUME_ARRAY(b, array) ((void)ASSUME(b, (array).items), ASSUME(b, (array).count))
/* Whether the store has this one value for all particles. */
bool assume_common(Builder *b, Field field, double value);
/* Its parts that are 0 cost nothing. */
IrVec build_gravity(Builder *b);

/* As it stands, or as the store has it. Only the first takes derived fields. */
Node build_field(Builder *b, Field field);
Node build_stored(Builder *b, Field field);
void build_set(Builder *b, Field field, Node value);
/* The same for three fields in a row. */
IrVec build_vector(Builder *b, Field first);
IrVec build_stored_vector(Builder *b, Field first);
void build_set_vector(Builder *b, Field first, IrVec value);
Node build_coupling_force(Builder *b, const Coupling *coupling, int axis);
/* The lanes that are not pinned. */
Node build_is_free(Builder *b);

/* In the fused form, its lanes exit instead. */
void build_call(Builder *b, Call call);
/* The function is for the lanes in which the value is infinite or NaN. Without one, the split form
 * has checked the value where it came from. */
void build_check_finite(Builder *b, Node value, PassCall *function);
/* The time at a share of the lane's step; the second puts the particle there. */
Node build_time_at(Builder *b, double share);
void build_set_time(Builder *b, double share);
/* What follows is in this phase. */
void build_phase(Builder *b, Phase phase);

/* A rule of the particle and the time, for all lanes. Its writes and kills are applied. */
IrVec build_rule(Builder *b, Rule *const *rule);

/* For the fused form only: copies the rule's kernel, and gives its results and its margin. */
typedef struct {
    Node lanes;
    Node numbers[RULE_MAX_ARGUMENTS];
    const ParticleState *other; /* its second particle */
} InlinedCall;
IrVec build_inline(Builder *b, Rule *const *rule, InlinedCall call);

/* step/phases.c: the whole step. */
void build_step(Builder *b, ProgramKind kind);
