/* What a scene says about its picture. */
#pragma once

#include "base/vec3.h"

#include <stdbool.h>

/* Not premultiplied. */
typedef struct {
    float red, green, blue, alpha;
} Color;

typedef struct {
    Vec3 center;
    double height; /* in world units */
    bool y_up;
} View;

typedef struct {
    char title[256];
    int width, height; /* in logical pixels */
    Color background;
    View view;
    bool opens_paused;
} Stage;
