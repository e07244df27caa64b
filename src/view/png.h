/* Pictures as PNG files. */
#pragma once

#include "base/error.h"
#include "view/canvas.h"

bool png_save(const Canvas *canvas, const char *path, Error *error);
