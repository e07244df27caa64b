/* What a group's particles do to each other, as the step sees it. */
#pragma once

#include "sim/block.h"

/* All zeros is a group whose particles ignore each other. */
typedef struct {
    bool is_graph;
    Field signal; /* of a graph */
} Pairs;

void pairs_free(Pairs *pairs);
