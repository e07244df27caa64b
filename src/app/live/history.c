#include "app/live/history.h"

enum {
    LEAST_SPACING = 60,
    SPACING_PER_GROUP = 20,
    MOST_CHECKPOINTS = 512,
    MOST_MARKS = 512,
    EDIT_WORTH = 1000
};

bool history_has_room(const RunHistory *history, const World *world)
{
    return state_bytes_of_world(world) <= history->limit;
}

/* Large states come further apart, since few are kept and each is slow to copy. So do those of
 * many groups, each of which takes far longer to describe than to step. */
bool history_is_due(const RunHistory *history, const World *world)
{
    if (history->checkpoints.count == 0) {
        return true;
    }
    const Checkpoint *first = history->checkpoints.items;
    uint64_t since = world->steps - first[history->checkpoints.count - 1].state.steps;
    if (since < LEAST_SPACING + SPACING_PER_GROUP * world->groups.count) {
        return false;
    }
    size_t fitting = size_min(history->limit / (state_bytes_of_world(world) + 1), MOST_CHECKPOINTS);
    return fitting > 1 && since >= (world->steps - first->state.steps) / (2 * fitting);
}

static void drop(RunHistory *history, size_t at)
{
    Checkpoint *items = history->checkpoints.items;
    state_free(&items[at].state);
    memmove(items + at, items + at + 1, (--history->checkpoints.count - at) * sizeof *items);
}

/* The one whose loss leaves the smallest gap. The first and the last go only if they must. */
static size_t least_missed(const RunHistory *history)
{
    const Checkpoint *items = history->checkpoints.items;
    size_t chosen = 0;
    double least = INFINITY;
    for (size_t i = 1; i + 1 < history->checkpoints.count; i++) {
        double loss = (double)(items[i + 1].state.steps - items[i - 1].state.steps) *
                      (items[i].follows_edit ? EDIT_WORTH : 1);
        if (loss < least) {
            least = loss;
            chosen = i;
        }
    }
    return chosen;
}

void history_add(RunHistory *history, Checkpoint checkpoint)
{
    checkpoint.bytes = state_bytes(&checkpoint.state);
    size_t at = 0, bytes = checkpoint.bytes;
    while (at < history->checkpoints.count &&
           history->checkpoints.items[at].state.steps < checkpoint.state.steps) {
        at++;
    }
    if (at < history->checkpoints.count &&
        history->checkpoints.items[at].state.steps == checkpoint.state.steps) {
        checkpoint.follows_edit |= history->checkpoints.items[at].follows_edit;
        drop(history, at);
    }
    if (!ARRAY_RESERVE(&history->checkpoints, history->checkpoints.count + 1)) {
        state_free(&checkpoint.state);
        return;
    }
    Checkpoint *items = history->checkpoints.items;
    for (size_t i = 0; i < history->checkpoints.count; i++) {
        bytes += items[i].bytes;
    }
    memmove(items + at + 1, items + at, (history->checkpoints.count++ - at) * sizeof *items);
    items[at] = checkpoint;
    while (bytes > history->limit || history->checkpoints.count > MOST_CHECKPOINTS) {
        size_t victim = least_missed(history);
        bytes -= items[victim].bytes;
        if (victim + 1 < history->checkpoints.count) {
            items[victim + 1].follows_edit |= items[victim].follows_edit;
        }
        drop(history, victim);
    }
}

const Checkpoint *history_find(const RunHistory *history, double time)
{
    for (size_t i = history->checkpoints.count; i-- > 0;) {
        if (state_time(&history->checkpoints.items[i].state) <= time) {
            return &history->checkpoints.items[i];
        }
    }
    return NULL;
}

void history_add_mark(RunHistory *history, double time, const char *name)
{
    TimelineMark *marks = history->marks.items;
    if (history->marks.count == MOST_MARKS) {
        history->mark_spacing = (marks[MOST_MARKS - 1].time - marks[0].time) * 2 / MOST_MARKS;
        size_t kept = 1;
        for (size_t i = 1; i < MOST_MARKS && kept < MOST_MARKS * 3 / 4; i++) {
            if (marks[i].time - marks[kept - 1].time > history->mark_spacing) {
                marks[kept++] = marks[i];
            }
        }
        history->marks.count = kept;
    }
    size_t count = history->marks.count;
    if ((count == 0 || time > marks[count - 1].time + history->mark_spacing) &&
        ARRAY_PUSH(&history->marks, (TimelineMark){ .time = time })) {
        TimelineMark *mark = &history->marks.items[count];
        snprintf(mark->name, sizeof mark->name, "%.*s", (int)sizeof mark->name - 1, name);
    }
}

void history_forget_after(RunHistory *history, double time)
{
    while (history->checkpoints.count > 0 &&
           state_time(&history->checkpoints.items[history->checkpoints.count - 1].state) > time) {
        drop(history, history->checkpoints.count - 1);
    }
    while (history->marks.count > 0 && history->marks.items[history->marks.count - 1].time > time) {
        history->marks.count--;
    }
    history->end = time;
}

void history_clear(RunHistory *history)
{
    history_forget_after(history, -INFINITY);
    ARRAY_FREE(&history->checkpoints);
    ARRAY_FREE(&history->marks);
    history->end = history->mark_spacing = 0;
}
