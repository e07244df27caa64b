/* The firings of a step. Blocks hand them in as they commit, in any order. */
#pragma once

#include "sim/events/event.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    ARRAY(Firing) list;
    bool out_of_memory;
} Firings;

/* Kept with the block until it commits. */
void firings_note(Block *block, size_t lane, Event *event, Hit hit);
void firings_commit(const Block *block);

/* By event, then by birth order, then by time. */
void firings_sort(World *world);
