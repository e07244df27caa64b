#include "sim/events/firings.h"

#include "sim/world.h"

#include <assert.h>
#include <stdlib.h>

enum { FEWEST_FOR_RADIX_SORT = 32 };

void firings_note(Block *block, size_t lane, Event *event, Hit hit, FiringKind kind)
{
    NotedFiring *noted = block_allocate(block, sizeof *noted);
    if (noted) {
        *noted = (NotedFiring){ block->progress.firings,
                                lane,
                                { event, block->group, block_slot(block, lane), hit, kind } };
        noted->firing.hit.id = (uint64_t)block_id(block, lane);
        block->progress.firings = noted;
    }
}

void firings_commit(const Block *block)
{
    Firings *firings = &block->group->world->firings;
    mutex_lock(&firings->lock);
    for (const NotedFiring *noted = block->progress.firings; noted; noted = noted->next) {
        if (block->live & lane_bit(noted->lane)) {
            firings->out_of_memory |= !ARRAY_PUSH(&firings->list, noted->firing);
        }
    }
    mutex_unlock(&firings->lock);
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

/* Two impacts in a corner may share an instant; their normals then decide. */
static int compare(const void *one, const void *other)
{
    const SortedFiring *first = one, *second = other;
    for (int key = 1; key >= 0; key--) {
        if (first->keys[key] != second->keys[key]) {
            return first->keys[key] < second->keys[key] ? -1 : 1;
        }
    }
    const Hit *a = &first->firing->hit, *b = &second->firing->hit;
    int order = compare_numbers(a->time, b->time);
    for (int axis = 0; axis < 3; axis++) {
        order = order ? order : compare_numbers(a->normal.axis[axis], b->normal.axis[axis]);
        order = order ? order : compare_numbers(a->velocity.axis[axis], b->velocity.axis[axis]);
    }
    return order;
}

static void sort_by_byte(const SortedFiring *from, SortedFiring *to, size_t count, int key,
                         int shift)
{
    size_t places[256] = { 0 }, total = 0;
    for (size_t i = 0; i < count; i++) {
        places[from[i].keys[key] >> shift & 255]++;
    }
    for (size_t byte = 0; byte < COUNT_OF(places); byte++) {
        size_t size = places[byte];
        places[byte] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++) {
        to[places[from[i].keys[key] >> shift & 255]++] = from[i];
    }
}

/* By the keys alone, skipping the bytes that all share. Gives the array that holds the result. */
static SortedFiring *radix_sort(SortedFiring *items, SortedFiring *spare, size_t count)
{
    for (int key = 0; key < 2; key++) {
        uint64_t differing = 0;
        for (size_t i = 1; i < count; i++) {
            differing |= items[i].keys[key] ^ items[0].keys[key];
        }
        for (int shift = 0; shift < 64; shift += 8) {
            if (differing >> shift & 255) {
                SortedFiring *from = items;
                sort_by_byte(from, spare, count, key, shift);
                items = spare, spare = from;
            }
        }
    }
    return items;
}

const SortedFiring *firings_sort(World *world)
{
    Firings *firings = &world->firings;
    size_t count = firings->list.count;
    assert(count > 0);
    if (!ARRAY_RESERVE(&firings->sorted, 2 * count)) {
        return NULL;
    }
    /* Backward, so that an event that several groups share takes its first place. */
    size_t rank = UINT32_MAX;
    for (size_t i = world->groups.count; i-- > 0;) {
        const Group *group = world->groups.items[i];
        for (size_t k = group->watches.count; k-- > 0;) {
            group->watches.items[k].event->rank = rank--;
        }
    }
    SortedFiring *items = firings->sorted.items;
    for (size_t i = 0; i < count; i++) {
        const Firing *firing = &firings->list.items[i];
        items[i] = (SortedFiring){ { firing->hit.id, firing->event->rank }, firing };
    }
    if (count < FEWEST_FOR_RADIX_SORT) {
        qsort(items, count, sizeof *items, compare);
        return items;
    }
    items = radix_sort(items, items + count, count);
    /* All that is then left to order is each particle's firings of one event. */
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && memcmp(items[end].keys, items[first].keys, sizeof items->keys) == 0) {
            end++;
        }
        if (end - first > 1) {
            qsort(items + first, end - first, sizeof *items, compare);
        }
    }
    return items;
}
