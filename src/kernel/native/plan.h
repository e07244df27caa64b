/* What the code generator knows of a map before it writes any code. */
#pragma once

#include "kernel/native/native.h"
#include "kernel/native/target.h"

/* A mask has a byte for each vector, of two lanes at the least. */
enum { MASK_SLOTS = MOST_BLOCKS_IN_PLACE * BLOCK_LANES / 2 / SLOT_BYTES };

/* These also keep the work that is done ahead within the registers of any target. */
enum { MOST_AHEAD_COST = 12, MOST_AHEAD_RESULTS = 3 };

typedef struct {
    const Ir *ir;
    const MapSpec *spec;
    IrSchedule schedule;
    InputSet varying;
    bool in_place;
    bool *is_shared; /* by node: all its lanes hold one value */
    /* By instruction. What is shared and in no loop is computed once for a block. */
    bool *is_hoisted;
    bool *is_lockstep; /* of a DO_REPEAT: the lanes that count all stop in one round */
    /* Software pipelining. A division or a square root takes so long that the processor runs out of
     * other work, so those near the start are computed one vector ahead. */
    enum { AHEAD_NO, AHEAD_OPERAND, AHEAD_RESULT } * ahead; /* by node */
    bool *is_needed;                                        /* by node: for the present vector */
    size_t ahead_results;
    uint8_t *predicates; /* by node: the number of its predicate plus 1, or 0 */
} Plan;

/* Fills in the schedule and what follows it. */
void plan_analyze(Plan *plan, const Target *target);
void plan_free(Plan *plan);
/* Reorders the schedule, once `is_shared` is known. */
void plan_interleave(Plan *plan, const Target *target);

/* Allocates registers and writes the code. Gives the number of slots: the masks', one for each
 * input that is not varying, then spills. The columns are the inputs, the outputs, and for a map
 * with loops the mask of living lanes. */
uint32_t plan_generate(const Plan *plan, Assembler *assembler);

static inline bool plan_stores_output(const Plan *plan, size_t output)
{
    return plan->in_place || ir_rate(plan->ir, plan->spec->outputs[output]) == RATE_LANE;
}
