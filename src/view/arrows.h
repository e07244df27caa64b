/* Arrows for the velocities and forces of particles. */
#pragma once

#include "view/gauge.h"
#include "view/layers.h"
#include "view/taken.h"

/* One scale serves a whole scene, so that lengths can be compared between particles. */
typedef struct {
    Gauge speed, force;
} ArrowScales;

/* Call at the start of each step. A failing rule is left for the step to report. */
void arrows_record(ArrowScales *scales, World *world);
/* Call before the user picks a particle up, which may be before the first step. */
void arrows_brace(ArrowScales *scales, World *world);
/* How far arrows of weight may hang below a 3D scene, in logical pixels. */
double arrows_overhang(const World *world);
/* Adds the places of named arrows to `taken`. */
void arrows_draw(const Layers *layers, ArrowScales scales, Taken *taken);
