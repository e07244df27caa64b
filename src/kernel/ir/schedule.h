/* A schedule is the part of an IR that one map needs, as a line of instructions with its loops and
 * branches marked. The VM and every native target start from it. */
#pragma once

#include "kernel/ir/ir.h"

/* That one run of a map can take. */
enum { MOST_BLOCKS_IN_PLACE = 8 };

/* A map computes outputs and masks for each lane, from that lane's inputs alone. */
typedef struct {
    /* Any nodes that are per lane. NULL stands for all of the IR's own inputs, by their numbers. */
    const Node *inputs;
    size_t input_count;
    const Node *outputs; /* none may be an input */
    size_t output_count;
    const Node *masks;
    size_t mask_count;
    bool is_cached; /* its columns are, so they need no prefetching */
} MapSpec;

typedef enum {
    DO_COMPUTE,
    DO_BRANCH, /* goes to its partner if no lane has the mask that is its operand */
    DO_JOIN,
    DO_LOOP,
    DO_REPEAT, /* its operands are the loop's `goes_on` and `entered` */
} InstructionKind;

typedef struct {
    InstructionKind kind;
    Op op;
    Node node; /* that it computes */
    int operand_count;
    Node operands[OP_MAX_OPERANDS];
    uint32_t partner;                  /* the other end of its branch or loop */
    uint32_t first_carry, carries_end; /* of a loop */
} Instruction;

typedef struct {
    ARRAY(Instruction) list;
    ARRAY(IrCarry) carries;
    /* By node: the number of instructions after which it is no longer needed; more than there are
     * for a result, and 0 if it never is. */
    uint32_t *lives_until;
} IrSchedule;

/* `fuses` joins pairs of operations, as only the VM can run them. */
void ir_schedule_create(IrSchedule *schedule, const Ir *ir, const MapSpec *spec, bool fuses);
/* Anew, after the instructions have been reordered. */
void ir_schedule_find_lifetimes(IrSchedule *schedule, const Ir *ir, const MapSpec *spec);
void ir_schedule_free(IrSchedule *schedule);
