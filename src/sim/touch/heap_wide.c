#include "sim/touch/heap_loops.h"
#include "sim/touch/vectors_wide.h"

enum { STRIP = 8 };

/* Shares of the reach: beyond the first a contact yields no more, and the second is let pass. */
#define DEEPEST 0.1
#define SLACK 0.003
/* The share of an overlap that one pass undoes. With much more, a heap boils. */
#define UNDONE 0.25

INLINE Vector load(const BatchValues *values, int lane, int count)
{
    Vector vector = { 0 };
#pragma GCC unroll 3
    for (int i = 0; i < count; i++) {
        vector.part[i] = wide_load(values[i] + lane);
    }
    return vector;
}

INLINE void store(BatchValues *values, int lane, int count, Vector vector)
{
#pragma GCC unroll 3
    for (int i = 0; i < count; i++) {
        wide_store(values[i] + lane, vector.part[i]);
    }
}

INLINE Vector limit(Vector vector, Wide most, int count)
{
    if (count == 1) {
        return (Vector){ { wide_max(wide_min(vector.part[0], most), -most) } };
    }
    Wide size = wide_sqrt(dot(vector, vector, count));
    return scale(vector, wide_select(size > most, most / size, wide_all(1)));
}

/* The two balls of each lane. In a plane, a spin is its first part. */
typedef struct {
    Vector velocity[2], spin[2];
    Wide inverse_mass[2];
    WideMask is_crushed;
} Ends;

INLINE void push_ends(Ends *ends, Vector impulse)
{
    ends->velocity[0] = add(ends->velocity[0], scale(impulse, ends->inverse_mass[0]));
    ends->velocity[1] = subtract(ends->velocity[1], scale(impulse, ends->inverse_mass[1]));
}

/* The normals follow the balls, so that every impulse keeps the angular momentum. */
INLINE void measure(const HeapPass *pass, Batch *batch, int lane, int dimensions)
{
    Vector moved = subtract(vector_of(gather(pass->shifts, batch->balls[0] + lane)),
                            vector_of(gather(pass->shifts, batch->balls[1] + lane)));
    Vector apart = add(load(batch->apart, lane, dimensions), moved);
    Wide distance = wide_sqrt(dot(apart, apart, dimensions)),
         reach = wide_load(batch->reach + lane);
    store(batch->normal, lane, dimensions,
          scale(apart, wide_select(distance > 0, 1 / distance, wide_all(0))));
    wide_store(batch->gap + lane, distance - reach);
    wide_store(batch->stretch + lane, distance / reach);
}

/* The overlap that a contact's load accounts for. */
INLINE Wide borne_overlap(const HeapPass *pass, const Batch *batch, int lane, const Ends *ends)
{
    Wide speed = wide_load(batch->push + lane) * (ends->inverse_mass[0] + ends->inverse_mass[1]);
    return wide_min(speed * pass->compliance, wide_load(batch->reach + lane) * DEEPEST);
}

/* A spring that was born compressed would throw the balls apart. */
INLINE WideMask is_crushed(const Batch *batch, int lane, Wide borne)
{
    return -wide_load(batch->gap + lane) > 1.5 * borne + wide_load(batch->reach + lane) * SLACK;
}

/* Moves them apart. Their sideways speed falls with that, which keeps the angular momentum. */
INLINE void separate(const HeapPass *pass, Batch *batch, int lane, Ends *ends, int dimensions)
{
    Wide borne = borne_overlap(pass, batch, lane, ends), reach = wide_load(batch->reach + lane);
    Wide gap = wide_load(batch->gap + lane), zero = wide_all(0);
    Wide way = wide_select(is_crushed(batch, lane, borne),
                           wide_min((-gap - borne) * UNDONE, reach * DEEPEST), zero);
    Vector normal = load(batch->normal, lane, dimensions),
           parting = subtract(ends->velocity[0], ends->velocity[1]);
    Vector across = subtract(parting, scale(normal, dot(parting, normal, dimensions)));
    Wide mobility = ends->inverse_mass[0] + ends->inverse_mass[1];
    push_ends(ends,
              scale(across, wide_select(way > 0, -way / (mobility * (reach + gap + way)), zero)));
    /* The upper one yields more, or a crushed heap would sink as fast as it swelled. */
    Vector up = { { wide_all(pass->up[0]), wide_all(pass->up[1]), wide_all(pass->up[2]) } };
    ends->is_crushed = (way > 0) & (gap < reach * (-2 * DEEPEST));
    Wide above = 0.9 * dot(normal, up, dimensions);

    Wide yields[] = { ends->inverse_mass[0] * (1 + above), ends->inverse_mass[1] * (above - 1) };
    for (int k = 0; k < 2; k++) {
        Quads shift = gather(pass->shifts, batch->balls[k] + lane);
        Vector moved =
            add(vector_of(shift), scale(normal, way * yields[k] / (yields[0] - yields[1])));
        scatter(pass->shifts, batch->balls[k] + lane,
                (Quads){ moved.part[0], moved.part[1], moved.part[2], shift.w });
    }
}

INLINE Wide solve_push(const HeapPass *pass, Batch *batch, int lane, Ends *ends, int dimensions,
                       HeapPassKind kind)
{
    Vector normal = load(batch->normal, lane, dimensions);
    Wide old = wide_load(batch->push + lane), push = old;
    if (kind != HEAP_WARM_START) {
        Wide gap = wide_load(batch->gap + lane), zero = wide_all(0);
        Wide speed = dot(subtract(ends->velocity[0], ends->velocity[1]), normal, dimensions);
        Wide excess = speed + wide_max(gap, zero) * pass->rate, kept = old;
        if (kind == HEAP_SOLVE) {
            ends->is_crushed = is_crushed(batch, lane, borne_overlap(pass, batch, lane, ends));
            WideMask is_soft =
                (gap < 0) & (gap > wide_load(batch->reach + lane) * -DEEPEST) & ~ends->is_crushed;
            excess =
                wide_select(is_soft, (speed + gap * pass->bias_rate) * pass->mass_scale, excess);
            kept = wide_select(is_soft, old * (1 - pass->impulse_scale), old);
        }
        push = wide_max(kept - excess / (ends->inverse_mass[0] + ends->inverse_mass[1]), zero);
        wide_store(batch->push + lane, push);
    }
    if (kind == HEAP_RELAX) {
        wide_store(batch->total + lane, wide_load(batch->total + lane) + push);
    }
    push_ends(ends, scale(normal, kind == HEAP_WARM_START ? push : push - old));
    return push;
}

INLINE void solve_friction(Batch *batch, int lane, Ends *ends, Wide push, int dimensions,
                           HeapPassKind kind)
{
    int count = dimensions == 3 ? 3 : 1;
    Vector normal = load(batch->normal, lane, dimensions),
           tangent = { { -normal.part[1], normal.part[0] } };
    Wide stretch = wide_load(batch->stretch + lane);
    Wide rims[] = { wide_load(batch->rims[0] + lane) * stretch,
                    wide_load(batch->rims[1] + lane) * stretch };
    Vector old = load(batch->rub, lane, count), rub = old;
    if (kind != HEAP_WARM_START) {
        Vector parting = subtract(ends->velocity[0], ends->velocity[1]);
        Vector turning = scale(add(ends->spin[0], ends->spin[1]), stretch);
        Vector slip = dimensions == 3 ? subtract(parting, cross(turning, normal))
                                      : (Vector){ { dot(parting, tangent, 2) - turning.part[0] } };
        Wide mobility =
            ends->inverse_mass[0] + ends->inverse_mass[1] + (rims[0] + rims[1]) * stretch;
        rub = subtract(old, scale(slip, 1 / mobility));
        rub = dimensions == 3 ? subtract(rub, scale(normal, dot(rub, normal, 3))) : rub;
        rub = limit(rub, wide_load(batch->friction + lane) * push, count);
        store(batch->rub, lane, count, rub);
        rub = subtract(rub, old);
    }
    push_ends(ends, dimensions == 3 ? rub : scale(tangent, rub.part[0]));
    Vector turn = dimensions == 3 ? cross(normal, rub) : rub;
    ends->spin[0] = subtract(ends->spin[0], scale(turn, rims[0]));
    ends->spin[1] = subtract(ends->spin[1], scale(turn, rims[1]));
}

INLINE void solve_rolling(Batch *batch, int lane, Ends *ends, Wide push, int dimensions,
                          HeapPassKind kind)
{
    int count = dimensions == 3 ? 3 : 1;
    Wide curvatures[] = { wide_load(batch->curvatures[0] + lane),
                          wide_load(batch->curvatures[1] + lane) };
    Wide gains[] = { wide_load(batch->rims[0] + lane) * curvatures[0],
                     wide_load(batch->rims[1] + lane) * curvatures[1] };
    Vector old = load(batch->twist, lane, count), twist = old;
    if (kind != HEAP_WARM_START) {
        Vector turning =
            subtract(scale(ends->spin[0], curvatures[0]), scale(ends->spin[1], curvatures[1]));
        Wide mobility = gains[0] * curvatures[0] + gains[1] * curvatures[1];
        twist = subtract(old, scale(turning, wide_select(mobility > 0, 1 / mobility, wide_all(0))));
        twist = limit(twist, wide_load(batch->rolling + lane) * push, count);
        store(batch->twist, lane, count, twist);
        twist = subtract(twist, old);
    }
    ends->spin[0] = add(ends->spin[0], scale(twist, gains[0]));
    ends->spin[1] = subtract(ends->spin[1], scale(twist, gains[1]));
}

INLINE WideMask run_lanes(const HeapPass *pass, Batch *batch, int lane, int dimensions,
                          HeapPassKind kind)
{
    Velocities all = kind == HEAP_WARM_START ? pass->warm : pass->motion;
    Ends ends = { .is_crushed = wide_all(0) < 0 };
    bool has_spins = dimensions == 3 && (pass->has_friction || pass->has_rolling);
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        Quads quads = gather(all.linear, batch->balls[k] + lane);
        ends.velocity[k] = vector_of(quads);
        ends.inverse_mass[k] = quads.w;
        ends.spin[k] = has_spins ? vector_of(gather(all.rims, batch->balls[k] + lane))
                                 : (Vector){ { quads.z } };
    }
    if (kind == HEAP_SEPARATE) {
        separate(pass, batch, lane, &ends, dimensions);
    } else {
        Wide push = solve_push(pass, batch, lane, &ends, dimensions, kind);
        if (pass->has_rolling) {
            solve_rolling(batch, lane, &ends, push, dimensions, kind);
        }
        if (pass->has_friction) {
            solve_friction(batch, lane, &ends, push, dimensions, kind);
        }
    }
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        const Wide *velocity = ends.velocity[k].part, *spin = ends.spin[k].part;
        scatter(all.linear, batch->balls[k] + lane,
                (Quads){ velocity[0], velocity[1], dimensions == 3 ? velocity[2] : spin[0],
                         ends.inverse_mass[k] });
        if (has_spins) {
            scatter(all.rims, batch->balls[k] + lane,
                    (Quads){ spin[0], spin[1], spin[2], wide_all(0) });
        }
    }
    return ends.is_crushed;
}

/* Each kind of work is one long chain, so the processor can only overlap it with the next batch's
 * if it has a loop of its own. A strip of batches stays in the cache through all of them. */
INLINE bool run_in(const HeapPass *given, Batch *batches, size_t count, int dimensions,
                   HeapPassKind kind)
{
    const HeapPass pass = *given; /* which no store can then change */
    WideMask crushed = wide_all(0) < 0;
    for (size_t first = 0; first < count; first += STRIP) {
        Batch *end = batches + size_min(first + STRIP, count);
        for (Batch *batch = batches + first;
             (kind == HEAP_WARM_START || kind == HEAP_RELAX) && batch < end; batch++) {
            for (int lane = 0; lane < BATCH_LANES; lane += WIDE) {
                measure(&pass, batch, lane, dimensions);
            }
        }
        for (Batch *batch = batches + first; batch < end; batch++) {
            if (kind != HEAP_WARM_START && batch + STRIP < batches + count) {
                prefetch_batch(&pass, batch + STRIP, dimensions, kind != HEAP_SOLVE);
            }
            for (int lane = 0; lane < BATCH_LANES; lane += WIDE) {
                if (kind == HEAP_SEPARATE) {
                    measure(&pass, batch, lane, dimensions); /* since it moves the balls itself */
                }
                crushed |= run_lanes(&pass, batch, lane, dimensions, kind);
            }
        }
        for (Batch *batch = batches + first; kind == HEAP_RELAX && batch < end; batch++) {
            for (int lane = 0; lane < BATCH_LANES; lane += WIDE) {
                run_lanes(&pass, batch, lane, dimensions, HEAP_WARM_START);
            }
        }
    }
    return wide_any(crushed);
}

INLINE bool run_kind(const HeapPass *pass, Batch *batches, size_t count, HeapPassKind kind)
{
    return pass->dimensions == 3 ? run_in(pass, batches, count, 3, kind)
                                 : run_in(pass, batches, count, 2, kind);
}

static bool run(const HeapPass *pass, HeapPassKind kind, Batch *batches, size_t count)
{
    switch (kind) {
    case HEAP_WARM_START:
        return run_kind(pass, batches, count, HEAP_WARM_START);
    case HEAP_SOLVE:
        return run_kind(pass, batches, count, HEAP_SOLVE);
    case HEAP_SEPARATE:
        return run_kind(pass, batches, count, HEAP_SEPARATE);
    default:
        return run_kind(pass, batches, count, HEAP_RELAX);
    }
}

/* Each lane keeps its own, so that the order is the same at every width. */
typedef struct {
    BatchValues squares, worst, count;
} Strains;

INLINE unsigned open_lanes(const HeapPass *pass, Batch *batch, int lane, Strains *strains,
                           int dimensions)
{
    Quads spheres[2], velocities[2], gains[2];
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        spheres[k] = gather(pass->spheres, batch->balls[k] + lane);
        velocities[k] = gather(pass->motion.linear, batch->balls[k] + lane);
        gains[k] = gather(pass->gains, batch->balls[k] + lane);
        wide_store(batch->rims[k] + lane, gains[k].w);
        if (pass->has_rolling) {
            wide_store(batch->curvatures[k] + lane,
                       wide_select(gains[k].w > 0, 1 / spheres[k].w, wide_all(0)));
        }
    }
    Vector apart = nearest_image(
        &pass->period, subtract(vector_of(spheres[0]), vector_of(spheres[1])), dimensions);
    /* The two of an empty lane have no size, and are set well apart. */
    Wide reach = spheres[0].w + spheres[1].w, push = wide_load(batch->push + lane);
    apart.part[0] = wide_select(reach > 0, apart.part[0], wide_all(2));
    reach = wide_select(reach > 0, reach, wide_all(1));
    store(batch->apart, lane, dimensions, apart);
    wide_store(batch->reach + lane, reach);
    wide_store(batch->total + lane, wide_all(0));

    Wide strain = push * (velocities[0].w + velocities[1].w) / reach;
    wide_store(strains->squares + lane, wide_load(strains->squares + lane) + strain * strain);
    wide_store(strains->worst + lane, wide_max(wide_load(strains->worst + lane), strain));
    wide_store(strains->count + lane, wide_load(strains->count + lane) +
                                          wide_select(strain > 0, wide_all(1), wide_all(0)));

    Wide distance = wide_sqrt(dot(apart, apart, dimensions));
    Wide closing =
        dot(subtract(vector_of(velocities[1]), vector_of(velocities[0])), apart, dimensions);
    Wide trembling = extent(vector_of(gains[0]), dimensions) * pass->dt;
    WideMask may_strike =
        (closing > trembling * distance) & (closing * pass->span > (distance - reach) * distance);
    return wide_mask_bits((may_strike & (push == 0)) | (distance == 0)) << lane;
}

static void open(const HeapPass *given, Batch *batches, size_t count, Strain *strain)
{
    const HeapPass pass = *given;
    Strains strains = { 0 };
    for (Batch *batch = batches; batch < batches + count; batch++) {
        unsigned marked = 0;
        for (int lane = 0; lane < BATCH_LANES; lane += WIDE) {
            marked |= pass.dimensions == 3 ? open_lanes(&pass, batch, lane, &strains, 3)
                                           : open_lanes(&pass, batch, lane, &strains, 2);
        }
        batch->marked = marked;
    }
    for (int lane = 0; lane < BATCH_LANES; lane++) {
        strain->squares += strains.squares[lane];
        strain->worst = strains.worst[lane] > strain->worst ? strains.worst[lane] : strain->worst;
        strain->count += strains.count[lane];
    }
}

/* One quad, in as many registers as that takes. */
typedef double Four __attribute__((vector_size(sizeof(Quad)), aligned(sizeof(double)), may_alias));
typedef int64_t FourBits __attribute__((vector_size(sizeof(Quad))));

static void kick(const HeapPass *pass, size_t first, size_t end, double substep, double factor)
{
    const FourBits is_vector = { -1, -1, -1, 0 };
    Four *velocities = (Four *)pass->motion.linear, *warm = (Four *)pass->warm.linear;
    const Four *gains = (const Four *)pass->gains;
    for (size_t i = first; i < end; i++) {
        velocities[i] += (Four)((FourBits)(gains[i] * substep + warm[i] * factor) & is_vector);
        warm[i] = (Four)((FourBits)warm[i] & ~is_vector);
    }
    velocities = (Four *)pass->motion.rims, warm = (Four *)pass->warm.rims;
    for (size_t i = first; velocities && i < end; i++) {
        velocities[i] += warm[i] * factor;
        warm[i] = (Four){ 0 };
    }
}

static void drift(const HeapPass *pass, size_t first, size_t end, double substep)
{
    Four *const sums[] = { (Four *)pass->shifts, (Four *)pass->turns };
    const Four *const rates[] = { (const Four *)pass->motion.linear,
                                  (const Four *)pass->motion.rims };
    for (size_t k = 0; k < 2 && sums[k]; k++) {
        for (size_t i = first; i < end; i++) {
            sums[k][i] += rates[k][i] * substep;
        }
    }
}

const HeapLoops WIDE_NAME(heap_loops) = { open, kick, drift, run };
