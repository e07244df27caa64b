/* The couplings that sum a law over what is near each particle. */
#pragma once

#include "sim/forces/coupling.h"
#include "sim/neighbors/pair_sum.h"

/* The state of a PAIR_LAW. A plot may read the energy at every step, so each kind of sum keeps its
 * program. */
typedef struct {
    PairProgram *programs[SUM_KINDS];
} PairLaw;

extern const CouplingMethods PAIR_LAW;
/* A push from each wall that the group's fresh sums have found near. It counts in their impulses.
 */
extern const CouplingMethods WALL_LAW;
/* A force against slipping along those walls. Its law gives that for each unit of speed. */
extern const CouplingMethods WALL_DRAG;

/* Between steps: the total over its pairs of the energy or of r · push. Within one group a pair
 * counts as the mean of its two ends. */
bool pair_law_measure(Coupling *law, SumKind kind, double *total, Error *error);
