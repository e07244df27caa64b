#include "view/disc.h"

#include "base/memory.h"

enum { STAMP_SIDE = 8, SUBPIXELS = 8, RADII_PER_PIXEL = 16, STAMP_RADII = 3 * RADII_PER_PIXEL + 1 };
#define LARGEST_STAMPED (SMALLEST_RADIUS + (STAMP_RADII - 1.0) / RADII_PER_PIXEL)

/* Placed by the top left corner of the disc's bounding square. */
typedef struct {
    InkPair rows[STAMP_SIDE]; /* here one coverage for each of eight pixels */
} Stamp;

struct Stamps {
    Stamp stamps[STAMP_RADII][SUBPIXELS][SUBPIXELS];
};

static inline float edge_coverage(float radius, float dx, float dy)
{
    float coverage = radius + 0.5F - sqrtf(dx * dx + dy * dy);
    return coverage < 0 ? 0 : coverage > 1 ? 1 : coverage;
}

/* The rim is scaled so that the whole holds the disc's area, and a moving disc does not shimmer. */
static void fill_stamp(Stamp *stamp, float radius, float left, float top)
{
    float coverage[STAMP_SIDE][STAMP_SIDE], rim = 0, wanted = (float)M_PI * radius * radius;
    for (int y = 0; y < STAMP_SIDE; y++) {
        for (int x = 0; x < STAMP_SIDE; x++) {
            coverage[y][x] = edge_coverage(radius, (float)x + 0.5F - left - radius,
                                           (float)y + 0.5F - top - radius);
            bool is_whole = coverage[y][x] == 1 && radius > 1;
            wanted -= is_whole ? 1 : 0;
            rim += is_whole ? 0 : coverage[y][x];
        }
    }
    for (int y = 0; y < STAMP_SIDE; y++) {
        for (int x = 0; x < STAMP_SIDE; x++) {
            float scaled = coverage[y][x] == 1 && radius > 1 ? 1 : coverage[y][x] * wanted / rim;
            stamp->rows[y][x] = (uint16_t)(UINT16_MAX * clamp(scaled, 0, 1));
        }
    }
}

Stamps *stamps_create(void)
{
    Stamps *all = memory_aligned(1, sizeof *all);
    for (int size = 0; all && size < STAMP_RADII; size++) {
        for (int y = 0; y < SUBPIXELS; y++) {
            for (int x = 0; x < SUBPIXELS; x++) {
                fill_stamp(&all->stamps[size][y][x],
                           (float)SMALLEST_RADIUS + (float)size / RADII_PER_PIXEL,
                           (float)x / SUBPIXELS, (float)y / SUBPIXELS);
            }
        }
    }
    return all;
}

#define SPREAD(row, first)                                                                  \
    __builtin_shufflevector(row, row, first, first, first, first, (first) + 1, (first) + 1, \
                            (first) + 1, (first) + 1)

static inline __attribute__((always_inline)) void
press(const Stamp *stamp, Ink *pixels, ptrdiff_t stride, int side, InkPair ink, bool adds)
{
#pragma GCC unroll 4
    for (int y = 0; y < side; y++, pixels += stride) {
        InkPair row = stamp->rows[y];
        ink_lay(pixels, ink_multiply(ink, SPREAD(row, 0)), adds);
        ink_lay(pixels + 2, ink_multiply(ink, SPREAD(row, 2)), adds);
        if (side > 4) {
            ink_lay(pixels + 4, ink_multiply(ink, SPREAD(row, 4)), adds);
            ink_lay(pixels + 6, ink_multiply(ink, SPREAD(row, 6)), adds);
        }
    }
}

static inline __attribute__((always_inline)) void paint_small(const Stamps *all, const Band *band,
                                                              const Splat *splat, bool adds)
{
    /* Counted from the margin's corner, so that truncating rounds down. */
    int x = (int)((splat->x - splat->radius + BAND_MARGIN) * SUBPIXELS + 0.5F);
    int y = (int)((splat->y - splat->radius + (float)(BAND_MARGIN - band->top)) * SUBPIXELS + 0.5F);
    int size = (int)((splat->radius - (float)SMALLEST_RADIUS) * RADII_PER_PIXEL + 0.5F);
    const Stamp *stamp = &all->stamps[size][y & (SUBPIXELS - 1)][x & (SUBPIXELS - 1)];
    Ink *pixels = band->origin + ((y >> 3) - BAND_MARGIN) * band->stride + (x >> 3) - BAND_MARGIN;
    InkPair ink = ink_twice(splat->ink);
    if (size <= RADII_PER_PIXEL / 2) {
        press(stamp, pixels, band->stride, 3, ink, adds);
    } else if (size <= RADII_PER_PIXEL) {
        press(stamp, pixels, band->stride, 4, ink, adds);
    } else {
        press(stamp, pixels, band->stride,
              2 + size / (RADII_PER_PIXEL / 2) + (size % (RADII_PER_PIXEL / 2) > 0), ink, adds);
    }
}

static void paint_large(const Band *band, const Splat *splat, bool adds)
{
    InkPair ink = ink_twice(splat->ink);
    float outer = splat->radius + 0.5F, inner = splat->radius - 0.5F,
          middle = splat->y - (float)band->top;
    int last_row = (int)clamp(middle + outer + 1, 0, band->rows);
    for (int y = (int)clamp(middle - outer, 0, band->rows); y < last_row; y++) {
        float dy = (float)y + 0.5F - middle;
        float reach = sqrtf(fmaxf(outer * outer - dy * dy, 0)), solid = inner * inner - dy * dy;
        int last = (int)clamp(splat->x + reach + 1, 0, band->width);
        for (int x = (int)clamp(splat->x - reach, 0, band->width); x < last; x += 2) {
            float dx = (float)x + 0.5F - splat->x;
            InkPair laid = ink;
            if (dx * dx > solid || (dx + 1) * (dx + 1) > solid) {
                InkPair coverage = { (uint16_t)(UINT16_MAX * edge_coverage(splat->radius, dx, dy)),
                                     (uint16_t)(UINT16_MAX *
                                                edge_coverage(splat->radius, dx + 1, dy)) };
                laid = ink_multiply(ink, SPREAD(coverage, 0));
            }
            ink_lay(band->origin + y * band->stride + x, laid, adds);
        }
    }
}

void discs_paint(const Stamps *stamps, const Band *band, const Splat *splats, size_t count,
                 bool adds)
{
    Band here = *band;
    for (const Splat *splat = splats; splat < splats + count; splat++) {
        if (splat->radius > LARGEST_STAMPED) {
            paint_large(band, splat, adds);
        } else if (adds) {
            paint_small(stamps, &here, splat, true);
        } else {
            paint_small(stamps, &here, splat, false);
        }
    }
}
