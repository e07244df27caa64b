#include "sim/neighbors/list.h"

#include "sim/world.h"

enum {
    TASK_ENTRIES = CHUNKS_PER_TASK * LANE_GROUP,
    TASKS_PER_RUN = 8,
    /* For each target, on average. Longer lists would make memory grow as the square. */
    MOST_KEPT = 192,
    IDLE_STEPS = 64,
};

/* A list reaches farther than it need by more than rounding can amount to. */
#define REACH_SLACK (1 + 1e-6)
/* Ranges within this ratio share a list. */
#define SHARED_RANGES 1.25
/* What a search costs, in passes over its list. */
#define SEARCH_COST 1.5
/* As shares of the range. */
#define FIRST_SKIN 0.1
#define LEAST_SKIN 0.02

static void free_list(NeighborList *list)
{
    for (size_t i = 0; i < list->tasks.count; i++) {
        ARRAY_FREE(&list->tasks.items[i].rows);
    }
    ARRAY_FREE(&list->tasks);
    arena_free(&list->memory);
    memory_free(list);
}

void neighbors_free(Group *group, bool only_idle)
{
    Pairs *pairs = &group->pairs;
    for (size_t i = pairs->lists.count; i-- > 0;) {
        if (!only_idle || group->world->steps - pairs->lists.items[i]->step > IDLE_STEPS) {
            free_list(pairs->lists.items[i]);
            pairs->lists.items[i] = pairs->lists.items[--pairs->lists.count];
        }
    }
    if (!only_idle) {
        ARRAY_FREE(&pairs->lists);
    }
}

static NeighborList *choose_list(NeighborQuery query)
{
    Pairs *pairs = &query.own->group->pairs;
    for (size_t i = 0; i < pairs->lists.count; i++) {
        NeighborList *list = pairs->lists.items[i];
        if (list->source == query.other->group &&
            query.range <= list->greatest_range * SHARED_RANGES &&
            list->greatest_range <= query.range * SHARED_RANGES) {
            return list;
        }
    }
    /* A range that leaps about must not leave a list behind each time. */
    for (size_t i = 0; i < pairs->lists.count; i++) {
        if (query.own->group->world->steps - pairs->lists.items[i]->step > 1) {
            pairs->lists.items[i]->reach = pairs->lists.items[i]->greatest_range = 0;
            return pairs->lists.items[i];
        }
    }
    ARRAY_ADD(&pairs->lists, memory_new(1, sizeof(NeighborList)));
    return pairs->lists.items[pairs->lists.count - 1];
}

typedef struct {
    NeighborList *list;
    const NeighborSide *side;
    const Bodies *bodies;
    bool has_stayed;
} Following;

static void follow_run(void *context, size_t run, int worker)
{
    (void)worker;
    const Following *job = context;
    const NeighborList *list = job->list;
    size_t first = run * TASKS_PER_RUN * TASK_ENTRIES;
    size_t end = size_min(first + (size_t)TASKS_PER_RUN * TASK_ENTRIES, job->side->entries.count);
    if (job->has_stayed) {
        WIDE_CHOOSE(neighbor_loops)->carry(list, first, end);
        return;
    }
    NeighborTask *task = &list->tasks.items[run];
    task->living =
        WIDE_CHOOSE(neighbor_loops)->follow(list, job->side, job->bodies, first, end, &task->moved);
}

/* Brings the points up to date. Gives the longest way that an entry has come, which is infinite if
 * a particle has no entry. */
static double follow(NeighborList *list, NeighborSide *side, const Bodies *bodies)
{
    size_t runs = divide_up(side->entries.count, (size_t)TASKS_PER_RUN * TASK_ENTRIES), living = 0;
    bool are_wide = neighbors_are_wide(list);
    Following job = { list, side, bodies,
                      side->placing == bodies->placing && side->are_wide == are_wide };
    if (!job.has_stayed || (list->query.carried[0] && bodies == list->query.other)) {
        pool_run(bodies->group->world->pool, runs, follow_run, &job);
    }
    if (job.has_stayed) {
        return side->moved;
    }
    side->placing = bodies->placing;
    side->are_wide = are_wide;
    size_t width = are_wide ? 4 : 2;
    for (size_t i = 0; i < width * (1 + LANE_GROUP); i++) {
        side->points[width * side->entries.count + i] = NAN;
    }
    double moved = 0;
    for (size_t run = 0; run < runs; run++) {
        moved = fmax(moved, list->tasks.items[run].moved);
        living += list->tasks.items[run].living;
    }
    return side->moved = living == bodies->living ? sqrt(moved) : INFINITY;
}

/* How far a pair may have closed in since the list was made. */
static double follow_both(NeighborList *list)
{
    const NeighborQuery *query = &list->query;
    double moved = follow(list, &list->targets, query->own);
    return moved +
           (query->own == query->other ? moved : follow(list, &list->sources, query->other));
}

/* A skin s makes each pass (1 + s)^dimensions as long, and a search due after s / rate moves. */
static double choose_skin(const NeighborList *list, double range)
{
    if (list->reach == 0) {
        return FIRST_SKIN;
    }
    if (list->closed_in == INFINITY) {
        return list->moves > 2 ? FIRST_SKIN : 0;
    }
    double rate = list->closed_in / range / (double)size_max(list->moves, 1);
    double passes = fmax((double)list->passes / (double)size_max(list->moves, 1), 1);
    double skin = fmax(sqrt(SEARCH_COST * rate / passes / list->grid.dimensions), LEAST_SKIN);
    return skin > 2 * rate ? skin : 0;
}

/* The living, in birth order. */
static void list_living(const Bodies *bodies, int dimensions, GridEntries *points)
{
    size_t count = 0;
    bool is_dense = bodies->living == bodies->slots;
    for (; is_dense && count < bodies->slots; count++) {
        points->slots[count] = (uint32_t)count;
    }
    for (size_t slot = count; slot < bodies->slots; slot++) {
        points->slots[count] = (uint32_t)slot;
        count += bodies_is_live(bodies, slot);
    }
    for (int axis = 0; axis < dimensions; axis++) {
        const double *column = bodies->columns[position_field(axis)].copy.items;
        if (is_dense) {
            memcpy(points->position[axis], column, count * sizeof *column);
        }
        for (size_t i = 0; !is_dense && i < count; i++) {
            points->position[axis][i] = column[points->slots[i]];
        }
    }
}

/* The sources go first, and the grid is laid for them. */
static bool make_side(NeighborList *list, NeighborSide *side, const Bodies *bodies)
{
    World *world = bodies->group->world;
    ArenaMark mark = arena_mark(&world->step_memory);
    GridEntries points;
    bool has_memory =
        bodies->slots < INT32_MAX &&
        grid_take_entries(&points, bodies->living, world->dimensions, false, &world->step_memory);
    if (has_memory) {
        list_living(bodies, world->dimensions, &points);
        has_memory = side == &list->sources
                         ? grid_make(&list->grid, world, &points, list->search_reach, &list->memory,
                                     &side->entries)
                         : grid_sort(&list->grid, world, &points, &list->memory, &side->entries);
    }
    arena_release(&world->step_memory, mark);
    if (!has_memory) {
        return false;
    }
    side->slots = bodies->slots;
    side->placing = 0;
    side->points = scratch_take(&list->memory, bodies->living + 1, 4 * sizeof(double));
    return side->points != NULL;
}

static bool make(NeighborList *list, Period period)
{
    const NeighborQuery *query = &list->query;
    double range = query->is_fresh ? query->range : fmax(query->range, list->greatest_range);
    double reach = query->is_fresh ? range : range * (1 + choose_skin(list, range));
    list->reach = list->greatest_range = list->closed_in = 0;
    list->moves = list->passes = 0;
    query->own->group->world->searches++;
    list->source = query->other->group;
    list->grid = (Grid){ .dimensions = query->own->group->world->dimensions, .period = period };
    list->search_reach = reach * REACH_SLACK;
    arena_reset(&list->memory);
    size_t tasks = divide_up(size_max(query->own->living, query->other->living), TASK_ENTRIES);
    while (list->tasks.count < tasks) {
        if (!ARRAY_PUSH(&list->tasks, (NeighborTask){ 0 })) {
            return false;
        }
    }
    for (size_t i = 0; i < list->tasks.count; i++) {
        list->tasks.items[i].chunks = 0;
    }
    if (!make_side(list, &list->sources, query->other)) {
        return false;
    }
    list->targets = list->sources;
    if (query->own != query->other && !make_side(list, &list->targets, query->own)) {
        return false;
    }
    follow_both(list);
    list->reach = reach;
    return true;
}

NeighborList *neighbors_ready(NeighborQuery query)
{
    NeighborList *list = choose_list(query);
    Period period = period_of(query.own->group);
    list->query = query;
    list->step = query.own->group->world->steps;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is meant. */
    bool holds = memcmp(&period, &list->grid.period, sizeof period) == 0 && list->reach > 0 &&
                 !query.is_fresh && list->grid.dimensions == query.own->group->world->dimensions;
    if (holds) {
        double closed_in = follow_both(list);
        list->moves += closed_in != list->closed_in;
        list->passes++;
        list->closed_in = closed_in;
        holds = query.range + closed_in <= list->reach;
    }
    if (!holds && !make(list, period)) {
        return NULL;
    }
    list->greatest_range = fmax(list->greatest_range, query.range);
    return list;
}

static bool find_rows(NeighborList *list, NeighborChunk *chunk)
{
    const NeighborLoops *loops = WIDE_CHOOSE(neighbor_loops);
    NeighborTask *task = &list->tasks.items[chunk->task];
    size_t index = chunk->first / LANE_GROUP % CHUNKS_PER_TASK;
    size_t start = index > 0 && index <= task->chunks ? task->ends[index - 1] : 0;
    if (index < task->chunks) {
        chunk->rows = task->rows.items + start;
        chunk->row_count = (task->ends[index] - start) / LANE_GROUP;
        return true;
    }
    uint32_t *found[LANE_GROUP];
    const GridEntries *sources = &list->sources.entries;
    GridSearch search = { &list->grid,
                          list->query.own == list->query.other ? sources : &list->targets.entries,
                          sources, list->search_reach };
    chunk->row_count =
        WIDE_CHOOSE(grid_loops)->find_in_range(&search, chunk->first, &chunk->worker->arena, found);
    if (chunk->row_count == SIZE_MAX) {
        return false;
    }
    size_t size = chunk->row_count * LANE_GROUP, room = size + (size_t)4 * LANE_GROUP;
    bool is_kept = index == task->chunks && start + size <= (size_t)MOST_KEPT * TASK_ENTRIES &&
                   ARRAY_RESERVE(&task->rows, start + room);
    uint32_t *rows = is_kept ? task->rows.items + start
                             : scratch_take(&chunk->worker->arena, room, sizeof *rows);
    if (is_kept) {
        task->ends[task->chunks++] = (uint32_t)(start + size);
    }
    if (rows) {
        loops->interleave(found, chunk->row_count, rows);
    }
    chunk->rows = rows;
    return rows != NULL;
}

bool neighbors_visit(NeighborList *list, size_t task, Worker *worker, NeighborVisitor *visit,
                     void *context)
{
    NeighborChunk chunk = { list, worker, task, .first = task * TASK_ENTRIES };
    size_t end = size_min(chunk.first + TASK_ENTRIES, list->targets.entries.count);
    bool has_memory = true;
    for (; has_memory && chunk.first < end; chunk.first += LANE_GROUP) {
        ArenaMark mark = arena_mark(&worker->arena);
        has_memory = find_rows(list, &chunk);
        if (has_memory && chunk.row_count > 0) {
            visit(context, &chunk);
        }
        arena_release(&worker->arena, mark);
    }
    return has_memory;
}
