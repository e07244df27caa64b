#include "sim/contact/flights.h"

#include "base/random.h"
#include "sim/events/trajectory.h"
#include "sim/motion/motion.h"
#include "sim/world.h"

static FlightStyle style_of(const Group *group)
{
    return group->motion == MOTION_INERTIALESS                ? FLIGHT_INERTIALESS
           : integrator_info(group->integrator)->is_staggered ? FLIGHT_STAGGERED
                                                              : FLIGHT_EXACT;
}

bool flights_ready(Flight *flight, Block *block)
{
    const Group *group = block->group;
    *flight = (Flight){ .surfaces = &group->surfaces,
                        .broad_phase = &group->broad_phase,
                        .nearby = block_allocate(block, group->surfaces.count * sizeof(Surface *)),
                        .dt = group->world->dt,
                        .traced = trajectory_is_kept(block) ? block : NULL,
                        .impulses = &block->worker->impulses };
    return flight->nearby != NULL;
}

/* `values` are the acceleration and the radius. */
static void board(Flight *flight, const Block *block, const Lanes *values, size_t lane)
{
    flight->lane = lane;
    flight->slot = block_slot(block, lane);
    flight->acceleration = lanes_vector(values, lane, block->dimensions);
    flight->radius = lane_value(values[FLIGHT_RADIUS], lane);
    flight->mass = block_value(block, FIELD_MASS, lane);
}

static void set_hold(double *const hold[HOLD_VALUES], const Support *support, size_t lane)
{
    Vec3 axis = { 0 };
    double keep = !support->stuck && support->count < 2, along = 0;
    if (!support->stuck && support->count > 0) {
        axis = support->touches[0].probe.normal;
        along = -1;
        if (support->count == 2) {
            axis = vec3_unit(vec3_cross(axis, support->touches[1].probe.normal));
            along = 1;
        }
    }
    hold[HELD][lane] = double_from_bits(UINT64_MAX);
    hold[KEEP][lane] = keep;
    hold[ALONG][lane] = along;
    for (int i = 0; i < 3; i++) {
        hold[AXIS + i][lane] = axis.axis[i];
    }
}

/* Verlet's own kick suits any way without a jump. Euler's method, which is to be cheap, mends
 * only the errors that would add up. */
static bool is_turned(const Flight *flight, const Group *group)
{
    if (flight->style == FLIGHT_INERTIALESS || group->forces.count + group->magnets.count == 0) {
        return false;
    }
    if (flight->style == FLIGHT_STAGGERED) {
        return flight->impact.reversal >= 2 && flight->support.count == 0;
    }
    return flight->impact.reversal > 0 || (integrator_info(group->integrator)->follows_tableau &&
                                           (flight->has_curved || flight->is_bent));
}

static void land(const Flight *flight, Block *block, size_t lane)
{
    for (int i = 0; i < block->dimensions; i++) {
        block_writable(block, position_field(i))[lane] = flight->position.axis[i];
        block_writable(block, velocity_field(i))[lane] = flight->velocity.axis[i];
    }
    Turned *turned = is_turned(flight, block->group) ? block_allocate(block, sizeof *turned) : NULL;
    if (turned) {
        *turned = (Turned){ block->progress.turned, lane, flight->impact };
        block->progress.turned = turned;
    }
}

void flights_run(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)subject;
    const Group *group = block->group;
    Flight flight;
    if (!flights_ready(&flight, block)) {
        return;
    }
    flight.style = style_of(group);
    bool has_kick = motion_has_kick(group);
    bool has_substeps = has_kick && integrator_info(group->integrator)->substeps > 0;
    double *hold[HOLD_VALUES];
    for (int i = 0; has_kick && i < HOLD_VALUES; i++) {
        values[i] = lanes_varying(hold[i] = block_copy(block, values[i]));
    }
    FOR_EACH_LANE (lane, lanes) {
        board(&flight, block, values + HOLD_VALUES, lane);
        flight.position = group_vector(group, FIELD_X, block_slot(block, lane));
        flight.velocity = group_vector(group, FIELD_VX, block_slot(block, lane));
        flight.elapsed = flight.dt - lane_value(block->dt, lane);
        if (flight.style == FLIGHT_INERTIALESS) {
            flight.velocity = flight.acceleration;
            flight.acceleration = vec3(0, 0, 0);
        } else if (group->magnets.count > 0) {
            flight.is_bent = true;
            flight.bending = lanes_vector(values + BENDING, lane, block->dimensions);
            flight.turning = lanes_vector(values + TURNING, lane, 3);
        }
        flight_run(&flight);
        flight.touched |= has_substeps && flight.nearby_count > 0;
        if (flight.touched) {
            land(&flight, block, lane);
        }
        if (flight.touched && has_kick) {
            set_hold(hold, &flight.support, lane);
        }
    }
    if (flight.out_of_memory) {
        block_fail(block, lanes, "out of memory");
    }
}

void flights_add_support(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)subject;
    Flight flight;
    if (!flights_ready(&flight, block)) {
        return;
    }
    double *net[3];
    for (int axis = 0; axis < block->dimensions; axis++) {
        values[axis] = lanes_varying(net[axis] = block_copy(block, values[axis]));
    }
    FOR_EACH_LANE (lane, lanes) {
        board(&flight, block, values, lane);
        flight.position = block_vector(block, FIELD_X, lane);
        flight.velocity = block_vector(block, FIELD_VX, lane);
        flight.elapsed = lane_value(block->time, lane) - world_time(block->group->world);
        flight_find_support(&flight);
        for (int axis = 0; axis < block->dimensions; axis++) {
            net[axis][lane] = flight.support.acceleration.axis[axis];
        }
    }
}

/* The seam that a straight way from start to end leaves by first, and the share of the way. */
static const Surface *first_seam(const Group *group, Vec3 start, Vec3 end, double *share)
{
    const Surface *first = NULL;
    for (size_t i = 0; i < group->surfaces.count; i++) {
        const Surface *seam = &group->surfaces.items[i];
        double before = fmax(vec3_dot(start, seam->normal) - seam->offset, 0);
        double after =
            vec3_dot(vec3_add_scaled(end, seam->velocity, -group->world->dt), seam->normal) -
            seam->offset;
        if (seam->kind == SURFACE_SEAM && after < 0 &&
            (!first || before / (before - after) < *share)) {
            first = seam;
            *share = before / (before - after);
        }
    }
    return first;
}

/* With nothing to hit on the way, only the end of the flight matters, at any speed. */
void flights_wrap_lane(Block *block, size_t lane)
{
    const Group *group = block->group;
    Vec3 start = group_vector(group, FIELD_X, block_slot(block, lane));
    Vec3 end = block_vector(block, FIELD_X, lane);
    double share = 0, dt = group->world->dt;
    for (size_t round = 0; round < group->surfaces.count; round++) {
        const Surface *seam = first_seam(group, start, end, &share);
        Vec3 inside = seam ? surface_wrap(seam, end, dt) : end;
        Vec3 shift = vec3_sub(inside, end);
        if (!seam || vec3_extent(shift) == 0) {
            break;
        }
        trajectory_wrap(block, lane, seam->wall, dt - (1 - share) * lane_value(block->dt, lane),
                        end, shift);
        end = inside;
    }
    for (int axis = 0; axis < block->dimensions; axis++) {
        block_writable(block, position_field(axis))[lane] = end.axis[axis];
    }
}

void flights_wrap(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)subject, (void)values;
    trajectory_note_end(block);
    FOR_EACH_LANE (lane, lanes) {
        flights_wrap_lane(block, lane);
    }
}

void impulses_sum_slides(const Group *group, size_t index, LaneMask lanes, Lanes impulse,
                         Lanes floor)
{
    const LaneLoops *loops = group->world->loops;
    BlockImpulses *sums = &group->step.impulses[index];
    size_t count =
        round_up(size_min(group->step.slots - index * BLOCK_LANES, BLOCK_LANES), LANE_GROUP);
    sums->slid = lanes;
    memset(sums->slides, 0, sizeof sums->slides);
    while (lanes) {
        Shared number = shared(lane_value(floor, lowest_lane(lanes)));
        double is_on[BLOCK_LANES];
        Lanes operands[OP_MAX_OPERANDS] = { floor, lanes_shared(&number) };
        LaneMask on =
            group->floor_count == 1
                ? lanes
                : lanes & loops->where(lanes_apply(loops, OP_EQUAL, operands, is_on, count), count);
        Totals totals;
        loops->totals(impulse, on, &totals);
        sums->slides[(size_t)number.copies[0]] = totals.sum;
        lanes &= ~on;
    }
}

/* A gathered lane has exited the fused form, where its slide has mostly been counted already. */
void impulses_add_slides(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)subject;
    const Group *group = block->group;
    if (!group->step.impulses || block->progress.is_resumed) {
        return;
    }
    if (!block->slots) {
        impulses_sum_slides(group, block->first / BLOCK_LANES, lanes, values[0], values[1]);
        return;
    }
    FOR_EACH_LANE (lane, lanes) {
        size_t slot = block->slots[lane];
        Impulse impulse = {
            &group->surfaces.items[group->floors[(size_t)lane_value(values[1], lane)]],
            lane_value(values[0], lane), NO_SLOT, 0
        };
        bool is_counted =
            group->step.impulses[slot / BLOCK_LANES].slid & lane_bit(slot % BLOCK_LANES);
        if (!is_counted && !ARRAY_PUSH(&block->worker->impulses, impulse)) {
            block_fail(block, lanes, "out of memory");
        }
    }
}

void impulses_drop(BlockImpulses *impulses, size_t slot, double elapsed)
{
    for (size_t i = impulses->first; i < impulses->end; i++) {
        Impulse *each = &impulses->list->items[i];
        each->amount =
            each->slot == slot && (slot == NO_SLOT || each->elapsed > elapsed + 1e-9 * elapsed)
                ? 0
                : each->amount;
    }
}

void impulses_total(Group *group, size_t blocks)
{
    Surface *surfaces = group->surfaces.items;
    const BlockImpulses *first = group->step.impulses, *end = first + blocks;
    for (const BlockImpulses *block = first; block < end; block++) {
        for (size_t i = 0; block->slid && i < group->floor_count; i++) {
            surfaces[group->floors[i]].taken += block->slides[i];
        }
    }
    for (const BlockImpulses *block = first; block < end; block++) {
        for (size_t i = block->first; i < block->end; i++) {
            Impulse *each = &block->list->items[i];
            each->surface->taken += each->amount;
            each->amount = 0;
        }
    }
    for (size_t i = 0; i < group->surfaces.count; i++) {
        surfaces[i].wall->state.impulse += surfaces[i].taken;
        surfaces[i].taken = 0;
    }
}
