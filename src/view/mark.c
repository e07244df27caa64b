#include "view/mark.h"

#include "view/painters.h"

typedef struct {
    float low, high;
} Reach;

static Reach reach_along(const Mark *mark, float center, float end)
{
    float radius = mark->radius + 0.5F;
    if (mark->shape != MARK_STROKE) {
        return (Reach){ center - radius, center + radius };
    }
    radius = mark->stroke.end_radius > mark->radius ? mark->stroke.end_radius + 0.5F : radius;
    return center < end ? (Reach){ center - radius, end + radius }
                        : (Reach){ end - radius, center + radius };
}

void marks_begin(Marks *marks, int width, int height)
{
    marks->list.count = 0;
    marks->width = width;
    marks->height = height;
    marks->out_of_memory = false;
    arena_reset(&marks->corners);
}

bool marks_add(Marks *marks, const Mark *mark)
{
    Reach x = reach_along(mark, mark->x, mark->stroke.end.x);
    Reach y = reach_along(mark, mark->y, mark->stroke.end.y);
    bool shows = x.high > 0 && x.low < (float)marks->width && y.high > 0 &&
                 y.low < (float)marks->height && mark->ink.channels[3] > 0;
    if (shows && !ARRAY_PUSH(&marks->list, *mark)) {
        marks->out_of_memory = true;
        return false;
    }
    return shows;
}

static Span bands_of(const Mark *mark, int height)
{
    Reach y = reach_along(mark, mark->y, mark->stroke.end.y);
    return (Span){ (int)clamp(y.low, 0, height - 1) / BAND_ROWS,
                   (int)clamp(y.high, 0, height - 1) / BAND_ROWS + 1 };
}

bool marks_finish(Marks *marks)
{
    size_t bands = (size_t)band_count(marks->height), total = 0;
    if (marks->out_of_memory || !ARRAY_RESERVE(&marks->starts, bands + 2)) {
        return false;
    }
    /* Counted two places on: summing moves each start one back, and filling another. */
    uint32_t *starts = memset(marks->starts.items, 0, (bands + 2) * sizeof *starts);
    for (size_t i = 0; i < marks->list.count; i++) {
        Span span = bands_of(&marks->list.items[i], marks->height);
        for (int band = span.first; band < span.end; band++, total++) {
            starts[band + 2]++;
        }
    }
    for (size_t band = 0; band < bands; band++) {
        starts[band + 2] += starts[band + 1];
    }
    if (total > UINT32_MAX || !ARRAY_RESERVE(&marks->order, total)) {
        return false;
    }
    for (size_t i = 0; i < marks->list.count; i++) {
        Span span = bands_of(&marks->list.items[i], marks->height);
        for (int band = span.first; band < span.end; band++) {
            marks->order.items[starts[band + 1]++] = (uint32_t)i;
        }
    }
    return true;
}

void marks_free(Marks *marks)
{
    ARRAY_FREE(&marks->list);
    ARRAY_FREE(&marks->order);
    ARRAY_FREE(&marks->starts);
    arena_free(&marks->corners);
}

static void paint(const Mark *mark, const Stamps *stamps, const Band *band)
{
    static void (*const painters[])(const Mark *, const Band *) = {
        [MARK_DISC] = paint_disc,       [MARK_BALL] = paint_ball, [MARK_GLOW] = paint_glow,
        [MARK_RING] = paint_ring,       [MARK_BOX] = paint_box,   [MARK_STROKE] = paint_stroke,
        [MARK_POLYGON] = paint_polygon,
    };
    if (mark->shape == MARK_DISC && mark->radius <= LARGEST_STAMPED && stamps) {
        paint_small_disc(mark, band, stamps);
    } else {
        painters[mark->shape](mark, band);
    }
}

/* Marks are fetched this far ahead of their turn, since a band's lie far apart in memory. */
enum { PREFETCH_DISTANCE = 8 };

void marks_paint(const Marks *marks, const Stamps *stamps, const Band *band)
{
    const uint32_t *start = &marks->starts.items[band->top / BAND_ROWS];
    for (uint32_t i = start[0]; i < start[1]; i++) {
        if (i + PREFETCH_DISTANCE < start[1]) {
            __builtin_prefetch(&marks->list.items[marks->order.items[i + PREFETCH_DISTANCE]]);
        }
        paint(&marks->list.items[marks->order.items[i]], stamps, band);
    }
}

typedef struct {
    uint32_t key; /* rises toward the eye */
    const Mark *mark;
} Ranked;

/* A stable radix sort. After its even number of passes the result is back in `items`. */
static void sort_ranked(Ranked *items, Ranked *spare, size_t count)
{
    enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
    for (int shift = 0; shift < 32; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = { 0 };
        for (size_t i = 0; i < count; i++) {
            starts[(items[i].key >> shift) % DIGITS + 1]++;
        }
        for (int digit = 0; digit < DIGITS; digit++) {
            starts[digit + 1] += starts[digit];
        }
        for (size_t i = 0; i < count; i++) {
            spare[starts[(items[i].key >> shift) % DIGITS]++] = items[i];
        }
        Ranked *sorted = spare;
        spare = items;
        items = sorted;
    }
}

bool marks_paint_by_depth(const Marks *const *lists, size_t count, const Stamps *stamps,
                          const Band *band, Arena *scratch)
{
    size_t index = (size_t)band->top / BAND_ROWS, total = 0, filled = 0;
    for (size_t i = 0; i < count; i++) {
        total += lists[i]->starts.items[index + 1] - lists[i]->starts.items[index];
    }
    /* An arena keeps a chunk for each size that was the largest yet, so ask for few sizes. */
    size_t room = 1024;
    while (room < total) {
        room *= 2;
    }
    ArenaMark start = arena_mark(scratch);
    Ranked *ranked = arena_take(scratch, 2 * room * sizeof *ranked);
    if (!ranked) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const Marks *marks = lists[i];
        for (uint32_t k = marks->starts.items[index]; k < marks->starts.items[index + 1]; k++) {
            const Mark *mark = &marks->list.items[marks->order.items[k]];
            uint32_t bits; /* which for positive floats are in the order of their values */
            memcpy(&bits, &mark->depth, sizeof bits);
            ranked[filled++] = (Ranked){ ~bits, mark };
        }
    }
    sort_ranked(ranked, ranked + filled, filled);
    for (size_t i = 0; i < filled; i++) {
        if (i + PREFETCH_DISTANCE < filled) {
            __builtin_prefetch(ranked[i + PREFETCH_DISTANCE].mark);
        }
        paint(ranked[i].mark, stamps, band);
    }
    arena_release(scratch, start);
    return true;
}
