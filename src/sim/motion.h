/* The integrators. Each is a few stages; a stage evaluates the forces on the block as it stands
 * and moves it to where the next one needs them, the last to the step's end. */
#pragma once

#include "sim/block.h"

int motion_stage_count(const Group *group);
/* `end` is the time at the step's end. */
void motion_run_stage(Block *block, int stage, Lanes end);

/* The acceleration of the block as it stands, with what its contacts add. */
void motion_net_acceleration(Block *block, Lanes acceleration[3]);
