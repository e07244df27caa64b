/* The joints of mechanisms whose particles can touch. In a cluster they are rows beside those of
 * its contacts, in its impacts and in both halves of RATTLE. In a heap they are strands. */
#include "sim/constraint/mechanism.h"
#include "sim/touch/solver.h"

/* The (ω·h)² of rattle.c, beyond which the heap's substeps take over. */
#define MOST_STIFFNESS 0.3
/* Of the mechanism's size. */
#define CONVERGED 1e-14
/* Substeps lose energy, which is expected only of a chain. */
enum { MOST_WARNED_JOINTS = 8 };

#define FOR_EACH_LISTED(m, list)                                                                  \
    for (Mechanism **at_ = (list)->items, *m; at_ != (list)->items + (list)->count && (m = *at_); \
         at_++)

static Ball *ball_of(const Solver *solver, const PointMass *mass)
{
    return mass_is_driven(mass) ? NULL : &solver->balls.items[mass->ball];
}

static bool is_trial(const Solver *solver)
{
    return solver->members.items[0].trial != NULL;
}

static Member *member_of(const Solver *solver, const Group *group)
{
    Member *member = solver->members.items;
    while (member->group != group) {
        member++;
    }
    return member;
}

static void take_mechanism(Solver *solver, Mechanism *m)
{
    m->touch = (MechanismTouch){ .ball = NONE };
    FOR_EACH_MASS (mass, m) {
        if (mass_is_driven(mass)) {
            continue;
        }
        mass->ball =
            ball_take(solver, member_of(solver, mass->group)->first + (uint32_t)mass->slot);
        m->touch.ball = m->touch.ball == NONE ? mass->ball : m->touch.ball;
        islands_unite(solver, m->touch.ball, mass->ball)->is_crowded |= m->is_large;
        Ball *ball = ball_of(solver, mass);
        ball->is_changed = true;
        if (mass->kind == MASS_DYNAMIC) {
            mass->applied = ball->applied;
            ball->inverse_mass = mass->inverse_mass; /* which the user's hand changes */
        }
    }
    if (!m->is_large) {
        mechanism_list_rows(m, solver->world->dt, ROWS_OF_RODS);
    }
    ARRAY_ADD(&solver->mechanisms, m);
}

void joints_begin_slice(Solver *solver)
{
    solver->mechanisms.count = solver->joined.count = 0;
    for (size_t i = 0; solver->has_joints && i < solver->members.count; i++) {
        const Group *group = solver->members.items[i].group;
        for (size_t slot = 0; group->is_constrained && slot < solver->members.items[i].slots;
             slot++) {
            Mechanism *m = constraints_mechanism(group, slot);
            if (m && m->group == group && m->first_slot == slot &&
                (is_trial(solver) || (!m->is_stuck && mechanism_is_whole(m)))) {
                take_mechanism(solver, m);
            }
        }
    }
}

void joints_start(Solver *solver)
{
    FOR_EACH_LISTED (m, &solver->mechanisms) {
        if (!m->touch.is_held && !island_of(solver, m->touch.ball)->is_crowded) {
            cluster_solve(solver, m->touch.ball, NONE, solver->from);
        }
    }
}

static void push(const Solver *solver, const Mechanism *m, const Row *row, double impulse)
{
    for (size_t i = 0; i < row->term_count; i++) {
        const RowTerm *term = &m->rows.terms.items[row->first_term + i];
        Ball *ball = ball_of(solver, &m->masses[term->body]);
        if (ball) {
            ball->velocity =
                vec3_add_scaled(ball->velocity, term->gradient, impulse * ball->inverse_mass);
        }
    }
}

static void read_balls(const Solver *solver, Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        const Ball *ball = ball_of(solver, mass);
        if (ball) {
            mass->now = (MassState){ ball->position, ball->velocity };
        }
    }
}

/* Between clusters, the impulses of a mechanism's own rows are their forces. */
void joints_gather(Solver *solver, const Ball *ball, double now)
{
    Mechanism *m = constraints_mechanism(ball->group, ball->slot);
    if (!m || m->is_stuck || m->touch.mark == solver->mark) {
        return;
    }
    m->touch.mark = solver->mark;
    ARRAY_ADD(&solver->joined, m);
    FOR_EACH_MASS (mass, m) {
        if (!mass_is_driven(mass)) {
            cluster_add_ball(solver, mass->ball, now);
        }
    }
    for (size_t i = 0; m->touch.is_held && i < m->sources.count; i++) {
        const Row *row = &m->rows.rows.items[i];
        push(solver, m, row, row->impulse * (m->touch.since - now) / 2);
    }
    read_balls(solver, m);
    mechanism_linearize(m, world_time(solver->world) + now);
    for (RowSource *source = m->sources.items; source < m->sources.items + m->sources.count;
         source++) {
        source->holds = !source->is_one_sided || source->gap <= CLOSED * m->size;
        source->error = source->is_one_sided ? fmin(source->gap, 0) : source->gap;
    }
    FOR_EACH_MASS (mass, m) {
        mass->from = mass->now;
    }
}

double joints_end_forces(const Solver *solver, double now)
{
    double longest = 0;
    FOR_EACH_LISTED (m, &solver->joined) {
        longest = m->touch.is_held ? fmax(longest, now - m->touch.since) : longest;
        m->touch.is_held = false;
    }
    return longest;
}

void joints_add_rows(const Solver *solver, Rows *rows)
{
    FOR_EACH_LISTED (m, &solver->joined) {
        m->touch.first_row = (uint32_t)rows->rows.count;
        for (size_t i = 0; i < m->sources.count; i++) {
            const RowSource *source = &m->sources.items[i];
            const Row *own = &m->rows.rows.items[i];
            Row row = { !source->holds         ? ROW_OFF
                        : source->is_one_sided ? ROW_AT_LEAST
                                               : ROW_EQUAL,
                        (uint32_t)rows->terms.count, .target = -source->drift,
                        .is_active = source->holds };
            for (size_t k = 0; k < own->term_count; k++) {
                RowTerm term = m->rows.terms.items[own->first_term + k];
                const Ball *ball = ball_of(solver, &m->masses[term.body]);
                if (ball) {
                    ARRAY_ADD(&rows->terms, (RowTerm){ 2 * ball->place, term.gradient });
                    row.term_count++;
                } else {
                    row.target -= vec3_dot(term.gradient, m->masses[term.body].from.velocity);
                }
            }
            ARRAY_ADD(&rows->rows, row);
        }
    }
}

bool joints_are_driven(const Solver *solver, const Rows *rows)
{
    size_t first =
        solver->joined.count ? solver->joined.items[0]->touch.first_row : rows->rows.count;
    while (first < rows->rows.count && rows->rows.items[first].target == 0) {
        first++;
    }
    return first < rows->rows.count;
}

static void aim(const Solver *solver, Mechanism *m, Rows *rows, double now, double span)
{
    m->time = world_time(solver->world) + now + span;
    FOR_EACH_MASS (mass, m) {
        const Ball *ball = ball_of(solver, mass);
        if (ball) {
            Vec3 sum = vec3_add(ball->velocity, rows->bodies.items[2 * ball->place].velocity);
            mass->now.position = vec3_add_scaled(ball->position, sum, span / 2);
        } else {
            mechanism_drive(m, mass, m->time);
        }
    }
    m->touch.error = 0;
    for (size_t i = 0; i < m->sources.count; i++) {
        const RowSource *source = &m->sources.items[i];
        Row *row = &rows->rows.items[m->touch.first_row + i];
        row_measure_gap(m, i);
        double off = source->gap - source->error;
        row->kind = source->is_one_sided ? ROW_AT_LEAST : ROW_EQUAL;
        row->target = row_rate(rows, row) - 2 * off / span;
        bool is_idle =
            row->term_count == 0 || (source->is_one_sided && row->impulse <= 0 && off > 0);
        off = is_idle ? 0 : fabs(off) / (source->norm * m->size);
        m->touch.error = off <= m->touch.error || isnan(m->touch.error) ? m->touch.error : off;
    }
}

bool joints_aim_rows(const Solver *solver, Rows *rows, double now, double span, int round)
{
    bool is_off = false;
    FOR_EACH_LISTED (m, &solver->joined) {
        double last = m->touch.error;
        aim(solver, m, rows, now, span);
        is_off |= round < 2 || (m->touch.error > CONVERGED && m->touch.error < 0.7 * last);
    }
    if (solver->joined.count > 0) {
        rows->softness = NEWTON_SOFTNESS;
        for (size_t i = 0; round > 0 && i < rows->rows.count; i++) {
            Row *row = &rows->rows.items[i];
            double yielded = NEWTON_SOFTNESS * rows->work.items[i].diagonal * row->impulse;
            row->target += row->kind == ROW_FRICTION ? 0 : yielded;
        }
    }
    return is_off;
}

bool joints_start_forces(const Solver *solver, const Rows *rows, double now, double span)
{
    bool are_sound = true;
    FOR_EACH_LISTED (m, &solver->joined) {
        bool is_sound = m->touch.error <= CLOSED;
        for (size_t i = 0; i < m->sources.count; i++) {
            size_t index = m->touch.first_row + i;
            double impulse = rows->rows.items[index].impulse;
            m->rows.rows.items[i].impulse = impulse / span;
            is_sound &= fabs(impulse) * span * rows->work.items[index].diagonal *
                            m->sources.items[i].curvature <=
                        MOST_STIFFNESS;
        }
        if (!is_sound && !is_trial(solver) && m->joint_count <= MOST_WARNED_JOINTS) {
            mechanism_warn_of_yielding(m);
        }
        are_sound &= is_sound;
        m->touch.is_held = true;
        m->touch.since = now;
    }
    return are_sound;
}

void joints_close(Solver *solver)
{
    FOR_EACH_LISTED (m, &solver->mechanisms) {
        if (m->touch.is_held && !solver->islands.items[m->touch.ball].is_crowded) {
            cluster_close(solver, m->touch.ball, NONE);
        }
        if (m->has_failed && !is_trial(solver)) {
            mechanism_fail(m);
        }
    }
}

int joints_open_heap(Solver *solver)
{
    double span = solver->to - solver->from;
    int substeps = 0;
    FOR_EACH_LISTED (m, &solver->mechanisms) {
        if (solver->islands.items[m->touch.ball].is_crowded) {
            read_balls(solver, m);
            m->time = world_time(solver->world) + solver->from;
            m->has_failed = false;
            FOR_EACH_MASS (mass, m) {
                mechanism_drive(m, mass, m->time);
            }
            m->touch.strands = strands_open(m, span, 0);
            solver->has_failed |= !m->touch.strands;
            int wanted = m->touch.strands ? strands_count_substeps(m->touch.strands, span) : 0;
            substeps = wanted > substeps ? wanted : substeps;
        }
    }
    return substeps;
}

void joints_hold_heap(Solver *solver, double time, double substep)
{
    FOR_EACH_LISTED (m, &solver->mechanisms) {
        if (!m->touch.strands) {
            continue;
        }
        FOR_EACH_MASS (mass, m) {
            if (!mass_is_driven(mass)) {
                heap_read_ball(solver->heap, ball_of(solver, mass), &mass->now.position,
                               &mass->now.velocity);
            }
        }
        strands_hold(m->touch.strands, world_time(solver->world) + time, substep);
        FOR_EACH_MASS (mass, m) {
            if (!mass_is_driven(mass)) {
                heap_set_velocity(solver->heap, ball_of(solver, mass), mass->now.velocity);
            }
        }
    }
}
