/* Small vectors, by value. 2D work leaves z at 0. */
#pragma once

#include <math.h>

typedef union {
    struct {
        double x, y, z;
    };
    double axis[3];
} Vec3;

static inline Vec3 vec3(double x, double y, double z)
{
    return (Vec3){ { x, y, z } };
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline Vec3 vec3_scale(Vec3 a, double factor)
{
    return vec3(a.x * factor, a.y * factor, a.z * factor);
}

static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, double factor)
{
    return vec3_add(a, vec3_scale(b, factor));
}

static inline double vec3_dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double vec3_length(Vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

/* An upper bound on the length that needs no square root. */
static inline double vec3_extent(Vec3 a)
{
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

/* The zero vector stays zero. */
static inline Vec3 vec3_unit(Vec3 a)
{
    double length = vec3_length(a);
    return length > 0 ? vec3(a.x / length, a.y / length, a.z / length) : vec3(0, 0, 0);
}

/* What is left of `a` without its part along a unit vector. */
static inline Vec3 vec3_reject(Vec3 a, Vec3 unit)
{
    return vec3_add_scaled(a, unit, -vec3_dot(a, unit));
}

/* NaN gives `low`. */
static inline double clamp(double value, double low, double high)
{
    return value > low ? (value < high ? value : high) : low;
}
