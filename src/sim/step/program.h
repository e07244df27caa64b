/* A program is what one group does in a step, or one question about its forces, compiled for the
 * group as it is now. Each is written once, against step/builder.h, and made in one of two forms.
 *
 * The fused form is a single map that updates the store in place. A lane with rare work to do, such
 * as an impact, a trap or a firing, exits by a mask and is left as it was.
 *
 * The split form works on a Block. It is a list of passes, each a map and then a call of C for the
 * lanes of a mask. It finishes the lanes that exit, and steps the groups that must wait between
 * phases. Both forms give the same bits. */
#pragma once

#include "kernel/kernel.h"
#include "sim/store/block.h"

enum { MAX_MOTION_STAGES = 5 };

/* The first phases are the stages of motion; a group skips those that it does not have. */
typedef enum {
    PHASE_INTERRUPT = MAX_MOTION_STAGES,
    PHASE_ON_PATH = PHASE_INTERRUPT, /* of a block that stands somewhere on its trajectory */
    PHASE_DEFLECT,
    PHASE_UPDATE,
    PHASE_EVENTS,
    PHASE_EXPIRE,
    PHASE_END,
} Phase;

typedef enum {
    PROGRAM_FUSED_YOUNG, /* for blocks in which none can die of age, so it need not read theirs */
    /* The step. Each has a second kind, for blocks with lanes that were born within it. */
    PROGRAM_FUSED,
    PROGRAM_FUSED_NEWBORN,
    PROGRAM_SPLIT,
    PROGRAM_SPLIT_NEWBORN,
    PROGRAM_RESUMED, /* the rest of a step, from the time at which each lane stands */
    PROGRAM_SETTLE,  /* see motion_settle */
    /* Accelerations of a block as it stands. */
    PROGRAM_FORCES,  /* ΣF/m + gravity, without magnetic forces */
    PROGRAM_APPLIED, /* with them */
    PROGRAM_NET,     /* with what contacts add; 0 without inertia */
    PROGRAM_END,
} ProgramKind;

/* The fused map's masks. Its last two outputs are the impulse and the floor of those that slide. */
enum { FUSED_EXITS, FUSED_KILLED, FUSED_SLIDES, FUSED_MASKS };
enum { SLIDE_OUTPUTS = 2 };

/* Where the split form keeps a value between passes. */
typedef struct {
    enum {
        AT_NOTHING,
        AT_FIELD,
        AT_STORED,
        AT_TIME,
        AT_START,
        AT_DT,
        AT_TEMPORARY,
        AT_COUPLING
    } kind;
    uint32_t index;
    const struct Coupling *coupling; /* whose force along the axis `index` it is */
} Place;

/* It holds 0, for a value that has no place. */
enum { ZERO_TEMPORARY = 0 };

/* Hands a temporary to the block: to the Lanes at this offset in it. */
typedef struct {
    uint32_t temporary, offset;
} Transfer;

/* `values` are its arguments. It may replace the first few, which are its results. */
typedef void PassCall(Block *block, const void *subject, LaneMask lanes, Lanes *values);

enum { MOST_CALL_VALUES = 16 };
/* The masks of a pass's map. */
enum { PASS_CALLED, PASS_KILLED, PASS_MASKS };

typedef struct {
    bool has_map;
    size_t map;
    /* Among the program's places: the map's inputs, then the arguments. */
    size_t first_place, input_count, argument_count;
    size_t first_transfer, transfer_count;
    FieldSet changed;                                /* by the transfers */
    size_t first_output, first_result, result_count; /* among the temporaries */
    PassCall *call;                                  /* or NULL */
    const void *subject;
    bool calls_all_lanes;
} Pass;

/* The program holds for as long as whether the masked word has these bits is as it was. */
typedef struct {
    const void *word; /* the aligned one around what was read */
    uint64_t seen;    /* all of it, when it last held */
    uint64_t mask, bits;
    bool were_equal;
} Assumption;

static inline uint64_t assumption_word(const Assumption *assumption)
{
    uint64_t word;
    memcpy(&word, assumption->word, sizeof word);
    return word;
}

/* Another particle's field at one instant of the step, which the fused form takes as a uniform. */
typedef struct Observed {
    struct Observed *next;
    const struct Observation *observation;
    int phase;
    double share; /* of the step */
    double value;
} Observed;

struct Program {
    Kernel *kernel; /* NULL if memory ran out */
    ARRAY(Assumption) assumptions;
    _Atomic uint64_t revision; /* of the group, when it was last checked */
    int depth;                 /* of runs on the main thread, which the interpreter may nest */

    /* The fused form. */
    ARRAY(Field) columns; /* for each input, then each output that is a field */
    FieldSet written;
    Observed *observed;
    bool is_native, always_exits, has_slides;

    /* The split form. */
    ARRAY(Pass) passes;
    ARRAY(Place) places;
    ARRAY(Transfer) transfers;
    size_t phase_starts[PHASE_END + 1];
    size_t temporary_count, most_inputs;
    Place results[3];
};

/* After the group is prepared, on the main thread. NULL when out of memory. */
const Program *program_ready(Group *group, ProgramKind kind);
void programs_free(Group *group);

/* Sets a freshly opened block at the start of a split program. */
void program_begin(const Program *program, Block *block);
/* It stops early if the block is deferred, and the phase can then be run again. */
void program_run_phase(Block *block, Phase phase);

static inline bool program_has_phase(const Program *program, Phase phase)
{
    return program->phase_starts[phase] < program->phase_starts[phase + 1];
}

/* Runs a whole program that is not the step's, on any thread. `results` may be NULL. */
void program_run(Block *block, ProgramKind kind, Lanes results[3]);
/* The same, with results that hold only until the group is next prepared. */
void program_run_in_place(Block *block, ProgramKind kind, Lanes results[3]);
