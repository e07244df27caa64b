#include "sim/touch/vectors_wide.h"
#include "sim/touch/ways.h"

static const uint32_t IN_TURN[] = { 0, 1, 2, 3, 4, 5, 6, 7 };

/* Shifts of a whole mask are slow. */
typedef struct {
    uint8_t of_group[BLOCK_LANES / LANE_GROUP];
} MaskBytes;

INLINE MaskBytes bytes_of(LaneMask lanes)
{
    MaskBytes bytes;
    memcpy(&bytes, &lanes, sizeof bytes);
    return bytes;
}

INLINE LaneMask mask_of(MaskBytes bytes)
{
    LaneMask lanes;
    memcpy(&lanes, &bytes, sizeof lanes);
    return lanes;
}

INLINE Wide load_lanes(Lanes values, size_t lane)
{
    return wide_load(values.at + (values.step ? lane : 0));
}

INLINE Vector load_vector(const Lanes *values, size_t lane, int dimensions)
{
    return (Vector){ { load_lanes(values[0], lane), load_lanes(values[1], lane),
                       dimensions == 3 ? load_lanes(values[2], lane) : wide_all(0) } };
}

INLINE Vector load_way(const double values[3][BLOCK_LANES], size_t lane, int dimensions)
{
    return (Vector){ { wide_load(values[0] + lane), wide_load(values[1] + lane),
                       dimensions == 3 ? wide_load(values[2] + lane) : wide_all(0) } };
}

INLINE void store_way(double values[3][BLOCK_LANES], size_t lane, int dimensions, Vector vector)
{
#pragma GCC unroll 3
    for (int axis = 0; axis < dimensions; axis++) {
        wide_store(values[axis] + lane, vector.part[axis]);
    }
}

INLINE void find_lanes(const Drifted *drifted, size_t lane, Ways *ways, int dimensions)
{
    Wide span = load_lanes(drifted->span, lane),
         rate = wide_select(span > 0, 1 / span, wide_all(0));
    Vector position = load_vector(drifted->before, lane, dimensions), none = { 0 };
    Vector velocity = none, acceleration = none;
    if (!drifted->has_inertia || drifted->has_kick) {
        velocity = scale(subtract(load_vector(drifted->after, lane, dimensions), position), rate);
    }
    if (drifted->has_inertia) {
        Vector mean = velocity;
        velocity = load_vector(drifted->before + 3, lane, dimensions);
        acceleration =
            scale(subtract(load_vector(drifted->after + 3, lane, dimensions), velocity), rate);
        /* Over a sliver of a step, the way's curve is all rounding error. */
        if (drifted->has_kick) {
            acceleration = choose(span > 1e-4 * drifted->dt,
                                  scale(subtract(mean, velocity), 2 * rate), acceleration);
        }
    }
    /* Euler's velocity lags by half a step, except at rest. */
    if (drifted->is_staggered) {
        WideMask lags = extent(load_vector(drifted->support, lane, dimensions), dimensions) == 0;
        velocity = choose(lags, add(velocity, scale(acceleration, span * 0.5)), velocity);
    }
    WideMask is_pinned = load_lanes(drifted->pinned, lane) > 0;
    wide_store(ways->time + lane, drifted->dt - span);
    store_way(ways->position, lane, dimensions, position);
    store_way(ways->velocity, lane, dimensions, choose(is_pinned, none, velocity));
    store_way(ways->acceleration, lane, dimensions, choose(is_pinned, none, acceleration));
}

static void find(const Drifted *drifted, LaneMask lanes, Ways *ways)
{
    MaskBytes bytes = bytes_of(lanes);
    unsigned groups = 0;
    for (size_t i = 0; i < COUNT_OF(bytes.of_group); i++) {
        groups |= (unsigned)(bytes.of_group[i] != 0) << i;
    }
    for (; groups; groups &= groups - 1) {
        size_t first = LANE_GROUP * (size_t)__builtin_ctz(groups);
        for (size_t lane = first; lane < first + LANE_GROUP; lane += WIDE) {
            drifted->dimensions == 3 ? find_lanes(drifted, lane, ways, 3)
                                     : find_lanes(drifted, lane, ways, 2);
        }
    }
}

INLINE WideMask bound_lanes(const Bounding *bounding, const Ways *ways, size_t lane,
                            WideMask counts, double *sums, int dimensions)
{
    Vector velocity = load_way(ways->velocity, lane, dimensions);
    Vector acceleration = load_way(ways->acceleration, lane, dimensions);
    Wide time = wide_load(ways->time + lane),
         half = wide_max(bounding->end - time, wide_all(0)) * 0.5;
    Wide speed = wide_sqrt(dot(velocity, velocity, dimensions));
    Wide travel = (speed + 2 * half * extent(acceleration, dimensions)) * half;
    Wide skinned = (1 + SKIN) * wide_load(bounding->radii + lane),
         reach = skinned + (1 + 1e-6) * travel;
    Vector center = add(load_way(ways->position, lane, dimensions), scale(velocity, half));
    /* The step's own check reports motion that is not finite. */
    counts &= dot(center, center, dimensions) + reach < INFINITY;
    wide_store(sums, wide_load(sums) + wide_select(counts, reach, wide_all(0)));
    scatter(bounding->bounds + lane, IN_TURN,
            (Quads){ center.part[0], center.part[1], center.part[2],
                     wide_select(counts, reach, wide_all(-1)) });
    if (bounding->courses) {
        const Vec3 *gravity = &bounding->gravity;
        Vector own = subtract(acceleration, (Vector){ { wide_all(gravity->x), wide_all(gravity->y),
                                                        wide_all(gravity->z) } });
        Wide stray = wide_select(time > 0, wide_all(INFINITY),
                                 extent(own, dimensions) * (bounding->end * bounding->end / 2));
        scatter(bounding->courses + lane, IN_TURN,
                (Quads){ velocity.part[0], velocity.part[1], velocity.part[2], skinned + stray });
    }
    return counts;
}

static LaneMask bound(const Bounding *given, const Ways *ways, LaneMask lanes, double *reaches)
{
    double sums[LANE_GROUP] = { 0 };
    const Bounding bounding = *given; /* which no store can then change */
    MaskBytes bytes = bytes_of(lanes), finite = { 0 };
    WideBits bits;
    for (size_t i = 0; i < WIDE; i++) {
        bits[i] = 1U << i;
    }
    for (size_t lane = 0; lane < BLOCK_LANES; lane += WIDE) {
        unsigned group = bytes.of_group[lane / LANE_GROUP];
        if (!group) {
            scatter(bounding.bounds + lane, IN_TURN, (Quads){ .w = wide_all(-1) });
            continue;
        }
        WideMask counts = (WideMask)((bits & group >> lane % LANE_GROUP) != 0);
        counts = bounding.dimensions == 3
                     ? bound_lanes(&bounding, ways, lane, counts, sums + lane % LANE_GROUP, 3)
                     : bound_lanes(&bounding, ways, lane, counts, sums + lane % LANE_GROUP, 2);
        finite.of_group[lane / LANE_GROUP] |=
            (uint8_t)(wide_mask_bits(counts) << lane % LANE_GROUP);
    }
    *reaches = 0;
    for (size_t i = 0; i < LANE_GROUP; i++) {
        *reaches += sums[i];
    }
    return mask_of(finite);
}

static LaneMask find_low(const Bound *bounds, LaneMask lanes, const Vec3 *normals,
                         const double *heights, size_t count)
{
    MaskBytes bytes = bytes_of(lanes), low = { 0 };
    for (size_t lane = 0; lane < BLOCK_LANES && count > 0; lane += WIDE) {
        if (!bytes.of_group[lane / LANE_GROUP]) {
            continue;
        }
        Quads bound = gather(bounds + lane, IN_TURN);
        unsigned bits = 0;
        for (size_t i = 0; i < count; i++) {
            Vector normal = { { wide_all(normals[i].x), wide_all(normals[i].y),
                                wide_all(normals[i].z) } };
            bits |= wide_mask_bits(dot(normal, vector_of(bound), 3) - bound.w <= heights[i]);
        }
        low.of_group[lane / LANE_GROUP] |= (uint8_t)(bits << lane % LANE_GROUP);
    }
    return lanes & mask_of(low);
}

static LaneMask find_in_shell(const Bound *bounds, LaneMask lanes, const Shell *shell)
{
    MaskBytes bytes = bytes_of(lanes), clear = { 0 };
    for (size_t lane = 0; lane < BLOCK_LANES; lane += WIDE) {
        if (!bytes.of_group[lane / LANE_GROUP]) {
            continue;
        }
        Quads bound = gather(bounds + lane, IN_TURN);
        Vector away = vector_of(bound);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            away.part[axis] -= wide_min(wide_max(away.part[axis], wide_all(shell->min.axis[axis])),
                                        wide_all(shell->max.axis[axis]));
        }
        Wide distance = wide_sqrt(dot(away, away, 3));
        unsigned bits = wide_mask_bits((distance + bound.w < shell->inner) |
                                       (distance - bound.w > shell->outer));
        clear.of_group[lane / LANE_GROUP] |= (uint8_t)(bits << lane % LANE_GROUP);
    }
    return lanes & ~mask_of(clear);
}

INLINE Wide squared_distance(Quads a, Quads b, const Vec3 *period)
{
    Vector apart = nearest_image(period, subtract(vector_of(a), vector_of(b)), 3);
    return dot(apart, apart, 3);
}

static bool stay_within(const Bound *bounds, const Bound *former, size_t count, double skin,
                        const Vec3 *period)
{
    WideMask has_left = wide_all(0) < 0;
    for (size_t i = 0; i < count; i += WIDE) {
        Quads now = gather(bounds + i, IN_TURN), then = gather(former + i, IN_TURN);
        Wide room = then.w + skin - now.w;
        WideMask stays =
            (then.w >= 0) & (room >= 0) & (squared_distance(now, then, period) <= room * room);
        has_left |= (now.w >= 0) & ~stays;
    }
    return !wide_any(has_left);
}

/* The two of a pair are in neighbouring lanes. */
static size_t keep_overlapping(const Bound *bounds, const uint32_t *pairs, size_t count,
                               const Vec3 *given, uint32_t *kept)
{
    enum { AHEAD = 128 };
    const Vec3 period = *given;
    size_t total = 0;
    for (size_t first = 0; first < count; first += WIDE) {
        const uint32_t *ahead = pairs + size_min(first + AHEAD, count);
#pragma GCC unroll 8
        for (size_t i = 0; i < WIDE; i++) {
            __builtin_prefetch(bounds + ahead[i]);
        }
        Quads a = gather(bounds, pairs + first);
        Quads b = { wide_swap(a.x, 1), wide_swap(a.y, 1), wide_swap(a.z, 1), wide_swap(a.w, 1) };
        unsigned bits =
            wide_mask_bits((wide_min(a.w, b.w) >= 0) &
                           (squared_distance(a, b, &period) < (a.w + b.w) * (a.w + b.w)));
        bits &= (1U << size_min(count - first, WIDE)) - 1;
#pragma GCC unroll 4
        for (size_t i = 0; i < WIDE; i += 2) {
            memcpy(kept + total, pairs + first + i, 2 * sizeof *kept);
            total += 2 * (size_t)(bits >> i & bits >> (i + 1) & 1);
        }
    }
    return total;
}

const WayLoops WIDE_NAME(way_loops) = { find,          bound,       find_low,
                                        find_in_shell, stay_within, keep_overlapping };
