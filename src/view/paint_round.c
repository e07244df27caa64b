#include "view/painters.h"

void paint_small_disc(const Mark *mark, const Band *band, const Stamps *stamps)
{
    /* Counted from the margin's corner, so that truncating rounds down. */
    int x = (int)((mark->x - mark->radius + BAND_MARGIN) * SUBPIXELS + 0.5F);
    int y = (int)((mark->y - mark->radius + (float)(BAND_MARGIN - band->top)) * SUBPIXELS + 0.5F);
    int size = (int)((mark->radius - (float)SMALLEST_RADIUS) * RADII_PER_PIXEL + 0.5F);
    Ink *pixels =
        band->origin + (y / SUBPIXELS - BAND_MARGIN) * band->stride + x / SUBPIXELS - BAND_MARGIN;
    stamp_press(&stamps->by_size[size][y % SUBPIXELS][x % SUBPIXELS], pixels, band->stride,
                STAMP_SPAN(size), ink_twice(mark->ink), mark->adds);
}

/* The inks of four pixels, from their offsets from the centre. */
typedef InkFour Shader(const Mark *mark, Four dx, float dy);

/* Pixels within `hole` of the centre are passed over. */
static inline __attribute__((always_inline)) void paint_round(const Mark *shared, const Band *band,
                                                              float hole, Shader *shader)
{
    /* Copies, which the compiler knows that no pixel overwrites. */
    const Mark mark = *shared;
    const Band here = *band;
    float outer = mark.radius + 0.5F;
    Span rows = band_rows_between(&here, mark.y - outer, mark.y + outer);
    for (int row = rows.first; row < rows.end; row++) {
        float dy = band_row_center(&here, row) - mark.y;
        float reach = sqrtf(fabsf(outer * outer - dy * dy));
        float hollow = hole > fabsf(dy) ? sqrtf(hole * hole - dy * dy) : 0;
        Span span = span_between(mark.x - reach, mark.x + reach, here.width);
        Span gap = span_between(mark.x - hollow, mark.x + hollow, here.width);
        for (int x = span.first; x < span.end; x += 4) {
            x = hole > 0 && x >= gap.first && x < gap.end ? gap.end : x;
            band_lay(&here, x, row, shader(&mark, four_centers(x) - mark.x, dy), mark.adds);
        }
    }
}

static inline Four inside(float radius, Four dx, float dy)
{
    return four_share(radius + 0.5F - four_sqrt(dx * dx + dy * dy));
}

static inline InkFour shade_disc(const Mark *mark, Four dx, float dy)
{
    return ink_share(ink_twice(mark->ink), inside(mark->radius, dx, dy));
}

static inline InkFour shade_ring(const Mark *mark, Four dx, float dy)
{
    return ink_share(ink_twice(mark->ink), inside(mark->radius, dx, dy) -
                                               inside(mark->radius - mark->ring_width, dx, dy));
}

/* A bright core in a wide halo, both of which reach 0 smoothly. */
static inline InkFour shade_glow(const Mark *mark, Four dx, float dy)
{
    Four near = four_share(1 - (dx * dx + dy * dy) * (1 / (mark->radius * mark->radius)));
    Four halo = near * near * near, sixth = halo * halo;
    return ink_share(ink_twice(mark->ink), 0.3F * halo + 0.7F * sixth * sixth);
}

/* Lit from above the viewer's left shoulder, with a soft highlight. */
static inline InkFour shade_ball(const Mark *mark, Four dx, float dy)
{
    const InkPair colors = { UINT16_MAX, UINT16_MAX, UINT16_MAX, 0,
                             UINT16_MAX, UINT16_MAX, UINT16_MAX, 0 };
    Four coverage = inside(mark->radius, dx, dy), x = dx * (1 / mark->radius);
    float y = dy / mark->radius;
    Four z = four_sqrt(four_share(1 - x * x - y * y));
    Four light = four_share(0.5F + 0.5F * (-0.42F * x - 0.58F * y + 0.7F * z));
    Four gloss = four_share(-0.228F * x - 0.314F * y + 0.921F * z);
    for (int i = 0; i < 5; i++) {
        gloss *= gloss;
    }
    InkPair ink = ink_twice(mark->ink);
    InkPair white = __builtin_shufflevector(ink, ink, 3, 3, 3, 3, 7, 7, 7, 7) & colors;
    InkFour body = ink_share(ink & colors, coverage * (0.24F + 0.76F * light * light));
    InkFour shine = ink_share(white, coverage * gloss * 0.4F);
    InkFour opacity = ink_share(ink & ~colors, coverage);
    return (InkFour){ ink_add(body.left, shine.left) | opacity.left,
                      ink_add(body.right, shine.right) | opacity.right };
}

void paint_disc(const Mark *mark, const Band *band)
{
    paint_round(mark, band, 0, shade_disc);
}

void paint_ball(const Mark *mark, const Band *band)
{
    paint_round(mark, band, 0, shade_ball);
}

void paint_glow(const Mark *mark, const Band *band)
{
    paint_round(mark, band, 0, shade_glow);
}

void paint_ring(const Mark *mark, const Band *band)
{
    paint_round(mark, band, mark->radius - mark->ring_width - 0.5F, shade_ring);
}
