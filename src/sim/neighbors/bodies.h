/* A copy of some fields of a whole group, as they stand at one moment of a step or between steps.
 *
 * Sums over pairs read this while the blocks move on. It also notices when nothing has changed
 * since the last copy, which is how Verlet's last force becomes the next step's first. Of a group
 * that is staged in part, it has only that part. */
#pragma once

#include "base/vec3.h"
#include "sim/store/block.h"

typedef ARRAY(double) Numbers;

typedef struct {
    Numbers copy; /* by slot, and then LANE_GROUP zeros; one number if all share it */
    size_t step;  /* 1, or 0 if all share it */
} BodyColumn;

/* All zeros is an empty one. */
typedef struct Bodies {
    Group *group;
    FieldSet fields;
    size_t slots, living;
    double time;
    uint64_t placing; /* two copies that have the same have the same positions; never 0 */
    ARRAY(LaneMask) live;
    uint8_t list[FIELD_STORED_LIMIT]; /* of the fields; those with arrays come first */
    size_t field_count, array_count;
    BodyColumn columns[FIELD_STORED_LIMIT];
} Bodies;

typedef struct {
    FieldSet fields; /* beside the position */
    /* The group has flown its whole step in one stage, and is wanted as it was at this time. */
    bool is_on_path;
    double time;
} Capture;

/* Sets `changed` if the copy differs from the last. False when out of memory. */
bool bodies_capture(Bodies *bodies, Group *group, Capture capture, bool *changed);
/* The same for a group that acts on another, at that one's instant. */
bool bodies_capture_source(Bodies *bodies, Group *source, Group *target, FieldSet fields,
                           bool *changed);
void bodies_free(Bodies *bodies);
/* The time at which the group's oldest particle stands. */
double bodies_time(Group *group);

/* Working memory for one sum, with room for a vector to overrun it. NULL when out of memory. */
void *scratch_take(Arena *arena, size_t count, size_t size);
/* Makes it this many zeros, padded to whole groups of lanes. */
bool numbers_clear(Numbers *numbers, size_t count);

#define VELOCITY_FIELDS (field_bit(FIELD_VX) | field_bit(FIELD_VY) | field_bit(FIELD_VZ))

/* A direction that follows from a key, for particles whose positions give none. */
Vec3 any_direction(uint64_t key, int dimensions);

static inline bool bodies_is_live(const Bodies *bodies, size_t slot)
{
    return slot < bodies->slots &&
           (bodies->living == bodies->slots ||
            (bodies->live.items[slot / BLOCK_LANES] >> slot % BLOCK_LANES) & 1);
}

/* The first living slot from this one on; `slots` if there is none. */
static inline size_t bodies_next(const Bodies *bodies, size_t slot)
{
    while (slot < bodies->slots && !bodies_is_live(bodies, slot)) {
        slot++;
    }
    return slot;
}

static inline double bodies_get(const Bodies *bodies, Field field, size_t slot)
{
    const BodyColumn *column = &bodies->columns[field];
    return column->copy.items[slot * column->step];
}

static inline Vec3 bodies_vector(const Bodies *bodies, Field first, size_t slot)
{
    return vec3(bodies_get(bodies, first, slot), bodies_get(bodies, first + 1, slot),
                bodies_get(bodies, first + 2, slot));
}
