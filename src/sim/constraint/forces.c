/* What the step and the questions between steps share: applied forces in, constraint forces out. */
#include "base/random.h"
#include "base/warning.h"
#include "sim/constraint/mechanism.h"
#include "sim/neighbors/bodies.h"
#include "sim/step/builder.h"
#include "sim/step/observe.h"

/* A large mechanism that stays more strained than this gets a warning. */
#define WARNED_STRAIN 0.2
/* Beyond this it has not failed, but is no longer fit to measure. */
#define NOTICED_STRAIN 0.05

static PointMass *mass_at(const Group *group, size_t slot)
{
    uint32_t number = slot < group->point_masses.count ? group->point_masses.items[slot] : 0;
    return number ? &group->world->constraints->masses.items[number - 1] : NULL;
}

Vec3 constraints_pull(const Group *group, size_t slot)
{
    const PointMass *mass = mass_at(group, slot);
    return mass ? mass->pull : vec3(0, 0, 0);
}

bool constraints_hold(const Group *group, size_t slot)
{
    const PointMass *mass = mass_at(group, slot);
    return mass && !mass_is_driven(mass);
}

Mechanism *constraints_mechanism(const Group *group, size_t slot)
{
    return constraints_hold(group, slot)
               ? &group->world->constraints->mechanisms.items[mass_at(group, slot)->mechanism]
               : NULL;
}

bool constraints_are_stuck(const Group *group, size_t slot)
{
    const Mechanism *m = constraints_mechanism(group, slot);
    return m && m->is_stuck;
}

bool constraints_join(const Group *group, const Group *other)
{
    for (size_t i = 0; group->is_constrained && other->is_constrained && i < group->store.count;
         i++) {
        const Mechanism *m = constraints_mechanism(group, i);
        for (size_t k = 0; m && k < m->mass_count; k++) {
            if (m->masses[k].group == other && !mass_is_driven(&m->masses[k])) {
                return true;
            }
        }
    }
    return false;
}

bool constraints_share_rod(const Group *group, size_t slot, const Group *other, size_t other_slot)
{
    const PointMass *a = mass_at(group, slot), *b = mass_at(other, other_slot);
    if (!a || !b || a->mechanism != b->mechanism) {
        return false;
    }
    const Mechanism *m = &group->world->constraints->mechanisms.items[a->mechanism];
    uint32_t first = (uint32_t)((a < b ? a : b) - m->masses),
             last = (uint32_t)((a < b ? b : a) - m->masses);
    size_t low = 0;
    for (size_t high = m->joint_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (joint_last_end(&m->joints[middle]) < last) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (const Joint *joint = &m->joints[low];
         joint < m->joints + m->joint_count && joint_last_end(joint) == last; joint++) {
        if (joint_is_rod(joint) && joint->ends[0] + joint->ends[1] == first + last) {
            return true;
        }
    }
    return false;
}

bool constraints_are_solving(const World *world)
{
    return world->constraints && world->constraints->is_solving;
}

static void add_pulls(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)subject;
    double *sums[3] = { 0 };
    FOR_EACH_LANE (lane, lanes) {
        const PointMass *mass = mass_at(block->group, block_slot(block, lane));
        for (int axis = 0; mass && axis < block->dimensions; axis++) {
            if (!sums[axis]) {
                values[axis] = lanes_varying(sums[axis] = block_copy(block, values[axis]));
            }
            sums[axis][lane] += mass->pull.axis[axis];
        }
    }
}

/* A block that has a particle of a mechanism is never fused. */
static Node maybe_held(Builder *b)
{
    return ASSUME(b, b->group->is_constrained) && !b->is_fused ? IR_TRUE : IR_FALSE;
}

IrVec constraints_build_pull(Builder *b, IrVec acceleration)
{
    size_t axes = (size_t)b->dimensions;
    Node lanes = maybe_held(b);
    build_call(b, (Call){ add_pulls, NULL, lanes, acceleration.axis, axes, axes });
    return acceleration;
}

/* A particle that flies apart from its group, as after an interrupt, meets the walls alone. */
static void mark_held(Block *block, const void *subject, LaneMask lanes, Lanes *values)
{
    (void)subject;
    double *held = block_copy(block, lanes_zero());
    FOR_EACH_LANE (lane, block->slots ? 0 : lanes) {
        held[lane] =
            double_from_bits(constraints_hold(block->group, block->first + lane) ? UINT64_MAX : 0);
    }
    values[0] = lanes_varying(held);
}

Node constraints_build_held(Builder *b)
{
    Node held = IR_FALSE, lanes = maybe_held(b);
    build_call(b, (Call){ mark_held, NULL, lanes, &held, 1, 1 });
    return held;
}

static void take_applied(Block *block)
{
    Group *group = block->group;
    const Mechanism *mechanisms = group->world->constraints->mechanisms.items;
    LaneMask lanes = 0;
    FOR_EACH_LANE (lane, block->live) {
        PointMass *mass = mass_at(group, block->first + lane);
        if (mass && mass->kind != MASS_PINNED && mechanisms[mass->mechanism].is_chosen) {
            lanes |= lane_bit(lane);
            mass->pull = vec3(0, 0, 0);
        }
    }
    if (!lanes) {
        return;
    }
    LaneMask others = block->live & ~lanes;
    ArenaMark mark = arena_mark(block->arena);
    Lanes acceleration[3];
    block->live = lanes;
    block->worker = group->world->workers;
    block->may_interpret = true;
    program_run_in_place(block, group->motion == MOTION_KINEMATIC ? PROGRAM_NET : PROGRAM_APPLIED,
                         acceleration);
    FOR_EACH_LANE (lane, block->live) {
        mass_at(group, block->first + lane)->applied =
            lanes_vector(acceleration, lane, block->dimensions);
    }
    block->live |= others;
    arena_release(block->arena, mark);
}

void mechanisms_take_applied(World *world, int phase)
{
    const Constraints *all = world->constraints;
    for (size_t i = 0; i < all->groups.count; i++) {
        Group *group = all->groups.items[i];
        for (size_t index = 0; phase == NO_PHASE && index < store_blocks(&group->store); index++) {
            Block block;
            block_open(&block, group, index, world->workers, &world->workers->arena);
            take_applied(&block);
        }
        if (phase == NO_PHASE || group->motion == MOTION_KINEMATIC) {
            continue;
        }
        if (group->observers.count > 0) {
            observe_fill_tables(group, phase, bodies_time(group));
        }
        FOR_EACH_STAGED_BLOCK (block, group) {
            int former = block->phase;
            block->phase = phase;
            take_applied(block);
            block->phase = former;
        }
    }
}

static const char *name_of(const Joint *joint)
{
    static const char *const names[] = { "constraint.rod", "constraint.rope", "constraint.equation",
                                         "force.links" };
    return names[joint->constraint->kind];
}

static void go_to_start(Mechanism *m)
{
    m->time = world_time(m->world);
    m->has_failed = false;
    m->knots.count = 0;
    FOR_EACH_MASS (mass, m) {
        mass->now = mass->start;
    }
}

static void book_joints(Mechanism *m)
{
    for (size_t i = 0; i < m->sources.count; i++) {
        if (m->sources.items[i].joint) {
            m->sources.items[i].joint->impulse = m->sources.items[i].impulse;
        }
    }
}

void mechanism_warn_of_yielding(const Mechanism *m)
{
    if (!m->has_failed && m->world->grip.id == 0) {
        bool is_equation = m->joints->constraint->zero != NULL;
        warn_at(m->joints->constraint->place,
                "%s: at t = %.6g the forces that hold it are too great to follow, so it gives way "
                "a little and loses energy; use a shorter dt, or %s",
                name_of(m->joints), m->time,
                is_equation ? "an equation with no corner, whose slope is nowhere 0"
                            : "leave slack in what is pulled straight");
    }
}

bool mechanism_fly(Mechanism *m, int pieces)
{
    double dt = m->world->dt;
    go_to_start(m);
    m->has_iterated = m->is_large;
    if (!m->is_large) {
        mechanism_list_rows(m, dt, ALL_ROWS);
        m->has_iterated = !rattle_fly(m, dt, pieces);
    }
    if (m->has_iterated && !m->is_large) {
        mechanism_warn_of_yielding(m);
    }
    if (m->has_iterated) {
        go_to_start(m);
        if (!strands_fly(m, dt)) {
            m->has_failed = !fail_memory(m->error);
        }
    }
    book_joints(m);
    return !m->has_failed;
}

static void warn_of_conflict(const Mechanism *m, const Joint *joint)
{
    if (m->world->grip.id == 0) {
        warn_at(joint->constraint->place,
                "%s: at t = %.6g it cannot hold together with the other constraints and walls on "
                "its particles, so %s; check the lengths and the fixed points%s",
                name_of(joint), m->time, m->is_stuck ? "they stand still" : "it gives way",
                m->is_stuck ? "" : ", or use a shorter dt");
    }
}

bool mechanism_settle(Mechanism *m, Error *error)
{
    bool has_moved = false;
    const Joint *broken = NULL;
    double strain = 0;
    if (m->method == METHOD_NONE) {
        return true;
    }
    if (!m->is_large) {
        m->is_stuck = (broken = rattle_settle(m, &has_moved)) != NULL;
    }
    /* A small cloth gives way as a large one does. */
    if (broken && broken->constraint->kind == CONSTRAINT_LINKS) {
        m->is_stuck = false;
        m->is_large = true;
        m->method = m->method == METHOD_RATTLE ? METHOD_RATTLE : METHOD_AFTERWARD;
    }
    if (m->is_large && !strands_settle(m, &broken, &strain, &has_moved)) {
        return fail_memory(error);
    }
    if (m->has_failed) {
        return fail(error, "%s", m->error->message);
    }
    if (broken && (m->is_stuck || strain > WARNED_STRAIN)) {
        warn_of_conflict(m, broken);
    } else if (broken && strain > NOTICED_STRAIN && m->world->grip.id == 0) {
        warn_at(
            broken->constraint->place,
            "%s: at t = %.6g a length is off by %.0f%%, since so large a mechanism is iterated; "
            "use a much shorter dt",
            name_of(broken), m->time, 100 * strain);
    }
    FOR_EACH_MASS (mass, m) {
        for (int axis = 0;
             (has_moved || m->is_displaced) && !mass_is_driven(mass) && axis < m->world->dimensions;
             axis++) {
            Store *store = &mass->group->store;
            if (!store_set(store, position_field(axis), mass->slot,
                           mass->now.position.axis[axis]) ||
                !store_set(store, velocity_field(axis), mass->slot,
                           mass->now.velocity.axis[axis])) {
                return fail_memory(error);
            }
        }
        mass->start = mass->now;
    }
    return true;
}

bool constraints_settle(World *world, Error *error)
{
    Constraints *all = world->constraints;
    if (!all || !all->is_unsettled || all->is_solving) {
        return true;
    }
    all->is_unsettled = false;
    all->is_solving = true;
    bool settled =
        (mechanisms_plan(world) || fail_memory(error)) && mechanisms_prepare(world, error);
    FOR_EACH_MECHANISM (m, all) {
        /* A large one comes nearer each time, so a restore must not add a time. */
        settled = settled && ((m->is_large && world->steps > 0) || mechanism_settle(m, error));
    }
    all->is_solving = false;
    return settled;
}

static uint64_t digest_numbers(uint64_t digest, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        digest = random_bits(digest, double_bits(numbers[i]));
    }
    return digest;
}

static uint64_t digest_rule(uint64_t digest, const Rule *rule)
{
    return rule ? random_bits(random_bits(digest, *kernel_serial(rule->kernel)),
                              kernel_revision(rule->kernel))
                : digest;
}

/* 0 if there is an equation, which may read any field. */
static uint64_t digest_inputs(const World *world)
{
    const Constraints *all = world->constraints;
    uint64_t digest = digest_numbers(all->revision, (double[]){ world_time(world), world->dt }, 2);
    for (size_t i = 0; i < all->masses.count; i++) {
        const PointMass *mass = &all->masses.items[i];
        digest = digest_numbers(digest, mass->now.position.axis, 3);
        digest = digest_numbers(digest, mass->now.velocity.axis, 3);
        digest = digest_numbers(digest, mass->applied.axis, 3);
        digest = digest_numbers(digest, (double[]){ mass->inverse_mass, mass->radius }, 2);
    }
    for (size_t i = 0; i < all->joints.count; i++) {
        const Joint *joint = &all->joints.items[i];
        if (joint->constraint->zero) {
            return 0;
        }
        digest = random_bits(digest, (uint64_t)joint->ends[0] << 32 | joint->ends[1]);
        digest = digest_numbers(digest_rule(digest, joint->constraint->length.formula),
                                &joint->length, 1);
    }
    for (size_t i = 0; i < all->groups.count; i++) {
        const SurfaceList *surfaces = &all->groups.items[i]->surfaces;
        for (const Surface *s = surfaces->items; s && s < surfaces->items + surfaces->count; s++) {
            const Vec3 parts[] = { s->from,         s->to,
                                   s->normal,       s->velocity,
                                   s->acceleration, vec3(s->offset, s->radius, s->friction) };
            for (size_t k = 0; k < COUNT_OF(parts); k++) {
                digest = digest_numbers(digest, parts[k].axis, 3);
            }
        }
    }
    return digest;
}

/* What cannot be solved for an instant is the mean of a trial step. */
static void measure_by_trial(Mechanism *m)
{
    double dt = m->world->dt;
    mechanism_fly(m, 1);
    FOR_EACH_MASS (mass, m) {
        Vec3 mean = vec3_scale(vec3_sub(mass->now.velocity, mass->start.velocity), 1 / dt);
        if (mass->kind == MASS_DYNAMIC) {
            mass->pull = m->has_iterated ? mass->curve : vec3_sub(mean, mass->applied);
        }
    }
    for (Joint *joint = m->joints; joint < m->joints + m->joint_count; joint++) {
        joint->constraint->tension = joint->impulse / dt;
    }
}

void mechanism_add_support(Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        Vec3 support =
            mass->kind == MASS_DYNAMIC ? touch_support(mass->group, mass->slot) : vec3(0, 0, 0);
        mass->applied = vec3_add(mass->applied, support);
        m->is_supported |= vec3_extent(support) > 0;
    }
}

void mechanism_find_forces(Mechanism *m)
{
    mechanism_list_rows(m, 0, m->is_supported ? ROWS_OF_RODS : ALL_ROWS);
    rattle_fix_holds(m);
    rattle_find_forces(m, false);
}

static void measure(Mechanism *m)
{
    bool is_trial = m->is_large || m->has_inertialess;
    if (is_trial) {
        measure_by_trial(m);
    } else {
        mechanism_find_forces(m);
    }
    for (size_t i = 0; i < m->sources.count; i++) {
        const Row *row = &m->rows.rows.items[i];
        const Joint *joint = m->sources.items[i].joint;
        double *tension = joint ? &joint->constraint->tension : NULL;
        if (joint && !is_trial) {
            *tension = row->impulse + 0.0;
        }
        if (joint && joint->constraint->zero) {
            *tension = fabs(*tension) * vec3_length(m->rows.terms.items[row->first_term].gradient);
        }
    }
}

bool mechanisms_measure(World *world, Error *error)
{
    Constraints *all = world->constraints;
    for (size_t i = 0; i < all->groups.count; i++) {
        if (!group_prepare_motion(all->groups.items[i], error)) {
            return false;
        }
    }
    for (size_t i = 0; i < all->groups.count; i++) {
        if (!touch_measure_joined(all->groups.items[i], error)) {
            return false;
        }
    }
    Fault earlier;
    world_take_fault(world, &earlier);
    FOR_EACH_MECHANISM (m, all) {
        go_to_start(m);
        m->is_chosen = true;
    }
    mechanisms_take_applied(world, NO_PHASE);
    if (!world_restore_fault(world, &earlier, error)) {
        return false;
    }
    FOR_EACH_MECHANISM (m, all) {
        mechanism_add_support(m);
    }
    /* A loop that reads each particle's acceleration must not repeat the solve for each. */
    uint64_t digest = digest_inputs(world);
    bool is_known = digest != 0 && digest == all->measured_digest;
    all->measured_digest = 0;
    if (!ARRAY_RESERVE(&all->measured_pulls, all->masses.count)) {
        return fail_memory(error);
    }
    FOR_EACH_MECHANISM (m, all) {
        if (!is_known) {
            measure(m);
        }
        if (m->has_failed) {
            return fail(error, "%s", m->error->message);
        }
        FOR_EACH_MASS (mass, m) {
            Vec3 *kept = &all->measured_pulls.items[mass - all->masses.items];
            mass->pull = *kept = is_known ? *kept : mass->pull;
        }
    }
    all->measured_digest = digest;
    return true;
}

bool constraints_measure(World *world, const Group *group, Error *error)
{
    Constraints *all = world->constraints;
    if (!all || all->is_stepping || all->is_solving) {
        return true;
    }
    all->is_solving = true;
    bool measured = mechanisms_plan(world) || fail_memory(error);
    if (measured && (!group || group->is_constrained)) {
        measured = mechanisms_prepare(world, error) && mechanisms_measure(world, error);
    }
    all->is_solving = false;
    return measured;
}
