#include "view/painters.h"

/* Which way a cut lets a pixel go is worked out alike for both neighbours, so just one has it. */
static inline FourInts is_before(Spot cut, Spot at, Four x, float y)
{
    return (x - at.x) * cut.x + (y - at.y) * cut.y < 0;
}

void paint_stroke(const Mark *shared, const Band *band)
{
    const Mark mark = *shared;
    const Band here = *band;
    const Stroke *stroke = &mark.stroke;
    Spot start = { mark.x, mark.y }, way = { stroke->end.x - mark.x, stroke->end.y - mark.y };
    float reach = (mark.radius > stroke->end_radius ? mark.radius : stroke->end_radius) + 0.5F;
    float per_square = 1 / (way.x * way.x + way.y * way.y), per_row = 1 / way.y;
    float share = (float)stroke->start_share / UINT16_MAX;
    float fade = (float)stroke->end_share / UINT16_MAX - share;
    int32_t is_uncut = stroke->end_cut.x == 0 && stroke->end_cut.y == 0 ? -1 : 0;
    InkPair ink = ink_twice(mark.ink);
    Span rows = band_rows_between(&here, (way.y < 0 ? stroke->end.y : mark.y) - reach,
                                  (way.y < 0 ? mark.y : stroke->end.y) + reach);
    for (int row = rows.first; row < rows.end; row++) {
        /* Only the stretch of the line that comes within reach of this row. */
        float y = band_row_center(&here, row), down = y - mark.y;
        float enters = way.x * (float)clamp((down - reach) * per_row, 0, 1);
        float leaves = way.x * (float)clamp((down + reach) * per_row, 0, 1);
        Span span = span_between(mark.x + (enters < leaves ? enters : leaves) - reach,
                                 mark.x + (enters < leaves ? leaves : enters) + reach, here.width);
        for (int first = span.first; first < span.end; first += 4) {
            Four x = four_centers(first), across = x - mark.x;
            Four along = four_share((across * way.x + down * way.y) * per_square);
            Four dx = across - along * way.x, dy = down - along * way.y;
            Four radius = mark.radius + along * (stroke->end_radius - mark.radius);
            Four coverage = four_share(radius + 0.5F - four_sqrt(dx * dx + dy * dy));
            FourInts is_ours = ~is_before(stroke->start_cut, start, x, y) &
                               (is_before(stroke->end_cut, stroke->end, x, y) | is_uncut);
            coverage = four_where(is_ours, coverage * four_share(share + along * fade));
            band_lay(&here, first, row, ink_share(ink, coverage), mark.adds);
        }
    }
}

/* `u` and `v` are in 1/65536 of a texel. */
static inline uint64_t sample(const Image *image, int32_t u, int32_t v, bool is_smooth)
{
    typedef uint64_t Halves __attribute__((vector_size(16)));
    const Ink *texel = image_row(image, v >> 16) + (u >> 16);
    InkPair above, below;
    memcpy(&above, texel, sizeof above);
    if (!is_smooth) {
        return ((Halves)above)[0];
    }
    memcpy(&below, texel + image->width + 1, sizeof below);
    InkPair down = (InkPair){ 0 } + (uint16_t)v, across = (InkPair){ 0 } + (uint16_t)u;
    InkPair left = above - ink_multiply(above, down) + ink_multiply(below, down);
    InkPair right = __builtin_shufflevector(left, left, 4, 5, 6, 7, 4, 5, 6, 7);
    return ((Halves)(left - ink_multiply(left, across) + ink_multiply(right, across)))[0];
}

/* `u` and `v` are pixels from the box's centre. */
static inline InkFour apply_image(const Box *box, Four u, Four v, InkFour tint)
{
    typedef uint64_t Halves __attribute__((vector_size(16)));
    const Image *image = box->image;
    float width = (float)image->width, height = (float)image->height;
    float shift = box->is_smooth ? 0.5F : 0;
    u = four_clamp(u * (width / 2 / box->half_width) + (width / 2 - shift), 0, width - 1);
    v = four_clamp(v * (height / 2 / box->half_height) + (height / 2 - shift), 0, height - 1);
    FourInts us = __builtin_convertvector(u * 65536, FourInts);
    FourInts vs = __builtin_convertvector(v * 65536, FourInts);
    Halves left = { sample(image, us[0], vs[0], box->is_smooth),
                    sample(image, us[1], vs[1], box->is_smooth) };
    Halves right = { sample(image, us[2], vs[2], box->is_smooth),
                     sample(image, us[3], vs[3], box->is_smooth) };
    return (InkFour){ ink_multiply((InkPair)left, tint.left),
                      ink_multiply((InkPair)right, tint.right) };
}

/* How much of a pixel lies within `half` of 0, if its centre is at `offset`. */
static inline Four overlap(Four offset, float half)
{
    return four_clamp(half + 0.5F - four_abs(offset), 0, half < 0.5F ? 2 * half : 1);
}

void paint_box(const Mark *shared, const Band *band)
{
    const Mark mark = *shared;
    const Band here = *band;
    const Box *box = &mark.box;
    float level = fabsf(box->across.x), upright = fabsf(box->across.y);
    float wide = (box->half_width + 0.5F) * level + (box->half_height + 0.5F) * upright;
    float tall = (box->half_width + 0.5F) * upright + (box->half_height + 0.5F) * level;
    Span rows = band_rows_between(&here, mark.y - tall, mark.y + tall);
    Span span = span_between(mark.x - wide, mark.x + wide, here.width);
    for (int row = rows.first; row < rows.end; row++) {
        float dy = band_row_center(&here, row) - mark.y;
        for (int x = span.first; x < span.end; x += 4) {
            Four dx = four_centers(x) - mark.x;
            Four u = dx * box->across.x + dy * box->across.y;
            Four v = dy * box->across.x - dx * box->across.y;
            InkFour inks = ink_share(ink_twice(mark.ink),
                                     overlap(u, box->half_width) * overlap(v, box->half_height));
            band_lay(&here, x, row, box->image ? apply_image(box, u, v, inks) : inks, mark.adds);
        }
    }
}

enum { LINES_PER_ROW = 16 };

/* Notes where the winding number changes, along several lines through one row of pixels. */
static void add_crossings(Spot from, Spot to, float top, Span span, float *changes)
{
    float sign = (from.y < to.y ? 1.0F : -1.0F) / LINES_PER_ROW;
    float a = (from.y - top) * LINES_PER_ROW, b = (to.y - top) * LINES_PER_ROW;
    Span lines = span_between(a < b ? a : b, a < b ? b : a, LINES_PER_ROW);
    for (int line = lines.first; line < lines.end; line++) {
        float along = ((float)line + 0.5F - a) / (b - a);
        float x = (float)clamp(from.x + along * (to.x - from.x), span.first, span.end);
        int pixel = (int)x;
        changes[pixel] += sign * (1 - (x - (float)pixel));
        changes[pixel + 1] += sign * (x - (float)pixel);
    }
}

void paint_polygon(const Mark *mark, const Band *band)
{
    const Polygon polygon = mark->polygon;
    float wide = polygon.half_width + 1, tall = polygon.half_height + 1, *changes = band->scratch;
    Span rows = band_rows_between(band, mark->y - tall, mark->y + tall);
    Span span = span_between(mark->x - wide, mark->x + wide, band->width);
    InkPair ink = ink_twice(mark->ink);
    for (int row = rows.first; row < rows.end; row++) {
        memset(changes + span.first, 0, (size_t)(span.end - span.first + 4) * sizeof *changes);
        for (size_t i = 0; i < polygon.count; i++) {
            add_crossings(polygon.corners[i], polygon.corners[i + 1 < polygon.count ? i + 1 : 0],
                          (float)(band->top + row), span, changes);
        }
        float winding = 0;
        for (int x = span.first; x < span.end; x += 4) {
            const float *at = changes + x;
            float two = at[0] + at[1];
            Four sums = winding + (Four){ at[0], two, two + at[2], two + (at[2] + at[3]) };
            winding = sums[3];
            band_lay(band, x, row, ink_share(ink, four_share(four_abs(sums))), mark->adds);
        }
    }
}
