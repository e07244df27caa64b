/* A rule is a scene's function as the simulation sees it: something to run over a block. It is
 * a compiled kernel, or a call into an interpreter, with the same results. */
#pragma once

#include "base/error.h"
#include "kernel/ir/vector.h"
#include "kernel/kernel.h"
#include "sim/store/block.h"

enum { RULE_MAX_ARGUMENTS = 5, RULE_MAX_RESULTS = 3, RULE_PLACE_LENGTH = 256 };
enum { RULE_MAX_PARTICLES = 8 };

typedef enum {
    ROLE_FORCE,
    ROLE_PATH,
    ROLE_DEFLECTOR,
    ROLE_UPDATE,
    ROLE_CONDITION,
    ROLE_VALUE,
    ROLE_MAGNETIC,    /* gives charge times field, in three dimensions even in a 2D scene */
    ROLE_CROSSING,    /* a condition of a particle now and earlier, both times, and a tolerance */
    ROLE_PAIR,        /* of two particles and their distance */
    ROLE_NEIGHBOR,    /* the same, and the vector from the first to the second */
    ROLE_EQUATION,    /* of several particles and the time; see sim/gradient.h */
    ROLE_PAIR_VECTOR, /* called as ROLE_NEIGHBOR is; gives the force on the first */
    ROLE_CELL,        /* of no particle, but a grid cell's x, y and value, the time and the step */
    ROLE_END,
} Role;

typedef enum {
    RETURNS_NOTHING, /* it writes to the particle instead */
    RETURNS_VECTOR,  /* missing values are 0 */
    RETURNS_STATE,   /* a position and a velocity, or nothing; the result is which */
    RETURNS_TRUTH,
    RETURNS_NUMBER,
} Returns;

/* The function is called with its particles, then its numbers. */
typedef struct {
    const char *id;   /* unique */
    const char *name; /* in messages */
    int particles;
    int numbers;
    Returns returns;
} RoleInfo;

const RoleInfo *role_info(Role role);
/* Whether it is summed over pairs. Its random numbers are then drawn for the pair. */
bool role_is_pairwise(Role role);
/* Rules that the acceleration depends on cannot ask for it. */
bool role_reads_acceleration(Role role);
/* Forces and conditions see other particles at their own instant. */
bool role_observes(Role role);
/* How many entries of RuleCall.results a role fills. */
int role_result_count(Role role, int dimensions);

typedef enum {
    INPUT_FIELD,
    INPUT_OTHER_FIELD,
    INPUT_NUMBER,
    INPUT_RANDOM_KEY,
    INPUT_OBSERVED,
    INPUT_OFF_TABLE, /* a mask: the lanes that are not at the instant of the rule's tables */
    INPUT_PARTICLE,  /* a field of an equation's first particle; the others follow */
} InputSource;

/* A field of another particle that changes within the step; see step/observe.h. */
typedef struct Observation {
    Group *group;
    uint64_t id;
    size_t slot;
    Field field;
    uint32_t entry_place; /* in a table of the kernel; 0 if it is an input */
    int holder;           /* for whoever compiled it: where the particle's handle is kept */
} Observation;

typedef struct {
    InputSource source;
    int index; /* of the field, the number or the observation */
} RuleInput;

/* A kernel's outputs are the role's results, then the values of `writes`. Lanes that trap, such as
 * by an integer overflow or an error, are run again by the interpreter. */
enum { RULE_TRAPPED, RULE_KILLED, RULE_MASKS };
enum {
    RESULT_MARGIN = 1, /* a condition has one more output; see kernel/ir/margin.h */
    RULE_MAX_OBSERVED_INPUTS = 512,
    RULE_MAX_INPUTS = 2 * FIELD_END + RULE_MAX_ARGUMENTS + 2 + RULE_MAX_OBSERVED_INPUTS,
    RULE_MAX_OUTPUTS = RULE_MAX_RESULTS + FIELD_STORED_LIMIT,
};

typedef struct ScalarGrid ScalarGrid;

enum { DEPOSIT_PARTS = 3, RULE_MAX_DEPOSITS = 32 };

/* A call of `deposit` in a kernel, which writes the parts of a Deposit to these scratch fields. */
typedef struct {
    ScalarGrid *grid;
    Field fields[DEPOSIT_PARTS];
} DepositSite;

typedef struct {
    Block *block;
    Block *other; /* the second particle of each lane, for roles that have one */
    LaneMask lanes;
    Lanes numbers[RULE_MAX_ARGUMENTS];
    /* In the block's memory. A truth is a mask. */
    Lanes results[RULE_MAX_RESULTS];
} RuleCall;

typedef struct {
    /* Samples what the function reads from outside, and compiles it if that is due. */
    bool (*prepare)(Rule *rule, Error *error);
    /* Calls the function for some lanes, in order. Failures go to block_fail. */
    void (*interpret)(Rule *rule, const RuleCall *call, LaneMask lanes, double *const *results);
    /* If set, the rule is the engine's own: this gives its results, on any thread. */
    void (*run)(Rule *rule, RuleCall *call);
    /* With `run`: the same results in a split program, without a call. They may not be finite, and
     * `run` must then fail those lanes. */
    IrVec (*build)(Builder *b, const Rule *rule);
} RuleMethods;

struct Rule {
    const RuleMethods *methods;
    Role role;
    char place[RULE_PLACE_LENGTH]; /* "file:line" */
    bool is_builtin;               /* one of ours, which --no-compile leaves compiled */
    uint64_t random_key;
    const Group *other_group;                   /* of its second particle; NULL for its own group */
    Group *particle_groups[RULE_MAX_PARTICLES]; /* of an equation's particles */
    int particle_count;
    /* The function is an energy, and the results are minus its derivatives: by the position for a
     * force, and by the distance for a pair, whose second result is the energy. */
    bool is_potential;

    Kernel *kernel; /* NULL if interpreted; owned by whoever implements the methods */
    /* The same; but --no-compile leaves it to an observing rule, so that the step is planned and
     * searched alike. */
    Kernel *compiled;
    ARRAY(RuleInput) inputs;
    ARRAY(Observation) observations;
    bool may_trap, has_margin, has_table;
    bool may_read_unforeseen; /* a lane that traps may go on to read any particle */
    int table_phase;          /* the instant of the observations in its tables */
    double table_time;
    ARRAY(Field) writes;
    ARRAY(DepositSite) deposits;
    double loop_seconds;   /* that its kernel may take for one block */
    _Atomic bool is_stuck; /* it took longer, so other blocks do not wait as long */
};

/* Readies a rule for this step, on the main thread. `salt` tells the rules of a group apart in
 * their random numbers. */
bool rule_prepare(Rule *rule, Group *group, uint64_t salt, Error *error);

/* Such a rule always has a kernel, or else fails to be prepared. */
static inline bool rule_is_differentiated(const Rule *rule)
{
    return rule->is_potential || rule->role == ROLE_EQUATION;
}

bool rule_may_read_acceleration(const Rule *rule);

/* The stored fields of its first particle that it may read, by itself or through a derived one. */
FieldSet rule_fields_read(const Rule *rule);

/* Whether a condition may come and go within a step. */
static inline bool rule_may_pass_by(const Rule *rule)
{
    return rule->has_margin || !rule->compiled;
}

/* For a condition that has one. It may be anything in lanes that trap. */
Lanes rule_margin(Rule *rule, const RuleCall *call);

/* Writes and kills go to the block. Lanes with a result that is not finite fail. */
void rule_run(Rule *rule, RuleCall *call);
/* Runs a rule of a particle and the time, over all living lanes. */
RuleCall rule_run_now(Rule *rule, Block *block);
/* The same for a rule with one result, over this block as the store has it and the whole ones after
 * it, MOST_BLOCKS_IN_PLACE in all. NULL if they must be run one by one. */
const double *rule_run_blocks(Rule *rule, Block *first);
