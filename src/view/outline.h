/* The outlines of walls. */
#pragma once

#include "view/layers.h"

void outlines_draw(const Layers *layers);
