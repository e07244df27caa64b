/* All that touches at one instant, solved directly.
 *
 * Impacts go in rounds, each of which reverses only the contacts that are closing. That keeps both
 * symmetry and Newton's cradle (Smith and others, Reflections on Simultaneous Impact, 2012).
 *
 * Then the contacts that rest get steady forces, with which their gaps are 0 again at the slice's
 * end. When a force ends, half of its impulse is found anew where the balls then are. This is
 * RATTLE (Andersen, 1983), so a slide along a curve keeps its energy. */
#include "base/warning.h"
#include "sim/touch/solver.h"

enum {
    MOST_CORRECTIONS = 6,
    MOST_JOINED_CORRECTIONS = 30,
    MOST_JOINED_WORK = 400,
    MOST_ELASTIC_ROUNDS = 20000,
    MOST_EFFORT = 200000, /* for one round of impacts */
    MOST_WITHOUT_LOOPS = 1024,
    MOST_TIMED_CONTACTS = 6,
    MOST_ROUNDS_WITH_FRICTION = 40
};

/* A contact that bore a load in the last step touches within the first share of the radii, and
 * still has a row within the second. */
#define LASTING_GAP 1e-6
#define NEAR_GAP 0.02

/* A contact as its cluster has it. */
typedef struct {
    uint32_t index;
    Ball *a, *b;
    Tolerance tolerance;
    double resting; /* see rest_speed */
    bool touches, is_track;

    bool is_used; /* in the rows at hand */
    uint32_t row, row_end;
    double parting, bounce;
    double curve; /* what the gap gains in the span, beyond its rate along the present normal */
} Part;

struct Cluster {
    Indices balls;
    ARRAY(Part) parts;
    ARRAY(Vec3) incoming;
    Rows rows;
};

void cluster_free(Cluster *cluster)
{
    if (cluster) {
        ARRAY_FREE(&cluster->balls);
        ARRAY_FREE(&cluster->parts);
        ARRAY_FREE(&cluster->incoming);
        rows_free(&cluster->rows);
        memory_free(cluster);
    }
}

#define FOR_EACH_PART(part, cluster)          \
    for (Part *part = (cluster)->parts.items; \
         part != (cluster)->parts.items + (cluster)->parts.count; part++)

static Contact *contact_of(const Solver *solver, const Part *part)
{
    return &solver->contacts.items[part->index];
}

static const Candidate *candidate_of(const Solver *solver, const Part *part)
{
    return &solver->candidates.items[contact_of(solver, part)->candidate];
}

static Ball *ball_at(const Solver *solver, size_t place)
{
    return &solver->balls.items[solver->cluster->balls.items[place]];
}

void cluster_add_ball(Solver *solver, uint32_t index, double now)
{
    Ball *ball = &solver->balls.items[index];
    if (ball->mark != solver->mark && SOLVER_PUSH(solver, &solver->cluster->balls, index)) {
        ball->mark = solver->mark;
        ball->place = (uint32_t)solver->cluster->balls.count - 1;
        ball_advance(ball, now);
    }
}

/* How fast the gap's rate would fall, at these accelerations. */
static double pressing_of(const Meeting *meeting, Vec3 a, const Vec3 *b)
{
    return -vec3_dot(vec3_sub(a, b ? *b : meeting->acceleration), meeting->normal) - meeting->bend;
}

/* As most of a ball's candidates are, at any one instant. */
static inline bool are_well_apart(const Solver *solver, const Ball *a, const Ball *b, double now)
{
    Vec3 apart = solver_between(solver, ball_position_at(a, now), ball_position_at(b, now));
    double near = (1 + 2 * NEAR_GAP) * (a->radius + b->radius) + 1e-12 * vec3_extent(a->position);
    return vec3_dot(apart, apart) > near * near;
}

static void add_part(Solver *solver, uint32_t index, double now, bool only_held)
{
    Candidate *candidate = &solver->candidates.items[index];
    bool is_held = candidate->contact != NONE && solver->contacts.items[candidate->contact].is_held;
    Ball *a = &solver->balls.items[candidate->a], *b = other_ball(solver, candidate);
    if (!is_held && b && are_well_apart(solver, a, b, now)) {
        return;
    }
    Part part = { .a = a, .b = b };
    if (candidate->is_ignored || (only_held && !is_held) || part.a->time > now ||
        (part.b && part.b->time > now) || candidate_is(solver, candidate, SURFACE_SEAM)) {
        return;
    }
    /* One of them stands at this instant already. */
    Ball *late = part.b && part.b->time < now ? part.b : part.a, moved = *late;
    ball_advance(&moved, now);
    Meeting meeting = meeting_of(solver, candidate, late == part.a ? &moved : part.a,
                                 late == part.b ? &moved : part.b, now);
    if (!is_held && (candidate->is_ignored = is_sunk(solver, candidate, &meeting))) {
        return;
    }
    double size = part.a->radius + (part.b ? part.b->radius : 0);
    bool has_lasted = candidate->last && now == solver->from;
    part.tolerance = tolerance_of(solver, candidate);
    part.is_track = candidate_is(solver, candidate, SURFACE_TRACK);
    part.touches = is_held || part.is_track ||
                   meeting.gap <= part.tolerance.gap + has_lasted * LASTING_GAP * size;
    if (!is_held &&
        (meeting.is_hidden || !(part.touches || (has_lasted && meeting.gap < NEAR_GAP * size)))) {
        return;
    }
    if (candidate->contact == NONE) {
        if (!SOLVER_PUSH(solver, &solver->contacts,
                         (Contact){ index, .material = material_of(solver, candidate),
                                    .force = last_load(candidate) })) {
            return;
        }
        candidate->contact = (uint32_t)solver->contacts.count - 1;
    }
    Contact *contact = &solver->contacts.items[part.index = candidate->contact];
    cluster_add_ball(solver, candidate->a, now);
    if (part.b) {
        cluster_add_ball(solver, candidate->b, now);
    }
    double borne =
        contact->force.push * (part.a->inverse_mass + (part.b ? part.b->inverse_mass : 0));
    double pressing =
        pressing_of(&meeting, part.a->acceleration, part.b ? &part.b->acceleration : NULL);
    part.resting =
        part.tolerance.speed + rest_speed(solver, contact->material.bounce, fmax(pressing, borne));
    if (is_held) {
        apply_impulse(part.a, part.b, &contact->meeting, contact->force,
                      (contact->since - now) / 2);
    }
    contact->meeting = meeting.is_hidden ? contact->meeting : meeting;
    SOLVER_PUSH(solver, &solver->cluster->parts, part);
}

/* A flood fill from these balls. Each force that ends gives back half of its impulse. */
static Cluster *gather(Solver *solver, uint32_t a, uint32_t b, double now, bool only_held)
{
    Cluster *cluster = solver->cluster =
        solver->cluster ? solver->cluster : memory_new(1, sizeof *cluster);
    cluster->balls.count = cluster->parts.count = solver->joined.count = 0;
    cluster->rows.effort = 0;
    cluster->rows.most_effort = MOST_EFFORT;
    solver->mark++;
    cluster_add_ball(solver, a, now);
    if (b != NONE) {
        cluster_add_ball(solver, b, now);
    }
    for (size_t place = 0; place < cluster->balls.count && !solver->has_failed; place++) {
        uint32_t index = cluster->balls.items[place];
        if (solver->mechanisms.count > 0) {
            joints_gather(solver, &solver->balls.items[index], now);
        }
        FOR_EACH_CANDIDATE(solver, each, index)
        {
            const Candidate *candidate = &solver->candidates.items[each];
            const Ball *other = candidate->a == index ? other_ball(solver, candidate)
                                                      : &solver->balls.items[candidate->a];
            if (!other || other->mark != solver->mark || other->place > place ||
                other->inverse_mass == 0) {
                add_part(solver, each, now, only_held);
            }
        }
    }
    return cluster;
}

/* Each ball is two of the rows' bodies: its velocity and its spin, after a span of its forces. */
static void load_bodies(const Solver *solver, double span)
{
    Rows *rows = &solver->cluster->rows;
    size_t count = solver->cluster->balls.count;
    ARRAY_MAKE_ROOM(&rows->bodies, rows->bodies.count = 2 * count);
    for (size_t i = 0; i < count; i++) {
        const Ball *ball = ball_at(solver, i);
        rows->bodies.items[2 * i] =
            (RowBody){ vec3_add_scaled(ball->velocity, ball->applied, span), ball->inverse_mass };
        rows->bodies.items[2 * i + 1] = (RowBody){ ball->spin, ball->inverse_inertia };
    }
}

static void store_bodies(const Solver *solver)
{
    const RowBody *bodies = solver->cluster->rows.bodies.items;
    for (size_t i = 0; i < solver->cluster->balls.count; i++) {
        ball_at(solver, i)->velocity = bodies[2 * i].velocity;
        ball_at(solver, i)->spin = bodies[2 * i + 1].velocity;
    }
}

/* The directions of a contact's rows, after the normal. */
typedef struct {
    Vec3 axes[5];
    int tangents, count;
} Frame;

static Frame frame_of(const Solver *solver, const Contact *contact)
{
    Frame frame = { .count = 0 };
    Vec3 normal = contact->meeting.normal;
    if (contact->material.friction > 0) {
        bool is_steep = fabs(normal.z) > 0.7;
        frame.axes[0] = vec3_unit(vec3_cross(vec3(is_steep, 0, !is_steep), normal));
        frame.axes[1] = vec3_cross(normal, frame.axes[0]);
        frame.count = frame.tangents = solver->dimensions - 1;
    }
    for (int axis = solver->dimensions == 3 ? 0 : 2; contact->material.rolling > 0 && axis < 3;
         axis++) {
        frame.axes[frame.count++] = vec3(axis == 0, axis == 1, axis == 2);
    }
    return frame;
}

/* `force` and `torque` are what a unit of its impulse does to a, at the contact. */
static void add_row(Rows *rows, const Part *part, const Meeting *meeting, Row row, Vec3 force,
                    Vec3 torque)
{
    const Ball *ends[] = { part->a, part->b };
    row.first_term = (uint32_t)rows->terms.count;
    for (int k = 0; k < 2 && ends[k]; k++) {
        if (vec3_extent(force) > 0) {
            ARRAY_ADD(&rows->terms, (RowTerm){ 2 * ends[k]->place, vec3_scale(force, 1 - 2 * k) });
        }
        if (row.kind == ROW_FRICTION && ends[k]->group->touch.inertia > 0) {
            Vec3 turn = vec3_add_scaled(vec3_scale(torque, 1 - 2 * k),
                                        vec3_cross(force, meeting->normal), meeting->arms[k]);
            ARRAY_ADD(&rows->terms, (RowTerm){ 2 * ends[k]->place + 1, turn });
        }
    }
    row.term_count = (uint32_t)rows->terms.count - row.first_term;
    row.target = vec3_dot(meeting->carried, force) + vec3_dot(meeting->spin, torque);
    ARRAY_ADD(&rows->rows, row);
}

/* For the parts that are used, with targets that stop them. Their forces over `span` are the guess.
 */
static size_t make_rows(const Solver *solver, double span)
{
    Rows *rows = &solver->cluster->rows;
    size_t count = 0;
    rows_clear(rows);
    FOR_EACH_PART(part, solver->cluster)
    {
        const Contact *contact = contact_of(solver, part);
        if (!part->is_used) {
            continue;
        }
        Load guess = load_scale(contact->force, span);
        const Material *material = &contact->material;
        const Vec3 none = { 0 };
        part->row = (uint32_t)rows->rows.count;
        add_row(rows, part, &contact->meeting,
                (Row){ part->is_track ? ROW_EQUAL : ROW_AT_LEAST, .impulse = guess.push,
                       .is_active = guess.push > 0 || span == 0 },
                contact->meeting.normal, none);
        Frame frame = frame_of(solver, contact);
        for (int k = 0; k < frame.count; k++) {
            bool slides = k < frame.tangents;
            Vec3 load = slides ? guess.friction : guess.torque;
            Row row = { ROW_FRICTION,
                        .width = (uint32_t)(slides ? frame.tangents : frame.count - frame.tangents),
                        .normal = part->row,
                        .friction = slides ? material->friction : material->rolling,
                        .impulse = vec3_dot(load, frame.axes[k]) };
            row.is_active = vec3_length(load) < 0.999 * row.friction * fabs(guess.push);
            add_row(rows, part, &contact->meeting, row, slides ? frame.axes[k] : none,
                    slides ? none : frame.axes[k]);
        }
        part->row_end = (uint32_t)rows->rows.count;
        count++;
    }
    rows->most_rounds = rows->rows.count > size_max(count, 2 * (size_t)FEW_CONTACTS)
                            ? MOST_ROUNDS_WITH_FRICTION
                            : 0;
    joints_add_rows(solver, rows);
    return count;
}

static Load solved_load(const Solver *solver, const Part *part)
{
    const Row *row = &solver->cluster->rows.rows.items[part->row];
    Frame frame = frame_of(solver, contact_of(solver, part));
    Load load = { .push = row->impulse };
    for (int k = 0; k < frame.count; k++) {
        Vec3 *sum = k < frame.tangents ? &load.friction : &load.torque;
        *sum = vec3_add_scaled(*sum, frame.axes[k], row[1 + k].impulse);
    }
    return load;
}

/* Friction may have no exact answer. A compromise will do if it lets no gap close. */
static bool solve_rows(const Solver *solver)
{
    Rows *rows = &solver->cluster->rows;
    bool holds = rows_solve(rows), is_sound = true;
    FOR_EACH_PART(part, solver->cluster)
    {
        const Row *row = &rows->rows.items[part->is_used ? part->row : 0];
        is_sound &= holds || !part->is_used ||
                    row->target - row_rate(rows, row) <= 1e5 * part->tolerance.speed;
    }
    return is_sound;
}

/* Joints widen the factorization, which friction makes anew in each of many rounds. */
static bool is_too_joined(const Solver *solver)
{
    const Rows *rows = &solver->cluster->rows;
    size_t rubbing = 0;
    for (size_t i = 0; solver->joined.count > 0 && i < rows->rows.count; i++) {
        rubbing += rows->rows.items[i].kind == ROW_FRICTION;
    }
    return rubbing * rows->rows.count > MOST_JOINED_WORK;
}

/* The second half of RATTLE. All the forces began at one time. */
static void end_forces(Solver *solver, double now)
{
    double half = joints_end_forces(solver, now) / 2;
    FOR_EACH_PART(part, solver->cluster)
    {
        Contact *contact = contact_of(solver, part);
        part->is_used = contact->is_held;
        half = contact->is_held ? fmax(half, (now - contact->since) / 2) : half;
        contact->is_held = false;
    }
    if (half == 0) {
        return;
    }
    make_rows(solver, half);
    load_bodies(solver, 0);
    solve_rows(solver);
    store_bodies(solver);
    FOR_EACH_PART(part, solver->cluster)
    {
        Contact *contact = contact_of(solver, part);
        if (part->is_used) {
            Load impulse = solved_load(solver, part);
            contact->taken +=
                fabs(contact->force.push) * (now - contact->since) / 2 + fabs(impulse.push);
            /* Over a sliver of a step, it would be mostly the error of the velocities. */
            contact->force =
                half > solver->world->dt / 64 ? load_scale(impulse, 1 / half) : contact->force;
        }
    }
}

typedef struct {
    bool closes, bounces, loses, gains;
} Round;

static Round plan_round(const Solver *solver, bool is_last)
{
    Round round = { 0 };
    FOR_EACH_PART(part, solver->cluster)
    {
        const Contact *contact = contact_of(solver, part);
        double bounce = contact->material.bounce, least = part->tolerance.speed;
        part->parting = parting_speed(&contact->meeting, part->a, part->b);
        part->is_used =
            part->touches && (part->parting < -least || (part->is_track && part->parting > least));
        part->bounce = part->is_used && !is_last && -bounce * part->parting > part->resting - least
                           ? bounce
                           : 0;
        round.closes |= part->is_used;
        round.bounces |= part->bounce > 0;
        round.gains |= part->bounce > 1;
        round.loses |= part->is_used && part->bounce < 1 && !part->is_track;
    }
    /* One that cannot bounce passes an impact on at once. */
    FOR_EACH_PART(part, solver->cluster)
    {
        bool is_dead = contact_of(solver, part)->material.bounce == 0;
        double most = is_last          ? INFINITY
                      : !round.bounces ? part->resting
                      : is_dead        ? part->tolerance.speed
                                       : -INFINITY;
        part->is_used |= part->touches && part->parting <= most;
    }
    return round;
}

/* Friction at several contacts can give more than it takes, under Newton's law of impact. */
static bool solve_bounces(const Solver *solver, bool may_gain)
{
    Rows *rows = &solver->cluster->rows;
    double gain = 0, scale = 0;
    load_bodies(solver, 0);
    FOR_EACH_PART(part, solver->cluster)
    {
        if (part->is_used) {
            rows->rows.items[part->row].target -= part->bounce * part->parting;
        }
    }
    if (!solve_rows(solver)) {
        return false;
    }
    for (size_t i = 0; i < solver->cluster->balls.count; i++) {
        const Ball *ball = ball_at(solver, i);
        const Vec3 old[] = { ball->velocity, ball->spin };
        for (size_t k = 0; k < 2; k++) {
            const RowBody *body = &rows->bodies.items[2 * i + k];
            Vec3 change = vec3_sub(body->velocity, old[k]), sum = vec3_add(body->velocity, old[k]);
            double mass = body->inverse_mass > 0 ? 1 / body->inverse_mass : 0;
            gain += mass * vec3_dot(change, sum) / 2;
            /* A very heavy ball's change is mostly the rounding of its velocity. */
            double size = vec3_extent(change) + vec3_extent(sum);
            scale += mass * (vec3_extent(change) + 1e-6 * size) * size;
        }
        may_gain |=
            ball->inverse_mass == 0 && vec3_extent(ball->velocity) + vec3_extent(ball->spin) > 0;
    }
    FOR_EACH_PART(part, solver->cluster)
    {
        const Meeting *meeting = &contact_of(solver, part)->meeting;
        may_gain |= part->is_used && vec3_extent(meeting->carried) + vec3_extent(meeting->spin) > 0;
    }
    return may_gain || gain <= 1e-9 * scale || joints_are_driven(solver, rows);
}

static void note_impacts(Solver *solver)
{
    Cluster *cluster = solver->cluster;
    if (!SOLVER_RESIZE(solver, &cluster->incoming, cluster->balls.count)) {
        return;
    }
    Vec3 *incoming = cluster->incoming.items;
    for (size_t i = 0; i < cluster->balls.count; i++) {
        incoming[i] = ball_at(solver, i)->velocity;
    }
    store_bodies(solver);
    FOR_EACH_PART(part, cluster)
    {
        Contact *contact = contact_of(solver, part);
        const Candidate *candidate = candidate_of(solver, part);
        double impulse = part->is_used ? fabs(cluster->rows.rows.items[part->row].impulse) : 0;
        /* The trembling of one that bears a load is no impact. */
        bool is_impact = part->parting <
                         -(contact->force.push != 0 ? part->resting : 64 * part->tolerance.speed);
        const uint32_t ends[] = { candidate->a, candidate->b };
        contact->taken += impulse;
        for (int k = 0; impulse > 0 && k < 2 && ends[k] != NONE; k++) {
            solver_add_jump(
                solver, ends[k],
                (Jump){ .other = is_impact ? ends[1 - k] : NONE,
                        .wall = is_impact && !part->b ? surface_of(solver, candidate)->wall : NULL,
                        .impulse = is_impact ? impulse : 0,
                        .bounce = part->bounce,
                        .normal = vec3_scale(contact->meeting.normal, 1 - 2 * k),
                        .incoming = incoming[solver->balls.items[ends[k]].place] });
        }
    }
}

/* Without loops, as in a row or a stack, the work grows only as the number of contacts. */
static bool is_too_large(const Solver *solver, size_t used)
{
    size_t pairs = 0;
    FOR_EACH_PART(part, solver->cluster)
    {
        pairs += part->is_used && part->b;
    }
    return used >
           (pairs < solver->cluster->balls.count ? MOST_WITHOUT_LOOPS : 2 * MOST_RESTING_CONTACTS);
}

/* For the rows that were solved since the last time. */
static bool charge(const Solver *solver, Island *island, bool is_lossy)
{
    size_t effort = solver->cluster->rows.effort + solver->cluster->parts.count + EVENT_EFFORT;
    solver->cluster->rows.effort = 0;
    return island_charge(island, is_lossy ? effort : 0, effort);
}

/* False if the island must be iterated. */
static bool take_impacts(Solver *solver, Island *island)
{
    size_t parts = solver->cluster->parts.count, lossy_rounds = 0;
    bool is_last = false;
    for (size_t count = 0;; count++) {
        Round round = plan_round(solver, is_last);
        if (!round.closes) {
            return true;
        }
        size_t used = make_rows(solver, 0);
        if (round.loses && (is_too_large(solver, used) || is_too_joined(solver))) {
            return false;
        }
        bool is_solved = solve_bounces(solver, round.gains || !round.bounces);
        if (!charge(solver, island, round.loses)) {
            return false;
        }
        if (is_solved) {
            note_impacts(solver);
        }
        if (is_last) {
            return is_solved;
        }
        /* Bounces without end, as in a jam, come to what none would. */
        lossy_rounds += round.loses;
        is_last = !is_solved || lossy_rounds > 16 + 8 * parts || count > MOST_ELASTIC_ROUNDS;
    }
}

/* Aims the rows by where the solved velocities take the balls. Gives whether any aim has changed.
 */
static bool aim_rows(const Solver *solver, double now, double span, bool is_first)
{
    Rows *rows = &solver->cluster->rows;
    bool has_changed = is_first;
    FOR_EACH_PART(part, solver->cluster)
    {
        if (!part->is_used) {
            continue;
        }
        const Contact *contact = contact_of(solver, part);
        const Meeting *start = &contact->meeting;
        Ball ends[2] = { *part->a, part->b ? *part->b : *part->a };
        Vec3 moved = vec3_scale(start->carried, -span);
        for (int k = 0; k < (part->b ? 2 : 1); k++) {
            Vec3 last =
                is_first ? ends[k].velocity : rows->bodies.items[2 * ends[k].place].velocity;
            Vec3 move = vec3_scale(vec3_add(ends[k].velocity, last), span / 2);
            ends[k].position = vec3_add(ends[k].position, move);
            moved = vec3_add_scaled(moved, move, 1 - 2 * k);
        }
        Meeting end = meeting_of(solver, candidate_of(solver, part), ends,
                                 part->b ? ends + 1 : NULL, now + span);
        double curve = end.gap - start->gap - vec3_dot(moved, start->normal);
        if (end.is_hidden || vec3_dot(end.normal, start->normal) < 0) {
            curve = is_first ? -vec3_dot(start->acceleration, start->normal) * span * span / 2
                             : part->curve;
        }
        Row *row = &rows->rows.items[part->row];
        bool matters = row->is_active || end.gap < fmin(start->gap, 0) - part->tolerance.gap / 4;
        has_changed |= matters && fabs(curve - part->curve) > part->tolerance.gap / 16;
        /* An overlap may stay, and so may a gap of rounding error: closing it would take a force.
         */
        double gap = start->gap > part->tolerance.gap || part->is_track ? start->gap : 0;
        part->curve = fabs(curve) > part->tolerance.gap / 64 ? curve : 0;
        row->target = vec3_dot(start->carried, start->normal) - part->parting -
                      2 * (gap + part->curve) / span;
        Frame frame = frame_of(solver, contact);
        for (int k = 0; k < frame.tangents; k++) {
            row[1 + k].target = vec3_dot(end.carried, frame.axes[k]);
        }
    }
    return has_changed;
}

static bool solve_forces(const Solver *solver, double now, double span)
{
    make_rows(solver, span);
    bool is_sound = !is_too_joined(solver);
    if (solver->joined.count > 0) {
        load_bodies(solver, span);
    }
    for (int i = 0;
         is_sound && i < (solver->joined.count > 0 ? MOST_JOINED_CORRECTIONS : MOST_CORRECTIONS);
         i++) {
        bool has_changed = aim_rows(solver, now, span, i == 0);
        if (!joints_aim_rows(solver, &solver->cluster->rows, now, span, i) && !has_changed) {
            break;
        }
        load_bodies(solver, span);
        is_sound = solve_rows(solver);
    }
    return is_sound;
}

/* For rows that are solved over some span: the least share of it after which a slide, or a roll
 * against friction, has stopped. It is 1 for one that the rows have stopped. */
static double share_until_stop(const Solver *solver)
{
    const Rows *rows = &solver->cluster->rows;
    double least = INFINITY;
    FOR_EACH_PART(part, solver->cluster)
    {
        for (uint32_t i = part->row + 1; part->is_used && i < part->row_end;
             i += rows->rows.items[i].width) {
            double squared = 0, lost = 0;
            for (const Row *row = &rows->rows.items[i];
                 row < &rows->rows.items[i + rows->rows.items[i].width]; row++) {
                double before = -row->target;
                for (uint32_t k = 0; k < row->term_count; k++) {
                    const RowTerm *term = &rows->terms.items[row->first_term + k];
                    const Ball *ball = ball_at(solver, term->body / 2);
                    before +=
                        vec3_dot(term->gradient, term->body % 2 ? ball->spin : ball->velocity);
                }
                squared += before * before;
                lost += before * (before - row_rate(rows, row) + row->target);
            }
            if (lost > 0 && sqrt(squared) > 1e3 * part->tolerance.speed) {
                least = fmin(least, squared / lost);
            }
        }
    }
    return least;
}

static bool choose_resting(const Solver *solver, size_t *count)
{
    bool is_pressed = solver->joined.count > 0;
    FOR_EACH_PART(part, solver->cluster)
    {
        const Meeting *meeting = &contact_of(solver, part)->meeting;
        part->parting = parting_speed(meeting, part->a, part->b);
        part->is_used = fabs(part->parting) <= part->resting || part->is_track ||
                        (part->touches && part->parting < 0);
        double pressing =
            pressing_of(meeting, part->a->applied, part->b ? &part->b->applied : NULL);
        is_pressed |= part->is_used &&
                      (pressing * solver->world->dt > part->tolerance.speed || part->is_track);
        *count += part->is_used;
    }
    return is_pressed;
}

/* False if the island must be iterated. */
static bool start_forces(Solver *solver, Island *island, double now)
{
    const Cluster *cluster = solver->cluster;
    double whole = solver->to - now, span = whole;
    size_t count = 0;
    /* The impacts have changed how the gaps curve. */
    FOR_EACH_PART(part, cluster)
    {
        Meeting *meeting = &contact_of(solver, part)->meeting;
        if (fabs(parting_speed(meeting, part->a, part->b)) <= part->resting) {
            Meeting fresh = meeting_of(solver, candidate_of(solver, part), part->a, part->b, now);
            meeting->bend = fresh.bend, meeting->acceleration = fresh.acceleration;
        }
    }
    bool is_pressed = whole > 1e-9 * solver->world->dt && choose_resting(solver, &count);
    if (is_pressed && (is_too_large(solver, count) || !solve_forces(solver, now, span) ||
                       !charge(solver, island, true))) {
        return false;
    }
    /* Where there are few, the force changes at the very instant at which a slide stops. */
    if (is_pressed && count <= MOST_TIMED_CONTACTS && share_until_stop(solver) < 1 + 1e-6) {
        double share = solve_forces(solver, now, whole / 64) ? share_until_stop(solver) : 0;
        span = share > 1.01 && share < 64 ? whole * share / 64 : whole;
        if (!solve_forces(solver, now, span)) {
            return false;
        }
    }
    for (size_t i = 0; i < cluster->balls.count; i++) {
        Ball *ball = ball_at(solver, i);
        const RowBody *bodies = is_pressed ? cluster->rows.bodies.items + 2 * i : NULL;
        ball->acceleration =
            bodies ? vec3_scale(vec3_sub(bodies[0].velocity, ball->velocity), 1 / span)
                   : ball->applied;
        ball->spin_rate =
            bodies ? vec3_scale(vec3_sub(bodies[1].velocity, ball->spin), 1 / span) : vec3(0, 0, 0);
    }
    FOR_EACH_PART(part, cluster)
    {
        Contact *contact = contact_of(solver, part);
        contact->force = is_pressed && part->is_used
                             ? load_scale(solved_load(solver, part), 1 / span)
                             : (Load){ 0 };
        contact->is_held = contact->force.push > 0 || (part->is_track && is_pressed);
        contact->since = now;
        contact->until = span < whole ? now + span : INFINITY;
    }
    return !is_pressed || joints_start_forces(solver, &cluster->rows, now, span);
}

void cluster_solve(Solver *solver, uint32_t a, uint32_t b, double now)
{
    const Cluster *cluster = gather(solver, a, b, now, false);
    const Ball *first = ball_at(solver, 0);
    Island *island = island_of(solver, cluster->balls.items[first->inverse_mass > 0 ? 0 : 1]);
    end_forces(solver, now);
    island->is_crowded = !island_charge(island, 0, EVENT_EFFORT) || !take_impacts(solver, island) ||
                         !start_forces(solver, island, now);
    island->is_crowded |= solver->is_jammed && island->elastic_work > 3000.0 * island->size;
    if (island_is_spent(island)) {
        solver->is_jammed = true;
        warn_at(first->group->place,
                "elastic collisions come too thick to follow at t = %g, so some lose their energy; "
                "use a shorter dt, more room, or a bounce below 1",
                world_time(solver->world));
    }
    for (size_t i = 0; i < cluster->balls.count; i++) {
        Ball *ball = ball_at(solver, i);
        ball->version += ball->inverse_mass > 0;
        ball->is_changed |= cluster->parts.count > 0;
    }
    for (size_t i = 0; i < cluster->balls.count && !island->is_crowded; i++) {
        if (ball_at(solver, i)->inverse_mass > 0) {
            events_renew(solver, cluster->balls.items[i], now);
        }
    }
}

void cluster_close(Solver *solver, uint32_t a, uint32_t b)
{
    const Cluster *cluster = gather(solver, a, b, solver->to, true);
    end_forces(solver, solver->to);
    FOR_EACH_PART(part, cluster)
    {
        const Contact *contact = contact_of(solver, part);
        solver_keep_force(solver, candidate_of(solver, part), contact->meeting.normal,
                          contact->force);
    }
}

void clusters_close(Solver *solver)
{
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const Contact *contact = &solver->contacts.items[i];
        if (contact->is_held) {
            const Candidate *candidate = &solver->candidates.items[contact->candidate];
            cluster_close(solver, candidate->a, candidate->b);
        }
    }
    joints_close(solver);
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const Contact *contact = &solver->contacts.items[i];
        const Surface *surface = surface_of(solver, &solver->candidates.items[contact->candidate]);
        solver_tell_wall(solver, surface, contact->taken);
    }
}
