/* The vector tiers of contacts (contact/contacts_wide.c), as a part of the express step. */
#pragma once

#include "kernel/splice.h"
#include "sim/group.h"

/* Beyond this, most blocks have a lane near some surface. */
enum { MOST_EXPRESS_SURFACES = 24 };

/* A drift from the step's start. */
typedef struct {
    Ir *ir;
    Mirrors *mirrors;
    const Group *group;
    Node position[3], velocity[3], acceleration[3];
    Node radius, mass, dt;
    bool is_staggered;
} Drift;

/* What the lanes that stay on the floor do instead. */
typedef struct {
    Node sliding, stuck; /* the second is a part of the first */
    Node position[3], velocity[3], normal[3];
    Node impulse;
} Glide;

/* The one surface that the express step slides lanes on: the still plane that gravity presses on
 * hardest. NULL if there is none, or if `radius` can only be an upper bound. */
const Surface *express_floor(const Group *group);

/* Gives the lanes that may touch a wall and do not just slide on the floor. */
Node express_walls(const Drift *drift, Glide *glide);
/* Takes out of a kick what the floor forbids. */
void express_restrain(Ir *ir, const Glide *glide, int dimensions, Node change[3]);
