/* One step of a world, in three parts. The scene's own callbacks run between them. */
#pragma once

#include "sim/world.h"

/* Births. */
bool step_begin(World *world, Error *error);

/* Motion and contacts, custom deflectors and `update`; then the clock moves on. If a rule fails
 * for some particles, those keep their state, the others complete the step, and the result is
 * false. If the step could not start at all, the clock stays. */
bool step_advance(World *world, Error *error);

/* Deaths. */
void step_end(World *world);
