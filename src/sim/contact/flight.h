/* One particle's way through one step among surfaces, from event to event: an impact, the end
 * of a slide, the end of the step. Exact for planes under a constant acceleration. */
#pragma once

#include "sim/block.h"
#include "sim/contact/support.h"

enum { MAX_IMPACTS = 64 };

typedef enum {
    FLIGHT_EXACT,
    /* Semi-implicit Euler moves along the same parabola, but its velocity lags by half a step. */
    FLIGHT_STAGGERED,
    /* The velocity is given for the step, and nothing rebounds. */
    FLIGHT_INERTIALESS,
} FlightStyle;

typedef struct {
    const SurfaceList *surfaces;
    const Surface **nearby; /* room for all of them */
    FlightStyle style;
    double dt;     /* of the whole step */
    Block *traced; /* gets the knots of the way, for its events; may be NULL */
    size_t lane;

    Vec3 position, velocity, acceleration;
    double radius, mass;
    double elapsed; /* since the step's start; more than 0 for the newborn */

    /* Results. */
    bool touched;    /* if not, the flight was free */
    Support support; /* at the end */
    int impact_count;
    double *impulses; /* added to, for each surface, at this stride */
    size_t impulse_stride;

    double start;          /* what `elapsed` was at first */
    const Surface *struck; /* last */
    size_t nearby_count;
    double scale; /* of the lengths involved */
} Flight;

/* Flies to the end of the step. */
void flight_run(Flight *flight);
/* Only finds the support of the particle where it is. */
void flight_find_support(Flight *flight);
