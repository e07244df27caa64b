/* What tells particles apart: their labels, and the rim of the selected one. */
#pragma once

#include "view/layers.h"
#include "view/taken.h"

void labels_draw(const Layers *layers, const Taken *arrows);
void selection_draw(const Layers *layers, size_t group_index, uint64_t id);
