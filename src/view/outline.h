/* The outlines of walls. */
#pragma once

#include "sim/world.h"
#include "view/canvas.h"

void outlines_draw(const World *world, const Stage *stage, const Camera *camera, Canvas *canvas);
