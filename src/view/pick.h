/* Where particles are in the picture. */
#pragma once

#include "sim/world.h"
#include "view/camera.h"

typedef struct {
    Group *group; /* NULL if there is none */
    size_t slot;
} Pick;

/* The frontmost particle that covers the pixel; else the one whose edge is nearest, if that is
 * within `slack` pixels. */
Pick pick_particle(World *world, const Camera *camera, Pixel pixel, double slack);

/* Where a particle is drawn, `ahead` of the present. It is never carried into a wall. */
Vec3 drawn_position(const Group *group, size_t slot, double ahead);
/* How far ahead a group is drawn: not at all if it is too large to keep out of its walls. */
double drawn_ahead(const Group *group, double ahead);
/* The drawn radius, in world units. */
double drawn_size(Group *group, size_t slot);
