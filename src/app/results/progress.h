/* A progress bar on standard error, if that is a terminal and the run is long. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool is_enabled, is_showing;
    double start, due;
} ProgressBar;

void progress_start(ProgressBar *progress);
bool progress_is_due(const ProgressBar *progress);
/* A negative share means that the end is not known. */
void progress_show(ProgressBar *progress, double share, double time, size_t particles);
void progress_wipe(ProgressBar *progress);
