/* The step of blocks that must wait between phases: all those of a group with a rule for the
 * interpreter, or whose particles all act on each other; and those that hold a particle which is
 * observed, linked or constrained. They are kept, all take each phase of the split program
 * together, and they commit last. Forces between particles are summed between the stages of motion,
 * and collisions follow the last. */
#pragma once

#include "sim/group.h"

/* While the step is planned: has all of a group's blocks staged, or at least that of one slot. */
void staged_require_all(Group *group);
void staged_require(Group *group, size_t slot);

/* False when out of memory. */
bool staged_open(Group *group);
/* Takes the staged ones among these groups through every phase that another block may wait for. */
void staged_advance(Group *const *groups, size_t count);
/* For a rule in this phase that turns out to read the group. */
void staged_catch_up(Group *group, int phase);
/* The other phases, and the commit. */
void staged_finish(Group *group);
