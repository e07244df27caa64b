/* A heap's contacts between free balls: from candidates to batches, and from those to forces. */
#include "sim/touch/heap.h"

enum { COLORS = 64, SAMPLES = 1024, FORCES_AHEAD = 24, BATCHES_AHEAD = 4, MOST_PREFETCHED = 512 };

static inline Pairing pairing_of(const Heap *heap, uint32_t index)
{
    const Candidate *candidate = &heap->solver->candidates.items[index];
    const uint32_t *places = heap->places.items;
    return (Pairing){
        index, { places[candidate->a], candidate->b == NONE ? NONE : places[candidate->b] }
    };
}

static inline bool is_paired(Pairing pairing)
{
    return pairing.places[0] != NONE && pairing.places[1] != NONE;
}

static inline size_t task_of(Pairing pairing, int shift, size_t chunks)
{
    size_t a = pairing.places[0] >> shift, b = pairing.places[1] >> shift;
    return a - b + 1 <= 2 ? size_min(a, b) : chunks;
}

/* Chunks grow until few contacts reach beyond the next one. Gives the logarithm of their size. */
static int choose_chunks(Heap *heap)
{
    size_t count = heap->solver->candidates.count, far, total;
    int shift = __builtin_ctz(LEAST_CHUNK) - 1;
    do {
        heap->chunk = (size_t)1 << ++shift;
        heap->chunks = divide_up(heap->balls.count, heap->chunk);
        far = total = 0;
        for (size_t i = 0; i < count; i += count / SAMPLES + 1) {
            Pairing pairing = pairing_of(heap, (uint32_t)i);
            total += is_paired(pairing);
            far += is_paired(pairing) && task_of(pairing, shift, heap->chunks) == heap->chunks;
        }
    } while (far > total / 8);
    return shift;
}

bool batches_sort(Heap *heap)
{
    Solver *solver = heap->solver;
    int shift = choose_chunks(heap);
    size_t chunks = heap->chunks;
    uint32_t count = (uint32_t)solver->candidates.count, total = 0;
    while (heap->tasks.count <= chunks) {
        ARRAY_ADD(&heap->tasks, (Task){ 0 });
    }
    Task *tasks = heap->tasks.items;
    for (size_t i = 0; i <= chunks; i++) {
        tasks[i].end = 0;
        tasks[i].anchors.count = 0;
    }
    heap->anchors.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Pairing pairing = pairing_of(heap, i);
        if (is_paired(pairing)) {
            tasks[task_of(pairing, shift, chunks)].end++;
        } else if ((pairing.places[0] & pairing.places[1]) != NONE && !anchors_add(heap, i)) {
            return false;
        }
    }
    for (size_t i = 0; i <= chunks; i++) {
        tasks[i].first = total, total += tasks[i].end, tasks[i].end = tasks[i].first;
    }
    if (!SOLVER_RESIZE(solver, &heap->pairings, total)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        Pairing pairing = pairing_of(heap, i);
        if (is_paired(pairing)) {
            heap->pairings.items[tasks[task_of(pairing, shift, chunks)].end++] = pairing;
        }
    }
    return true;
}

__attribute__((always_inline)) static inline void fill_lane(const HeapPass *pass, Task *task,
                                                            uint32_t place, Pairing pairing,
                                                            const ContactForce *last,
                                                            const Material *material)
{
    static const ContactForce none[1];
    const ContactForce *const forces[] = { none, last };
    Batch *batch = &task->batches[place / BATCH_LANES];
    uint32_t lane = place % BATCH_LANES;
    last = forces[last != NULL];
    batch->candidates[lane] = pairing.candidate;
    batch->balls[0][lane] = pairing.places[0];
    batch->balls[1][lane] = pairing.places[1];
    batch->friction[lane] = material->friction;
    batch->push[lane] = last->push;
    const Vec3 *friction = material->friction > 0 ? &last->friction : &none->friction;
    const Vec3 *torque = material->rolling > 0 ? &last->torque : &none->torque;
    if (pass->dimensions == 2) {
        batch->rub[0][lane] = last->normal.x * friction->y - last->normal.y * friction->x;
    }
    for (int axis = 0; pass->dimensions == 3 && axis < 3; axis++) {
        batch->rub[axis][lane] = friction->axis[axis];
    }
    if (pass->has_rolling) {
        batch->rolling[lane] = material->rolling;
        for (int axis = 0; axis < (pass->dimensions == 3 ? 3 : 1); axis++) {
            batch->twist[axis][lane] = torque->axis[pass->dimensions == 3 ? axis : 2];
        }
    }
}

/* Empties a batch from this lane on, and gives the place after it. */
static uint32_t clear_rest(const Heap *heap, Task *task, uint32_t place)
{
    uint32_t spare = (uint32_t)(heap->balls.count + (size_t)(task - heap->tasks.items));
    for (; place % BATCH_LANES > 0; place++) {
        fill_lane(&heap->pass, task, place, (Pairing){ NONE, { spare, spare } }, NULL,
                  &(Material){ 0 });
    }
    return place;
}

/* Greedy colouring. A contact that finds no colour gets a batch of its own, or in a crush is left
 * out. `places` gets the first lane of each colour. */
static void color_pairings(const Heap *heap, Task *task, uint32_t places[COLORS + 1])
{
    size_t number = (size_t)(task - heap->tasks.items), count = task->end - task->first;
    size_t first = number < heap->chunks ? number * heap->chunk : 0;
    size_t end = number < heap->chunks ? size_min(first + 2 * heap->chunk, heap->balls.count)
                                       : heap->balls.count;
    uint64_t *taken = heap->colors.items;
    uint8_t *colors = task->colors.items;
    uint32_t uncolored = heap->solver->is_crushed ? 0 : BATCH_LANES;
    const Pairing *pairings = heap->pairings.items + task->first;
    memset(taken + first, 0, (end - first) * sizeof *taken);
    for (size_t i = 0; i < count; i++) {
        uint64_t *a = &taken[pairings[i].places[0]], *b = &taken[pairings[i].places[1]];
        uint64_t open = ~(*a | *b);
        size_t color = open ? (size_t)__builtin_ctzll(open) : COLORS;
        places[color] += open ? 1 : uncolored;
        *a |= open & -open, *b |= open & -open;
        colors[i] = (uint8_t)color;
    }
    for (size_t color = 0; color <= COLORS; color++) {
        size_t batches = divide_up(places[color], BATCH_LANES);
        places[color] = (uint32_t)task->count * BATCH_LANES;
        task->count += batches;
    }
}

static void fill_batches(const Heap *heap, Task *task, uint32_t places[COLORS + 1])
{
    const Solver *solver = heap->solver;
    const HeapPass pass = heap->pass;
    const Pairing *pairings = heap->pairings.items + task->first;
    const Candidate *candidates = solver->candidates.items;
    bool is_common = solver->members.count == 1 && !pass.has_rolling &&
                     solver->members.items[0].group->motion == MOTION_DYNAMIC;
    Material material = material_of(solver, &candidates[pairings[0].candidate]);
    for (const Batch *batch = task->batches;
         batch < task->batches + size_min(task->count, MOST_PREFETCHED); batch++) {
        __builtin_prefetch(batch);
        prefetch_batch(&pass, batch, pass.dimensions, true);
    }
    for (size_t i = 0, count = task->end - task->first; i < count; i++) {
        const Candidate *candidate = &candidates[pairings[i].candidate];
        const ContactForce *last = candidate->last;
        const char *ahead =
            (const char *)candidates[pairings[size_min(i + FORCES_AHEAD, count - 1)].candidate]
                .last;
        __builtin_prefetch(ahead + offsetof(ContactForce, push));
        __builtin_prefetch(ahead + offsetof(ContactForce, torque));
        if (!is_common) {
            material = material_of(solver, candidate);
            last = warm_force(candidate, &solver->balls.items[candidate->a]);
        }
        uint32_t *place = &places[task->colors.items[i]];
        if (place == &places[COLORS] && solver->is_crushed) {
            continue;
        }
        fill_lane(&pass, task, (*place)++, pairings[i], last, &material);
        if (place == &places[COLORS]) {
            *place = clear_rest(heap, task, *place);
        }
    }
    for (size_t color = 0; color < COLORS; color++) {
        clear_rest(heap, task, places[color]);
    }
}

/* For a lane whose two may be about to strike each other, or lie at one point. */
static void look_closer(const Solver *solver, Task *task, Batch *batch, uint32_t lane)
{
    const Candidate *candidate = &solver->candidates.items[batch->candidates[lane]];
    const Ball *a = &solver->balls.items[candidate->a], *b = &solver->balls.items[candidate->b];
    Meeting meeting = meeting_of(solver, candidate, a, b, solver->from);
    if (!candidate->last) {
        Arrival arrival =
            heap_find_arrival(solver, &meeting, a, b, material_of(solver, candidate).bounce);
        arrival.candidate = batch->candidates[lane];
        arrival.lane = (uint32_t)(batch - task->batches) * BATCH_LANES + lane;
        task->has_failed |= arrival.parting < 0 && !ARRAY_PUSH(&task->arrivals, arrival);
    }
    for (int axis = 0; meeting.arms[0] + meeting.arms[1] == 0 && axis < solver->dimensions;
         axis++) {
        batch->apart[axis][lane] = meeting.normal.axis[axis] * 1e-6 * batch->reach[lane];
    }
}

void batches_make(Heap *heap, Task *task)
{
    size_t count = task->end - task->first;
    task->count = task->arrivals.count = 0;
    task->strain = (Strain){ 0 };
    task->has_failed = !ARRAY_RESERVE(&task->colors, count) ||
                       !ARRAY_RESERVE(&task->kept, heap->solver->members.count);
    if (count == 0 || task->has_failed) {
        return;
    }
    uint32_t places[COLORS + 1] = { 0 };
    color_pairings(heap, task, places);
    if (task->count > task->capacity) {
        memory_free(task->batches);
        task->batches = memory_aligned(task->count + task->count / 4, sizeof(Batch));
        task->capacity = task->batches ? task->count + task->count / 4 : 0;
    }
    if (!task->batches) {
        task->has_failed = true;
        return;
    }
    fill_batches(heap, task, places);
    WIDE_CHOOSE(heap_loops)->open(&heap->pass, task->batches, task->count, &task->strain);
    for (Batch *batch = task->batches; batch < task->batches + task->count; batch++) {
        for (unsigned lanes = batch->marked; lanes; lanes &= lanes - 1) {
            look_closer(heap->solver, task, batch, (uint32_t)__builtin_ctz(lanes));
        }
    }
    WIDE_CHOOSE(heap_loops)->run(&heap->pass, HEAP_WARM_START, task->batches, task->count);
}

void batches_scale_impulses(const Heap *heap, Task *task, double factor)
{
    int parts = heap->solver->dimensions == 3 ? 3 : 1;
    for (Batch *batch = task->batches; batch != task->batches + task->count; batch++) {
        for (int lane = 0; lane < BATCH_LANES; lane++) {
            batch->push[lane] *= factor;
        }
        for (int axis = 0; axis < parts; axis++) {
            for (int lane = 0; lane < BATCH_LANES; lane++) {
                batch->rub[axis][lane] *= factor;
            }
            for (int lane = 0; heap->pass.has_rolling && lane < BATCH_LANES; lane++) {
                batch->twist[axis][lane] *= factor;
            }
        }
    }
}

static Vec3 lane_vector(const BatchValues *values, size_t lane, int count)
{
    return vec3(values[0][lane], count > 1 ? values[1][lane] : 0, count > 2 ? values[2][lane] : 0);
}

static const Ball *ball_at(const Heap *heap, uint32_t place)
{
    return &heap->solver->balls.items[heap->balls.items[place]];
}

static void count_forces(void *context, size_t index, int worker)
{
    (void)worker;
    const Heap *heap = context;
    const Solver *solver = heap->solver;
    Task *task = &heap->tasks.items[index];
    memset(task->kept.items, 0, solver->members.count * sizeof(uint32_t));
    size_t total = 0;
    for (Batch *batch = task->batches; batch != task->batches + task->count; batch++) {
        unsigned marked = 0;
#pragma GCC unroll 8
        for (unsigned lane = 0; lane < BATCH_LANES; lane++) {
            marked |= (unsigned)(batch->push[lane] > 0) << lane;
            total += batch->push[lane] > 0;
        }
        for (batch->marked = marked; solver->members.count > 1 && marked; marked &= marked - 1) {
            task->kept.items[ball_at(heap, batch->balls[0][__builtin_ctz(marked)])->member -
                             solver->members.items]++;
        }
    }
    task->kept.items[0] = solver->members.count > 1 ? task->kept.items[0] : (uint32_t)total;
}

void batches_count_forces(Heap *heap)
{
    Solver *solver = heap->solver;
    pool_run(solver->world->pool, heap->chunks + 1, count_forces, heap);
    for (size_t member = 0; member < solver->members.count; member++) {
        ContactForces *forces = &solver->members.items[member].forces;
        size_t total = forces->count;
        for (size_t i = 0; i <= heap->chunks; i++) {
            uint32_t *kept = &heap->tasks.items[i].kept.items[member], count = *kept;
            *kept = (uint32_t)total;
            total += count;
        }
        SOLVER_RESIZE(solver, forces, total);
    }
}

static inline void write_force(const HeapPass *pass, const Batch *batch, size_t lane,
                               ContactForce *force)
{
    double rate = pass->rate, rub = batch->rub[0][lane] * rate;
    bool is_flat = pass->dimensions == 2;
    Vec3 normal = lane_vector(batch->normal, lane, pass->dimensions), torque = { 0 };
    Vec3 friction = is_flat ? vec3(-normal.y * rub, normal.x * rub, 0)
                            : vec3_scale(lane_vector(batch->rub, lane, 3), rate);
    if (pass->has_rolling) {
        torque = vec3_scale(
            is_flat ? vec3(0, 0, batch->twist[0][lane]) : lane_vector(batch->twist, lane, 3), rate);
    }
    force->is_iterated = true;
    force->push = batch->push[lane] * rate;
    force->normal = normal;
    force->friction = friction;
    force->torque = torque;
    if (!isfinite(force->push + vec3_extent(friction) + vec3_extent(torque))) {
        *force = (ContactForce){ 0 };
    }
}

void batches_keep_forces(const Heap *heap, Task *task)
{
    const HeapPass pass = heap->pass;
    const Member *members = heap->solver->members.items;
    for (const Batch *batch = task->batches; batch != task->batches + task->count; batch++) {
        if (batch + BATCHES_AHEAD < task->batches + task->count) {
            const Batch *ahead = batch + BATCHES_AHEAD;
            memory_prefetch(ahead, offsetof(Batch, gap));
            memory_prefetch(ahead->push, sizeof ahead->push);
            memory_prefetch(ahead->normal, offsetof(Batch, apart) - offsetof(Batch, normal));
        }
        for (unsigned lanes = batch->marked; lanes; lanes &= lanes - 1) {
            size_t lane = (size_t)__builtin_ctz(lanes);
            const Ball *ball = ball_at(heap, batch->balls[0][lane]);
            ContactForce *force =
                &ball->member->forces.items[task->kept.items[ball->member - members]++];
            force->particle = ball->id;
            force->other = ball_at(heap, batch->balls[1][lane])->id;
            force->slot = ball->slot;
            write_force(&pass, batch, lane, force);
        }
    }
}

void batches_end_arrivals(const Heap *heap, const Task *task)
{
    Solver *solver = heap->solver;
    for (size_t i = 0; i < task->arrivals.count; i++) {
        const Arrival *arrival = &task->arrivals.items[i];
        const Candidate *candidate = &solver->candidates.items[arrival->candidate];
        const Batch *batch = &task->batches[arrival->lane / BATCH_LANES];
        size_t lane = arrival->lane % BATCH_LANES;
        if (batch->total[lane] > 0) {
            Meeting meeting = { .normal = lane_vector(batch->normal, lane, solver->dimensions) };
            heap_end_arrival(solver, arrival, &meeting, (uint32_t[]){ candidate->a, candidate->b },
                             batch->total[lane], NULL);
        }
    }
}
