/* The rules of one sum over pairs as a single map, from a pair's separation and fields to its
 * terms. What the rules have in common is computed once. */
#pragma once

#include "sim/neighbors/pair_sum.h"

enum { END_A, END_B };

/* What the rules read of one end of the pairs. */
typedef struct {
    Lanes values[FIELD_END]; /* by slot; `at` is NULL for a field that is not read */
    uint8_t varying[FIELD_END];
    size_t varying_count;
} PairEnd;

/* A mask that follows from one particle alone, such as whether its kind is a key of a table, mostly
 * has one value for all. So it is tested once for each particle, and left out of the map. */
enum { MOST_CONDITIONS = 16 };

typedef struct {
    Condition list[MOST_CONDITIONS];
    uint8_t rules[MOST_CONDITIONS], ends[MOST_CONDITIONS];
    bool has_been[MOST_CONDITIONS][2]; /* false, true */
    size_t count;
    Kernel *tests[2]; /* by end: from its varying fields to all the masks; NULL if it has none */
} PairConditions;

struct PairProgram {
    /* Its inputs are the distance, the vector from a to b, and the varying fields of a and of b.
     * Its terms are 0 for a pair out of range, and the first is NaN where a rule traps. */
    Kernel *kernel;
    PairConditions conditions;
    ARRAY(uint64_t) signature; /* all that its shape depends on */
    double range, shared[2][FIELD_END];
};

size_t pair_sum_width(const PairSum *sum);

/* Every rule must have a kernel. */
const Kernel *pair_program_ready(const PairSum *sum, const PairEnd ends[2]);
