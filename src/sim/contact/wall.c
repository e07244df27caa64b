#include "sim/contact/wall.h"

static Surface plane(Surface surface, Vec3 point, Vec3 normal)
{
    surface.kind = SURFACE_PLANE;
    /* Scaled first, since the square of a tiny or huge normal would be lost. */
    double extent = fmax(fmax(fabs(normal.x), fabs(normal.y)), fabs(normal.z));
    surface.normal = vec3_unit(vec3(normal.x / extent, normal.y / extent, normal.z / extent));
    surface.offset = vec3_dot(surface.normal, point);
    surface.extent = fabs(surface.offset);
    return surface;
}

static bool add_box(const Wall *wall, Surface surface, SurfaceList *surfaces)
{
    if (wall->keep == KEEP_OUTSIDE) {
        surface.kind = SURFACE_BOX;
        surface.from = wall->min;
        surface.to = wall->max;
        return ARRAY_PUSH(surfaces, surface);
    }
    for (int axis = 0; axis < surface.dimensions; axis++) {
        Vec3 inward = { 0 };
        inward.axis[axis] = 1;
        if (!ARRAY_PUSH(surfaces, plane(surface, wall->min, inward)) ||
            !ARRAY_PUSH(surfaces, plane(surface, wall->max, vec3_sub(vec3(0, 0, 0), inward)))) {
            return false;
        }
    }
    return true;
}

bool wall_add_surfaces(Wall *wall, int dimensions, SurfaceList *surfaces)
{
    Surface common = { .touches_centers = wall->touches_centers,
                       .dimensions = dimensions,
                       .bounce = wall->bounce,
                       .friction = wall->friction,
                       .wall = wall };
    if (wall->shape == WALL_BOX) {
        return add_box(wall, common, surfaces);
    }
    return ARRAY_PUSH(surfaces, plane(common, wall->point, wall->normal));
}
