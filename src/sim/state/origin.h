/* What a script's load has made. Two origins tell whether a reload can go on or must restart. */
#pragma once

#include "sim/state/state.h"

typedef struct {
    State state;     /* without positions and velocities */
    uint64_t motion; /* a digest of those */
    uint64_t links;  /* and one of the links */
} Origin;

typedef enum {
    ORIGIN_SAME,
    ORIGIN_OTHER_IDS, /* the same particles, added to their groups in another order */
    ORIGIN_OTHER_LINKS,
    ORIGIN_OTHER_MOTION,
    ORIGIN_OTHER_COUNT,
} OriginChange;

bool origin_capture(Origin *origin, const World *world);
void origin_free(Origin *origin);

OriginChange origin_compare(const Origin *old, const Origin *fresh);
/* Whether a script's handles of its starting particles mean the same ones in both. */
bool origin_has_same_ids(const Origin *old, const Origin *fresh);

/* Gives the group's next particle the id that the one in its place had in `old`. */
void origin_plan_id(const Origin *old, Group *group);

/* Where the script now gives a starting particle another value, such as a mass, and the particle
 * still holds the old one, gives it the new. The ids must be the same. False if out of memory. */
bool origin_pass_on(const Origin *old, const Origin *fresh, World *world);
bool origin_pass_on_to_state(const Origin *old, const Origin *fresh, State *state);
