/* Emitters give birth inside a step, each particle at its own instant. */
#pragma once

#include "sim/birth/spawn.h"

typedef struct {
    SpawnSpec spec;
    double rate;
    double start, stop;
    uint64_t salt; /* tells its random numbers from those of the group's other emitters */

    double owed;   /* the fraction of a birth that has built up */
    uint64_t born; /* in all */
    /* The slots that it filled in this step. */
    size_t first_slot, newborn;
} Emitter;

/* The key and counter from which its next particle draws. */
RandomStream emitter_stream(const Emitter *emitter, const Group *group);

/* Adds the births of the step that is about to be taken. */
bool emitter_run(Emitter *emitter, Group *group, Error *error);
