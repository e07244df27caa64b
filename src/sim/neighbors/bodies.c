#include "sim/neighbors/bodies.h"

#include "base/random.h"
#include "sim/step/observe.h"
#include "sim/world.h"

#include <stdatomic.h>
#include <stddef.h>

enum { BLOCKS_PER_TASK = 128 };
enum { POSITIONS_CHANGED = 1, OTHERS_CHANGED = 2 };

typedef struct {
    Bodies *bodies;
    const Capture *capture;
    atomic_bool has_moved, has_changed;
} Job;

void *scratch_take(Arena *arena, size_t count, size_t size)
{
    /* An arena keeps each chunk that it has had, so sizes must not creep up step by step. */
    size_t bytes = size_max((count + LANE_GROUP) * size, CACHE_LINE);
    return arena_take(arena, (size_t)2 << (63 - __builtin_clzll(bytes - 1)));
}

bool numbers_clear(Numbers *numbers, size_t count)
{
    size_t padded = round_up(count + 1, LANE_GROUP);
    numbers->count = 0;
    if (!ARRAY_RESERVE(numbers, padded)) {
        return false;
    }
    memset(numbers->items, 0, padded * sizeof(double));
    numbers->count = count;
    return true;
}

Vec3 any_direction(uint64_t key, int dimensions)
{
    Vec3 direction = { 0 };
    for (int axis = 0; axis < dimensions; axis++) {
        direction.axis[axis] = random_unit(key, (uint64_t)axis) - 0.5;
    }
    return vec3_unit(direction);
}

/* Of a field that the step has changed, and that is shared or wanted at another time. */
__attribute__((noinline)) static unsigned
copy_lane_by_lane(const Job *job, const Block *block, Field field, ColumnCopy column, size_t count)
{
    double values[BLOCK_LANES] = { 0 };
    for (size_t lane = 0; lane < count; lane++) {
        Observation each = { block->group, .slot = block->first + lane, .field = field };
        values[lane] = job->capture->is_on_path
                           ? observe_field(&each, NULL, PHASE_ON_PATH, job->capture->time)
                           : block->values[field].at[0];
    }
    column.values = values;
    return block->loops->update_copies(&column, 1, count);
}

/* `block` is NULL between steps. */
static inline unsigned copy_block(const Job *job, const Block *block, size_t first)
{
    Bodies *bodies = job->bodies;
    const Column *stored = bodies->group->store.columns.items;
    uint64_t moved = block ? (uint64_t)block->changed & ((2U << FIELD_VZ) - 1) : 0;
    size_t count = size_min(bodies->slots - first, BLOCK_LANES);
    ColumnCopy columns[FIELD_STORED_LIMIT], *next = columns;
    unsigned changes = 0;
    for (size_t i = 0; i < bodies->array_count; i++) {
        Field field = bodies->list[i];
        *next =
            (ColumnCopy){ bodies->columns[field].copy.items + first, stored[field].values + first,
                          field <= FIELD_Z ? POSITIONS_CHANGED : OTHERS_CHANGED };
        if (field > FIELD_VZ || !(moved >> field & 1)) {
            next++;
        } else if (block->values[field].step && !job->capture->is_on_path) {
            next++->values = block->values[field].at;
        } else {
            changes |= copy_lane_by_lane(job, block, field, *next, count);
        }
    }
    return changes |
           bodies->group->world->loops->update_copies(columns, (size_t)(next - columns), count);
}

/* The blocks of a step lie all over the memory. */
static inline void prefetch_block(const Bodies *bodies, size_t first, size_t end)
{
    if (first + BLOCK_LANES >= end) {
        return;
    }
    const Block *block = group_pending_block(bodies->group, first);
    const Block *later = group_pending_block(bodies->group, first + BLOCK_LANES);
    if (block && later) {
        memory_prefetch(later, offsetof(Block, values[FIELD_VZ + 1]));
    }
    for (size_t i = 0; block && i < bodies->array_count; i++) {
        Field field = bodies->list[i];
        if (field <= FIELD_VZ && (block->changed & field_bit(field))) {
            memory_prefetch(block->values[field].at, BLOCK_LANES * sizeof(double));
        }
    }
}

static void copy_blocks(void *context, size_t task, int worker)
{
    (void)worker;
    Job *job = context;
    const Group *group = job->bodies->group;
    unsigned changes = 0;
    size_t span = (size_t)BLOCKS_PER_TASK * BLOCK_LANES;
    size_t end = size_min((task + 1) * span, job->bodies->slots);
    for (size_t first = task * span; first < end; first += BLOCK_LANES) {
        const Block *block = group_pending_block(group, first);
        if (block || !group->step.staged) {
            prefetch_block(job->bodies, first + BLOCK_LANES, end);
            changes |= copy_block(job, block, first);
        }
    }
    if (changes & POSITIONS_CHANGED) {
        atomic_store_explicit(&job->has_moved, true, memory_order_relaxed);
    }
    if (changes) {
        atomic_store_explicit(&job->has_changed, true, memory_order_relaxed);
    }
}

/* Gives each column the store's shape, and lists those with arrays first. */
__attribute__((noinline)) static bool reshape(Bodies *bodies)
{
    const Column *stored = bodies->group->store.columns.items;
    bodies->field_count = 0;
    for (int has_array = 1; has_array >= 0; has_array--) {
        bodies->array_count = bodies->field_count;
        FOR_EACH_LANE (field, bodies->fields) {
            if ((stored[field].values != NULL) == has_array) {
                bodies->list[bodies->field_count++] = (uint8_t)field;
            }
        }
    }
    for (size_t i = 0; i < bodies->field_count; i++) {
        BodyColumn *column = &bodies->columns[bodies->list[i]];
        column->step = i < bodies->array_count;
        size_t count = column->step ? bodies->slots : 1;
        if (!ARRAY_RESERVE(&column->copy, count + LANE_GROUP)) {
            return false;
        }
        memset(column->copy.items + count, 0, LANE_GROUP * sizeof(double));
        column->copy.count = count;
    }
    return true;
}

static bool has_store_shape(const Bodies *bodies)
{
    const Column *stored = bodies->group->store.columns.items;
    for (size_t i = 0; i < bodies->field_count; i++) {
        if ((stored[bodies->list[i]].values != NULL) != (i < bodies->array_count)) {
            return false;
        }
    }
    return true;
}

double bodies_time(Group *group)
{
    FOR_EACH_STAGED_BLOCK (block, group) {
        if (block->live) {
            return lane_value(block->time, lowest_lane(block->live));
        }
    }
    return world_time(group->world);
}

static bool copy_living(Bodies *bodies, bool *changed)
{
    Group *group = bodies->group;
    size_t blocks = divide_up(bodies->slots, BLOCK_LANES);
    if (!ARRAY_RESERVE(&bodies->live, blocks)) {
        return false;
    }
    bodies->living = 0;
    bodies->time = bodies_time(group);
    for (size_t index = 0; index < blocks; index++) {
        const Block *block = group_pending_block(group, index * BLOCK_LANES);
        LaneMask live = group->store.live[index] & (block                ? block->live
                                                    : group->step.staged ? 0
                                                                         : ~(LaneMask)0);
        *changed = *changed || bodies->live.items[index] != live;
        bodies->live.items[index] = live;
        bodies->living += count_lanes(live);
    }
    return true;
}

bool bodies_capture(Bodies *bodies, Group *group, Capture capture, bool *changed)
{
    FieldSet fields = capture.fields | field_bit(FIELD_X) | field_bit(FIELD_Y) | field_bit(FIELD_Z);
    size_t slots = group->step.staged ? group->step.slots : group->store.count;
    bool differs = bodies->group != group || bodies->fields != fields || bodies->slots != slots;
    bodies->group = group;
    bodies->fields = fields;
    bodies->slots = slots;
    differs = differs || !has_store_shape(bodies);
    if ((differs && !reshape(bodies)) || !copy_living(bodies, &differs)) {
        bodies_free(bodies);
        return false;
    }
    for (size_t i = bodies->array_count; i < bodies->field_count; i++) {
        double *copy = bodies->columns[bodies->list[i]].copy.items;
        double common = group->store.columns.items[bodies->list[i]].common.copies[0];
        differs = differs || double_bits(*copy) != double_bits(common);
        *copy = common;
    }
    Job job = { bodies, &capture, differs, differs };
    pool_run(group->world->pool, divide_up(slots, (size_t)BLOCKS_PER_TASK * BLOCK_LANES),
             copy_blocks, &job);
    if (atomic_load_explicit(&job.has_moved, memory_order_relaxed)) {
        bodies->placing = ++group->world->placings;
    }
    *changed |= atomic_load_explicit(&job.has_changed, memory_order_relaxed);
    return true;
}

bool bodies_capture_source(Bodies *bodies, Group *source, Group *target, FieldSet fields,
                           bool *changed)
{
    Capture capture = { .fields = fields };
    if (source->step.staged && source->step.stages == 1) {
        capture.time = bodies_time(target);
        capture.is_on_path = capture.time != bodies_time(source);
    }
    return bodies_capture(bodies, source, capture, changed);
}

void bodies_free(Bodies *bodies)
{
    ARRAY_FREE(&bodies->live);
    for (size_t field = 0; field < FIELD_STORED_LIMIT; field++) {
        ARRAY_FREE(&bodies->columns[field].copy);
    }
    bodies->group = NULL;
    bodies->slots = bodies->living = 0;
}
