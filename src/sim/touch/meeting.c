/* The geometry of a candidate: how its two lie, and when they next meet. */
#include "sim/contact/flight.h"
#include "sim/neighbors/bodies.h"
#include "sim/touch/solver.h"

enum { MOST_ADVANCES = 64, MOST_WALL_PASSES = 8, PLANES_AT_ONCE = 8 };

static bool names(const Group *group, const Group *other)
{
    for (size_t i = 0; i < group->touch.with.count; i++) {
        if (group->touch.with.items[i] == other) {
            return true;
        }
    }
    return false;
}

bool groups_hit(const Group *a, const Group *b)
{
    return a == b ? a->touch.collides : names(a, b) || names(b, a);
}

static bool has_no_inertia(const Ball *ball)
{
    return ball->group->motion == MOTION_INERTIALESS;
}

Material material_of(const Solver *solver, const Candidate *candidate)
{
    const Ball *a = &solver->balls.items[candidate->a], *b = other_ball(solver, candidate);
    const Touching *own = &a->group->touch;
    Material material = { .rolling =
                              a->inverse_inertia > 0 ? own->rolling_friction * a->radius : 0 };
    if (b) {
        const Touching *other = &b->group->touch;
        double rolling = b->inverse_inertia > 0 ? other->rolling_friction * b->radius : 0;
        /* To one that rolls, one that cannot is a wall. */
        bool both_roll = a->inverse_inertia > 0 && b->inverse_inertia > 0;
        material.rolling = both_roll == (rolling < material.rolling) ? rolling : material.rolling;
        own = own->collides ? own : other;
        other = other->collides ? other : own;
        material.bounce = own->bounce < other->bounce ? own->bounce : other->bounce;
        material.friction = own->friction < other->friction ? own->friction : other->friction;
    } else {
        const Surface *surface = surface_of(solver, candidate);
        material.bounce = surface->kind == SURFACE_TRACK ? 0 : surface->bounce;
        material.friction = surface->friction;
    }
    material.bounce = has_no_inertia(a) || (b && has_no_inertia(b)) ? 0 : material.bounce;
    return material;
}

/* A ball as a surface sees it, which stands still in its own frame. */
typedef struct {
    Body body;
    Vec3 carried; /* the surface's velocity at the ball's centre */
    Vec3 spin;
    Turn turn;
    double jerk; /* a bound on how fast the body's `pull` changes */
} Seen;

static Seen seen_by(const Surface *surface, const Ball *ball, double time)
{
    Seen seen = { .carried = surface_velocity(surface, time) };
    Body *body = &seen.body;
    *body = (Body){ surface_carry_back(surface, ball->position, time),
                    vec3_sub(ball->velocity, seen.carried), ball->radius,
                    vec3_sub(ball->acceleration, surface->acceleration) };
    if (!surface->turns) {
        return seen;
    }
    const Wall *wall = surface->wall;
    seen.turn = wall_turn(wall, time);
    seen.spin = vec3_scale(wall->axis, wall->state.spin);
    Vec3 swept = vec3_cross(seen.spin, vec3_sub(body->position, seen.turn.pivot));
    Vec3 velocity = vec3_sub(body->velocity, swept);
    Vec3 inertial = vec3_cross(seen.spin, vec3_add_scaled(swept, velocity, 2));
    double rate = fabs(wall->state.spin);
    seen.jerk =
        4 * rate *
        (vec3_length(body->pull) + rate * (vec3_length(body->velocity) + vec3_length(swept)));
    seen.carried = vec3_add(seen.carried, swept);
    Turn back = turn_reversed(seen.turn);
    *body = (Body){ turn_point(&back, body->position), turn_vector(&back, velocity),
                    fmax(ball->radius, LEAST_TURNED_RADIUS * surface->extent),
                    turn_vector(&back, vec3_sub(body->pull, inertial)) };
    return seen;
}

static Meeting meet_wall(const Surface *surface, const Ball *ball, double time)
{
    Seen seen = seen_by(surface, ball, time);
    Probe probe = surface_probe(surface, &seen.body);
    bool is_at_center = surface->touches_centers || surface->kind == SURFACE_TRACK;
    Meeting meeting = { probe.normal,
                        probe.gap,
                        probe.bend,
                        { is_at_center ? 0 : ball->radius, 0 },
                        seen.carried,
                        seen.spin,
                        surface->acceleration,
                        probe.is_hidden };
    if (surface->turns) {
        meeting.normal = turn_vector(&seen.turn, probe.normal);
        meeting.carried =
            vec3_add_scaled(seen.carried, vec3_cross(meeting.normal, seen.spin), meeting.arms[0]);
        meeting.acceleration =
            vec3_sub(ball->acceleration, turn_vector(&seen.turn, seen.body.pull));
    }
    return meeting;
}

Meeting meeting_of(const Solver *solver, const Candidate *candidate, const Ball *a, const Ball *b,
                   double time)
{
    if (!b) {
        return meet_wall(surface_of(solver, candidate), a, time);
    }
    Vec3 apart = solver_between(solver, b->position, a->position);
    double distance = vec3_length(apart), reach = a->radius + b->radius;
    Meeting meeting = { .gap = distance - reach,
                        .arms = { a->radius * distance / reach, b->radius * distance / reach } };
    if (distance > 0) {
        meeting.normal = vec3(apart.x / distance, apart.y / distance, apart.z / distance);
        Vec3 across = vec3_reject(vec3_sub(a->velocity, b->velocity), meeting.normal);
        meeting.bend = vec3_dot(across, across) / distance;
    } else {
        meeting.normal = any_direction(random_bits(a->id, b->id), solver->dimensions);
    }
    return meeting;
}

/* Whether a search for the time of impact has found it. `curve` is the gap's second derivative. */
static bool has_met(Tolerance tolerance, double gap, double rate, double curve, bool may_be_pressed)
{
    return (gap <= tolerance.gap / 64 && rate < -tolerance.speed) ||
           (may_be_pressed && gap <= tolerance.gap && rate <= tolerance.speed && curve < 0);
}

/* Both searches are conservative advancement (Mirtich, 1996), to the tangent plane of what is met.
 * It converges as Newton's method does. */
static double time_to_ball(const Solver *solver, const Candidate *candidate, double now,
                           bool may_be_now)
{
    const Ball *ends[] = { &solver->balls.items[candidate->a], other_ball(solver, candidate) };
    double start = fmax(now, fmax(ends[0]->time, ends[1]->time)), span = solver->to - start;
    Vec3 places[2], velocities[2];
    for (int i = 0; i < 2; i++) {
        double ahead = start - ends[i]->time;
        velocities[i] = vec3_add_scaled(ends[i]->velocity, ends[i]->acceleration, ahead);
        places[i] = vec3_add_scaled(ends[i]->position, vec3_add(ends[i]->velocity, velocities[i]),
                                    ahead / 2);
    }
    Vec3 apart = solver_between(solver, places[1], places[0]);
    Vec3 velocity = vec3_sub(velocities[0], velocities[1]);
    Vec3 pull = vec3_sub(ends[0]->acceleration, ends[1]->acceleration);
    double reach = ends[0]->radius + ends[1]->radius, time = 0;
    /* Most pass each other by, which a straight line shows. */
    double closest = clamp(-vec3_dot(apart, velocity) / vec3_dot(velocity, velocity), 0, span);
    Vec3 least = vec3_add_scaled(apart, velocity, closest > 0 ? closest : 0);
    double near = 1.001 * reach + vec3_extent(pull) * span * span + 1e-12 * vec3_extent(places[0]);
    if (vec3_dot(least, least) > near * near) {
        return INFINITY;
    }
    Tolerance tolerance = tolerance_of(solver, candidate);
    for (int i = 0; i < MOST_ADVANCES && time <= span; i++) {
        Vec3 moving = vec3_add_scaled(velocity, pull, time);
        Vec3 away = vec3_add_scaled(apart, vec3_add(velocity, moving), time / 2);
        double distance = vec3_length(away), gap = distance - reach;
        if (distance == 0) {
            return INFINITY;
        }
        double rate = vec3_dot(moving, away) / distance, curve = vec3_dot(pull, away) / distance;
        double bend = (vec3_dot(moving, moving) - rate * rate) / distance;
        if (has_met(tolerance, gap, rate, curve + bend + tolerance.speed / solver->world->dt,
                    may_be_now && i == 0)) {
            /* One more step of Newton's, since the instant is reported. */
            return start +
                   (rate < -tolerance.speed && gap > 0 ? fmin(time - gap / rate, span) : time);
        }
        time += first_root(rate < -tolerance.speed ? gap : fmax(gap, tolerance.gap), rate, curve);
    }
    return time <= span ? start + time : INFINITY;
}

static double time_to_wall(const Solver *solver, const Candidate *candidate, double now,
                           bool may_be_now)
{
    const Surface *surface = surface_of(solver, candidate);
    const Ball *ball = &solver->balls.items[candidate->a];
    Tolerance tolerance = tolerance_of(solver, candidate);
    double time = fmax(now, ball->time);
    if (surface->kind == SURFACE_TRACK) {
        return may_be_now && time <= solver->to ? time : INFINITY;
    }
    for (int i = 0; i < MOST_ADVANCES && time <= solver->to; i++) {
        Ball there = *ball;
        ball_advance(&there, time);
        Seen seen = seen_by(surface, &there, time);
        Probe probe = surface_probe(surface, &seen.body);
        double rate = vec3_dot(seen.body.velocity, probe.normal), horizon = solver->to - time;
        double curve = vec3_dot(seen.body.pull, probe.normal) + probe.bend;
        bool may_be_pressed = may_be_now && i == 0 && surface->kind != SURFACE_SEAM;
        if (!probe.is_hidden && has_met(tolerance, probe.gap, rate, curve, may_be_pressed)) {
            return time;
        }
        Vec3 worst = vec3_add_scaled(seen.body.pull, probe.normal, -seen.jerk * horizon / 3);
        bool is_closing = rate < -tolerance.speed && !probe.is_hidden;
        double safe = surface_safe_time(surface, &seen.body, &probe, worst, horizon,
                                        is_closing ? 0 : tolerance.gap);
        if (is_closing && time + safe == time) {
            return time;
        }
        time += safe;
    }
    return time <= solver->to ? time : INFINITY;
}

double meeting_time(const Solver *solver, const Candidate *candidate, double now, bool may_be_now)
{
    return (candidate->b == NONE ? time_to_wall : time_to_ball)(solver, candidate, now, may_be_now);
}

/* How far along its normal a plane may come. */
static double plane_front(const Solver *solver, const Surface *plane)
{
    return plane->offset + CONTACT_TOLERANCE * 16 * plane->extent + plane->top_speed * solver->to;
}

/* `back` undoes its wall's turn at the slice's start; only one that turns needs it. */
static inline bool is_near(const Solver *solver, const Surface *surface, const Turn *back,
                           Bound bound)
{
    if (surface_is_plane(surface) && !surface->turns) {
        return vec3_dot(surface->normal, bound.center) - bound.reach <=
               plane_front(solver, surface);
    }
    Body body = { .position = surface_carry_back(surface, bound.center, solver->from) };
    double reach = bound.reach + CONTACT_TOLERANCE * 16 * surface->extent,
           speed = surface->top_speed;
    if (surface->turns) {
        double arm = vec3_length(vec3_cross(back->axis, vec3_sub(body.position, back->pivot)));
        speed += fabs(surface->wall->state.spin) * (arm + speed * solver->to);
        body.position = turn_point(back, body.position);
        body.radius = LEAST_TURNED_RADIUS * surface->extent;
    }
    return surface->kind == SURFACE_TRACK ||
           surface_probe(surface, &body).gap <= reach + speed * (solver->to - solver->from);
}

static Turn turn_back(const Solver *solver, const Surface *surface)
{
    return turn_reversed(wall_turn(surface->wall, solver->from));
}

size_t walls_near(const Solver *solver, const Group *group, Bound bound, int worker, uint32_t *list)
{
    const Surface **nearby = solver->nearby.items + (size_t)worker * solver->most_surfaces;
    const SurfaceList *still = &group->surfaces, *turning = &group->touch.turning;
    bool is_listed = group->broad_phase.is_used;
    size_t listed =
        is_listed ? broad_phase_list(&group->broad_phase, still, bound.center, bound.reach, nearby)
                  : still->count;
    size_t count = 0;
    Turn back = { 0 };
    for (size_t i = 0; i < listed + turning->count; i++) {
        const Surface *surface = i >= listed ? &turning->items[i - listed]
                                 : is_listed ? nearby[i]
                                             : &still->items[i];
        if (i >= listed && (i == listed || surface->wall != surface[-1].wall)) {
            back = turn_back(solver, surface);
        }
        if (is_near(solver, surface, &back, bound)) {
            if (!list) {
                return 1;
            }
            list[count++] = (uint32_t)(i < listed ? (size_t)(surface - still->items)
                                                  : still->count + i - listed);
        }
    }
    return count;
}

/* It holds the surface and its solid side until the slice's end. */
static Shell shell_of(const Solver *solver, const Surface *surface, const Turn *back)
{
    Shell shell = { back->pivot, back->pivot, -INFINITY, INFINITY };
    Vec3 farthest = { 0 };
    for (int axis = 0; axis < solver->dimensions; axis++) {
        double from = surface->from.axis[axis], to = surface->to.axis[axis];
        to = surface_is_bounded(surface) ? to : from;
        if (!surface->turns) {
            shell.min.axis[axis] = fmin(from, to), shell.max.axis[axis] = fmax(from, to);
        } else {
            double pivot = back->pivot.axis[axis];
            farthest.axis[axis] = fmax(fabs(from - pivot), fabs(to - pivot));
        }
    }
    double slack = surface->top_speed * solver->to +
                   2 * LEAST_TURNED_RADIUS * (surface->extent + surface->radius);
    if (surface_is_bounded(surface)) {
        shell.outer = vec3_length(farthest) + surface->radius + slack;
    } else if (surface->kind == SURFACE_HOLLOW) {
        shell.inner = surface->radius - vec3_length(farthest) - slack;
    } else if (surface->kind == SURFACE_PLANE && surface->turns) {
        shell.inner = vec3_dot(surface->normal, back->pivot) - surface->offset - slack;
    }
    return shell;
}

LaneMask walls_near_block(const Solver *solver, const Group *group, const Bound *bounds,
                          LaneMask lanes, int worker)
{
    LaneMask near = 0;
    FOR_EACH_LANE (lane, group->broad_phase.is_used ? lanes : 0) {
        near |= walls_near(solver, group, bounds[lane], worker, NULL) ? lane_bit(lane) : 0;
    }
    Vec3 normals[PLANES_AT_ONCE];
    double fronts[PLANES_AT_ONCE];
    size_t count = group->broad_phase.is_used ? 0 : surface_count(group), planes = 0;
    for (size_t i = 0; i < count; i++) {
        const Surface *surface = group_surface(group, i);
        if (surface_is_plane(surface) && !surface->turns && planes < PLANES_AT_ONCE) {
            normals[planes] = surface->normal;
            fronts[planes++] = plane_front(solver, surface);
            continue;
        }
        Turn back = surface->turns ? turn_back(solver, surface) : (Turn){ 0 };
        Shell shell = shell_of(solver, surface, &back);
        FOR_EACH_LANE (lane, WIDE_CHOOSE(way_loops)->find_in_shell(bounds, lanes & ~near, &shell)) {
            if (is_near(solver, surface, &back, bounds[lane])) {
                near |= lane_bit(lane);
            }
        }
    }
    return near | WIDE_CHOOSE(way_loops)->find_low(bounds, lanes, normals, fronts, planes);
}

void walls_wrap(Solver *solver, uint32_t index)
{
    Ball *ball = &solver->balls.items[index];
    const SurfaceList *surfaces = &ball->group->surfaces;
    for (const Surface *seam = surfaces->items;
         solver->is_periodic && seam < surfaces->items + surfaces->count; seam++) {
        if (seam->kind == SURFACE_SEAM &&
            meet_wall(seam, ball, ball->time).gap < -CONTACT_TOLERANCE * seam->extent) {
            walls_leap(solver, index, seam,
                       vec3_sub(surface_wrap(seam, ball->position, ball->time), ball->position));
        }
    }
}

void walls_leap(Solver *solver, uint32_t index, const Surface *seam, Vec3 leap)
{
    Ball *ball = &solver->balls.items[index];
    Bound *bound = &solver->bounds.items[ball->number];
    solver_add_jump(solver, index,
                    (Jump){ .other = NONE,
                            .wall = seam->wall,
                            .normal = seam->normal,
                            .incoming = ball->velocity,
                            .leap = leap });
    ball->position = vec3_add(ball->position, leap);
    bound->center = vec3_add(bound->center, leap);
    ball->is_changed = true;
}

bool walls_confine(Solver *solver, uint32_t index)
{
    Ball *ball = &solver->balls.items[index];
    const Group *group = ball->group;
    Vec3 before = ball->position;
    walls_wrap(solver, index);
    Flight flight = { &group->surfaces,        &group->broad_phase,        solver->nearby.items,
                      .dt = solver->world->dt, .position = ball->position, .radius = ball->radius,
                      .elapsed = ball->time };
    flight_leave_solids(&flight);
    ball->position =
        walls_leave_turned(&group->touch.turning, flight.position, ball->radius, ball->time);
    bool has_moved = vec3_extent(vec3_sub(ball->position, before)) > 0;
    ball->is_changed |= has_moved;
    return has_moved;
}

/* A convex solid lies wholly behind its tangent plane at the start, so a ball that stays in front
 * of that cannot be pushed through it, however thin it is. */
void walls_allow(Solver *solver, Ball *ball, Vec3 move, double span)
{
    Bound bound = { ball->position, ball->radius + vec3_length(move) };
    size_t count = walls_near(solver, ball->group, bound, 0, solver->near_walls.items);
    bool is_clear = count == 0;
    for (int pass = 0; !is_clear && pass < MOST_WALL_PASSES; pass++) {
        is_clear = true;
        for (size_t i = 0; i < count; i++) {
            const Surface *surface = group_surface(ball->group, solver->near_walls.items[i]);
            bool is_convex = surface->kind != SURFACE_HOLLOW && surface->kind != SURFACE_TRACK;
            Ball end = *ball;
            end.position = vec3_add(ball->position, move);
            Meeting meeting = is_convex ? meet_wall(surface, ball, ball->time)
                                        : meet_wall(surface, &end, ball->time + span);
            double gap = is_convex ? fmax(meeting.gap, 0) +
                                         vec3_dot(vec3_add_scaled(move, meeting.carried, -span),
                                                  meeting.normal)
                                   : meeting.gap;
            double depth = surface->kind == SURFACE_TRACK ? fabs(gap) : -gap;
            if (depth > CONTACT_TOLERANCE * surface->extent && surface->kind != SURFACE_SEAM) {
                move = vec3_add_scaled(move, meeting.normal, -gap);
                is_clear = false;
            }
        }
    }
    /* In a narrow wedge, each wall pushes it into the other. */
    ball->position = is_clear || span > 0 ? vec3_add(ball->position, move) : ball->position;
}
