#include "sim/events/firings.h"

#include "sim/world.h"

#include <stdlib.h>

struct NotedFiring {
    NotedFiring *next;
    size_t lane;
    Firing firing;
};

void firings_note(Block *block, size_t lane, Event *event, Hit hit)
{
    NotedFiring *noted = block_allocate(block, sizeof *noted);
    if (noted) {
        hit.id = (uint64_t)block_id(block, lane);
        *noted = (NotedFiring){ block->progress.firings, lane, { event, block->group, hit } };
        block->progress.firings = noted;
    }
}

void firings_commit(const Block *block)
{
    Firings *firings = &block->group->world->firings;
    pthread_mutex_lock(&firings->lock);
    for (const NotedFiring *noted = block->progress.firings; noted; noted = noted->next) {
        if (block->live & lane_bit(noted->lane)) {
            firings->out_of_memory |= !ARRAY_PUSH(&firings->list, noted->firing);
        }
    }
    pthread_mutex_unlock(&firings->lock);
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

/* Two impacts in a corner may share an instant; their normals then decide. */
static int compare(const void *first, const void *second)
{
    const Firing *a = first, *b = second;
    int order = compare_numbers((double)a->event->rank, (double)b->event->rank);
    order = order ? order : compare_numbers((double)a->hit.id, (double)b->hit.id);
    order = order ? order : compare_numbers(a->hit.time, b->hit.time);
    for (int axis = 0; axis < 3; axis++) {
        order = order ? order : compare_numbers(a->hit.normal.axis[axis], b->hit.normal.axis[axis]);
        order =
            order ? order : compare_numbers(a->hit.velocity.axis[axis], b->hit.velocity.axis[axis]);
    }
    return order;
}

void firings_sort(World *world)
{
    if (world->firings.list.count < 2) {
        return;
    }
    /* Backward, so that an event that several groups share takes its first place. */
    size_t rank = UINT32_MAX;
    for (size_t i = world->groups.count; i-- > 0;) {
        const Group *group = world->groups.items[i];
        for (size_t k = group->watches.count; k-- > 0;) {
            group->watches.items[k].event->rank = rank--;
        }
    }
    qsort(world->firings.list.items, world->firings.list.count, sizeof(Firing), compare);
}
