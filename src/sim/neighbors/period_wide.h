/* A periodic box, for the vector loops. */
#pragma once

#include "base/wide.h"
#include "sim/neighbors/period.h"

/* Infinite along an axis that does not wrap. */
static inline Wide period_size(const Period *period, int axis)
{
    return wide_all(period->size.axis[axis] > 0 ? period->size.axis[axis] : INFINITY);
}

/* The distance along an axis between folded coordinates, the shorter way round. */
static inline Wide shorter_way(Wide apart, Wide size)
{
    return wide_min(wide_abs(apart), size - wide_abs(apart));
}
