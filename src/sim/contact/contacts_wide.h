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

enum { MAX_FLOORS = 8 };

/* Which lanes may touch something in this step. */
typedef struct {
    LaneMask any, several;
    /* The first few planes that stand still and have lanes near them. */
    struct {
        size_t surface;
        LaneMask lanes;
    } floors[MAX_FLOORS];
    int floor_count;
} Nearness;

typedef struct {
    void (*find_near)(const ContactInput *input, Nearness *nearness);
    /* Steps those of the lanes that stay on this plane, and returns them. */
    LaneMask (*slide)(const ContactInput *input, size_t plane, LaneMask lanes,
                      const Progress *progress);
} ContactLoops;

WIDE_DECLARE(const ContactLoops, contact_loops);
