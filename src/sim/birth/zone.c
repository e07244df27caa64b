#include "sim/birth/zone.h"

static Vec3 draw_in_box(const Zone *zone, RandomStream *stream)
{
    Vec3 point;
    for (int axis = 0; axis < 3; axis++) {
        double low = zone->min.axis[axis];
        point.axis[axis] = low + (zone->max.axis[axis] - low) * random_next(stream);
    }
    return point;
}

static Vec3 draw_in_sector(const Zone *zone, RandomStream *stream)
{
    double inner = zone->inner * zone->inner, outer = zone->outer * zone->outer;
    double radius = sqrt(inner + (outer - inner) * random_next(stream));
    double angle = zone->direction + zone->spread * (2 * random_next(stream) - 1);
    return vec3_add_scaled(zone->center, vec3(cos(angle), sin(angle), 0), radius);
}

Vec3 zone_draw(const Zone *zone, RandomStream *stream)
{
    return zone->shape == ZONE_BOX ? draw_in_box(zone, stream) : draw_in_sector(zone, stream);
}

Vec3 draw_direction(int dimensions, RandomStream *stream)
{
    double angle = 2 * M_PI * random_next(stream);
    double height = dimensions == 3 ? 2 * random_next(stream) - 1 : 0;
    double radius = sqrt(1 - height * height);
    return vec3(radius * cos(angle), radius * sin(angle), height);
}
