/* Arrows for the velocities and forces of particles. */
#pragma once

#include "view/arrow_scales.h"
#include "view/layers.h"
#include "view/taken.h"

/* How far arrows of weight may hang below a 3D scene, in logical pixels. */
double arrows_overhang(const World *world);
/* Adds the places of named arrows to `taken`. */
void arrows_draw(const Layers *layers, ArrowScales scales, Taken *taken);
