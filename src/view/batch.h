/* A batch is a run of one group's particles, turned into splats and sorted by band. The sort is
 * stable, so every band draws in birth order. */
#pragma once

#include "sim/group.h"
#include "view/disc.h"

enum { BATCH_BLOCKS = 64, BATCH_SLOTS = BATCH_BLOCKS * BLOCK_LANES };

typedef struct {
    Group *group;
    size_t first_block;
    ARRAY(Splat) splats;    /* one that crosses bands is in each */
    ARRAY(uint32_t) starts; /* of each band's splats, and their end */
} Batch;

/* False when out of memory. */
bool batch_fill(Batch *batch, const Camera *camera, Worker *worker);
void batch_free(Batch *batch);

static inline int band_count(int height)
{
    return (height + BAND_ROWS - 1) / BAND_ROWS;
}
