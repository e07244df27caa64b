#include "sim/store/store.h"

#include <string.h>

/* Compacting at every step would cost more than carrying this share of dead slots. */
enum { DEAD_SHARE = 8, SLOTS_WORTH_THREADS = 32768 };

bool store_init(Store *store, int dimensions)
{
    *store = (Store){ 0 };
    for (Field field = 0; field < FIELD_FIRST_OWN; field++) {
        if (!ARRAY_PUSH(&store->columns,
                        (Column){ .common = shared(field_info(field)->initial) })) {
            return false;
        }
    }
    for (int axis = 0; axis < dimensions; axis++) {
        if (!store_spread(store, position_field(axis)) ||
            !store_spread(store, velocity_field(axis))) {
            return false;
        }
    }
    return store_spread(store, FIELD_ID) != NULL;
}

void store_free(Store *store)
{
    for (size_t i = 0; i < store->columns.count; i++) {
        memory_free(store->columns.items[i].values);
        memory_free(store->columns.items[i].name);
    }
    ARRAY_FREE(&store->columns);
    ARRAY_FREE(&store->expiries);
    memory_free(store->live);
    memory_free(store->doomed);
    *store = (Store){ 0 };
}

bool store_add_field(Store *store, const char *name, double value)
{
    Column column = { .common = shared(value), .name = memory_copy_text(name), .initial = value };
    if (!column.name || store->columns.count == FIELD_STORED_LIMIT ||
        !ARRAY_PUSH(&store->columns, column)) {
        memory_free(column.name);
        return false;
    }
    return true;
}

Field store_find_field(const Store *store, const char *name)
{
    for (Field field = FIELD_FIRST_OWN; field < store->columns.count; field++) {
        if (strcmp(store->columns.items[field].name, name) == 0) {
            return field;
        }
    }
    return FIELD_END;
}

static void fill(double *values, size_t from, size_t to, double value)
{
    for (size_t slot = from; slot < to; slot++) {
        values[slot] = value;
    }
}

static bool grow_masks(LaneMask **masks, size_t used, size_t wanted)
{
    LaneMask *grown = memory_zeroed(wanted, sizeof *grown);
    if (!grown) {
        return false;
    }
    if (used > 0) {
        memcpy(grown, *masks, used * sizeof *grown);
    }
    memory_free(*masks);
    *masks = grown;
    return true;
}

/* One column at a time, which keeps the peak low. A failure leaves some larger than needed. */
static bool reserve(Store *store, size_t wanted)
{
    if (wanted <= store->capacity) {
        return true;
    }
    size_t capacity =
        round_up(size_max(wanted, store->capacity + store->capacity / 2), BLOCK_LANES);
    size_t slot_size = 0;
    for (size_t i = 0; i < store->columns.count; i++) {
        slot_size += store->columns.items[i].values ? sizeof(double) : 0;
    }
    if (!memory_has_room((capacity - store->count) * slot_size)) {
        return false;
    }
    for (size_t i = 0; i < store->columns.count; i++) {
        Column *column = &store->columns.items[i];
        if (column->values) {
            double *values = store_allocate_column(capacity);
            if (!values) {
                return false;
            }
            /* A page counts as used, for the next question about room, once it is written. */
            for (size_t slot = store->count; slot < wanted; slot += 4096 / sizeof *values) {
                values[slot] = 0;
            }
            memcpy(values, column->values, round_up(store->count, LANE_GROUP) * sizeof *values);
            memory_free(column->values);
            column->values = values;
        }
    }
    if (!grow_masks(&store->live, store_blocks(store), capacity / BLOCK_LANES) ||
        !grow_masks(&store->doomed, store_blocks(store), capacity / BLOCK_LANES)) {
        return false;
    }
    store->capacity = capacity;
    return true;
}

static void mark_living(Store *store, size_t from, size_t to)
{
    for (size_t start = from - from % BLOCK_LANES; start < to; start += BLOCK_LANES) {
        LaneMask before = start < from ? first_lanes(from - start) : 0;
        store->live[start / BLOCK_LANES] |= first_lanes(to - start) & ~before;
    }
}

static void forget_expiries(Store *store, size_t first_slot)
{
    store->expiries.count = size_min(store->expiries.count, first_slot / BLOCK_LANES);
}

bool store_reserve_expiries(Store *store)
{
    size_t blocks = store_blocks(store);
    if (!ARRAY_RESERVE(&store->expiries, blocks)) {
        return false;
    }
    while (store->expiries.count < blocks) {
        store->expiries.items[store->expiries.count++] = NAN;
    }
    return true;
}

/* It is early by more than the step's own test can be off. The dead count too. */
static double first_expiry(const Store *store, size_t block)
{
    alignas(CACHE_LINE) double times[BLOCK_LANES];
    Shared nearly_one = shared(1 - 0x1p-30);
    const LaneLoops *loops = lane_loops();
    Lanes operands[OP_MAX_OPERANDS] = { store_lanes(store, FIELD_LIFETIME, block * BLOCK_LANES),
                                        lanes_shared(&nearly_one) };
    loops->ops[OP_MUL](times, operands, BLOCK_LANES);
    operands[0] = lanes_varying(times);
    operands[1] = store_lanes(store, FIELD_BIRTH, block * BLOCK_LANES);
    loops->ops[OP_ADD](times, operands, BLOCK_LANES);
    Totals totals;
    loops->totals(lanes_varying(times), first_lanes(BLOCK_LANES), &totals);
    return totals.least;
}

bool store_none_expires(Store *store, size_t first, size_t end, double time)
{
    for (size_t block = first; block < end; block++) {
        double *expiry = &store->expiries.items[block];
        *expiry = isnan(*expiry) ? first_expiry(store, block) : *expiry;
        if (!(*expiry > time)) {
            return false;
        }
    }
    return true;
}

bool store_append(Store *store, size_t count, uint64_t first_id)
{
    size_t first = store->count, end = first + count;
    if (!reserve(store, end)) {
        return false;
    }
    forget_expiries(store, first);
    /* Vector loops read up to the end of the last group of lanes. */
    for (size_t i = 0; i < store->columns.count; i++) {
        Column *column = &store->columns.items[i];
        if (column->values) {
            fill(column->values, end, round_up(end, LANE_GROUP), column->common.copies[0]);
        }
    }
    double *ids = store->columns.items[FIELD_ID].values;
    for (size_t i = 0; i < count; i++) {
        ids[first + i] = (double)(int64_t)(first_id + i);
    }
    mark_living(store, first, end);
    store->count = end;
    store->living += count;
    return true;
}

void store_retract(Store *store, size_t count)
{
    for (; count > 0; count--) {
        store_kill(store, --store->count);
    }
}

double *store_spread(Store *store, Field field)
{
    Column *column = &store->columns.items[field];
    if (!column->values) {
        column->values = store_allocate_column(store->capacity);
        if (column->values) {
            fill(column->values, 0, round_up(store->count, LANE_GROUP), column->common.copies[0]);
        }
    }
    return column->values;
}

static void note_writes(Store *store, Field field, size_t first)
{
    store->moves += field <= FIELD_Z;
    if (field_bit(field) & LIFESPAN_FIELDS) {
        forget_expiries(store, first);
    }
}

void store_assign(Store *store, Field field, const double *values)
{
    note_writes(store, field, 0);
    for (size_t block = 0; block < store_blocks(store); block++) {
        lanes_copy_chosen(store->columns.items[field].values + block * BLOCK_LANES,
                          lanes_varying(values + block * BLOCK_LANES), store->live[block]);
    }
}

bool store_fill(Store *store, Field field, size_t first, size_t count, double value)
{
    Column *column = &store->columns.items[field];
    note_writes(store, field, first);
    if (!column->values && (count == store->count || value == column->common.copies[0])) {
        column->common = shared(value);
        return true;
    }
    double *values = store_spread(store, field);
    if (values) {
        fill(values, first, first + count, value);
    }
    return values != NULL;
}

bool store_replace(Store *store, Field first, size_t count, const double *from, const double *to)
{
    bool all_common = true;
    for (size_t i = 0; i < count; i++) {
        all_common &= !store->columns.items[first + i].values;
    }
    size_t run = all_common ? store->count : 1;
    for (size_t slot = 0; slot < store->count; slot += run) {
        bool matches = true;
        for (size_t i = 0; i < count; i++) {
            matches &= store_get(store, (Field)(first + i), slot) == from[i];
        }
        for (size_t i = 0; matches && i < count; i++) {
            if (!store_fill(store, (Field)(first + i), slot, run, to[i])) {
                return false;
            }
        }
    }
    return true;
}

size_t store_lower_bound(const Store *store, uint64_t id)
{
    size_t low = 0, high = store->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (store_id(store, middle) < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

size_t store_find(const Store *store, uint64_t id, size_t guess)
{
    size_t slot =
        guess < store->count && store_id(store, guess) == id ? guess : store_lower_bound(store, id);
    bool found = slot < store->count && store_id(store, slot) == id && store_is_live(store, slot);
    return found ? slot : NO_SLOT;
}

size_t store_next_living(const Store *store, size_t slot)
{
    LaneMask passed = first_lanes(slot % BLOCK_LANES);
    for (size_t block = slot / BLOCK_LANES; block < store_blocks(store); block++, passed = 0) {
        LaneMask left = store->live[block] & ~passed;
        if (left) {
            return block * BLOCK_LANES + lowest_lane(left);
        }
    }
    return NO_SLOT;
}

void store_kill(Store *store, size_t slot)
{
    store->living -= store_is_live(store, slot);
    store->live[slot / BLOCK_LANES] &= ~lane_bit(slot % BLOCK_LANES);
}

void store_kill_all(Store *store)
{
    for (size_t block = 0; block < store_blocks(store); block++) {
        store->live[block] = 0;
    }
    store->living = 0;
}

void store_bury_doomed(Store *store)
{
    for (size_t block = 0; block < store_blocks(store); block++) {
        if (store->doomed[block]) {
            store->living -= count_lanes(store->doomed[block] & store->live[block]);
            store->live[block] &= ~store->doomed[block];
            store->doomed[block] = 0;
        }
    }
}

static void compact_column(void *context, size_t field, int worker)
{
    (void)worker;
    const Store *store = context;
    double *values = store->columns.items[field].values, *next = values;
    for (size_t first = 0; values && first < store->count; first += 64) {
        uint64_t live = (uint64_t)(store->live[first / BLOCK_LANES] >> first % BLOCK_LANES);
        if (live == UINT64_MAX) {
            memmove(next, values + first, 64 * sizeof *values);
            next += 64;
            continue;
        }
        for (; live; live &= live - 1) {
            *next++ = values[first + (size_t)__builtin_ctzll(live)];
        }
    }
}

void store_compact(Store *store, Pool *pool)
{
    size_t dead = store->count - store->living;
    if (dead == 0 || dead * DEAD_SHARE < store->count) {
        return;
    }
    if (store->count >= SLOTS_WORTH_THREADS) {
        pool_run(pool, store->columns.count, compact_column, store);
    } else {
        for (size_t field = 0; field < store->columns.count; field++) {
            compact_column(store, field, 0);
        }
    }
    size_t living = store->living;
    store->moves++;
    forget_expiries(store, 0);
    store_kill_all(store);
    store->count = store->living = living;
    mark_living(store, 0, living);
}
