/* The example scenes that come with the program. */
#pragma once

#include "base/bytes.h"

/* The folder that MOTE_EXAMPLES names, else the installed one, else that of the source tree. NULL
 * if there is none. */
const char *examples_folder(void);
/* Appends the path of each, sorted, and followed by a newline. */
bool examples_list(Bytes *paths);
