/* The order in which a function's instructions are executed.
 *
 * Paths wait at the instruction that they go to next, and the one at the lowest address always
 * runs first. So the arms of a branch have merged before anything after them runs, and a loop's
 * body is done before its next round. */
#pragma once

#include "script/compiler/compiler.h"

/* How far a loop has been unrolled. */
typedef struct {
    int count;
    long first_instruction;
    size_t nodes; /* these two at its latest jump back */
    Node mask;
} Rounds;

/* Over a whole function, or over one round of a loop that is being rolled. */
typedef struct {
    int first, last;
    bool is_round;
    Path **waiting; /* for each instruction of the function */
    Rounds *rounds; /* likewise, at a loop's jump back */
    int lowest;     /* none waits from `first` up to this one */
    Path *returned;
    Path *again; /* the lanes that a round sends back to its start */
} Walk;

static inline Decoded instruction_at(const Compiler *c, int pc)
{
    return bytecode_decode(c->frame->proto->code[pc]);
}

/* walk.c: runs the present path from `first` on, until all its lanes have left the range */
Walk walk_run(Compiler *c, int first, int last, bool is_round);
/* The path may be NULL or dead. */
void walk_send(Compiler *c, Walk *walk, Path *path, int target);
void walk_wait(Compiler *c, Walk *walk, Path *path, int target);

/* execute.c: the frame's present instruction, which uses up the present path */
void execute_instruction(Compiler *c, Walk *walk);

/* loops.c: asked when the path takes the present instruction's jump back */
bool loop_should_roll(Compiler *c, Rounds *rounds, const Path *path);

/* roll.c: makes the remaining rounds a loop in the kernel */
void loop_roll(Compiler *c, Walk *walk, Path *path, int first);
