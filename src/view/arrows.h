/* Arrows for the velocities and forces of particles. */
#pragma once

#include "view/layers.h"

/* The values that get the longest arrows. One scale serves a whole scene, so that lengths can be
 * compared between particles and, once the largest has been met, over time. */
typedef struct {
    double speed, force;
} ArrowScales;

/* Raises the scales to the present values. A failing rule is left for the step to report. */
void arrows_measure(ArrowScales *scales, World *world);
void arrows_draw(const Layers *layers, ArrowScales scales);
