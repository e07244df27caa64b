#include "sim/contact/flight_parts.h"

#include "sim/contact/wall.h"

enum { MAX_PIECES = 512 };

static void leap(Flight *flight, const Surface *seam, Vec3 move)
{
    add_knot(flight, (Knot){ .normal = seam->normal,
                             .incoming = flight->velocity,
                             .wall = seam->wall,
                             .leap = move });
    flight->position = vec3_add(flight->position, move);
    flight->touched = true;
}

/* For a particle that was born or put outside a periodic box. */
static void wrap_in(Flight *flight)
{
    bool is_near = false;
    for (size_t i = 0; i < flight->nearby_count; i++) {
        is_near |= flight->nearby[i]->kind == SURFACE_SEAM;
    }
    for (size_t i = 0; is_near && i < flight->surfaces->count; i++) {
        const Surface *seam = &flight->surfaces->items[i];
        if (seam->kind == SURFACE_SEAM &&
            touch_now(flight, seam).probe.gap < -least_gap(flight, seam)) {
            Vec3 inside = surface_wrap(seam, flight->position, flight_time(flight));
            leap(flight, seam, vec3_sub(inside, flight->position));
        }
    }
}

/* If the particle is leaving a periodic box, brings it in at the other side. */
static bool cross_seam(Flight *flight)
{
    for (size_t i = 0; i < flight->nearby_count; i++) {
        const Surface *seam = flight->nearby[i];
        if (seam->kind != SURFACE_SEAM) {
            continue;
        }
        Touch touch = touch_now(flight, seam);
        if (touch.probe.gap <= least_gap(flight, seam) &&
            outward_speed(flight, &touch) < -least_speed(flight, seam)) {
            double period = fabs(vec3_dot(vec3_sub(seam->to, seam->from), seam->normal));
            move_onto(flight, &touch);
            leap(flight, seam, vec3_scale(seam->normal, period));
            flight_find_nearby(flight);
            flight_push_out(flight);
            return true;
        }
    }
    return false;
}

/* Whether it passes a rounded part without going in, as at the join of two tiles of a floor. */
static bool grazes(const Flight *flight, const Touch *touch, double outward)
{
    const Probe *probe = &touch->probe;
    return probe->bend > 0 && touch->surface->kind != SURFACE_TRACK &&
           probe->gap - outward * outward / (2 * probe->bend) >= -least_gap(flight, touch->surface);
}

bool flight_find_touches(Flight *flight, bool may_strike)
{
    Support *support = &flight->support;
    support->count = 0;
    for (size_t i = 0; i < flight->nearby_count; i++) {
        Touch touch = touch_now(flight, flight->nearby[i]);
        if (!is_touching(flight, &touch)) {
            continue;
        }
        double outward = outward_speed(flight, &touch);
        if (fabs(outward) <= least_speed(flight, touch.surface)) {
            if (support->count < MAX_TOUCHES) {
                support->touches[support->count++] = touch;
            }
        } else if (may_strike && (outward < 0 || touch.surface->kind == SURFACE_TRACK) &&
                   !grazes(flight, &touch, outward)) {
            flight_strike(flight, &touch, -outward);
            return false;
        }
    }
    double slowest = support->count > 0 ? least_speed(flight, support->touches[0].surface) : 0;
    support_solve(support, flight->velocity, flight->acceleration, slowest, flight_time(flight));
    return true;
}

/* Converts between Euler's lagging velocity and the true one. Friction reverses neither. */
static void shift_velocity(Flight *flight, double time)
{
    const Support *support = &flight->support;
    Vec3 change = vec3_scale(vec3_sub(support->acceleration, support->carried_acceleration),
                             fmin(time, support->stop_time));
    remove_normal_parts(&change, support->touches, support->count, 3);
    flight->idle_work +=
        time * vec3_dot(flight->bending, vec3_add_scaled(flight->velocity, change, 0.5));
    flight->velocity = vec3_add(flight->velocity, change);
}

/* A formula's parabolas join with a tiny jump in velocity. A particle that rests on its wall takes
 * the jump at once, or Euler's lag would be made up as for one that falls. */
static void keep_up_with_walls(Flight *flight)
{
    double slow = vec3_extent(flight->acceleration) * flight->dt / (2 * MAX_IMPACTS);
    for (size_t i = 0; i < flight->nearby_count; i++) {
        const Surface *surface = flight->nearby[i];
        if (surface->wall->to > surface->wall->from) {
            Touch touch = touch_now(flight, surface);
            double outward = outward_speed(flight, &touch);
            if (fabs(outward) <= slow && is_touching(flight, &touch)) {
                flight->velocity = vec3_add_scaled(flight->velocity, touch.probe.normal, -outward);
            }
        }
    }
}

void flight_leave_solids(Flight *flight)
{
    set_scale(flight, 0);
    flight_find_nearby(flight);
    flight_push_out(flight);
}

void flight_find_support(Flight *flight)
{
    set_scale(flight, 0);
    flight_find_nearby(flight);
    flight_find_touches(flight, false);
}

/* Once it is cut short, a bent flight is no longer the free one. */
static void take_bent_piece(Flight *flight)
{
    if (flight->support.count > 0) {
        flight_bend_on_support(flight);
    }
    Vec3 from = flight->position;
    flight_take_piece(flight);
    flight->idle_work += vec3_dot(flight->bending, vec3_sub(flight->position, from));
    flight_take_back_work(flight);
    flight->touched |= flight->elapsed < flight->dt;
}

/* False if the impacts or the pieces ran out before the step did. */
static bool fly(Flight *flight)
{
    for (int piece = 0; piece < MAX_PIECES && flight->impact_count < MAX_IMPACTS; piece++) {
        if (!flight_find_touches(flight, true) || cross_seam(flight)) {
            continue;
        }
        if (flight->elapsed >= flight->dt) {
            return true;
        }
        (flight->is_bent ? take_bent_piece : flight_take_piece)(flight);
    }
    return false;
}

static Vec3 nearest_wall_velocity(const Flight *flight)
{
    Vec3 velocity = { 0 };
    double least = INFINITY;
    for (size_t i = 0; i < flight->nearby_count; i++) {
        Touch touch = touch_now(flight, flight->nearby[i]);
        if (touch.probe.gap < least) {
            least = touch.probe.gap;
            velocity = surface_velocity(touch.surface, (flight_time(flight) + flight->dt) / 2);
        }
    }
    return velocity;
}

/* The rest of the step is spent at the contact, which may be moving. Other walls that move shove
 * the particle along, and must not pass over it. */
static void wait_out(Flight *flight)
{
    Flight waiting = *flight;
    waiting.style = FLIGHT_INERTIALESS;
    waiting.velocity = nearest_wall_velocity(flight);
    waiting.acceleration = vec3(0, 0, 0);
    waiting.is_bent = false;
    waiting.mass = 0;
    waiting.traced = NULL;
    waiting.impact_count = 0;
    fly(&waiting);
    flight->position = waiting.position;
    flight->elapsed = flight->dt;
    flight->touched = true;
    flight_find_nearby(flight);
    flight_push_out(flight);
    flight_find_touches(flight, false);
}

/* A particle that fills a hollow is held at its centre. */
static bool is_jammed(Flight *flight)
{
    for (size_t i = 0; i < flight->nearby_count; i++) {
        const Surface *hollow = flight->nearby[i];
        if (hollow->kind == SURFACE_HOLLOW && hollow->radius <= flight->radius) {
            double end = flight->since + flight->dt;
            flight->position =
                vec3_add_scaled(hollow->from, surface_velocity(hollow, end / 2), end);
            flight->velocity = surface_velocity(hollow, end);
            flight->support.stuck = flight->touched = true;
            return true;
        }
    }
    return false;
}

/* Whether another surface is as near as the touched one. */
static bool may_cross(const Flight *flight, const Touch *touch)
{
    for (size_t i = 0; i < flight->nearby_count; i++) {
        const Surface *other = flight->nearby[i];
        Probe probe = touch_now(flight, other).probe;
        if (other != touch->surface && !probe.is_hidden && probe.gap <= touch->probe.gap) {
            return true;
        }
    }
    return false;
}

/* Without inertia, a particle that is pressed on a ball does not fly off along the tangent. */
static void cling(Flight *flight, Vec3 given)
{
    Touch touch = touch_now(flight, flight->struck);
    const Probe *probe = &touch.probe;
    if (probe->gap > 0 && probe->gap <= probe->bend * flight->dt * flight->dt &&
        !probe->is_hidden && !may_cross(flight, &touch) &&
        vec3_dot(vec3_sub(given, flight->struck->velocity), probe->normal) < 0) {
        move_onto(flight, &touch);
    }
}

static bool is_computable(const Flight *flight)
{
    return isfinite(vec3_dot(flight->position, flight->position) +
                    vec3_dot(flight->velocity, flight->velocity) +
                    vec3_dot(flight->acceleration, flight->acceleration));
}

void flight_run(Flight *flight)
{
    double lag = flight->style == FLIGHT_STAGGERED ? (flight->dt - flight->elapsed) / 2 : 0;
    Vec3 given = flight->velocity;
    flight->start = flight->elapsed;
    flight->struck = NULL;
    flight->impact = (Impact){ 0 };
    flight->unbent = vec3_sub(flight->acceleration, flight->bending);
    flight->idle_work = 0;
    flight->touched = flight->has_curved = false;
    flight->impact_count = flight->support.count = 0;
    flight->support.stuck = false;
    if (!is_computable(flight)) {
        /* The step's own check reports it. */
        flight->position = vec3(NAN, NAN, NAN);
        flight->touched = true;
        return;
    }
    set_scale(flight, 0);
    flight_find_nearby(flight);
    if (flight->nearby_count == 0) {
        return;
    }
    wrap_in(flight);
    if (flight->touched) {
        set_scale(flight, 0);
        flight_find_nearby(flight);
    }
    if (is_jammed(flight)) {
        return;
    }
    flight_push_out(flight);
    if (lag > 0) {
        keep_up_with_walls(flight);
        flight_find_touches(flight, false);
        if (flight->is_bent && flight->support.count > 0) {
            flight_bend_on_support(flight);
        }
        shift_velocity(flight, lag);
        flight->touched |= flight->support.count > 0;
    }
    if (!fly(flight)) {
        wait_out(flight);
    }
    if (flight->style == FLIGHT_INERTIALESS && flight->struck) {
        cling(flight, given);
    }
    shift_velocity(flight, -lag);
    if (flight->is_bent) {
        flight_take_back_work(flight);
    }
}
