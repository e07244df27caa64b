/* A built-in deflector. One may serve several groups. */
#pragma once

#include "sim/contact/surface.h"

typedef enum { WALL_PLANE, WALL_BOX } WallShape;
typedef enum { KEEP_INSIDE, KEEP_OUTSIDE } Keep;

struct Wall {
    WallShape shape;
    Keep keep;
    Vec3 point, normal; /* of a plane */
    Vec3 min, max;      /* of a box */
    double bounce, friction;
    bool visible;
    bool touches_centers;

    double impulse; /* the total that it has taken along its normals */
};

bool wall_add_surfaces(Wall *wall, int dimensions, SurfaceList *surfaces);
