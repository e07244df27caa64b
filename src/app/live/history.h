/* Checkpoints to go back to, in bounded memory. As a run grows they are thinned out evenly. */
#pragma once

#include "app/session.h"

typedef struct {
    State state;
    size_t bytes;      /* history_add sets it */
    bool follows_edit; /* a replay from an earlier one would not get here */
    Grip grip;         /* through the steps that follow */
} Checkpoint;

typedef struct {
    ARRAY(Checkpoint) checkpoints; /* in order of time */
    ARRAY(TimelineMark) marks;
    double mark_spacing;
    double end; /* the latest time that has been reached */
    size_t limit;
} RunHistory;

/* Whether a state of this world would fit, and whether a regular one is due. */
bool history_has_room(const RunHistory *history, const World *world);
bool history_is_due(const RunHistory *history, const World *world);
/* Takes the state over. It replaces one of the same step. */
void history_add(RunHistory *history, Checkpoint checkpoint);
/* The latest at or before this time, or NULL. */
const Checkpoint *history_find(const RunHistory *history, double time);

void history_add_mark(RunHistory *history, double time, const char *name);
void history_forget_after(RunHistory *history, double time);
void history_clear(RunHistory *history);
