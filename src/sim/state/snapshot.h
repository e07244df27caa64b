/* States as files. docs/file-formats.md gives the format. */
#pragma once

#include "sim/state/state.h"

/* Replaces only another snapshot, and only once the new one is whole. */
bool snapshot_write(const State *state, const char *path, Error *error);
/* Whether snapshot_write could begin. */
bool snapshot_check_target(const char *path, Error *error);
/* A failure leaves nothing to free. */
bool snapshot_read(State *state, const char *path, Error *error);
