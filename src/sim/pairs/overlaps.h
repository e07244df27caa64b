/* Finds the balls of a group that touch, or nearly. */
#pragma once

#include "sim/pairs/bodies.h"

typedef struct {
    uint32_t a, b; /* slots */
} Overlap;

typedef ARRAY(Overlap) Overlaps;

/* Their order follows from the positions and radii (by slot) alone. False when out of memory. */
bool overlaps_find(const Bodies *bodies, const double *radii, Overlaps *found);
