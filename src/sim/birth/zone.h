/* Regions from which positions and velocities are drawn evenly. */
#pragma once

#include "base/random.h"
#include "base/vec3.h"

typedef enum { ZONE_NONE, ZONE_BOX, ZONE_SECTOR } ZoneShape;

typedef struct {
    ZoneShape shape;
    Vec3 min, max;
    Vec3 center;
    double inner, outer;
    double direction, spread; /* the middle angle, and half the opening */
} Zone;

Vec3 zone_draw(const Zone *zone, RandomStream *stream);

/* A unit vector with no favoured direction, in the xy plane or in space. */
Vec3 draw_direction(int dimensions, RandomStream *stream);
