/* Where constraints enter the staged step. The blocks move as if they were free, and without their
 * walls; each mechanism's method then adds forces before a stage, or mends what it has done. */
#include "sim/constraint/mechanism.h"
#include "sim/contact/flights.h"
#include "sim/forces/coupling.h"
#include "sim/motion/motion.h"
#include "sim/step/observe.h"
#include "sim/step/staged.h"

/* Of a step that a method of high order could not follow. */
enum { REDONE_PIECES = 32 };

#define FOR_EACH_MOVING(m, world) \
    for (Mechanism *m = first_moving(world, NULL); m; (m) = first_moving(world, m))

static Mechanism *first_moving(const World *world, Mechanism *after)
{
    const Constraints *all = world->constraints;
    size_t index = after ? (size_t)(after - all->mechanisms.items) + 1 : 0;
    for (; all && index < all->mechanism_count; index++) {
        Mechanism *m = &all->mechanisms.items[index];
        if (m->method != METHOD_NONE && m->method != METHOD_CONTACTS && !m->is_stuck) {
            return m;
        }
    }
    return NULL;
}

static bool may_read_tension(const World *world)
{
    bool has_rules = false;
    for (size_t i = 0; i < world->awake.count; i++) {
        has_rules |= world->awake.items[i]->update || world->awake.items[i]->watches.count > 0;
    }
    return has_rules && world->constraints->list.count > 0;
}

static bool plan(World *world, Error *error)
{
    return (mechanisms_plan(world) || fail_memory(error)) && mechanisms_prepare(world, error);
}

bool constraints_begin_step(World *world, Error *error)
{
    Constraints *all = world->constraints;
    all->is_stepping = all->is_solving = true;
    all->is_unsettled = false;
    bool begun = plan(world, error);
    if (begun && may_read_tension(world)) {
        begun = mechanisms_measure(world, error) && plan(world, error);
    }
    FOR_EACH_MECHANISM (m, all) {
        if (begun && world->grip.id != 0) {
            mechanism_follow_grip(m);
        }
        begun = begun && mechanism_settle(m, error);
    }
    /* Without a measurement, a rule that asks for a tension is told that it cannot have one. */
    all->is_solving = !may_read_tension(world);
    return begun;
}

void constraints_end_step(World *world)
{
    world->constraints->is_stepping = world->constraints->is_solving = false;
}

static Group *solved_group(const Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        if (!mass_is_driven(mass) && mass->group->touch.is_solved) {
            return mass->group;
        }
    }
    return NULL;
}

/* A group that is joined may have other mechanisms. */
void constraints_join_solved(World *world, void join(Group *a, Group *b))
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        FOR_EACH_MOVING (m, world) {
            Group *solved = solved_group(m);
            m->method = solved ? METHOD_CONTACTS : m->method;
            for (size_t i = 0; solved && i < m->mass_count; i++) {
                if (!mass_is_driven(&m->masses[i])) {
                    has_grown |= !m->masses[i].group->touch.is_solved;
                    join(solved, m->masses[i].group);
                }
            }
        }
    }
}

void constraints_require_stages(World *world)
{
    const Constraints *all = world->constraints;
    for (size_t i = 0; i < all->masses.count; i++) {
        const PointMass *mass = &all->masses.items[i];
        if (mass->kind != MASS_POINT && mass->group->is_constrained) {
            staged_require(mass->group, mass->slot);
        }
    }
}

void constraints_plan_stages(World *world)
{
    FOR_EACH_MOVING (m, world) {
        FOR_EACH_MASS (mass, m) {
            if (m->method == METHOD_FORCES && motion_is_adaptive(m->group) &&
                !mass_is_driven(mass)) {
                observe_join_sets(m->group, mass->group);
            }
        }
    }
}

static Block *block_of(const PointMass *mass)
{
    return group_pending_block(mass->group, mass->slot);
}

static size_t lane_of(const PointMass *mass)
{
    return mass->slot % BLOCK_LANES;
}

static MassState state_in_block(const PointMass *mass)
{
    return (MassState){ block_vector(block_of(mass), FIELD_X, lane_of(mass)),
                        block_vector(block_of(mass), FIELD_VX, lane_of(mass)) };
}

bool mechanism_is_whole(Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        m->is_stuck |= !mass_is_driven(mass) && !(block_of(mass)->live & lane_bit(lane_of(mass)));
        m->is_halted = m->is_stuck;
    }
    return !m->is_stuck;
}

static void read_blocks(Mechanism *m)
{
    m->time = world_time(m->world);
    FOR_EACH_MASS (mass, m) {
        if (!mass_is_driven(mass)) {
            mass->now = state_in_block(mass);
            m->time = fmax(m->time, lane_value(block_of(mass)->time, lane_of(mass)));
        }
    }
}

static void write_blocks(const Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        for (int axis = 0; !mass_is_driven(mass) && axis < m->world->dimensions; axis++) {
            Block *block = block_of(mass);
            block_writable(block, position_field(axis))[lane_of(mass)] =
                mass->now.position.axis[axis];
            block_writable(block, velocity_field(axis))[lane_of(mass)] =
                mass->now.velocity.axis[axis];
        }
    }
}

void mechanism_fail(Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        if (!mass_is_driven(mass)) {
            block_of(mass)->worker = m->world->workers;
            block_fail(block_of(mass), lane_bit(lane_of(mass)), "%s", m->error->message);
        }
    }
    m->is_stuck = m->is_halted = true;
}

/* Those who observe the groups are to see them as they are now. */
static void publish(World *world, int stage)
{
    const Constraints *all = world->constraints;
    for (size_t i = 0; i < all->groups.count; i++) {
        Group *group = all->groups.items[i];
        int last = group->step.stages - 1, own = stage < last ? stage : last;
        FOR_EACH_STAGED_BLOCK (block, group) {
            if (own == last) {
                trajectory_note_end(block);
            }
            if (own < (int)group->step.next_phase) {
                observe_phase(block, (Phase)own);
            }
            block->writable = 0;
        }
    }
}

/* Kinematic particles go ahead, so that their whole paths are known. */
static void move_kinematic(World *world)
{
    Constraints *all = world->constraints;
    for (size_t i = 0; i < all->masses.count; i++) {
        PointMass *mass = &all->masses.items[i];
        if (mass->kind == MASS_KINEMATIC) {
            staged_catch_up(mass->group, 1);
            mass->end = state_in_block(mass);
            mass->has_moved = true;
        }
    }
}

static void add_wall_impulses(Mechanism *m)
{
    for (size_t i = 0; i < m->sources.count; i++) {
        m->sources.items[i].impulse += m->rows.rows.items[i].impulse * m->world->dt / 2;
    }
}

static void find_stage_forces(World *world, int stage)
{
    bool is_any_chosen = false;
    FOR_EACH_MOVING (m, world) {
        is_any_chosen |= m->is_chosen;
    }
    if (is_any_chosen) {
        mechanisms_take_applied(world, stage);
    }
    FOR_EACH_MOVING (m, world) {
        if (!m->is_chosen || !mechanism_is_whole(m)) {
            continue;
        }
        read_blocks(m);
        if (stage > 0) {
            mechanism_linearize(m, m->time);
            rattle_find_forces(m, true);
        } else if (!m->is_large && !m->has_inertialess) {
            m->time = world_time(world);
            mechanism_list_rows(m, world->dt, ALL_ROWS);
            rattle_fix_holds(m);
            rattle_find_forces(m, true);
            add_wall_impulses(m);
        }
        FOR_EACH_MASS (mass, m) {
            mass->first_applied = stage == 0 ? mass->applied : mass->first_applied;
            mass->pull = m->has_failed ? vec3(0, 0, 0) : mass->pull;
        }
    }
}

/* Where the forces are only held from the first stage, they are a guess. It lets forces that read
 * the velocity or other particles see them nearly where they will be. */
void constraints_before_stage(World *world, int stage)
{
    if (stage == 0) {
        move_kinematic(world);
    }
    FOR_EACH_MOVING (m, world) {
        m->is_chosen = stage == 0 ? m->method >= METHOD_FORCES || m->has_magnets
                                  : m->method == METHOD_FORCES && !motion_is_adaptive(m->group) &&
                                        stage < m->group->step.stages;
    }
    find_stage_forces(world, stage);
}

void constraints_adapt(World *world)
{
    FOR_EACH_MOVING (m, world) {
        m->is_chosen = m->method == METHOD_FORCES && m->group->step.is_adapting;
    }
    find_stage_forces(world, 1);
}

static void fly(Mechanism *m, int pieces)
{
    if (mechanism_fly(m, pieces)) {
        write_blocks(m);
    } else {
        mechanism_fail(m);
    }
}

static void drift(Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        if (!mass_is_driven(mass)) {
            Vec3 gained = vec3_sub(state_in_block(mass).velocity, mass->start.velocity);
            mass->applied = vec3_sub(vec3_scale(gained, 1 / m->world->dt), mass->pull);
        }
    }
    fly(m, 1);
}

/* The blocks' velocities have changed since the flight. */
static void kick(Mechanism *m)
{
    bool has_changed = false;
    FOR_EACH_MASS (mass, m) {
        if (!mass_is_driven(mass)) {
            MassState state = state_in_block(mass);
            Vec3 change = vec3_sub(state.velocity, mass->now.velocity);
            has_changed |= vec3_extent(change) != 0;
            mass->unprojected = vec3_add(mass->unprojected, change);
            mass->now = state;
        }
    }
    if (has_changed && !m->has_iterated) {
        rattle_project_velocity(m);
        write_blocks(m);
    }
}

/* A stage has the last substep's kick and this one's drift. Both follow from where it ends. */
static void compose(Mechanism *m, int stage, double span)
{
    FOR_EACH_MASS (mass, m) {
        if (mass_is_driven(mass)) {
            continue;
        }
        MassState end = state_in_block(mass);
        if (stage > 0) {
            Vec3 mean = vec3_scale(vec3_sub(end.position, mass->now.position), 1 / span);
            mass->now.velocity = vec3_sub(vec3_scale(mean, 2), end.velocity);
        }
        mass->applied = vec3_scale(vec3_sub(end.velocity, mass->now.velocity), 1 / span);
        mass->first_applied = stage == 0 ? mass->applied : mass->first_applied;
    }
    if (stage == 0) {
        mechanism_list_rows(m, m->world->dt, ALL_ROWS);
        rattle_fix_holds(m);
    }
    if (!m->needs_redo && !rattle_fly_smoothly(m, span)) {
        m->needs_redo = true;
    }
    if (!m->needs_redo) {
        write_blocks(m);
    }
}

void constraints_after_stage(World *world, int stage)
{
    bool has_written = false;
    FOR_EACH_MOVING (m, world) {
        const IntegratorInfo *method = integrator_info(m->group->integrator);
        if (m->method >= METHOD_FORCES || stage >= m->group->step.stages ||
            !mechanism_is_whole(m)) {
            continue;
        }
        has_written = true;
        if (m->method == METHOD_RATTLE) {
            (stage == 0 ? drift : kick)(m);
        } else if (stage < method->substeps) {
            compose(m, stage, method->shares[stage] * world->dt);
        } else if (!m->needs_redo) {
            kick(m);
        }
    }
    if (has_written) {
        publish(world, stage);
    }
}

static bool finish_smoothly(Mechanism *m)
{
    read_blocks(m);
    if (m->method == METHOD_AFTERWARD || !rattle_was_smooth(m)) {
        return false;
    }
    if (m->method == METHOD_FORCES) {
        add_wall_impulses(m);
        rattle_project(m);
        write_blocks(m);
    }
    return true;
}

static void drift_again(Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        if (!mass_is_driven(mass)) {
            mass->applied = mass->first_applied;
            block_of(mass)->progress.knotted &= ~lane_bit(lane_of(mass));
        }
    }
    fly(m, m->method == METHOD_AFTERWARD ? 1 : REDONE_PIECES);
}

static void kick_again(World *world)
{
    const Constraints *all = world->constraints;
    pairs_sum(all->groups.items, all->groups.count);
    mechanisms_take_applied(world, PHASE_ON_PATH);
    FOR_EACH_MOVING (m, world) {
        if (!m->is_chosen || !mechanism_is_whole(m)) {
            continue;
        }
        FOR_EACH_MASS (mass, m) {
            Vec3 change = vec3_sub(mass->applied, mass->first_applied);
            for (int axis = 0; mass->kind == MASS_DYNAMIC && axis < world->dimensions; axis++) {
                block_writable(block_of(mass), velocity_field(axis))[lane_of(mass)] +=
                    change.axis[axis] * world->dt / 2;
            }
        }
        kick(m);
    }
}

static void stand_still(Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        mass->now = mass->start;
        mass->now.velocity = m->is_halted ? mass->start.velocity : vec3(0, 0, 0);
        if (!mass_is_driven(mass)) {
            block_of(mass)->progress.knotted &= ~lane_bit(lane_of(mass));
        }
    }
    write_blocks(m);
}

static void tell_walls_and_events(const Mechanism *m)
{
    for (size_t i = 0; i < m->sources.count; i++) {
        const RowSource *source = &m->sources.items[i];
        if (source->surface && source->surface->wall && !source->is_friction) {
            source->surface->taken += fabs(source->impulse);
        }
    }
    for (size_t i = 0; i < m->knots.count; i++) {
        const PointMass *mass = &m->masses[m->knots.items[i].mass];
        if (!mass_is_driven(mass)) {
            trajectory_add_knot(block_of(mass), lane_of(mass), m->knots.items[i].knot);
        }
    }
}

static void wrap(const Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        if (!mass_is_driven(mass)) {
            flights_wrap_lane(block_of(mass), lane_of(mass));
        }
    }
}

void constraints_finish_motion(World *world)
{
    Constraints *all = world->constraints;
    if (all->groups.count == 0) {
        return;
    }
    bool has_redone = false;
    FOR_EACH_MOVING (m, world) {
        m->is_chosen = m->method != METHOD_RATTLE && mechanism_is_whole(m) && !finish_smoothly(m);
        if (m->is_chosen) {
            drift_again(m);
            has_redone = true;
        }
    }
    if (has_redone) {
        publish(world, MAX_MOTION_STAGES);
        kick_again(world);
    }
    FOR_EACH_MECHANISM (m, all) {
        if (m->is_stuck) {
            stand_still(m);
        } else {
            tell_walls_and_events(m);
        }
    }
    publish(world, MAX_MOTION_STAGES);
    FOR_EACH_MOVING (m, world) {
        if (vec3_extent(m->period.size) > 0) {
            wrap(m);
            has_redone = true;
        }
    }
    if (has_redone) {
        publish(world, MAX_MOTION_STAGES);
    }
}

void constraints_after_motion(World *world)
{
    bool is_read = false;
    for (size_t i = 0; i < world->constraints->groups.count; i++) {
        is_read |= world->constraints->groups.items[i]->step.reads_acceleration;
    }
    if (!is_read) {
        return;
    }
    FOR_EACH_MECHANISM (m, world->constraints) {
        m->is_chosen = m->method != METHOD_NONE && !m->is_stuck;
    }
    mechanisms_take_applied(world, PHASE_ON_PATH);
    FOR_EACH_MECHANISM (m, world->constraints) {
        if (!m->is_chosen) {
            continue;
        }
        read_blocks(m);
        mechanism_add_support(m);
        if (!m->is_large && !m->has_iterated && !m->has_inertialess) {
            mechanism_find_forces(m);
            continue;
        }
        FOR_EACH_MASS (mass, m) {
            Vec3 mean =
                vec3_scale(vec3_sub(mass->now.velocity, mass->start.velocity), 1 / world->dt);
            if (mass->kind == MASS_DYNAMIC) {
                mass->pull = m->has_iterated ? mass->curve : vec3_sub(mean, mass->applied);
            }
        }
    }
}
