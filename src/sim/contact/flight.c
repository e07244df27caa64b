#include "sim/contact/flight.h"

enum { MAX_PIECES = 512, MAX_PUSHES_OUT = 32, MAX_APPROACHES = 48 };

/* A bounce that would end within this share of a step is not flown: the particle rests. An
 * elastic one is flown as long as the limit on impacts allows, to keep its energy. */
#define SHORTEST_BOUNCE (1.0 / 8)
#define SHORTEST_ELASTIC_BOUNCE (1.0 / MAX_IMPACTS)
/* Radians that a slide may turn on a curved surface before it is put back on it. */
#define LARGEST_TURN 0.1
/* Radians below which skipping along the inside of a curve becomes sliding. */
#define GRAZING_ANGLE 0.01

static Body body_after(const Flight *flight, const Surface *surface, Vec3 acceleration, double time)
{
    Vec3 velocity = vec3_sub(flight->velocity, surface->velocity);
    Vec3 position = vec3_add_scaled(flight->position, surface->velocity, -flight->elapsed);
    return (
        Body){ vec3_add_scaled(position, vec3_add_scaled(velocity, acceleration, time / 2), time),
               vec3_add_scaled(velocity, acceleration, time), flight->radius };
}

static Touch touch_now(const Flight *flight, const Surface *surface)
{
    Body body = { vec3_add_scaled(flight->position, surface->velocity, -flight->elapsed),
                  vec3_sub(flight->velocity, surface->velocity), flight->radius };
    return (Touch){ surface, surface_probe(surface, &body), 0 };
}

static double least_gap(const Flight *flight, const Surface *surface)
{
    return CONTACT_TOLERANCE * (flight->scale + surface->extent);
}

static double least_speed(const Flight *flight, const Surface *surface)
{
    return CONTACT_TOLERANCE * (vec3_extent(flight->velocity) + vec3_extent(surface->velocity) +
                                vec3_extent(flight->acceleration) * flight->dt);
}

static double outward_speed(const Flight *flight, const Touch *touch)
{
    return vec3_dot(vec3_sub(flight->velocity, touch->surface->velocity), touch->probe.normal);
}

static bool is_touching(const Flight *flight, const Touch *touch)
{
    if (touch->surface->kind == SURFACE_SEAM || touch->probe.is_hidden) {
        return false;
    }
    return touch->probe.gap <= least_gap(flight, touch->surface) ||
           touch->surface->kind == SURFACE_TRACK;
}

/* Rounding errors go with the coordinates and with the distance just flown. That of a whole step
 * would not do: at a high enough speed, everything would seem to touch. */
static void set_scale(Flight *flight, double flown)
{
    double dt = flight->dt, here = vec3_extent(flight->position) + flight->radius;
    double reach = (vec3_extent(flight->velocity) + vec3_extent(flight->acceleration) * dt) * dt;
    flight->scale = here + flown + fmin(reach, here + 1);
}

static void add_impulse(const Flight *flight, const Surface *surface, double speed)
{
    size_t index = (size_t)(surface - flight->surfaces->items);
    flight->impulses[index * flight->impulse_stride] += flight->mass * speed;
}

/* Holds until something other than the acceleration speeds the particle up or moves it. */
static void find_nearby(Flight *flight)
{
    double dt = flight->dt;
    double reach = (vec3_length(flight->velocity) + vec3_length(flight->acceleration) * dt) * dt;
    flight->nearby_count = 0;
    for (size_t i = 0; i < flight->surfaces->count; i++) {
        const Surface *surface = &flight->surfaces->items[i];
        double margin = vec3_extent(surface->velocity) * dt + least_gap(flight, surface);
        if (surface->kind == SURFACE_TRACK ||
            touch_now(flight, surface).probe.gap <= reach + margin) {
            flight->nearby[flight->nearby_count++] = surface;
        }
    }
}

static void move_onto(Flight *flight, const Touch *touch)
{
    flight->position = vec3_add_scaled(flight->position, touch->probe.normal, -touch->probe.gap);
}

/* For a particle that was born or put outside a periodic box. */
static void wrap_in(Flight *flight)
{
    for (size_t i = 0; i < flight->surfaces->count; i++) {
        const Surface *seam = &flight->surfaces->items[i];
        if (seam->kind == SURFACE_SEAM && touch_now(flight, seam).probe.gap < 0) {
            Vec3 inside = surface_wrap(seam, flight->position, flight->elapsed);
            flight->wrapped = vec3_add(flight->wrapped, vec3_sub(inside, flight->position));
            flight->position = inside;
            flight->touched = true;
        }
    }
}

static void push_out(Flight *flight)
{
    for (int round = 0; round < MAX_PUSHES_OUT; round++) {
        bool moved = false;
        for (size_t i = 0; i < flight->nearby_count; i++) {
            Touch touch = touch_now(flight, flight->nearby[i]);
            double depth =
                touch.surface->kind == SURFACE_TRACK ? fabs(touch.probe.gap) : -touch.probe.gap;
            if (depth > least_gap(flight, touch.surface) && is_touching(flight, &touch)) {
                move_onto(flight, &touch);
                moved = flight->touched = true;
            }
        }
        if (!moved) {
            return;
        }
        find_nearby(flight);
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
            flight->position = vec3_add_scaled(flight->position, seam->normal, period);
            flight->wrapped = vec3_add_scaled(flight->wrapped, seam->normal, period);
            flight->touched = true;
            find_nearby(flight);
            push_out(flight);
            return true;
        }
    }
    return false;
}

/* After a dead impact, slow motion against the other walls of a corner ends too. Otherwise the
 * particle would be handed between them for ever. */
static void settle(Flight *flight, const Touch *struck)
{
    Touch touches[MAX_TOUCHES] = { *struck };
    int count = 1;
    double slow = vec3_length(flight->acceleration) * flight->dt * SHORTEST_BOUNCE / 2;
    for (size_t i = 0; i < flight->nearby_count && count < MAX_TOUCHES; i++) {
        Touch touch = touch_now(flight, flight->nearby[i]);
        Vec3 apart = vec3_sub(touch.surface->velocity, struck->surface->velocity);
        if (touch.surface != struck->surface && is_touching(flight, &touch) &&
            vec3_dot(apart, touch.probe.normal) == 0 &&
            fabs(outward_speed(flight, &touch)) <= slow) {
            touches[count++] = touch;
        }
    }
    Vec3 relative = vec3_sub(flight->velocity, struck->surface->velocity);
    remove_normal_parts(&relative, touches, count, struck->surface->dimensions);
    flight->velocity = vec3_add(relative, struck->surface->velocity);
}

static double rebound_speed(const Flight *flight, const Touch *touch, double inward)
{
    const Surface *surface = touch->surface;
    if (flight->style == FLIGHT_INERTIALESS || surface->kind == SURFACE_TRACK) {
        return 0;
    }
    double pressing = -vec3_dot(flight->acceleration, touch->probe.normal);
    double shortest =
        flight->dt * (surface->bounce < 1 ? SHORTEST_BOUNCE : SHORTEST_ELASTIC_BOUNCE);
    double outward = surface->bounce * inward;
    double speed = vec3_length(vec3_sub(flight->velocity, surface->velocity));
    double curving = fmin(-touch->probe.bend * shortest, 2 * GRAZING_ANGLE * speed);
    return 2 * outward > pressing * shortest + curving ? outward : 0;
}

static void strike(Flight *flight, const Touch *touch, double inward)
{
    const Surface *surface = touch->surface;
    Vec3 normal = touch->probe.normal, incoming = flight->velocity;
    double outward = rebound_speed(flight, touch, inward);
    Vec3 slide = vec3_reject(vec3_sub(incoming, surface->velocity), normal);
    double loss = surface->friction * fabs(inward + outward);
    if (loss > 0) {
        double speed = vec3_length(slide);
        slide = vec3_scale(slide, speed > loss ? 1 - loss / speed : 0);
    }
    bool is_lossless = surface->kind == SURFACE_HOLLOW && surface->bounce == 1 && loss == 0;
    if (is_lossless && outward == 0 && inward < 2 * GRAZING_ANGLE * vec3_length(slide)) {
        slide = vec3_scale(vec3_unit(slide), hypot(vec3_length(slide), inward));
    }
    move_onto(flight, touch);
    flight->velocity = vec3_add(vec3_add_scaled(slide, normal, outward), surface->velocity);
    if (outward == 0) {
        settle(flight, touch);
    }
    add_impulse(flight, surface, fabs(inward + outward));
    flight->impacts[flight->impact_count++] =
        (Impact){ flight->elapsed, flight->position, normal,
                  incoming,        flight->velocity, surface->wall };
    flight->touched = true;
    if (surface->bounce > 1 || vec3_extent(surface->velocity) > 0) {
        find_nearby(flight);
    }
}

/* Collects the surfaces that the particle lies on. With `may_strike`, it first takes an impact
 * that is due, and then returns false to be called again. */
static bool find_touches(Flight *flight, bool may_strike)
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
        } else if (may_strike && (outward < 0 || touch.surface->kind == SURFACE_TRACK)) {
            strike(flight, &touch, -outward);
            return false;
        }
    }
    double slowest = support->count > 0 ? least_speed(flight, support->touches[0].surface) : 0;
    support_solve(support, flight->velocity, flight->acceleration, slowest);
    return true;
}

static bool supports(const Support *support, const Surface *surface)
{
    for (int i = 0; i < support->count; i++) {
        if (support->touches[i].surface == surface) {
            return true;
        }
    }
    return false;
}

/* The first instant at which the particle may meet the surface, or else the horizon. */
static double time_to_meet(const Flight *flight, const Surface *surface, double horizon)
{
    Vec3 acceleration = flight->support.acceleration;
    double time = 0, least = least_gap(flight, surface);
    for (int round = 0; round < MAX_APPROACHES && time < horizon; round++) {
        Body body = body_after(flight, surface, acceleration, time);
        Probe probe = surface_probe(surface, &body);
        double outward = vec3_dot(body.velocity, probe.normal);
        if (round > 0 && probe.gap <= least && outward < 0 && !probe.is_hidden) {
            break;
        }
        double slack = outward > least_speed(flight, surface) && !probe.is_hidden ? 0 : least;
        time += surface_safe_time(surface, &body, &probe, acceleration, horizon - time, slack);
        if (surface_is_plane(surface)) {
            break;
        }
    }
    return fmin(time, horizon);
}

/* How long a support can be taken as it is now. */
static double time_on(const Flight *flight, const Touch *touch)
{
    Vec3 acceleration = flight->support.acceleration;
    Body body = body_after(flight, touch->surface, acceleration, 0);
    if (touch->probe.turning_radius == 0) {
        return surface_edge_time(touch->surface, &body, acceleration,
                                 least_gap(flight, touch->surface));
    }
    double arc = LARGEST_TURN * touch->probe.turning_radius;
    double speed = sqrt(fabs(touch->probe.bend) * touch->probe.turning_radius);
    double pull = vec3_length(vec3_reject(acceleration, touch->probe.normal));
    return arc / fmax(speed, sqrt(pull * arc));
}

static double next_piece(const Flight *flight)
{
    const Support *support = &flight->support;
    double time = fmin(flight->dt - flight->elapsed, support->stop_time);
    for (int i = 0; i < support->count; i++) {
        time = fmin(time, time_on(flight, &support->touches[i]));
    }
    for (size_t i = 0; i < flight->nearby_count; i++) {
        if (!supports(support, flight->nearby[i])) {
            time = time_to_meet(flight, flight->nearby[i], time);
        }
    }
    return time;
}

/* A parabola strays from a curved surface. The particle is put back, at the speed that the work
 * done on it gives, so that a pendulum keeps its energy. */
static void follow_supports(Flight *flight, Vec3 from, Vec3 old_velocity, double time)
{
    const Support *support = &flight->support;
    Touch curved[MAX_TOUCHES];
    int count = 0;
    for (int i = 0; i < support->count; i++) {
        Touch touch = touch_now(flight, support->touches[i].surface);
        bool is_curved = support->touches[i].probe.turning_radius > 0;
        double stray = LARGEST_TURN * vec3_length(vec3_sub(flight->position, from));
        if (is_touching(flight, &touch) || (is_curved && touch.probe.gap <= stray)) {
            move_onto(flight, &touch);
            curved[count] = touch;
            count += is_curved;
        }
    }
    if (count > 0) {
        const Surface *surface = curved[0].surface;
        Vec3 before = vec3_sub(old_velocity, surface->velocity);
        Vec3 moved = vec3_add_scaled(vec3_sub(flight->position, from), surface->velocity, -time);
        double work = vec3_dot(vec3_add(flight->acceleration, support->friction), moved);
        Vec3 slide = vec3_sub(flight->velocity, surface->velocity);
        remove_normal_parts(&slide, curved, count, surface->dimensions);
        double speed = sqrt(fmax(vec3_dot(before, before) + 2 * work, 0));
        flight->velocity = vec3_add_scaled(surface->velocity, vec3_unit(slide), speed);
    }
}

static void fly_piece(Flight *flight)
{
    const Support *support = &flight->support;
    if (support->stuck) {
        flight->velocity = support->carried;
    }
    double time = next_piece(flight);
    Vec3 from = flight->position, velocity = flight->velocity;
    flight->position =
        vec3_add_scaled(from, vec3_add_scaled(velocity, support->acceleration, time / 2), time);
    flight->velocity = vec3_add_scaled(velocity, support->acceleration, time);
    flight->elapsed = time < flight->dt - flight->elapsed ? flight->elapsed + time : flight->dt;
    set_scale(flight, (vec3_extent(velocity) + vec3_extent(flight->velocity)) * time);
    for (int i = 0; i < support->count; i++) {
        add_impulse(flight, support->touches[i].surface, fabs(support->touches[i].push) * time);
        flight->touched = true;
    }
    if (!support->stuck) {
        follow_supports(flight, from, velocity, time);
    }
    if (time == support->stop_time && support->would_stick) {
        flight->velocity = support->carried;
    }
}

/* Converts between Euler's lagging velocity and the true one. Friction reverses neither. */
static void shift_velocity(Flight *flight, double time)
{
    const Support *support = &flight->support;
    Vec3 change = vec3_scale(support->acceleration, fmin(time, support->stop_time));
    remove_normal_parts(&change, support->touches, support->count, 3);
    flight->velocity = vec3_add(flight->velocity, change);
}

void flight_find_support(Flight *flight)
{
    set_scale(flight, 0);
    find_nearby(flight);
    find_touches(flight, false);
}

/* False if the impacts or the pieces ran out before the step did. */
static bool fly(Flight *flight)
{
    for (int piece = 0; piece < MAX_PIECES && flight->impact_count < MAX_IMPACTS; piece++) {
        if (!find_touches(flight, true) || cross_seam(flight)) {
            continue;
        }
        if (flight->elapsed >= flight->dt) {
            return true;
        }
        fly_piece(flight);
    }
    return false;
}

/* The rest of the step is spent at the contact. Walls that move shove the particle along, and
 * must not pass over it. */
static void wait_out(Flight *flight)
{
    Flight waiting = *flight;
    waiting.style = FLIGHT_INERTIALESS;
    waiting.velocity = waiting.acceleration = vec3(0, 0, 0);
    waiting.mass = 0;
    waiting.impact_count = 0;
    fly(&waiting);
    flight->position = waiting.position;
    flight->wrapped = waiting.wrapped;
    flight->elapsed = flight->dt;
    flight->touched = true;
    find_nearby(flight);
    push_out(flight);
    find_touches(flight, false);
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
    flight->touched = false;
    flight->impact_count = flight->support.count = 0;
    flight->support.stuck = false;
    flight->wrapped = vec3(0, 0, 0);
    if (!is_computable(flight)) {
        /* The step's own check reports it. */
        flight->position = vec3(NAN, NAN, NAN);
        flight->touched = true;
        return;
    }
    wrap_in(flight);
    set_scale(flight, 0);
    find_nearby(flight);
    push_out(flight);
    if (lag > 0) {
        find_touches(flight, false);
        shift_velocity(flight, lag);
    }
    if (!fly(flight)) {
        wait_out(flight);
    }
    shift_velocity(flight, -lag);
}
