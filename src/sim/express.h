/* The express step: for a large group in free flight or sliding on a floor, forces, integration,
 * custom deflectors, `update`, conditions and lifetimes as one native program that works in place.
 *
 * It takes only the lanes to which nothing special happens. A lane that traps, overflows, nears a
 * wall or fires an event is left as it was, for the phases; they define the step, and give the same
 * bits. */
#pragma once

#include "sim/block.h"

typedef struct Express Express;

/* After the group's rules are prepared. Whatever goes wrong only leaves the step to the phases. */
void express_prepare(Group *group);
void express_destroy(Express *express);

/* Takes the lanes that it can through the step and out of the block. False if it did not try. */
bool express_run(Block *block);
