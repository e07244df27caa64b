/* A coupling is a force that the particles of a group get from other particles.
 *
 * It is summed for the whole group at once, before each stage of motion. To the rest of the
 * engine it is a rule like any other force's, which hands each block its share of that sum. */
#pragma once

#include "sim/forces/pairs.h"
#include "sim/neighbors/bodies.h"
#include "sim/neighbors/period.h"
#include "sim/rule.h"
#include "sim/step/program.h"

/* Each kind uses its own few. */
typedef enum {
    SETTING_G,
    SETTING_SOFTENING,
    SETTING_THETA,
    SETTING_RANGE,
    SETTING_STIFFNESS,
    SETTING_LENGTH,
    SETTING_DAMPING,
    SETTING_CENTERING,
    SETTING_REPULSION,
    SETTING_BOOST,
    SETTING_PULL,
    SETTING_FLOW,
    SETTING_LEAK,
    SETTING_DECAY,
    SETTING_END,
} CouplingSetting;

extern const char *const COUPLING_SETTING_NAMES[SETTING_END];

/* Besides the bodies, all that a sum depends on. It has no padding, so bytes can be compared. */
typedef struct {
    double settings[SETTING_END];
    Period period;
    double dt;
    uint64_t links_revision, kernel_serial, kernel_revision;
} CouplingInputs;

/* One kind of coupling. All but the name and `sum` may be left out. Those that give a truth are
 * false when out of memory. */
typedef struct {
    const char *name;
    bool (*sum)(Coupling *coupling); /* adds to `force` */
    /* The fields that the sum reads beside the position, of one end of a pair. */
    FieldSet (*reads)(const Coupling *coupling, InputSource end, const Group *group);
    bool reads_links;

    size_t state_size;
    void (*free_state)(Coupling *coupling);
    /* Copies whatever else the sum at this stage reads, and sets `changed` if that differs. */
    bool (*capture)(Coupling *coupling, int stage, bool *changed);
    bool (*after_sum)(Coupling *coupling); /* kept or new */
    /* Changes the total of all forces. Its subject is the coupling, and its values the total. */
    PassCall *adjust_total;
    /* Changes fields after the deaths; and gives a block that has moved what they will be then. */
    void (*end_step)(Coupling *coupling);
    void (*foresee_end)(const Coupling *coupling, Block *block);
} CouplingMethods;

extern const CouplingMethods MUTUAL_GRAVITY, LINK_SPRINGS;

struct Coupling {
    Rule rule; /* first, so that its Rule is the Coupling */
    const CouplingMethods *methods;
    void *state; /* the kind's own; it starts as all zeros */
    Group *group, *source;
    CouplingInputs inputs;
    Rule *formulas[SETTING_END]; /* of the time; NULL for a setting that is fixed */
    bool has_formulas;
    Rule *law;
    /* Of its random numbers: how many of the group's laws before it have the same source. So two
     * groups that push each other draw alike. */
    uint64_t law_salt;
    bool has_length; /* of springs; otherwise each link has its own */
    Vec3 center;

    /* The latest sum, and what it was made from. No result depends on its being kept. */
    Numbers force[3];
    Fault fault;  /* why some of the forces are NaN */
    bool is_void; /* the fault left no sum at all */
    /* On the blocks that are not staged: 0, or NaN if it is void. */
    double force_elsewhere;
    Bodies own, other;
    CouplingInputs summed_inputs;
    bool is_timeless;  /* the same inputs would give it again */
    uint64_t asked_at; /* between steps: their number plus one; otherwise 0 */
};

/* It starts as all zeros. Call this whenever its options have been set. */
void coupling_reset(Coupling *coupling, const CouplingMethods *methods, const char *place);
void coupling_destroy(Coupling *coupling);

/* Whether a group can be read at each stage of another's motion. */
bool coupling_check_source(const Group *group, const Group *source, const char *place,
                           const char *option, Error *error);

/* Stands for a stage of motion when the forces are wanted outside one. */
enum { STAGE_NONE = -1 };

/* Sums it for the particles as they stand, unless the last sum still holds. */
void coupling_sum(Coupling *coupling, int stage);

Lanes coupling_gathered(const Numbers *column, Block *block, double otherwise);

/* A column by slot, padded to whole groups of lanes, as the lanes of one. Slots beyond it have
 * `otherwise`. The lanes may point into it. */
static inline Lanes coupling_lanes(const Numbers *column, Block *block, double otherwise)
{
    return !block->slots && block->first + block->count <= column->count
               ? lanes_varying(column->items + block->first)
               : coupling_gathered(column, block, otherwise);
}

static inline Lanes coupling_force(const Coupling *coupling, Block *block, int axis)
{
    return coupling->is_void ? block_constant(block, NAN)
                             : coupling_lanes(&coupling->force[axis], block, 0);
}

static inline const Bodies *coupling_sources(const Coupling *coupling)
{
    return coupling->source == coupling->group ? &coupling->own : &coupling->other;
}

/* A formula of the time runs as a rule of any one particle. It checks its own range. */
bool coupling_evaluate_timed(Rule *formula, Group *group, size_t slot, double time, double *value);
