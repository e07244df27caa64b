/* A way of moving a block through a step, in stages. */
#pragma once

#include "sim/group.h"

typedef struct {
    /* The block stands where the previous stage left it. `end` is the time at the step's end. */
    void (*run_stage)(Block *block, int stage, Lanes end);
    int stages;
} Method;

const Method *dynamic_method(const Group *group);
const Method *inertialess_method(const Group *group);
const Method *kinematic_method(void);

/* ΣF/m + gravity, magnetic forces included. */
void applied_acceleration(Block *block, Lanes acceleration[3]);
void kinematic_acceleration(Block *block, Lanes acceleration[3]);

/* For particles that have just been made: sets what their motion makes of their start. */
void inertialess_settle(Block *block);
void kinematic_settle(Block *block);

/* Gives the block the memory for its new position and velocity. */
static inline void begin_progress(Block *block)
{
    for (int axis = 0; axis < block->dimensions; axis++) {
        block->progress.position[axis] = block_take(block, block->lanes);
        block->progress.velocity[axis] = block_take(block, block->lanes);
    }
}

/* Sets a field to its value at the step's start plus rate·span. */
static inline void move_into(Block *block, double *out, Field field, Lanes rate, Lanes span)
{
    block_set(block, field,
              block_op_into(block, out, OP_MUL_ADD, rate, span, block_stored(block, field)));
}

static inline Lanes midway_time(Block *block)
{
    return block_op3(block, OP_MUL_ADD, block->dt, block_constant(block, 0.5), block->start);
}
