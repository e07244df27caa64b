/* The particles of one group, as one column for each field.
 *
 * Slots are in id order, which is birth order. Death only clears a bit; slots move in
 * store_compact alone. Appending may move the columns, so hold no pointer across it. */
#pragma once

#include "base/platform/pool.h"
#include "kernel/vm/lanes.h"
#include "sim/store/field.h"

#define NO_SLOT SIZE_MAX
#define LIFESPAN_FIELDS (field_bit(FIELD_BIRTH) | field_bit(FIELD_LIFETIME))
/* Begins the name of a column that the engine keeps for itself. */
#define HIDDEN_FIELD_MARK '@'
/* Begins the name of a hidden column that is no part of a state, since it lasts for one step. */
#define SCRATCH_FIELD_MARK "@@"

/* A field that is the same for all particles has no array. */
typedef struct {
    double *values;
    Shared common;
    char *name;     /* of an own field */
    double initial; /* the same: what particles that are older than the field hold */
} Column;

typedef struct {
    ARRAY(Column) columns;
    size_t count; /* of slots, living or dead */
    size_t living;
    size_t capacity;  /* a multiple of BLOCK_LANES */
    uint64_t moves;   /* rises when positions or slots change, other than by a step or a birth */
    LaneMask *live;   /* one for each block */
    LaneMask *doomed; /* those that die when this step ends */
    /* For some first blocks: a time before which none dies of age, or NaN until it is asked for. */
    ARRAY(double) expiries;
} Store;

bool store_init(Store *store, int dimensions);
void store_free(Store *store);
bool store_add_field(Store *store, const char *name, double value);
/* An own field by its name; FIELD_END if there is none. */
Field store_find_field(const Store *store, const char *name);

/* Adds living slots with rising ids. The caller then sets every other field that has an array. */
bool store_append(Store *store, size_t count, uint64_t first_id);
/* Takes back the newest slots, which must be alive. */
void store_retract(Store *store, size_t count);

/* Gives the field an array of its own. NULL when out of memory. */
double *store_spread(Store *store, Field field);
bool store_fill(Store *store, Field field, size_t first, size_t count, double value);
/* Gives the living their values by slot. The field has an array. */
void store_assign(Store *store, Field field, const double *values);
/* Where all of `count` adjacent fields hold the `from` values, gives them the `to` values. */
bool store_replace(Store *store, Field first, size_t count, const double *from, const double *to);

/* The first slot whose id is at least this, living or not; `count` if none. */
size_t store_lower_bound(const Store *store, uint64_t id);
/* The slot of a living particle, or NO_SLOT. The guess is tried first and may be anything. */
size_t store_find(const Store *store, uint64_t id, size_t guess);
/* The first living slot from this one on, or NO_SLOT. */
size_t store_next_living(const Store *store, size_t slot);

void store_kill(Store *store, size_t slot);
void store_kill_all(Store *store);
void store_bury_doomed(Store *store);
/* Closes the gaps, keeping the order, once enough have died to make it worth a pass. */
void store_compact(Store *store, Pool *pool);

/* Makes room for store_none_expires to remember its answers. */
bool store_reserve_expiries(Store *store);
/* Whether all in these whole blocks outlive this time. Threads may ask about different blocks. */
bool store_none_expires(Store *store, size_t first, size_t end, double time);

/* For whoever writes to a column without store_set or store_fill. */
static inline void store_note_write(Store *store, FieldSet fields, size_t block)
{
    if ((fields & LIFESPAN_FIELDS) && block < store->expiries.count) {
        store->expiries.items[block] = NAN;
    }
}

static inline bool column_is_scratch(const Column *column)
{
    return column->name && strncmp(column->name, SCRATCH_FIELD_MARK, 2) == 0;
}

static inline size_t store_blocks(const Store *store)
{
    return divide_up(store->count, BLOCK_LANES);
}

static inline bool store_is_live(const Store *store, size_t slot)
{
    return (store->live[slot / BLOCK_LANES] >> slot % BLOCK_LANES) & 1;
}

static inline double store_get(const Store *store, Field field, size_t slot)
{
    const Column *column = &store->columns.items[field];
    return column->values ? column->values[slot] : column->common.copies[0];
}

static inline uint64_t store_id(const Store *store, size_t slot)
{
    return (uint64_t)(int64_t)store->columns.items[FIELD_ID].values[slot];
}

static inline bool store_set(Store *store, Field field, size_t slot, double value)
{
    double *values = store->columns.items[field].values;
    if (!values) {
        return store_fill(store, field, slot, 1, value);
    }
    values[slot] = value;
    store_note_write(store, field_bit(field), slot / BLOCK_LANES);
    if (field <= FIELD_Z) {
        store->moves++;
    }
    return true;
}

/* `first` is a multiple of LANE_GROUP. */
static inline Lanes store_lanes(const Store *store, Field field, size_t first)
{
    const Column *column = &store->columns.items[field];
    return column->values ? lanes_varying(column->values + first) : lanes_shared(&column->common);
}

static inline bool store_all_are(const Store *store, Field field, double value)
{
    return lanes_all_are(store_lanes(store, field, 0), value);
}

/* With room for native code to read a vector ahead. NULL when out of memory. */
static inline double *store_allocate_column(size_t capacity)
{
    return memory_aligned(capacity + LANE_GROUP, sizeof(double));
}
