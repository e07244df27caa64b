/* The vector tiers of contacts. */
#pragma once

#include "sim/contact/contacts.h"

typedef struct {
    const SurfaceList *surfaces;
    int dimensions;
    size_t lanes;
    double whole_dt;
    FlightStyle style;
    Lanes position[3], velocity[3], acceleration[3]; /* at the start */
    Lanes radius, mass, dt;
} ContactInput;

typedef struct {
    /* The lanes that may touch something in this step. `only` gets, for each lane, the index of
     * the one surface near it, or -1 if there are several. */
    LaneMask (*find_near)(const ContactInput *input, double *only);
    /* Steps those of the lanes that stay on one resting plane, and returns them. */
    LaneMask (*slide)(const ContactInput *input, const double *only, LaneMask lanes,
                      Progress *progress);
} ContactLoops;

WIDE_DECLARE(const ContactLoops, contact_loops);
