/* What tells particles apart: their labels, and the rim of the selected one. */
#pragma once

#include "view/layers.h"

void labels_draw(const Layers *layers);
void selection_draw(const Layers *layers, size_t group_index, uint64_t id);
