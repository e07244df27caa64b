/* Lanes: one value for each member of a block, and the vector loops over them. */
#pragma once

#include "base/memory.h"
#include "base/platform/cpu.h"
#include "kernel/ir/ops.h"

#include <math.h>
#include <stdalign.h>
#include <stdint.h>
#include <string.h>

enum {
    /* Small enough that a block's working set stays in L1. */
    BLOCK_LANES = 128,
    /* Loops run over whole groups, so every buffer is padded to a multiple of this. */
    LANE_GROUP = 8,
};

/* `step` is LANE_GROUP, or 0 when all lanes share the one group of equal values at `at`. An
 * operation on shared values is done once, which is how constants and `t` cost nothing. */
typedef struct {
    const double *at;
    size_t step;
} Lanes;

/* The storage behind shared lanes. */
typedef struct {
    double copies[LANE_GROUP];
} Shared;

/* One bit for each lane of a block. */
__extension__ typedef unsigned __int128 LaneMask;

static inline Shared shared(double value)
{
    return (Shared){ { value, value, value, value, value, value, value, value } };
}

/* A table, as OP_GATHER takes it. */
static inline Shared shared_address(const double *table)
{
    double bits = 0;
    memcpy(&bits, &table, sizeof table);
    return shared(bits);
}

static inline Lanes lanes_shared(const Shared *value)
{
    return (Lanes){ value->copies, 0 };
}

static inline Lanes lanes_varying(const double *values)
{
    return (Lanes){ values, LANE_GROUP };
}

static inline double lane_value(Lanes lanes, size_t lane)
{
    return lanes.at[lanes.step ? lane : 0];
}

static inline bool lanes_all_are(Lanes lanes, double value)
{
    return lanes.step == 0 && lanes.at[0] == value;
}

static inline LaneMask lane_bit(size_t lane)
{
    return (LaneMask)1 << lane;
}

static inline LaneMask first_lanes(size_t count)
{
    return count >= BLOCK_LANES ? ~(LaneMask)0 : lane_bit(count) - 1;
}

static inline size_t lowest_lane(LaneMask mask)
{
    uint64_t low = (uint64_t)mask;
    return (size_t)(low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(mask >> 64)));
}

static inline size_t count_lanes(LaneMask mask)
{
    /* Most masks are all of a block's first lanes, and the baseline has no instruction to count. */
    if ((mask & (mask + 1)) == 0) {
        return ~mask ? lowest_lane(~mask) : BLOCK_LANES;
    }
    return (size_t)__builtin_popcountll((uint64_t)mask) +
           (size_t)__builtin_popcountll((uint64_t)(mask >> 64));
}

/* Half a mask at a time, since 128-bit arithmetic is slow. */
typedef struct {
    uint64_t bits, later;
    size_t first;
} LaneCursor;

static inline LaneCursor lane_cursor_of(LaneMask mask)
{
    return (LaneCursor){ (uint64_t)mask, (uint64_t)(mask >> 64), 0 };
}

static inline bool lanes_left(LaneCursor *cursor)
{
    if (!cursor->bits) {
        *cursor = (LaneCursor){ cursor->later, 0, 64 };
    }
    return cursor->bits != 0;
}

/* Visits the set lanes in rising order. `break` acts as `continue`. */
#define FOR_EACH_LANE(lane, mask)                                                             \
    for (LaneCursor lane##_cursor = lane_cursor_of(mask); lanes_left(&lane##_cursor);         \
         lane##_cursor.bits &= lane##_cursor.bits - 1)                                        \
        for (size_t lane = lane##_cursor.first + (size_t)__builtin_ctzll(lane##_cursor.bits), \
                    lane##_once = 1;                                                          \
             lane##_once; lane##_once = 0)

static inline void lanes_copy_chosen(double *to, Lanes values, LaneMask lanes)
{
    if (values.step && !~lanes) {
        memcpy(to, values.at, BLOCK_LANES * sizeof *to);
        return;
    }
    FOR_EACH_LANE (lane, lanes) {
        to[lane] = lane_value(values, lane);
    }
}

/* `count` is a multiple of LANE_GROUP. `out` may be a varying operand, but not a shared one. */
typedef void LaneLoop(double *out, const Lanes *operands, size_t count);
/* The same for one of the processor's vectors. Native code calls it where it has no instruction. */
typedef void VectorOp(double *out, const double *a, const double *b, const double *c);

typedef struct {
    double sum, least, most;
} Totals;

typedef struct {
    double *copy;
    const double *values;
    unsigned flags;
} ColumnCopy;

typedef struct {
    LaneLoop *ops[OP_COUNT];
    VectorOp *vector_ops[OP_COUNT];
    /* The lanes in which a mask is set. */
    LaneMask (*where)(Lanes mask, size_t count);
    /* The lanes that hold an infinity or NaN. */
    LaneMask (*not_finite)(Lanes values, size_t count);
    /* Over some lanes, through LANE_GROUP partial totals, so that the width changes no bit. */
    void (*totals)(Lanes values, LaneMask lanes, Totals *result);
    /* Copies `count` values of each column, with zeros after them up to a whole vector. Gives the
     * flags of the columns whose copies have changed. */
    unsigned (*update_copies)(const ColumnCopy *columns, size_t column_count, size_t count);
} LaneLoops;

WIDE_DECLARE(const LaneLoops, lane_loops);

static inline const LaneLoops *lane_loops(void)
{
    return WIDE_CHOOSE(lane_loops);
}

#define NO_TOTALS ((Totals){ 0, INFINITY, -INFINITY })

static inline Totals totals_join(Totals a, Totals b)
{
    return (Totals){ a.sum + b.sum, b.least < a.least ? b.least : a.least,
                     a.most < b.most ? b.most : a.most };
}

/* Unused operands must be zeroed. */
static inline Lanes lanes_apply(const LaneLoops *loops, Op op, const Lanes in[OP_MAX_OPERANDS],
                                double *out, size_t count)
{
    size_t step = in[0].step | in[1].step | in[2].step | in[3].step;
    loops->ops[op](out, in, step ? count : LANE_GROUP);
    return (Lanes){ out, step };
}

/* One operation on plain numbers, with the bits that the vector loops give. */
double op_evaluate(Op op, double a, double b, double c);
