/* A magnetic force in a flight.
 *
 * It enters each parabola as a constant acceleration, which does no work only over a whole free
 * step. So it is aimed anew when a wall changes the velocity, and its work is taken back. */
#include "sim/contact/flight_parts.h"

static void set_bending(Flight *flight, Vec3 bending)
{
    flight->bending = bending;
    flight->acceleration = vec3_add(flight->unbent, bending);
    flight->touched = true;
    flight_find_nearby(flight);
}

/* What is left of a speed halfway through Boris's rotation, squared. */
static double shrinking(const Flight *flight, double half)
{
    return 1 / (1 + vec3_dot(flight->turning, flight->turning) * half * half);
}

void flight_bend_freely(Flight *flight)
{
    double half = (flight->dt - flight->elapsed) / 2;
    Vec3 velocity = vec3_add_scaled(flight->velocity, flight->unbent, half);
    Vec3 halfway = vec3_add_scaled(velocity, vec3_cross(velocity, flight->turning), half);
    set_bending(flight, vec3_scale(vec3_cross(halfway, flight->turning), shrinking(flight, half)));
}

void flight_bend_on_support(Flight *flight)
{
    double half = (flight->dt - flight->elapsed) / 2;
    set_bending(flight, vec3_cross(flight->velocity, flight->turning));
    flight_find_touches(flight, false);
    Vec3 halfway = vec3_add_scaled(flight->velocity, flight->support.acceleration,
                                   fmin(half, flight->support.stop_time / 2));
    Vec3 bending = vec3_cross(halfway, flight->turning), free = bending;
    remove_normal_parts(&free, flight->support.touches, flight->support.count, 3);
    set_bending(flight, vec3_add_scaled(bending, free, shrinking(flight, half) - 1));
    flight_find_touches(flight, false);
}

void flight_take_back_work(Flight *flight)
{
    Vec3 carried = flight->support.count > 0 ? flight->support.carried : vec3(0, 0, 0);
    Vec3 slide = vec3_sub(flight->velocity, carried);
    double speed = sqrt(fmax(vec3_dot(slide, slide) - 2 * flight->idle_work, 0));
    flight->velocity = vec3_add_scaled(carried, vec3_unit(slide), speed);
    flight->idle_work = 0;
}
