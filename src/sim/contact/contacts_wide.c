#include "sim/contact/contacts_wide.h"

#include "base/wide.h"

typedef struct {
    Wide x, y, z;
} WideVec;

static inline Wide load(Lanes lanes, size_t lane)
{
    return wide_load(lanes.at + (lanes.step ? lane : 0));
}

static inline WideVec load_vec(const Lanes lanes[3], size_t lane)
{
    return (WideVec){ load(lanes[0], lane), load(lanes[1], lane), load(lanes[2], lane) };
}

static inline WideVec spread(Vec3 a)
{
    return (WideVec){ wide_all(a.x), wide_all(a.y), wide_all(a.z) };
}

static inline Wide dot(WideVec a, WideVec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline WideVec add_scaled(WideVec a, WideVec b, Wide factor)
{
    return (WideVec){ a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor };
}

static inline Wide extent(WideVec a)
{
    return wide_abs(a.x) + wide_abs(a.y) + wide_abs(a.z);
}

static inline Wide beyond(Wide at, double low, double high)
{
    return at - wide_min(wide_max(at, wide_all(low)), wide_all(high));
}

static inline WideMask is_near(const Surface *surface, WideVec at, Wide reach)
{
    if (surface_is_plane(surface)) {
        return dot(at, spread(surface->normal)) - surface->offset <= reach;
    }
    Vec3 from = surface->from, to = surface->to;
    WideVec away = { at.x - from.x, at.y - from.y, at.z - from.z };
    if (surface->kind == SURFACE_BOX) {
        away = (WideVec){ beyond(at.x, from.x, to.x), beyond(at.y, from.y, to.y),
                          beyond(at.z, from.z, to.z) };
    } else if (surface->kind == SURFACE_SEGMENT) {
        Vec3 span = vec3_sub(to, from);
        Wide share = dot(away, spread(span)) * (1 / vec3_dot(span, span));
        away = add_scaled(away, spread(span), -wide_min(wide_max(wide_all(0), share), wide_all(1)));
    } else {
        Wide room = surface->kind == SURFACE_HOLLOW ? wide_max(surface->radius - reach, wide_all(0))
                                                    : wide_all(0);
        return dot(away, away) >= room * room;
    }
    reach += surface->radius;
    return dot(away, away) <= reach * reach;
}

static LaneMask find_near(const ContactInput *input, double *only)
{
    uint64_t halves[2] = { 0 };
    for (size_t lane = 0; lane < input->lanes; lane += WIDE) {
        WideVec at = load_vec(input->position, lane);
        Wide dt = load(input->dt, lane), radius = load(input->radius, lane);
        Wide travel = (extent(load_vec(input->velocity, lane)) +
                       extent(load_vec(input->acceleration, lane)) * dt) *
                      dt;
        travel += CONTACT_TOLERANCE * (extent(at) + radius + travel);
        WideMask near_any = { 0 };
        Wide index = wide_all(-1);
        for (size_t i = 0; i < input->surfaces->count; i++) {
            const Surface *surface = &input->surfaces->items[i];
            double margin = vec3_extent(surface->velocity) * input->whole_dt +
                            CONTACT_TOLERANCE * surface->extent;
            WideMask near = is_near(surface, at,
                                    (surface->touches_centers ? travel : travel + radius) + margin);
            index =
                wide_select(near, wide_select(near_any, wide_all(-1), wide_all((double)i)), index);
            near_any |= near;
        }
        wide_store(only + lane, index);
        halves[lane / 64] |= (uint64_t)wide_mask_bits(near_any) << lane % 64;
    }
    return (LaneMask)halves[1] << 64 | halves[0];
}

static inline void store_where(WideMask mask, double *to, Wide value)
{
    wide_store(to, wide_select(mask, value, wide_load(to)));
}

static inline void store_vec_where(WideMask mask, double *const to[3], size_t lane, WideVec value,
                                   int dimensions)
{
    store_where(mask, to[0] + lane, value.x);
    store_where(mask, to[1] + lane, value.y);
    if (dimensions == 3) {
        store_where(mask, to[2] + lane, value.z);
    }
}

static inline WideMask slide_on(const ContactInput *input, size_t index, size_t lane, WideMask mask,
                                Progress *progress)
{
    const Surface *plane = &input->surfaces->items[index];
    WideVec normal = spread(plane->normal), at = load_vec(input->position, lane);
    WideVec velocity = load_vec(input->velocity, lane), pull = load_vec(input->acceleration, lane);
    Wide dt = load(input->dt, lane), radius = load(input->radius, lane);
    Wide gap = dot(at, normal) - plane->offset - (plane->touches_centers ? wide_all(0) : radius);
    Wide outward = dot(velocity, normal), push = -dot(pull, normal);
    mask &= (push > 0) &
            (wide_abs(gap) <= CONTACT_TOLERANCE * (extent(at) + radius + plane->extent)) &
            (wide_abs(outward) <= CONTACT_TOLERANCE * (extent(velocity) + extent(pull) * dt));
    if (!wide_any(mask)) {
        return mask;
    }
    velocity = add_scaled(velocity, normal, -outward);
    pull = add_scaled(pull, normal, push);
    WideMask stuck = { 0 };
    if (plane->friction > 0) {
        Wide limit = plane->friction * push, squared = dot(velocity, velocity);
        stuck = (squared == 0) & (dot(pull, pull) <= limit * limit);
        pull = add_scaled(pull, velocity, -limit / wide_sqrt(squared));
        /* A slide that starts or stops in this step is left to the scalar tier. */
        mask &= stuck | (dot(add_scaled(velocity, pull, dt), velocity) > 0);
    }
    WideMask moving = mask & ~stuck;
    WideVec mean = add_scaled(velocity, pull, input->style == FLIGHT_STAGGERED ? dt : dt * 0.5);
    int dimensions = input->dimensions;
    if (wide_any(stuck)) {
        store_vec_where(mask, progress->position, lane, at, dimensions);
        store_vec_where(mask, progress->velocity, lane, velocity, dimensions);
        store_where(mask & stuck, progress->hold.keep + lane, wide_all(0));
    }
    store_vec_where(moving, progress->position, lane,
                    add_scaled(add_scaled(at, normal, -gap), mean, dt), dimensions);
    store_vec_where(moving, progress->velocity, lane, add_scaled(velocity, pull, dt), dimensions);
    store_vec_where(moving, progress->hold.axis, lane, normal, dimensions);
    store_where(moving, progress->hold.along + lane, wide_all(-1));
    double *impulse = progress->impulses + index * LANE_GROUP + lane % LANE_GROUP;
    store_where(mask, impulse, wide_load(impulse) + load(input->mass, lane) * push * dt);
    return mask;
}

static LaneMask slide(const ContactInput *input, const double *only, LaneMask lanes,
                      Progress *progress)
{
    WideBits lane_numbers;
    for (int i = 0; i < WIDE; i++) {
        lane_numbers[i] = UINT64_C(1) << i;
    }
    uint64_t halves[2] = { 0 };
    for (size_t lane = 0; lane < input->lanes; lane += WIDE) {
        unsigned left = (unsigned)(lanes >> lane) & ((1U << WIDE) - 1);
        while (left) {
            double index = only[lane + (size_t)__builtin_ctz(left)];
            WideMask mask =
                (wide_load(only + lane) == index) & (WideMask)((lane_numbers & left) != 0);
            left &= ~wide_mask_bits(mask);
            const Surface *surface = index < 0 ? NULL : &input->surfaces->items[(size_t)index];
            if (surface && surface->kind == SURFACE_PLANE && vec3_extent(surface->velocity) == 0) {
                mask = slide_on(input, (size_t)index, lane, mask, progress);
                halves[lane / 64] |= (uint64_t)wide_mask_bits(mask) << lane % 64;
            }
        }
    }
    return (LaneMask)halves[1] << 64 | halves[0];
}

const ContactLoops WIDE_NAME(contact_loops) = { find_near, slide };
