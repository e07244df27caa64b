/* Antialiased discs. */
#pragma once

#include "view/band.h"

/* Smaller discs are drawn at this radius, and fainter by their area. */
#define SMALLEST_RADIUS 0.5

/* A particle, in pixels. */
typedef struct {
    float x, y, radius;
    Ink ink;
} Splat;

/* The coverage of small discs, worked out once for each radius and place within a pixel. */
typedef struct Stamps Stamps;

Stamps *stamps_create(void);

/* Each splat must come within half a pixel of the band. */
void discs_paint(const Stamps *stamps, const Band *band, const Splat *splats, size_t count,
                 bool adds);
