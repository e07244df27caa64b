/* A number that is fixed, or drawn anew for each particle. */
#pragma once

#include "base/random.h"

typedef enum { DRAW_FIXED, DRAW_UNIFORM, DRAW_GAUSSIAN, DRAW_CHOICE } DrawKind;

/* All zeros is a fixed 0. */
typedef struct {
    DrawKind kind;
    double a, b; /* the value; low and high; mean and deviation */
    const double *choices;
    size_t choice_count;
} Distribution;

double distribution_draw(const Distribution *distribution, RandomStream *stream);
