/* Ctrl+C and SIGTERM end a run in good order. A second one ends the process at once. */
#pragma once

#include <stdbool.h>

void interrupt_install(void);
bool interrupt_is_pending(void);
