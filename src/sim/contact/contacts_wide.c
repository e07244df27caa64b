#include "sim/contact/contacts_wide.h"

#include "base/wide.h"

/* Each loop is built once for 2D, where z costs nothing, and once for 3D. */
#define SPECIALIZED static inline __attribute__((always_inline))

typedef struct {
    Wide x, y, z;
} WideVec;

SPECIALIZED Wide load(Lanes lanes, size_t lane)
{
    return wide_load(lanes.at + lane / LANE_GROUP * lanes.step + lane % LANE_GROUP);
}

SPECIALIZED WideVec load_vec(const Lanes lanes[3], size_t lane, bool is_3d)
{
    return (WideVec){ load(lanes[0], lane), load(lanes[1], lane),
                      is_3d ? load(lanes[2], lane) : wide_all(0) };
}

SPECIALIZED WideVec spread(Vec3 a)
{
    return (WideVec){ wide_all(a.x), wide_all(a.y), wide_all(a.z) };
}

SPECIALIZED Wide dot(WideVec a, WideVec b, bool is_3d)
{
    return is_3d ? a.x * b.x + a.y * b.y + a.z * b.z : a.x * b.x + a.y * b.y;
}

SPECIALIZED WideVec add_scaled(WideVec a, WideVec b, Wide factor)
{
    return (WideVec){ a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor };
}

SPECIALIZED Wide extent(WideVec a, bool is_3d)
{
    return is_3d ? wide_abs(a.x) + wide_abs(a.y) + wide_abs(a.z) : wide_abs(a.x) + wide_abs(a.y);
}

SPECIALIZED Wide beyond(Wide at, double low, double high)
{
    return at - wide_min(wide_max(at, wide_all(low)), wide_all(high));
}

/* A LaneMask, as a byte for each group of lanes: shifting 128 bits is slow. */
typedef union {
    uint8_t groups[BLOCK_LANES / LANE_GROUP];
    LaneMask mask;
} LaneBits;

_Static_assert(LANE_GROUP == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "see LaneBits");

SPECIALIZED void mark(LaneBits *bits, size_t lane, WideMask mask)
{
    bits->groups[lane / LANE_GROUP] |= (uint8_t)(wide_mask_bits(mask) << lane % LANE_GROUP);
}

SPECIALIZED WideMask is_near(const Surface *surface, WideVec at, Wide reach, bool is_plane,
                             bool is_3d)
{
    if (is_plane) {
        return dot(at, spread(surface->normal), is_3d) - surface->offset <= reach;
    }
    Vec3 from = surface->from, to = surface->to;
    WideVec away = { at.x - from.x, at.y - from.y, at.z - from.z };
    if (surface->kind == SURFACE_BOX) {
        away = (WideVec){ beyond(at.x, from.x, to.x), beyond(at.y, from.y, to.y),
                          beyond(at.z, from.z, to.z) };
    } else if (surface->kind == SURFACE_SEGMENT) {
        WideVec ahead = spread(surface->direction);
        Wide along = wide_max(wide_all(0), dot(away, ahead, is_3d));
        away = add_scaled(away, ahead, -wide_min(along, wide_all(surface->length)));
    } else {
        Wide room = surface->kind == SURFACE_HOLLOW ? wide_max(surface->radius - reach, wide_all(0))
                                                    : wide_all(0);
        return dot(away, away, is_3d) >= room * room;
    }
    reach += surface->radius;
    return dot(away, away, is_3d) <= reach * reach;
}

SPECIALIZED LaneMask lanes_near(const ContactInput *input, Surface surface, const double *reach,
                                bool is_plane, bool is_3d)
{
    double margin =
        vec3_extent(surface.velocity) * input->whole_dt + CONTACT_TOLERANCE * surface.extent;
    LaneBits near = { 0 };
    for (size_t lane = 0; lane < input->lanes; lane += WIDE) {
        WideVec at = load_vec(input->position, lane, is_3d);
        mark(&near, lane, is_near(&surface, at, wide_load(reach + lane) + margin, is_plane, is_3d));
    }
    return near.mask;
}

/* The input is a copy, so that no store can be taken to change it. */
SPECIALIZED void find_near_in(ContactInput input, Nearness *nearness, bool is_3d)
{
    double travel[BLOCK_LANES], reach[BLOCK_LANES];
    for (size_t lane = 0; lane < input.lanes; lane += WIDE) {
        Wide dt = load(input.dt, lane), radius = load(input.radius, lane);
        Wide way = (extent(load_vec(input.velocity, lane, is_3d), is_3d) +
                    extent(load_vec(input.acceleration, lane, is_3d), is_3d) * dt) *
                   dt;
        way += CONTACT_TOLERANCE *
               (extent(load_vec(input.position, lane, is_3d), is_3d) + radius + way);
        wide_store(travel + lane, way);
        wide_store(reach + lane, way + radius);
    }
    nearness->any = nearness->several = 0;
    nearness->floor_count = 0;
    for (size_t i = 0; i < input.surfaces->count; i++) {
        const Surface *surface = &input.surfaces->items[i];
        const double *within = surface->touches_centers ? travel : reach;
        LaneMask near = surface_is_plane(surface)
                            ? lanes_near(&input, *surface, within, true, is_3d)
                            : lanes_near(&input, *surface, within, false, is_3d);
        nearness->several |= nearness->any & near;
        nearness->any |= near;
        if (near && surface->kind == SURFACE_PLANE && vec3_extent(surface->velocity) == 0 &&
            nearness->floor_count < MAX_FLOORS) {
            nearness->floors[nearness->floor_count].surface = i;
            nearness->floors[nearness->floor_count++].lanes = near;
        }
    }
}

static void find_near(const ContactInput *input, Nearness *nearness)
{
    if (input->dimensions == 3) {
        find_near_in(*input, nearness, true);
    } else {
        find_near_in(*input, nearness, false);
    }
}

SPECIALIZED void store_where(WideMask mask, double *to, Wide value)
{
    wide_store(to, wide_select(mask, value, wide_load(to)));
}

SPECIALIZED void store_vec_where(WideMask mask, double *const to[3], size_t lane, WideVec value,
                                 bool is_3d)
{
    store_where(mask, to[0] + lane, value.x);
    store_where(mask, to[1] + lane, value.y);
    if (is_3d) {
        store_where(mask, to[2] + lane, value.z);
    }
}

/* What one plane's loop needs, in locals. */
typedef struct {
    ContactInput input;
    Surface plane;
    double *position[3], *velocity[3];
    Hold hold;
    double *impulses;
} Slide;

SPECIALIZED WideMask slide_lanes(const Slide *job, size_t lane, WideMask mask, bool is_3d)
{
    const ContactInput *input = &job->input;
    const Surface *plane = &job->plane;
    WideVec normal = spread(plane->normal), at = load_vec(input->position, lane, is_3d);
    WideVec velocity = load_vec(input->velocity, lane, is_3d);
    WideVec pull = load_vec(input->acceleration, lane, is_3d);
    Wide dt = load(input->dt, lane), radius = load(input->radius, lane);
    Wide gap = dot(at, normal, is_3d) - plane->offset - radius;
    Wide outward = dot(velocity, normal, is_3d), push = -dot(pull, normal, is_3d);
    mask &= (push > 0) &
            (wide_abs(gap) <= CONTACT_TOLERANCE * (extent(at, is_3d) + radius + plane->extent)) &
            (wide_abs(outward) <= CONTACT_TOLERANCE * (extent(velocity, is_3d) + push * dt));
    if (!wide_any(mask)) {
        return mask;
    }
    velocity = add_scaled(velocity, normal, -outward);
    pull = add_scaled(pull, normal, push);
    Wide span = dt;
    WideMask stuck = { 0 };
    if (plane->friction > 0) {
        Wide limit = plane->friction * push, squared = dot(velocity, velocity, is_3d);
        stuck = (squared == 0) & (dot(pull, pull, is_3d) <= limit * limit);
        span = wide_select(stuck, wide_all(0), dt);
        gap = wide_select(stuck, wide_all(0), gap);
        /* A slide that starts or stops in this step is left to the scalar tier. */
        Wide ahead = squared + dot(pull, velocity, is_3d) * dt, braked = limit * dt;
        mask &= stuck | (ahead * wide_abs(ahead) > braked * braked * squared);
        if (wide_any(mask & ~stuck)) {
            pull = add_scaled(pull, velocity,
                              wide_select(stuck, wide_all(0), -limit / wide_sqrt(squared)));
        }
    }
    WideVec mean = add_scaled(velocity, pull, span * (input->style == FLIGHT_STAGGERED ? 1 : 0.5));
    store_vec_where(mask, job->position, lane, add_scaled(add_scaled(at, normal, -gap), mean, span),
                    is_3d);
    store_vec_where(mask, job->velocity, lane, add_scaled(velocity, pull, span), is_3d);
    if (job->hold.keep) {
        store_where(mask & stuck, job->hold.keep + lane, wide_all(0));
        store_vec_where(mask & ~stuck, job->hold.axis, lane, normal, is_3d);
        store_where(mask & ~stuck, job->hold.along + lane, wide_all(-1));
    }
    double *impulse = job->impulses + lane % LANE_GROUP;
    store_where(mask, impulse, wide_load(impulse) + load(input->mass, lane) * push * dt);
    return mask;
}

static LaneMask slide(const ContactInput *input, size_t plane, LaneMask lanes,
                      const Progress *progress)
{
    Slide job = { .input = *input,
                  .plane = input->surfaces->items[plane],
                  .hold = progress->hold,
                  .impulses = progress->impulses + plane * LANE_GROUP };
    memcpy(job.position, progress->position, sizeof job.position);
    memcpy(job.velocity, progress->velocity, sizeof job.velocity);
    job.input.radius = job.plane.touches_centers ? lanes_zero() : input->radius;
    WideBits lane_numbers;
    for (int i = 0; i < WIDE; i++) {
        lane_numbers[i] = UINT64_C(1) << i;
    }
    LaneBits wanted = { .mask = lanes }, done = { 0 };
    for (size_t lane = 0; lane < job.input.lanes; lane += WIDE) {
        unsigned bits = wanted.groups[lane / LANE_GROUP] >> lane % LANE_GROUP & ((1U << WIDE) - 1);
        if (bits) {
            WideMask mask = (WideMask)((lane_numbers & bits) != 0);
            mark(&done, lane,
                 job.input.dimensions == 3 ? slide_lanes(&job, lane, mask, true)
                                           : slide_lanes(&job, lane, mask, false));
        }
    }
    return done.mask;
}

const ContactLoops WIDE_NAME(contact_loops) = { find_near, slide };
