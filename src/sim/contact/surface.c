#include "sim/contact/surface.h"

/* For a solid within `reach` of a convex core. `away` leads from the core's nearest point, and
 * `turning` is the part of the velocity that does not carry that point along. */
static Probe probe_rounded(Vec3 away, Vec3 turning, double reach, Vec3 fallback)
{
    double distance = vec3_length(away);
    if (distance == 0) {
        return (Probe){ -reach, fallback, 0 };
    }
    Vec3 normal = vec3_unit(away), across = vec3_reject(turning, normal);
    return (Probe){ distance - reach, normal, vec3_dot(across, across) / distance };
}

static Probe probe_inside_box(const Surface *box, Vec3 position, double reach)
{
    Probe nearest = { .gap = -INFINITY };
    for (int axis = 0; axis < box->dimensions; axis++) {
        double below = box->from.axis[axis] - position.axis[axis];
        double above = position.axis[axis] - box->to.axis[axis];
        double gap = fmax(below, above) - reach;
        if (gap > nearest.gap) {
            nearest = (Probe){ .gap = gap };
            nearest.normal.axis[axis] = below > above ? -1 : 1;
        }
    }
    return nearest;
}

static Probe probe_box(const Surface *box, const Body *body, double reach)
{
    Vec3 away, turning;
    for (int axis = 0; axis < 3; axis++) {
        double at = body->position.axis[axis], low = box->from.axis[axis],
               high = box->to.axis[axis];
        away.axis[axis] = at - clamp(at, low, high);
        turning.axis[axis] = at > low && at < high ? 0 : body->velocity.axis[axis];
    }
    if (vec3_dot(away, away) == 0) {
        return probe_inside_box(box, body->position, reach);
    }
    return probe_rounded(away, turning, reach, vec3(0, 0, 0));
}

static Probe probe_segment(const Surface *segment, const Body *body, double reach)
{
    Vec3 span = vec3_sub(segment->to, segment->from), direction = vec3_unit(span);
    Vec3 away = vec3_sub(body->position, segment->from), turning = body->velocity;
    double along = vec3_dot(away, direction);
    Vec3 side = vec3(direction.y, -direction.x, 0);
    if (along >= vec3_length(span)) {
        away = vec3_sub(body->position, segment->to);
    } else if (along > 0) {
        /* From the segment's own normal: subtracting would lose it when the gap is tiny. */
        double height = vec3_dot(away, side);
        return (Probe){ fabs(height) - reach, vec3_scale(side, height < 0 ? -1 : 1), 0 };
    }
    return probe_rounded(away, turning, reach, vec3_extent(side) > 0 ? side : vec3(1, 0, 0));
}

static double hollow_room(const Surface *hollow, const Body *body)
{
    return fmax(hollow->radius - body->radius, 0);
}

Probe surface_probe(const Surface *surface, const Body *body)
{
    double radius = surface->touches_centers ? 0 : body->radius;
    Vec3 from_center = vec3_sub(body->position, surface->from);
    switch (surface->kind) {
    case SURFACE_PLANE:
        return (Probe){ vec3_dot(surface->normal, body->position) - surface->offset - radius,
                        surface->normal, 0 };
    case SURFACE_BOX:
        return probe_box(surface, body, surface->radius + radius);
    case SURFACE_SEGMENT:
        return probe_segment(surface, body, surface->radius + radius);
    case SURFACE_TRACK:
        return probe_rounded(from_center, body->velocity, surface->radius, vec3(1, 0, 0));
    default: {
        Probe ball =
            probe_rounded(from_center, body->velocity, hollow_room(surface, body), vec3(1, 0, 0));
        return (Probe){ -ball.gap, vec3_scale(ball.normal, -1), -ball.bend };
    }
    }
}

/* When gap + rate·t + curve·t²/2 first falls to 0, in the forms that do not cancel. */
static double first_root(double gap, double rate, double curve)
{
    double discriminant = rate * rate - 2 * curve * gap;
    if (rate < 0) {
        return discriminant < 0 ? INFINITY : 2 * gap / (sqrt(discriminant) - rate);
    }
    return curve < 0 ? (rate + sqrt(discriminant)) / -curve : INFINITY;
}

double surface_safe_time(const Surface *surface, const Body *body, const Probe *probe,
                         Vec3 acceleration, double horizon, double slack)
{
    if (surface->kind != SURFACE_HOLLOW) {
        /* A convex solid lies wholly behind its tangent plane. */
        return first_root(fmax(probe->gap, slack), vec3_dot(body->velocity, probe->normal),
                          vec3_dot(acceleration, probe->normal));
    }
    /* (room² - distance²) / 2 has the gap's zeros, and its second derivative has this bound. */
    Vec3 from_center = vec3_sub(body->position, surface->from);
    double pull = vec3_length(acceleration), fastest = vec3_length(body->velocity) + pull * horizon;
    double curve =
        -fastest * fastest - vec3_dot(from_center, acceleration) - fastest * horizon * pull;
    double gap =
        fmax(probe->gap, slack) * (hollow_room(surface, body) + vec3_length(from_center)) / 2;
    return first_root(gap, -vec3_dot(from_center, body->velocity), curve);
}
