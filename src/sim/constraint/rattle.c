/* Small mechanisms, by RATTLE (Andersen, 1983): impulses along the gradients at a piece's start put
 * its end on the constraints, and impulses at its end make the velocities follow them. A piece ends
 * early where a gap closes, and the impact there is solved for all rows together. */
#include "sim/constraint/mechanism.h"
#include "sim/motion/motion.h"

#include <float.h>

/* Shares of the mechanism's size: the rounding error, and the gap that counts as broken. */
#define ROUNDING (2 * DBL_EPSILON)
#define BROKEN 1e-7
/* A row's force F turns with its masses, which so swing at ω² = F·curvature/m. These bound (ω·h)²,
 * for a piece, and for a step of high order that is not to be taken again. */
#define MOST_STIFFNESS 0.125
#define MOST_SMOOTH_STIFFNESS 0.1
/* A bounce that would end within this share of a step is left out, as in a flight. */
#define SHORTEST_BOUNCE (1.0 / 8)
#define SHORTEST_ELASTIC_BOUNCE (1.0 / 64)
/* A target that no friction can reach. */
#define BEYOND_REACH 1e40
enum { MOST_ITERATIONS = 40, MOST_SETTLING = 200, MOST_PIECES = 512, MOST_LOCATED_IMPACTS = 32 };
/* Of the share that is left of a bounce that must yield. */
enum { BOUNCE_BITS = 23 };

#define FOR_EACH_ROW(row, source, m)                                                            \
    for (RowSource *source = (m)->sources.items, *once_ = source; once_; once_ = NULL)          \
        for (Row *row = (m)->rows.rows.items; source < (m)->sources.items + (m)->sources.count; \
             (source)++, (row)++)

static RowBody *body_of(const Mechanism *m, const PointMass *mass)
{
    return &m->rows.bodies.items[mass - m->masses];
}

static RowSource *normal_of(const Mechanism *m, const Row *row, RowSource *source)
{
    return source->is_friction ? &m->sources.items[row->normal] : source;
}

static void load_velocities(Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        body_of(m, mass)->velocity = mass->now.velocity;
    }
}

static void take_velocities(Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        mass->now.velocity = body_of(m, mass)->velocity;
    }
}

/* For loaded velocities. */
static double opening_speed(const Mechanism *m, const Row *row, const RowSource *source)
{
    return (row_rate(&m->rows, row) + source->drift) / source->norm;
}

static bool is_closed(const Mechanism *m, const RowSource *source)
{
    return !source->is_one_sided || source->gap <= CLOSED * m->size;
}

/* The rows that hold take part, to keep their gaps as they are. A guess of which push stands. */
static void aim_at_rest(Mechanism *m)
{
    FOR_EACH_ROW (row, source, m) {
        row->kind = !normal_of(m, row, source)->holds ? ROW_OFF
                    : source->is_friction             ? ROW_FRICTION
                    : source->is_one_sided            ? ROW_AT_LEAST
                                                      : ROW_EQUAL;
        row->target = -source->drift;
        row->impulse = 0;
    }
}

static void set_softness(Mechanism *m, double softness)
{
    m->rows.is_prepared &= m->rows.softness == softness;
    m->rows.softness = softness;
}

static void book_impulses(Mechanism *m, double sign)
{
    FOR_EACH_ROW (row, source, m) {
        source->impulse += sign * row->impulse;
    }
}

/* Settling. */

static double violation(const RowSource *source)
{
    double gap = source->is_friction ? 0 : source->gap / source->norm;
    return source->is_one_sided && !source->holds && gap > 0 ? 0 : fabs(gap);
}

typedef struct {
    double squared, largest;
    const Joint *worst;
} Violations;

static bool can_move(const Mechanism *m, const Row *row)
{
    bool can = false;
    for (size_t i = 0; i < row->term_count; i++) {
        can |= !mass_is_driven(&m->masses[m->rows.terms.items[row->first_term + i].body]);
    }
    return can;
}

static Violations find_violations(Mechanism *m)
{
    Violations found = { .worst = m->joints };
    double worst = 0;
    FOR_EACH_ROW (row, source, m) {
        double off = can_move(m, row) ? violation(source) : 0;
        found.squared += off * off;
        found.largest = off <= found.largest ? found.largest : off;
        if (source->joint && off > worst) {
            worst = off;
            found.worst = source->joint;
        }
    }
    return found;
}

/* One step of Gauss and Newton from `from`, whose rows are linearized. */
static void move_onto_rows(Mechanism *m, double softness)
{
    FOR_EACH_ROW (row, source, m) {
        row->kind = source->is_friction                      ? ROW_OFF
                    : source->is_one_sided && !source->holds ? ROW_AT_LEAST
                                                             : ROW_EQUAL;
        row->target = -source->gap;
        row->impulse = 0;
        row->is_active = source->gap < 0;
    }
    FOR_EACH_MASS (mass, m) {
        body_of(m, mass)->velocity = vec3(0, 0, 0);
    }
    set_softness(m, softness);
    rows_solve(&m->rows);
    FOR_EACH_MASS (mass, m) {
        mass->from.position = mass->now.position;
        mass->now.position = vec3_add(mass->now.position, body_of(m, mass)->velocity);
    }
}

static Violations survey(Mechanism *m)
{
    m->has_failed = false;
    mechanism_list_rows(m, 0, ALL_ROWS);
    mechanism_linearize(m, m->time);
    return find_violations(m);
}

/* Levenberg and Marquardt's method: the rows get softer while a step does no good. */
static Violations descend(Mechanism *m, Violations found)
{
    double softness = NEWTON_SOFTNESS;
    for (int round = 0; round < MOST_SETTLING && found.largest > ROUNDING * m->size; round++) {
        move_onto_rows(m, softness);
        Violations next = survey(m);
        if (next.squared < 0.999 * found.squared) {
            found = next;
            softness = fmax(softness / 10, NEWTON_SOFTNESS);
            continue;
        }
        FOR_EACH_MASS (mass, m) {
            mass->now.position = mass->from.position;
        }
        survey(m);
        softness = fmax(10 * softness, 1e-4);
        if (softness > 1e3 || found.largest <= CLOSED * m->size) {
            break;
        }
    }
    return found;
}

/* Walls are left to the flight, which knows their bounce. */
static bool settle_velocities(Mechanism *m)
{
    bool is_off = false;
    load_velocities(m);
    FOR_EACH_ROW (row, source, m) {
        double speed = opening_speed(m, row, source);
        source->holds = !source->is_friction && (source->joint || !source->is_one_sided) &&
                        is_closed(m, source) && can_move(m, row);
        is_off |=
            source->holds && (source->is_one_sided ? -speed : fabs(speed)) > CLOSED * m->speed;
    }
    if (is_off) {
        aim_at_rest(m);
        set_softness(m, 0);
        rows_solve(&m->rows);
        take_velocities(m);
    }
    return is_off;
}

const Joint *rattle_settle(Mechanism *m, bool *has_moved)
{
    Violations found = survey(m);
    *has_moved = !m->has_failed && found.largest > CLOSED * m->size;
    if (*has_moved) {
        found = descend(m, found);
    }
    if (*has_moved && found.largest > BROKEN * m->size) {
        FOR_EACH_MASS (mass, m) {
            mass->now.position = vec3_add(mass->now.position,
                                          mass_nudge(m, (size_t)(mass - m->masses), found.largest));
        }
        Violations nudged = descend(m, survey(m));
        if (!(nudged.largest <= BROKEN * m->size)) {
            FOR_EACH_MASS (mass, m) {
                mass->now = mass->start;
            }
            survey(m);
            *has_moved = false;
            return found.worst;
        }
    }
    *has_moved |= !m->has_failed && settle_velocities(m);
    return NULL;
}

/* Impacts. */

static double rebound_speed(const Mechanism *m, const RowSource *source, double inward)
{
    double bounce = source->surface && source->is_one_sided ? source->surface->bounce : 0;
    double shortest = m->world->dt * (bounce < 1 ? SHORTEST_BOUNCE : SHORTEST_ELASTIC_BOUNCE);
    return !m->has_inertialess && 2 * bounce * inward > m->pressing * shortest ? bounce * inward
                                                                               : 0;
}

/* By Newton's law of impact. Gives the work that the impulses have done, against the walls' own
 * motion. */
static double solve_impact(Mechanism *m, double share)
{
    load_velocities(m);
    aim_at_rest(m);
    FOR_EACH_ROW (row, source, m) {
        row->target +=
            source->is_friction ? 0 : share * rebound_speed(m, source, -source->incoming);
    }
    set_softness(m, 0);
    double work = rows_solve(&m->rows) ? 0 : INFINITY;
    FOR_EACH_ROW (row, source, m) {
        double mean = (source->incoming + opening_speed(m, row, source)) / 2;
        bool may_gain = source->surface && source->surface->bounce > 1;
        work += may_gain ? 0 : row->impulse * source->norm * mean;
    }
    return work;
}

static void note_knots(Mechanism *m)
{
    size_t first = m->knots.count;
    FOR_EACH_MASS (mass, m) {
        Knot knot = { m->time - world_time(m->world), mass->now.position,
                      .incoming = mass->now.velocity, .outgoing = body_of(m, mass)->velocity };
        ARRAY_ADD(&m->knots, (MassKnot){ (uint32_t)(mass - m->masses), knot });
    }
    FOR_EACH_ROW (row, source, m) {
        if (source->surface && !source->is_friction && source->holds && source->is_one_sided &&
            source->incoming < -CLOSED * m->speed) {
            Knot *knot = &m->knots.items[first + source->mass].knot;
            knot->wall = source->surface->wall;
            knot->normal = m->rows.terms.items[row->first_term].gradient;
        }
    }
}

/* With friction, or bounces that differ, Newton's law can make energy. The bounce then yields, by
 * no more than it must. */
static void strike(Mechanism *m)
{
    double energy = 0;
    FOR_EACH_MASS (mass, m) {
        energy += mass_is_driven(mass) ? 0 : m->speed * m->speed / mass->inverse_mass;
    }
    if (solve_impact(m, 1) > CLOSED * energy) {
        double share = 0;
        for (int bit = 1; bit <= BOUNCE_BITS; bit++) {
            double step = ldexp(1, -bit);
            share += solve_impact(m, share + step) > CLOSED * energy ? 0 : step;
        }
        solve_impact(m, share);
    }
    book_impulses(m, 1);
    note_knots(m);
    take_velocities(m);
}

/* Gives whether a closed gap is closing further. */
static bool find_closed(Mechanism *m)
{
    bool is_struck = false;
    load_velocities(m);
    FOR_EACH_ROW (row, source, m) {
        source->incoming = opening_speed(m, row, source);
        source->holds = !source->is_friction && is_closed(m, source) && can_move(m, row);
        is_struck |= source->holds && source->is_one_sided && source->incoming < -CLOSED * m->speed;
    }
    return is_struck;
}

static void let_go_of_opening(Mechanism *m, double least_speed)
{
    FOR_EACH_ROW (row, source, m) {
        source->holds &= !source->is_one_sided || opening_speed(m, row, source) <= least_speed;
        row->is_active = normal_of(m, row, source)->holds;
        source->error = source->is_one_sided ? fmin(source->gap, 0) : source->gap;
    }
}

/* Flights. */

static void load_coasting(Mechanism *m, double span)
{
    FOR_EACH_MASS (mass, m) {
        body_of(m, mass)->velocity = mass_coast(mass, mass->from.velocity, span / 2);
    }
}

/* Puts the masses where their mean velocities take them, and aims each row at what its gap still
 * lacks there. An error of the start is mended over a whole step, so that it gives no kick. */
static double aim_at_end(Mechanism *m, double span)
{
    double error = 0, kept = 1 - fabs(span) / m->world->dt;
    FOR_EACH_MASS (mass, m) {
        if (!mass_is_driven(mass)) {
            mass->now.position =
                vec3_add_scaled(mass->from.position, body_of(m, mass)->velocity, span);
        }
    }
    FOR_EACH_ROW (row, source, m) {
        if (row->kind == ROW_EQUAL || row->kind == ROW_AT_LEAST) {
            size_t index = (size_t)(row - m->rows.rows.items);
            row_measure_gap(m, index);
            double off = source->gap - source->error * fmax(kept, 0);
            row->target = row_rate(&m->rows, row) - off / span;
            if (row->impulse != 0) {
                row->target += NEWTON_SOFTNESS * m->rows.work.items[index].diagonal * row->impulse;
            }
            off = row->kind == ROW_AT_LEAST && row->impulse <= 0 && off > 0 ? 0 : fabs(off);
            error = off / source->norm <= error || isnan(error) ? error : off / source->norm;
        }
    }
    return error;
}

/* The first half of a piece, by Newton's method with the gradients of its start. */
static bool shake(Mechanism *m, double start, double span)
{
    m->time = start + span;
    FOR_EACH_MASS (mass, m) {
        mechanism_drive(m, mass, m->time);
    }
    FOR_EACH_ROW (row, source, m) {
        row->target -= source->is_friction ? source->bend * span / 2 : 0;
    }
    set_softness(m, NEWTON_SOFTNESS);
    load_coasting(m, span);
    double error = aim_at_end(m, span), last = INFINITY;
    for (int round = 0; round < MOST_ITERATIONS && (round < 2 || error < 0.7 * last); round++) {
        if (isnan(error) || (round > 0 && error <= ROUNDING * m->size)) {
            break;
        }
        load_coasting(m, span);
        rows_solve(&m->rows);
        last = error;
        error = aim_at_end(m, span);
    }
    FOR_EACH_MASS (mass, m) {
        Vec3 mean = body_of(m, mass)->velocity;
        mass->curve = vec3_scale(vec3_sub(mean, mass->from.velocity), 2 / span);
        mass->unprojected = mass_coast(mass, mean, span / 2);
    }
    return error <= CLOSED * m->size;
}

static void solve_end_velocity(Mechanism *m)
{
    FOR_EACH_MASS (mass, m) {
        body_of(m, mass)->velocity = mass_is_driven(mass) ? mass->now.velocity : mass->unprojected;
    }
    FOR_EACH_ROW (row, source, m) {
        row->target = -source->drift;
        row->impulse = 0;
    }
    set_softness(m, 0);
    rows_solve(&m->rows);
    take_velocities(m);
}

void rattle_project_velocity(Mechanism *m)
{
    book_impulses(m, -1);
    solve_end_velocity(m);
    book_impulses(m, 1);
}

/* The second half. */
static void end_piece(Mechanism *m, double end)
{
    mechanism_linearize(m, end);
    FOR_EACH_ROW (row, source, m) {
        source->first_impulse = row->impulse;
        if (row->kind == ROW_AT_LEAST && !is_closed(m, source)) {
            row->kind = ROW_OFF;
        }
    }
    solve_end_velocity(m);
}

static double find_stiffness(const Mechanism *m, double span)
{
    double most = 0;
    FOR_EACH_ROW (row, source, m) {
        double diagonal = m->rows.work.items[row - m->rows.rows.items].diagonal;
        double each = 2 * fmax(fabs(row->impulse), fabs(source->first_impulse)) * fabs(span) *
                      diagonal * source->curvature;
        most = each <= most ? most : each;
    }
    return most;
}

static void accept_piece(Mechanism *m)
{
    FOR_EACH_ROW (row, source, m) {
        source->impulse += source->first_impulse + row->impulse;
    }
}

static void weigh(Mechanism *m, double span)
{
    FOR_EACH_MASS (mass, m) {
        if (mass->kind == MASS_INERTIALESS) {
            body_of(m, mass)->inverse_mass = mass->inverse_mass * m->world->dt / span;
            m->rows.is_prepared = false;
        }
    }
}

static void start_piece(Mechanism *m)
{
    if (find_closed(m) && !m->has_inertialess) {
        strike(m);
    }
    let_go_of_opening(m,
                      m->pressing * m->world->dt * SHORTEST_ELASTIC_BOUNCE / 4 + CLOSED * m->speed);
    FOR_EACH_MASS (mass, m) {
        mass->from = mass->now;
    }
}

static void take_back_piece(Mechanism *m, double start)
{
    FOR_EACH_MASS (mass, m) {
        mass->now = mass->from;
    }
    m->has_failed = false;
    mechanism_linearize(m, start);
}

/* Shortens the span to the first impact. Without `locates`, every gap is kept from closing
 * further than to 0, which makes impacts inelastic but costs nothing for each. */
static bool fly_piece(Mechanism *m, double start, double *span, bool locates)
{
    for (int attempt = 0;; attempt++) {
        FOR_EACH_ROW (row, source, m) {
            source->holds |= !locates && source->is_one_sided && !source->is_friction;
        }
        aim_at_rest(m);
        weigh(m, *span);
        if (!shake(m, start, *span)) {
            return false;
        }
        double impact = locates && attempt < 2 ? mechanism_find_impact(m, start, *span) : *span;
        if (impact >= *span * (1 - CLOSED)) {
            break;
        }
        *span = fmax(impact, CLOSED * m->world->dt);
        take_back_piece(m, start);
    }
    FOR_EACH_MASS (mass, m) {
        mass->now.position =
            vec3_add_scaled(mass->from.position, body_of(m, mass)->velocity, *span);
    }
    end_piece(m, start + *span);
    return !m->has_failed;
}

/* A piece that is too stiff at either end is halved. That choice is nearly the same when time runs
 * backward, without which the energy would drift (Stoffer, 1995). */
bool rattle_fly(Mechanism *m, double span, int pieces)
{
    double start = m->time, elapsed = 0;
    int impacts = m->has_inertialess ? MOST_LOCATED_IMPACTS : 0, ticks = pieces * MOST_PIECES;
    mechanism_linearize(m, start);
    for (int tick = 0, size = MOST_PIECES; tick < ticks;) {
        double end = span * ((double)(tick + size) / ticks), piece = end - elapsed;
        if (piece > CLOSED * span) {
            start_piece(m);
            if (!fly_piece(m, start + elapsed, &piece, impacts < MOST_LOCATED_IMPACTS) ||
                !(find_stiffness(m, piece) <= MOST_STIFFNESS)) {
                if ((size /= 2) == 0) {
                    return false;
                }
                take_back_piece(m, start + elapsed);
                continue;
            }
            accept_piece(m);
            if (piece < end - elapsed) {
                impacts++;
                elapsed += piece;
                continue;
            }
            elapsed = end;
        }
        tick += size;
        size = tick % MOST_PIECES == 0 ? MOST_PIECES : tick & -tick;
    }
    return true;
}

/* Steps in which the same rows hold throughout. */

void rattle_fix_holds(Mechanism *m)
{
    mechanism_linearize(m, m->time);
    m->needs_redo |= find_closed(m);
    let_go_of_opening(m, CLOSED * m->speed);
}

bool rattle_fly_smoothly(Mechanism *m, double span)
{
    double start = m->time;
    aim_at_rest(m);
    FOR_EACH_MASS (mass, m) {
        mass->from = mass->now;
    }
    FOR_EACH_ROW (row, source, m) {
        if (row->kind == ROW_FRICTION) {
            return false;
        }
        row->kind = row->kind == ROW_OFF ? ROW_OFF : ROW_EQUAL;
        source->error = 0;
    }
    if (!shake(m, start, span)) {
        return false;
    }
    end_piece(m, start + span);
    accept_piece(m);
    FOR_EACH_ROW (row, source, m) {
        m->needs_redo |= source->is_one_sided && row->impulse * span < 0;
    }
    return !m->has_failed && find_stiffness(m, span) <= 2 * MOST_SMOOTH_STIFFNESS;
}

/* Of the cone that starts at this row, for loaded velocities. */
static double slip_since_start(const Mechanism *m, const Row *row, const RowSource *source,
                               double *start_speed)
{
    double along = 0, squared = 0;
    for (size_t i = 0; i < row->width; i++) {
        along += source[i].incoming * opening_speed(m, &row[i], &source[i]);
        squared += source[i].incoming * source[i].incoming;
    }
    *start_speed = sqrt(squared);
    return along;
}

/* A slide goes on through the step. If it has turned back, the step will be taken again. */
static void aim_friction(const Mechanism *m, Row *row, const RowSource *source)
{
    double start_speed, along = slip_since_start(m, row, source, &start_speed);
    for (size_t i = 0; start_speed > CLOSED * m->speed && i < row->width; i++) {
        double slip = along > 0 ? opening_speed(m, &row[i], &source[i]) : source[i].incoming;
        row[i].target = -BEYOND_REACH * slip / start_speed;
        row[i].is_active = false;
    }
}

void rattle_find_forces(Mechanism *m, bool includes_walls)
{
    Rows *rows = &m->rows;
    load_velocities(m);
    aim_at_rest(m);
    FOR_EACH_ROW (row, source, m) {
        row->target = -source->bend;
    }
    FOR_EACH_ROW (row, source, m) {
        if (row->kind == ROW_FRICTION && row->width > 0) {
            aim_friction(m, row, source);
        }
    }
    FOR_EACH_MASS (mass, m) {
        body_of(m, mass)->velocity = mass->applied;
        mass->pull = vec3(0, 0, 0);
    }
    set_softness(m, 0);
    m->needs_redo |= !rows_solve(rows);
    FOR_EACH_ROW (row, source, m) {
        source->has_let_go |= row->kind == ROW_AT_LEAST && !row->is_active;
        bool counts = includes_walls || source->joint || !source->surface->wall;
        for (size_t i = 0; counts && i < row->term_count; i++) {
            const RowTerm *term = &rows->terms.items[row->first_term + i];
            PointMass *mass = &m->masses[term->body];
            mass->pull =
                vec3_add_scaled(mass->pull, term->gradient, row->impulse * mass->inverse_mass);
        }
    }
}

bool rattle_was_smooth(Mechanism *m)
{
    double start = world_time(m->world), dt = m->world->dt, end = m->time;
    bool is_smooth = !m->needs_redo && !m->has_failed;
    if (m->method == METHOD_FORCES && !motion_is_adaptive(m->group)) {
        is_smooth &= find_stiffness(m, dt * dt / 2) <= MOST_SMOOTH_STIFFNESS;
    }
    mechanism_linearize(m, end);
    load_velocities(m);
    FOR_EACH_ROW (row, source, m) {
        double start_speed = 0;
        if (row->kind == ROW_FRICTION && row->width > 0) {
            is_smooth &= slip_since_start(m, row, source, &start_speed) > 0 ||
                         start_speed <= CLOSED * m->speed;
        }
        is_smooth &= !(source->has_let_go && row->impulse > 0 && !is_closed(m, source));
        source->error = 0;
    }
    FOR_EACH_MASS (mass, m) {
        Vec3 mean = vec3_scale(vec3_sub(mass->now.position, mass->start.position), 1 / dt);
        mass->from = mass->start;
        mass->curve = vec3_scale(vec3_sub(mean, mass->start.velocity), 2 / dt);
        mass->unprojected = mass->now.velocity;
        body_of(m, mass)->velocity = mass->now.position;
    }
    is_smooth = is_smooth && mechanism_find_impact(m, start, dt) == dt;
    FOR_EACH_MASS (mass, m) {
        mass->now = (MassState){ body_of(m, mass)->velocity, mass->unprojected };
    }
    m->time = end;
    return is_smooth;
}

/* A projection is as small as the step's error, and so keeps its order (Hairer, Lubich and Wanner,
 * Geometric Numerical Integration, IV.4). */
void rattle_project(Mechanism *m)
{
    FOR_EACH_ROW (row, source, m) {
        source->holds &= !source->has_let_go;
    }
    double last = INFINITY;
    for (int round = 0; round < MOST_ITERATIONS; round++) {
        mechanism_linearize(m, m->time);
        double error = find_violations(m).largest;
        if (error <= ROUNDING * m->size || !(error < last / 2)) {
            break;
        }
        last = error;
        move_onto_rows(m, NEWTON_SOFTNESS);
    }
    load_velocities(m);
    aim_at_rest(m);
    FOR_EACH_ROW (row, source, m) {
        row->kind = row->kind == ROW_OFF || row->kind == ROW_FRICTION ? ROW_OFF : ROW_EQUAL;
    }
    set_softness(m, 0);
    rows_solve(&m->rows);
    take_velocities(m);
}
