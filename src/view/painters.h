/* Each paints the part of one mark that lies in a band. */
#pragma once

#include "view/coverage.h"
#include "view/mark.h"

/* The disc must come within half a pixel of the band. */
void paint_small_disc(const Mark *mark, const Band *band, const Stamps *stamps);
void paint_disc(const Mark *mark, const Band *band);
void paint_ball(const Mark *mark, const Band *band);
void paint_glow(const Mark *mark, const Band *band);
void paint_ring(const Mark *mark, const Band *band);

void paint_box(const Mark *mark, const Band *band);
void paint_stroke(const Mark *mark, const Band *band);
void paint_polygon(const Mark *mark, const Band *band);
