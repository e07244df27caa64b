#include "sim/events/trajectory.h"

#include "sim/step/builder.h"
#include "sim/step/observe.h"
#include "sim/world.h"

static void note_start(Block *block, const void *subject, LaneMask lanes, Lanes *velocity)
{
    (void)subject, (void)lanes;
    memcpy(block->progress.start_velocity, velocity, sizeof block->progress.start_velocity);
}

void trajectory_note_end(Block *block)
{
    block->progress.end.time = block->time;
    for (int axis = 0; axis < block->dimensions; axis++) {
        block->progress.end.position[axis] = block_field(block, position_field(axis));
        block->progress.end.velocity[axis] = block_field(block, velocity_field(axis));
    }
}

static void note_end(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)subject, (void)lanes, (void)values;
    trajectory_note_end(block);
    /* What moves the particles afterwards must work on a copy. */
    block->writable = 0;
}

/* A lane that fires an event exits the fused form, which so needs no trajectory. */
void trajectory_build_start(Builder *b, IrVec velocity)
{
    b->flight.start_velocity = velocity;
    build_call(
        b, (Call){ note_start, NULL, b->is_fused ? IR_FALSE : IR_TRUE, velocity.axis, .count = 3 });
}

static bool is_straight(const Group *group)
{
    return integrator_info(group->integrator)->order == 1 && group->motion != MOTION_KINEMATIC;
}

void trajectory_build_end(Builder *b)
{
    Ir *ir = b->ir;
    FreeFlight *flight = &b->flight;
    if (ASSUME(b, b->group->watches.count) == 0) {
        return;
    }
    if (b->group->motion != MOTION_INERTIALESS) {
        flight->start_velocity = build_stored_vector(b, FIELD_VX);
    }
    flight->end[0] = build_vector(b, FIELD_X);
    flight->end[1] = build_vector(b, FIELD_VX);
    Node half = ir_constant(ir, 0.5);
    flight->middle[0] =
        vec_scale(ir, vec_add(ir, build_stored_vector(b, FIELD_X), flight->end[0]), half);
    flight->middle[1] = vec_scale(ir, vec_add(ir, flight->start_velocity, flight->end[1]), half);
    if (!is_straight(b->group)) {
        IrVec slowed = vec_sub(ir, flight->start_velocity, flight->end[1]);
        flight->middle[0] =
            vec_add_scaled(ir, flight->middle[0], slowed, ir_scale(ir, b->dt, 0.125));
    }
    build_call(b, (Call){ note_end, .lanes = b->is_fused ? IR_FALSE : IR_TRUE });
}

void trajectory_add_knot(Block *block, size_t lane, Knot knot)
{
    Progress *progress = &block->progress;
    if (!trajectory_is_kept(block)) {
        return;
    }
    if (!progress->knotted) {
        progress->knots = block_allocate(block, block->lanes * sizeof(Knot *));
    }
    Knot *added = block_allocate(block, sizeof *added);
    if (!progress->knots || !added) {
        return;
    }
    *added = knot;
    added->next = NULL;
    if (progress->knotted & lane_bit(lane)) {
        Knot *last = progress->knots[lane]->last;
        added->elapsed = fmax(knot.elapsed, last->elapsed);
        last->next = added;
    } else {
        progress->knots[lane] = added;
        progress->knotted |= lane_bit(lane);
    }
    progress->knots[lane]->last = added;
}

static double time_of(const Block *block, const Knot *knot)
{
    return fmin(world_time(block->group->world) + knot->elapsed,
                world_next_time(block->group->world));
}

static Waypoint start_of(const Block *block, size_t lane)
{
    const Progress *progress = &block->progress;
    size_t slot = block_slot(block, lane);
    Waypoint start =
        progress->history
            ? waypoint_of(&progress->history->stages[0], lane, block->dimensions)
            : (Waypoint){ lane_value(block->start, lane), group_vector(block->group, FIELD_X, slot),
                          group_vector(block->group, FIELD_VX, slot) };
    if (block->group->motion == MOTION_INERTIALESS) {
        start.velocity = lanes_vector(progress->start_velocity, lane, block->dimensions);
    }
    return start;
}

static Piece piece_between(const Block *block, size_t lane, const Knot *after, const Waypoints *end)
{
    const Knot *knot = after ? after->next : trajectory_first_knot(block, lane);
    Piece piece = { .knot = knot, .arc = knot ? knot->arc : NULL };
    piece.from = after ? (Waypoint){ time_of(block, after), vec3_add(after->position, after->leap),
                                     after->outgoing }
                       : start_of(block, lane);
    piece.to = knot ? (Waypoint){ time_of(block, knot), knot->position, knot->incoming }
                    : waypoint_of(end, lane, block->dimensions);
    piece.from.time = fmin(piece.from.time, piece.to.time);
    return piece;
}

Piece trajectory_piece(const Block *block, size_t lane, const Knot *after)
{
    return piece_between(block, lane, after, &block->progress.end);
}

Waypoint trajectory_at(const Block *block, size_t lane, const Waypoints *end, double time)
{
    const Knot *after = NULL, *next = trajectory_first_knot(block, lane);
    if (time == lane_value(end->time, lane)) {
        return waypoint_of(end, lane, block->dimensions);
    }
    /* After the last knot of an adaptive step there is nothing to go on from. */
    for (; next && time_of(block, next) < time && (next->next || !next->arc); next = next->next) {
        after = next;
    }
    Piece piece = piece_between(block, lane, after, end);
    double span = piece.to.time - piece.from.time;
    if (!(span > 0)) {
        piece.to.position =
            vec3_add_scaled(piece.to.position, piece.to.velocity, time - piece.to.time);
        return piece.to;
    }
    Spline spline = trajectory_spline(block->group, &piece);
    double share = (time - piece.from.time) / span, within = piece.arc ? clamp(share, 0, 1) : share;
    Waypoint point = trajectory_point(&piece, &spline, within);
    point.position = vec3_add_scaled(point.position, point.velocity, (share - within) * span);
    return point;
}

Waypoint trajectory_copy_until(Block *to, const Block *from, size_t lane, Waypoint point,
                               bool is_impact)
{
    const Knot *knot = trajectory_first_knot(from, lane);
    for (;
         knot && (is_impact ? time_of(from, knot) <= point.time : time_of(from, knot) < point.time);
         knot = knot->next) {
        trajectory_add_knot(to, lane, *knot);
        if (is_impact) {
            point.position = vec3_add(knot->position, knot->leap);
            point.velocity = knot->outgoing;
        }
    }
    if (!is_impact) {
        trajectory_add_knot(to, lane,
                            (Knot){ .elapsed = point.time - world_time(from->group->world),
                                    .position = point.position,
                                    .incoming = point.velocity,
                                    .outgoing = point.velocity,
                                    .arc = knot ? knot->arc : NULL });
    }
    return point;
}

void trajectory_wrap(Block *block, size_t lane, const Wall *wall, double elapsed,
                     Vec3 unwrapped_end, Vec3 shift)
{
    if (!trajectory_is_kept(block)) {
        return;
    }
    Piece piece = trajectory_piece(block, lane, trajectory_last_knot(block, lane));
    piece.to.position = unwrapped_end;
    double time = world_time(block->group->world) + elapsed;
    double share = clamp((time - piece.from.time) / (piece.to.time - piece.from.time), 0, 1);
    Spline spline = trajectory_spline(block->group, &piece);
    Waypoint edge = trajectory_point(&piece, &spline, share);
    trajectory_add_knot(block, lane,
                        (Knot){ elapsed, edge.position, vec3_unit(shift), edge.velocity,
                                edge.velocity, wall, .leap = shift });
}

/* p(s) becomes p(offset + scale·s), by Horner's rule. */
static void reparametrize(Vec3 *terms, int count, double offset, double scale)
{
    double power = 1;
    for (int i = 0; i < count; i++, power *= scale) {
        for (int k = count - 2; k >= i; k--) {
            terms[k] = vec3_add_scaled(terms[k], terms[k + 1], offset);
        }
        terms[i] = vec3_scale(terms[i], power);
    }
}

static Spline part_of_path(const Piece *piece)
{
    const Arc *arc = piece->arc;
    Spline spline = arc->spline;
    double offset = (piece->from.time - arc->start) / arc->span;
    double scale = (piece->to.time - piece->from.time) / arc->span;
    reparametrize(spline.position, spline.terms, offset, scale);
    reparametrize(spline.velocity, spline.terms - 1, offset, scale);
    return spline;
}

/* Without a path, Hermite's cubic. It magnifies any mismatch between the ends' positions and
 * velocities, so only the fourth-order motions take their velocity from it, and Euler's is a
 * straight line. */
Spline trajectory_spline(const Group *group, const Piece *piece)
{
    const Waypoint *from = &piece->from, *to = &piece->to;
    double span = to->time - from->time;
    Vec3 moved = vec3_sub(to->position, from->position);
    Spline spline; /* one variable for all returns, which spares a long copy */
    if (piece->arc) {
        spline = part_of_path(piece);
        return spline;
    }
    spline.terms = 4;
    spline.position[0] = from->position;
    spline.position[1] = moved;
    spline.velocity[0] = from->velocity;
    spline.velocity[1] = vec3_sub(to->velocity, from->velocity);
    spline.position[2] = spline.position[3] = spline.velocity[2] = vec3(0, 0, 0);
    if (span == 0 || is_straight(group)) {
        return spline;
    }
    Vec3 first = vec3_scale(from->velocity, span), last = vec3_scale(to->velocity, span);
    spline.position[1] = first;
    spline.position[3] = vec3_add_scaled(vec3_add(first, last), moved, -2);
    spline.position[2] = vec3_sub(vec3_sub(moved, first), spline.position[3]);
    /* Over a sliver of a step, rounding in the positions would swamp the velocity. */
    if ((group->motion == MOTION_KINEMATIC || integrator_info(group->integrator)->order >= 4) &&
        span > group->world->dt / 2) {
        spline.velocity[2] = vec3_scale(spline.position[3], 3 / span);
        spline.velocity[1] = vec3_sub(spline.velocity[1], spline.velocity[2]);
    }
    return spline;
}

static Vec3 polynomial(const Vec3 *terms, int count, double share)
{
    Vec3 value = terms[count - 1];
    for (int i = count - 2; i >= 0; i--) {
        value = vec3_add_scaled(terms[i], value, share);
    }
    return value;
}

Waypoint trajectory_point(const Piece *piece, const Spline *spline, double share)
{
    if (share == 1) {
        return piece->to;
    }
    return (Waypoint){ (piece->to.time - piece->from.time) * share + piece->from.time,
                       polynomial(spline->position, spline->terms, share),
                       polynomial(spline->velocity, spline->terms - 1, share) };
}
