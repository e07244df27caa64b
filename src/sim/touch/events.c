/* Islands, and their events in time order. */
#include "sim/touch/solver.h"

#include "base/platform/interrupt.h"
#include "base/warning.h"

enum { MOST_PARTING_PASSES = 8, MANY_SEEN = 256, EVENTS_AT_ONCE = 16, BALLS_IN_CACHE = 2048 };
/* What had to be iterated mostly must be again, so unless it is tiny it is tried only now and then.
 */
enum { STEPS_BETWEEN_TRIES = 16 };

static inline Island *find_root(Island *islands, uint32_t index)
{
    while (islands[index].parent != index) {
        index = islands[index].parent = islands[islands[index].parent].parent;
    }
    return &islands[index];
}

static inline Island *unite(Island *islands, uint32_t a, uint32_t b)
{
    Island *first = find_root(islands, a), *second = find_root(islands, b);
    Island *root = first->size < second->size ? second : first,
           *child = root == first ? second : first;
    if (root != child) {
        child->parent = root->parent;
        root->size += child->size;
        root->lasting += child->lasting;
        root->iterated += child->iterated;
        root->lossy_work += child->lossy_work;
        root->elastic_work += child->elastic_work;
        root->is_crowded |= child->is_crowded;
    }
    return root;
}

Island *island_of(Solver *solver, uint32_t ball)
{
    return find_root(solver->islands.items, ball);
}

Island *islands_unite(Solver *solver, uint32_t a, uint32_t b)
{
    return unite(solver->islands.items, a, b);
}

static bool is_free(const Solver *solver, uint32_t ball)
{
    return ball != NONE && !solver->islands.items[ball].is_fixed;
}

static bool is_crowded(Solver *solver, const Candidate *candidate)
{
    return island_of(solver, is_free(solver, candidate->a) ? candidate->a : candidate->b)
        ->is_crowded;
}

/* Nothing passes through a ball that cannot move, so it joins no islands. */
void events_join(Solver *solver, size_t first)
{
    for (size_t i = first; i < solver->candidates.count; i++) {
        const Candidate *candidate = &solver->candidates.items[i];
        if (is_free(solver, candidate->a) && is_free(solver, candidate->b)) {
            Island *island = unite(solver->islands.items, candidate->a, candidate->b);
            island->lasting += candidate->last != NULL;
            island->iterated += candidate->was_iterated;
        }
    }
}

/* The last step's contacts tell at once what would prove too large. */
static void find_heaps(Solver *solver)
{
    bool tries_again = solver->world->steps % STEPS_BETWEEN_TRIES == 0;
    for (uint32_t i = 0; i < solver->balls.count; i++) {
        Island *island = &solver->islands.items[i];
        uint32_t strays = island->size / 64;
        island->is_crowded |=
            island->parent == i && (island->lasting > MOST_RESTING_CONTACTS + strays ||
                                    (!tries_again && island->iterated > FEW_CONTACTS + strays));
    }
    for (uint32_t i = 0; i < solver->balls.count; i++) {
        solver->islands.items[i].is_eventless = island_of(solver, i)->is_crowded;
    }
}

static void link_candidates(Solver *solver, size_t first)
{
    for (size_t i = first; i < solver->candidates.count; i++) {
        Candidate *candidate = &solver->candidates.items[i];
        const uint32_t ends[] = { candidate->a, candidate->b };
        if (solver->islands.items[ends[0]].is_eventless || is_crowded(solver, candidate) ||
            !SOLVER_PUSH(solver, &solver->linked, (uint32_t)i)) {
            continue;
        }
        for (int k = 0; k < 2; k++) {
            if (is_free(solver, ends[k])) {
                candidate->next[k] = solver->balls.items[ends[k]].first_candidate;
                solver->balls.items[ends[k]].first_candidate = (uint32_t)i;
            }
        }
    }
}

static void add_walls(Solver *solver, uint32_t index)
{
    const Ball *ball = &solver->balls.items[index];
    size_t count = walls_near(solver, ball->group, solver->bounds.items[ball->number], 0,
                              solver->near_walls.items);
    for (size_t i = 0; i < count; i++) {
        bool is_known = false;
        FOR_EACH_CANDIDATE(solver, known, index)
        {
            const Candidate *candidate = &solver->candidates.items[known];
            is_known |= candidate->b == NONE && candidate->surface == solver->near_walls.items[i];
        }
        if (!is_known) {
            SOLVER_PUSH(solver, &solver->candidates,
                        candidate_make(solver, index, NONE, solver->near_walls.items[i]));
        }
    }
}

static bool is_either_sunk(const Solver *solver, uint32_t a, uint32_t b)
{
    return b != NONE && (solver->islands.items[a].is_sunk || solver->islands.items[b].is_sunk);
}

static void add_partners(Solver *solver, uint32_t index)
{
    size_t seen = sweep_find_around(solver, &solver->balls.items[index]),
           known = solver->candidates.count;
    uint32_t search = ++solver->searches;
    if (solver->found.count > 0) {
        FOR_EACH_CANDIDATE(solver, each, index)
        {
            const Candidate *candidate = &solver->candidates.items[each];
            uint32_t other = candidate->a == index ? candidate->b : candidate->a;
            solver->islands.items[other == NONE ? index : other].search = search;
        }
    }
    for (size_t i = 0; i < solver->found.count && !island_of(solver, index)->is_crowded; i++) {
        uint32_t other = ball_take(solver, solver->found.items[i]);
        if (solver->islands.items[other].search != search &&
            !is_either_sunk(solver, index, other) &&
            SOLVER_PUSH(solver, &solver->candidates, candidate_make(solver, index, other, 0))) {
            events_join(solver, solver->candidates.count - 1);
        }
    }
    /* One that is very fast or very large looks at thousands, after each of its impacts. */
    if (seen > MANY_SEEN) {
        island_of(solver, index)->elastic_work +=
            (uint32_t)(seen / 2 + 16 * (solver->candidates.count - known));
    }
}

/* Grows a ball's bound around its present parabola, and lists what it may then meet. */
static void cover(Solver *solver, uint32_t index, bool looks_around)
{
    const Ball *ball = &solver->balls.items[index];
    Bound *bound = &solver->bounds.items[ball->number];
    double span = fmax(solver->to - ball->time, 0);
    Vec3 first = vec3_sub(ball->position, bound->center),
         last = vec3_add_scaled(first, ball->velocity, span);
    double travel = sqrt(fmax(vec3_dot(first, first), vec3_dot(last, last))) +
                    vec3_length(ball->acceleration) * span * span / 2;
    bool grows = bound->reach >= 0 && ball->radius + travel > bound->reach && isfinite(travel);
    if (!grows && !solver->is_dilute) {
        return;
    }
    bound->reach =
        grows ? ball->radius + (solver->is_dilute ? 1 + 1e-6 : 1.25) * travel : bound->reach;
    size_t known = solver->candidates.count;
    if (grows) {
        add_walls(solver, index);
    }
    sweep_grow(solver, ball);
    if (!island_of(solver, index)->is_crowded && !solver->islands.items[index].is_sunk &&
        looks_around) {
        add_partners(solver, index);
    }
    link_candidates(solver, known);
}

static bool comes_before(const DueEvent *a, const DueEvent *b)
{
    return (a->time < b->time) | ((a->time == b->time) & (a->candidate < b->candidate));
}

static DueEvent event_at(const Solver *solver, uint32_t index, double time)
{
    const Candidate *candidate = &solver->candidates.items[index];
    const Ball *b = other_ball(solver, candidate);
    return (
        DueEvent){ time, index, { solver->balls.items[candidate->a].version, b ? b->version : 0 } };
}

static void schedule(Solver *solver, uint32_t index, double time)
{
    DueEvent event = event_at(solver, index, time);
    if (time <= solver->to && SOLVER_PUSH(solver, &solver->queue, event)) {
        DueEvent *queue = solver->queue.items;
        size_t place = solver->queue.count - 1;
        for (; place > 0 && comes_before(&event, &queue[(place - 1) / 2]);
             place = (place - 1) / 2) {
            queue[place] = queue[(place - 1) / 2];
        }
        queue[place] = event;
    }
}

static DueEvent take_earliest(Solver *solver)
{
    DueEvent *queue = solver->queue.items, earliest = queue[0], last = queue[--solver->queue.count];
    size_t place = 0, count = solver->queue.count;
    for (size_t child = 1; child < count; place = child, child = 2 * place + 1) {
        child += (child + 1 < count) & comes_before(&queue[child + 1], &queue[child]);
        if (!comes_before(&queue[child], &last)) {
            break;
        }
        queue[place] = queue[child];
    }
    queue[place] = last;
    return earliest;
}

void events_renew(Solver *solver, uint32_t index, double now)
{
    cover(solver, index, true);
    FOR_EACH_CANDIDATE(solver, each, index)
    {
        const Candidate *candidate = &solver->candidates.items[each];
        const Contact *contact =
            candidate->contact != NONE ? &solver->contacts.items[candidate->contact] : NULL;
        if (candidate->is_ignored) {
            continue;
        }
        schedule(solver, each,
                 contact && contact->is_held ? contact->until
                                             : meeting_time(solver, candidate, now, false));
    }
}

void solver_add_jump(Solver *solver, uint32_t index, Jump jump)
{
    const Ball *ball = &solver->balls.items[index];
    if (ball->inverse_mass == 0 && jump.other == NONE) {
        return;
    }
    if (ball->group->watches.count > 0 || ball->group->step.is_observed ||
        ball->group->step.stages > 1 || solver->members.count > 1) {
        jump.ball = index;
        jump.time = ball->time;
        jump.position = ball->position;
        jump.outgoing = ball->velocity;
        SOLVER_PUSH(solver, &solver->jumps, jump);
    }
}

static void cross_seam(Solver *solver, const Candidate *candidate, double now)
{
    uint32_t index = candidate->a;
    Ball *ball = &solver->balls.items[index];
    const Surface *seam = surface_of(solver, candidate);
    Ball there = *ball;
    ball_advance(&there, now);
    Meeting meeting = meeting_of(solver, candidate, &there, NULL, now);
    if (meeting.gap <= tolerance_of(solver, candidate).gap &&
        parting_speed(&meeting, &there, NULL) < 0) {
        double period = fabs(vec3_dot(vec3_sub(seam->to, seam->from), seam->normal));
        size_t known = solver->candidates.count;
        *ball = there;
        walls_leap(solver, index, seam, vec3_scale(seam->normal, period));
        add_walls(solver, index);
        link_candidates(solver, known);
    }
    ball->version++;
    island_charge(island_of(solver, index), 0, EVENT_EFFORT);
    events_renew(solver, index, now);
}

static void note_move(Solver *solver, uint32_t index)
{
    Ball *ball = &solver->balls.items[index];
    if (ball->mark != solver->mark && SOLVER_PUSH(solver, &solver->moved, index)) {
        ball->mark = solver->mark;
    }
}

/* The newborn of a burst or a nozzle part soon, and nobody counts their impacts. */
static void warn_of_crush(const Solver *solver, const Ball *younger)
{
    enum { STEPS_TO_PART = 40 };
    double now = world_time(solver->world);
    double birth = store_get(&younger->group->store, FIELD_BIRTH, younger->slot);
    if (now - birth > STEPS_TO_PART * solver->world->dt && solver->world->grip.id == 0) {
        warn_at(younger->group->place,
                "at t = %g elastic particles are still deep in each other, so they miss their "
                "impacts; give them more room, or use fewer or smaller ones",
                now);
    }
}

/* Sunk ones that close in bounce once, now. Any others that are that deep are for a heap to part.
 */
static void leave_unparted(Solver *solver, const Candidate *candidate)
{
    Ball *a = &solver->balls.items[candidate->a], *b = other_ball(solver, candidate);
    if (!b || a->time != b->time || is_crowded(solver, candidate)) {
        return;
    }
    Meeting meeting = meeting_of(solver, candidate, a, b, solver->from);
    double parting = parting_speed(&meeting, a, b);
    if (is_sunk(solver, candidate, &meeting)) {
        warn_of_crush(solver, b);
        double push = -2 * fmin(parting, 0) / (a->inverse_mass + b->inverse_mass);
        apply_impulse(a, b, &meeting, (Load){ .push = push }, 1);
        const uint32_t ends[] = { candidate->a, candidate->b };
        for (int k = 0; k < 2; k++) {
            if (is_free(solver, ends[k])) {
                solver->balls.items[ends[k]].is_changed = solver->islands.items[ends[k]].is_sunk =
                    true;
                note_move(solver, ends[k]);
            }
        }
    } else if (meeting.gap < -(a->radius + b->radius) / 4) {
        island_of(solver, a->inverse_mass > 0 ? candidate->a : candidate->b)->is_crowded = true;
    }
}

/* Moves those that overlap apart, and gives them no speed. A deep crush takes several steps. */
static void part_overlaps(Solver *solver)
{
    uint32_t mark = solver->mark;
    bool has_moved = true;
    for (int pass = 0; has_moved && pass < MOST_PARTING_PASSES; pass++) {
        has_moved = false;
        for (size_t i = 0; i < solver->linked.count; i++) {
            const Candidate *candidate = &solver->candidates.items[solver->linked.items[i]];
            Ball *ends[] = { &solver->balls.items[candidate->a], other_ball(solver, candidate) };
            if (candidate->b == NONE ||
                (pass > 0 && ends[0]->mark != mark && ends[1]->mark != mark) ||
                is_crowded(solver, candidate) || ends[0]->time != ends[1]->time) {
                continue;
            }
            Vec3 apart = solver_between(solver, ends[0]->position, ends[1]->position);
            double reach = ends[0]->radius + ends[1]->radius;
            if (vec3_dot(apart, apart) >= reach * reach) {
                continue;
            }
            Meeting meeting = meeting_of(solver, candidate, ends[0], ends[1], solver->from);
            double share = meeting.gap / (ends[0]->inverse_mass + ends[1]->inverse_mass);
            /* Their sideways speed falls as they part, which keeps the angular momentum. Elastic
             * ones keep their energy instead. */
            Vec3 across =
                vec3_reject(vec3_sub(ends[0]->velocity, ends[1]->velocity), meeting.normal);
            across = material_of(solver, candidate).bounce < 1 ? across : vec3(0, 0, 0);
            for (int k = 0; k < 2 && meeting.gap < -tolerance_of(solver, candidate).gap; k++) {
                if (ends[k]->inverse_mass > 0) {
                    ends[k]->velocity =
                        vec3_add_scaled(ends[k]->velocity, across,
                                        (1 - 2 * k) * share * ends[k]->inverse_mass / reach);
                    walls_allow(
                        solver, ends[k],
                        vec3_scale(meeting.normal, (2 * k - 1) * share * ends[k]->inverse_mass), 0);
                    has_moved = ends[k]->is_changed = true;
                    note_move(solver, k ? candidate->b : candidate->a);
                }
            }
        }
    }
    for (size_t i = 0; has_moved && i < solver->linked.count; i++) {
        leave_unparted(solver, &solver->candidates.items[solver->linked.items[i]]);
    }
    for (size_t i = 0; i < solver->moved.count; i++) {
        walls_wrap(solver, solver->moved.items[i]);
        /* A crush takes several steps to part, and the next will search again. */
        cover(solver, solver->moved.items[i], !solver->is_crushed);
    }
}

static void meet_walls(Solver *solver)
{
    for (size_t block = 0; block < solver->traits.count; block++) {
        FOR_EACH_LANE (lane, solver->traits.items[block].near_wall) {
            uint32_t index = solver->ball_of.items[block * BLOCK_LANES + lane];
            if (is_free(solver, index)) {
                if (walls_confine(solver, index)) {
                    note_move(solver, index);
                }
                add_walls(solver, index);
            }
        }
    }
}

/* What has happened in a crowded island is undone. */
static void end_islands(Solver *solver, size_t first_jump)
{
    size_t kept = first_jump;
    for (size_t i = first_jump; i < solver->jumps.count; i++) {
        const Jump *jump = &solver->jumps.items[i];
        uint32_t index = is_free(solver, jump->ball) ? jump->ball : jump->other;
        if (solver->islands.items[index].is_eventless || !island_of(solver, index)->is_crowded) {
            solver->jumps.items[kept++] = *jump;
        }
    }
    solver->jumps.count = kept;
    for (size_t i = 0; i < solver->contacts.count; i++) {
        Contact *contact = &solver->contacts.items[i];
        if (is_crowded(solver, &solver->candidates.items[contact->candidate])) {
            contact->is_held = false;
            contact->taken = 0;
        }
    }
    for (uint32_t i = 0; i < solver->balls.count; i++) {
        Ball *ball = &solver->balls.items[i];
        Island *own = &solver->islands.items[i];
        solver->is_crowded |= own->is_crowded =
            own->is_eventless || island_of(solver, i)->is_crowded;
        if (own->is_crowded && !own->is_eventless && (ball->version > 0 || ball->is_changed)) {
            ball_reset(solver, i);
            walls_confine(solver, i);
        } else if (!own->is_crowded && !own->is_fixed) {
            ball_advance(ball, solver->to);
        }
    }
}

/* Events in time order lie all over the memory. Those of a batch wait for it together, in rounds
 * each of which needs the one before. */
static void prefetch_events(const Solver *solver, const DueEvent *events, size_t count)
{
    for (int round = 0; round < 4; round++) {
        for (size_t i = 0; i < count; i++) {
            const Candidate *candidate = &solver->candidates.items[events[i].candidate];
            if (round == 0) {
                __builtin_prefetch(candidate);
                continue;
            }
            const uint32_t ends[] = { candidate->a,
                                      candidate->b == NONE ? candidate->a : candidate->b };
            for (int k = 0; k < 2; k++) {
                const Ball *ball = &solver->balls.items[ends[k]];
                if (round == 1) {
                    memory_prefetch(ball, sizeof *ball);
                    __builtin_prefetch(&solver->islands.items[ends[k]]);
                } else if (round == 2) {
                    __builtin_prefetch(&solver->bounds.items[ball->number].center);
                    __builtin_prefetch(&solver->bounds.items[ball->number].reach);
                    __builtin_prefetch(
                        &solver->candidates
                             .items[ball->first_candidate == NONE ? 0 : ball->first_candidate]);
                }
            }
            if (round >= 2) {
                sweep_prefetch(solver, &solver->balls.items[ends[0]], &solver->balls.items[ends[1]],
                               round == 3);
            }
        }
    }
}

static void run_event(Solver *solver, DueEvent event)
{
    DueEvent now = event_at(solver, event.candidate, event.time);
    const Candidate *candidate = &solver->candidates.items[event.candidate];
    if (event.versions[0] != now.versions[0] || event.versions[1] != now.versions[1] ||
        is_crowded(solver, candidate)) {
        return;
    }
    if (candidate_is(solver, candidate, SURFACE_SEAM)) {
        cross_seam(solver, candidate, event.time);
    } else {
        cluster_solve(solver, candidate->a, candidate->b, event.time);
    }
}

static void run_queue(Solver *solver)
{
    DueEvent batch[EVENTS_AT_ONCE];
    size_t next = 0, count = 0;
    while ((next < count || solver->queue.count > 0) && !solver->has_failed &&
           !interrupt_should_cancel()) {
        if (next == count) {
            for (next = count = 0; count < EVENTS_AT_ONCE && solver->queue.count > 0; count++) {
                batch[count] = take_earliest(solver);
            }
            prefetch_events(solver, batch, solver->count > BALLS_IN_CACHE ? count : 0);
        }
        bool is_overtaken =
            solver->queue.count > 0 && comes_before(solver->queue.items, &batch[next]);
        run_event(solver, is_overtaken ? take_earliest(solver) : batch[next++]);
    }
}

void events_run(Solver *solver)
{
    size_t first_jump = solver->jumps.count;
    solver->queue.count = solver->linked.count = solver->moved.count = 0;
    solver->mark = 1;
    solver->searches = 0;
    solver->is_crowded = false;
    joints_begin_slice(solver);
    find_heaps(solver);
    meet_walls(solver);
    link_candidates(solver, 0);
    part_overlaps(solver);
    for (size_t i = 0; i < solver->linked.count; i++) {
        Candidate *candidate = &solver->candidates.items[solver->linked.items[i]];
        candidate->is_ignored =
            !candidate->last && is_either_sunk(solver, candidate->a, candidate->b);
        if (!candidate->is_ignored && !is_crowded(solver, candidate)) {
            schedule(solver, solver->linked.items[i],
                     candidate->last ? solver->from
                                     : meeting_time(solver, candidate, solver->from, true));
        }
    }
    joints_start(solver);
    run_queue(solver);
    end_islands(solver, first_jump);
}
