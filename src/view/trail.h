/* Where a group's particles have lately been. Trails are sampled on simulated time, so they do
 * not depend on when frames are drawn. After a rewind the later samples stay, for as long as the
 * run repeats itself. */
#pragma once

#include "sim/world.h"
#include "view/pen.h"

/* For all the trails of a scene. Beyond it, samples are taken less often. */
enum { TRAIL_POINT_BUDGET = 1 << 19 };

typedef struct {
    uint64_t id;
    Vec3 position;
    uint16_t color[3]; /* red, green, blue */
} TrailPoint;

typedef struct {
    uint64_t step;
    double time;
    TrailPoint *points; /* by id */
    size_t count;
} TrailSample;

/* All zeros is an empty one. */
typedef struct {
    ARRAY(TrailSample) samples; /* the oldest first */
    size_t first;               /* those before it are gone */
    size_t points;
    unsigned thinning;  /* every 2^thinning-th step is sampled */
    uint64_t next_step; /* the first that it knows nothing of */
} Trail;

/* Call at the start of each step. `budget` is the group's share of the points. When memory is
 * short a sample is left out. */
void trail_record(Trail *trail, const Group *group, size_t budget);
void trail_free(Trail *trail);

/* Of one block's particles, from where they are drawn now. */
void trail_draw(const Trail *trail, const Pen *pen, Block *block, double ahead);
