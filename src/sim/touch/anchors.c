/* A heap's contacts with walls, and with balls that cannot move. */
#include "sim/touch/heap.h"

#define FOR_EACH_ANCHOR(anchor, heap)            \
    for (Anchor *anchor = (heap)->anchors.items; \
         anchor != (heap)->anchors.items + (heap)->anchors.count; anchor++)

bool anchors_add(Heap *heap, uint32_t index)
{
    Solver *solver = heap->solver;
    const Candidate *candidate = &solver->candidates.items[index];
    bool is_first = heap->places.items[candidate->a] != NONE;
    uint32_t ball = is_first ? candidate->a : candidate->b;
    Task *task = &heap->tasks.items[heap->places.items[ball] / heap->chunk];
    return candidate_is(solver, candidate, SURFACE_SEAM) ||
           (SOLVER_PUSH(solver, &task->anchors, (uint32_t)heap->anchors.count) &&
            SOLVER_PUSH(solver, &heap->anchors,
                        (Anchor){ index, &solver->balls.items[ball], is_first ? 1 : -1,
                                  candidate_is(solver, candidate, SURFACE_TRACK),
                                  .material = material_of(solver, candidate) }));
}

static Meeting meet_anchor(const Heap *heap, const Anchor *anchor, double time)
{
    const Solver *solver = heap->solver;
    const Candidate *candidate = &solver->candidates.items[anchor->candidate];
    Ball free = *anchor->free;
    free.position = vec3_add(free.position, heap_shift_of(heap, &free));
    if (candidate->b == NONE) {
        return meeting_of(solver, candidate, &free, NULL, time);
    }
    Ball fixed = solver->balls.items[anchor->side > 0 ? candidate->b : candidate->a];
    fixed.position = vec3_add_scaled(fixed.position, fixed.velocity, time - fixed.time);
    Meeting meeting = meeting_of(solver, candidate, &free, &fixed, time);
    meeting.spin = fixed.spin;
    meeting.carried =
        vec3_add_scaled(fixed.velocity, vec3_cross(fixed.spin, meeting.normal), meeting.arms[1]);
    return meeting;
}

/* An anchor has the free ball for its first, and so its load is the candidate's times `side`. */
static Load facing(const Anchor *anchor, Load load, double factor)
{
    load = load_scale(load, anchor->side * factor);
    load.push *= anchor->side;
    return load;
}

void anchors_begin(Heap *heap)
{
    const Solver *solver = heap->solver;
    FOR_EACH_ANCHOR (anchor, heap) {
        const Candidate *candidate = &solver->candidates.items[anchor->candidate];
        anchor->meeting = meet_anchor(heap, anchor, solver->from);
        anchor->meeting.gap = fmax(anchor->meeting.gap, 0);
        anchor->impulse =
            facing(anchor, warm_force(candidate, anchor->free) ? last_load(candidate) : (Load){ 0 },
                   heap->substep);
        if (!candidate->last) {
            anchor->arrival = heap_find_arrival(solver, &anchor->meeting, anchor->free, NULL,
                                                anchor->material.bounce);
        }
    }
}

static void close_gap(Heap *heap, const Anchor *anchor, double gap)
{
    Quad *shift = &heap->pass.shifts[anchor->free->place];
    if ((gap < 0 || anchor->is_track) && !anchor->meeting.is_hidden) {
        Vec3 move = vec3_scale(anchor->meeting.normal, -gap);
        shift->x += move.x, shift->y += move.y, shift->z += move.z;
    }
}

/* First by the last tangent plane, since a thin wall has another side. */
void anchors_keep_out(Heap *heap, const Task *task, double time)
{
    for (size_t i = 0; i < task->anchors.count; i++) {
        Anchor *anchor = &heap->anchors.items[task->anchors.items[i]];
        heap_take_motion(heap, anchor->free);
        Vec3 moved = vec3_add_scaled(vec3_sub(heap_shift_of(heap, anchor->free), anchor->shift),
                                     anchor->meeting.carried, -heap->substep);
        close_gap(heap, anchor,
                  fmin(anchor->meeting.gap + vec3_dot(moved, anchor->meeting.normal), 0));
        anchor->meeting = meet_anchor(heap, anchor, time);
        close_gap(heap, anchor, anchor->meeting.gap);
        anchor->meeting.gap = anchor->is_track ? 0 : fmax(anchor->meeting.gap, 0);
        anchor->shift = heap_shift_of(heap, anchor->free);
    }
}

static Vec3 limited(Vec3 vector, double most)
{
    double squared = vec3_dot(vector, vector);
    return squared > most * most ? vec3_scale(vector, most / sqrt(squared)) : vector;
}

static void solve_anchor(const Heap *heap, Anchor *anchor)
{
    Ball *ball = anchor->free;
    const Meeting *meeting = &anchor->meeting;
    Load *load = &anchor->impulse, old = *load;
    double excess = parting_speed(meeting, ball, NULL) + meeting->gap * heap->pass.rate;
    load->push -= excess / ball->inverse_mass;
    load->push = (load->push < 0 && !anchor->is_track) || meeting->is_hidden ? 0 : load->push;
    if (anchor->material.rolling > 0 && ball->inverse_inertia > 0) {
        Vec3 torque = vec3_add_scaled(old.torque, vec3_sub(ball->spin, meeting->spin),
                                      -1 / ball->inverse_inertia);
        load->torque = limited(torque, anchor->material.rolling * fabs(load->push));
        ball->spin =
            vec3_add_scaled(ball->spin, vec3_sub(load->torque, old.torque), ball->inverse_inertia);
    }
    double arm = meeting->arms[0];
    Vec3 slip = vec3_add_scaled(vec3_sub(ball->velocity, meeting->carried),
                                vec3_cross(meeting->normal, ball->spin), arm);
    Vec3 friction = vec3_add_scaled(old.friction, slip,
                                    -1 / (ball->inverse_mass + arm * arm * ball->inverse_inertia));
    load->friction = limited(vec3_reject(friction, meeting->normal),
                             anchor->material.friction * fabs(load->push));
    apply_impulse(
        ball, NULL, meeting,
        (Load){ load->push - old.push, .friction = vec3_sub(load->friction, old.friction) }, 1);
}

void anchors_run(Heap *heap, const Task *task, HeapPassKind kind)
{
    for (size_t i = 0; i < task->anchors.count; i++) {
        Anchor *anchor = &heap->anchors.items[task->anchors.items[i]];
        heap_take_motion(heap, anchor->free);
        if (kind == HEAP_WARM_START) {
            apply_impulse(anchor->free, NULL, &anchor->meeting, anchor->impulse, 1);
        } else {
            solve_anchor(heap, anchor);
        }
        anchor->total += kind == HEAP_RELAX ? fabs(anchor->impulse.push) : 0;
        heap_put_motion(heap, anchor->free);
    }
}

static void end_anchor(Heap *heap, const Anchor *anchor)
{
    Solver *solver = heap->solver;
    const Candidate *candidate = &solver->candidates.items[anchor->candidate];
    const Surface *surface = surface_of(solver, candidate);
    solver_keep_force(solver, candidate, vec3_scale(anchor->meeting.normal, anchor->side),
                      facing(anchor, anchor->impulse, heap->pass.rate));
    solver_tell_wall(solver, surface, anchor->total);
    if (anchor->arrival.parting < 0 && anchor->total > 0) {
        bool is_first = anchor->side > 0;
        const uint32_t ends[] = { is_first ? candidate->a : candidate->b,
                                  is_first ? candidate->b : candidate->a };
        heap_end_arrival(solver, &anchor->arrival, &anchor->meeting, ends, anchor->total, surface);
    }
}

void anchors_end(Heap *heap)
{
    FOR_EACH_ANCHOR (anchor, heap) {
        end_anchor(heap, anchor);
    }
}
