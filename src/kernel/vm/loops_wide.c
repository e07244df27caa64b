/* The vector loop of each operation. */
#include "base/random.h"
#include "base/wide_math.h"
#include "base/wide_noise.h"
#include "kernel/vm/lanes.h"

#define EXACT_INTEGER_LIMIT 0x1p53

/* An operation's expression becomes a function of one vector, and a loop over that. The operands
 * are A, B, C and D. Those that the expression leaves out are never loaded. */
#define LOOP_UNROLLED(name, expression, unrolling)                                            \
    __attribute__((always_inline)) static inline Wide of_##name(const double *const at[4])    \
    {                                                                                         \
        return (Wide)(expression);                                                            \
    }                                                                                         \
    static void vector_##name(double *out, const double *a, const double *b, const double *c) \
    {                                                                                         \
        wide_store(out, of_##name((const double *[]){ a, b, c, c }));                         \
    }                                                                                         \
    static void loop_##name(double *out, const Lanes *operands, size_t count)                 \
    {                                                                                         \
        Lanes in[OP_MAX_OPERANDS] = { operands[0], operands[1], operands[2], operands[3] };   \
        _Pragma(#unrolling) for (size_t group = 0; group < count / LANE_GROUP;                \
                                 group++, out += LANE_GROUP)                                  \
        {                                                                                     \
            _Pragma("GCC unroll 4") for (size_t i = 0; i < LANE_GROUP; i += WIDE)             \
            {                                                                                 \
                const double *at[] = { ADDRESS(name, 0), ADDRESS(name, 1), ADDRESS(name, 2),  \
                                       ADDRESS(name, 3) };                                    \
                wide_store(out + i, of_##name(at));                                           \
            }                                                                                 \
        }                                                                                     \
    }
#define LOOP(name, expression) LOOP_UNROLLED(name, expression, GCC unroll 1)
/* For an operation so cheap that the loop's own work would show. */
#if defined(MOTE_SANITIZED) /* where unrolling only slows the build */
#define QUICK(name, expression) LOOP(name, expression)
#else
#define QUICK(name, expression) LOOP_UNROLLED(name, expression, GCC unroll 4)
#endif
#define OPERAND_COUNT(name, operands) OPERANDS_##name = (operands),
enum { FOR_EACH_OP(OPERAND_COUNT) };
#define ADDRESS(name, k) ((k) < OPERANDS_##name ? in[k].at + group * in[k].step + i : NULL)
#define A wide_load(at[0])
#define B wide_load(at[1])
#define C wide_load(at[2])
#define D wide_load(at[3])
#define MASK(value) ((WideMask)(value))

/* The remainder with the sign of the divisor, as Lua's `%`. */
static inline Wide floored_remainder(Wide a, Wide b)
{
    Wide rest = wide_fmod(a, b);
    return wide_select(((rest > 0) & (b < 0)) | ((rest < 0) & (b > 0)), rest + b, rest);
}

/* Lanes that the program does not use may hold anything, and converting that is undefined. */
static inline int64_t as_integer(double value)
{
    return fabs(value) <= EXACT_INTEGER_LIMIT ? (int64_t)value : 0;
}

static double bit_and(double a, double b)
{
    return (double)(as_integer(a) & as_integer(b));
}

static double bit_or(double a, double b)
{
    return (double)(as_integer(a) | as_integer(b));
}

static double bit_xor(double a, double b)
{
    return (double)(as_integer(a) ^ as_integer(b));
}

/* A logical shift to the left, or to the right by a negative count. */
static double bit_shift(double a, double b)
{
    uint64_t bits = (uint64_t)as_integer(a);
    int64_t by = as_integer(b);
    return by <= -64 || by >= 64 ? 0 : (double)(int64_t)(by >= 0 ? bits << by : bits >> -by);
}

/* random_unit(random_bits(key, member), counter), the key being the bits of a double. */
static inline Wide random_draw(Wide key, Wide member, Wide counter)
{
    WideBits bits = (WideBits)key + (wide_whole_bits(member) + 1) * RANDOM_STRIDE;
    RANDOM_SCRAMBLE(bits);
    bits += (wide_whole_bits(counter) + 1) * RANDOM_STRIDE;
    RANDOM_SCRAMBLE(bits);
    return (Wide)(bits >> 12 | double_bits(1)) - 1;
}

/* An index outside 0..last reads the nearest end, and NaN the first entry. */
static inline Wide gather(Wide index, const double *address, Wide last)
{
    const double *table;
    memcpy(&table, address, sizeof table);
    index = wide_min(wide_max(wide_all(0), index), last);
    Wide result;
    for (int i = 0; i < WIDE; i++) {
        result[i] = table[(int)index[i]];
    }
    return result;
}

/* clang-format off */
QUICK(COPY, A)
QUICK(ADD, A + B)
QUICK(SUB, A - B)
QUICK(MUL, A * B)
LOOP(DIV, A / B)
QUICK(NEG, -A)
QUICK(ABS, wide_abs(A))
LOOP(SQRT, wide_sqrt(A))
LOOP(FLOOR, wide_floor(A))
LOOP(CEIL, -wide_floor(-A))
QUICK(MIN, wide_min(A, B))
QUICK(MAX, wide_max(A, B))
LOOP(FMOD, wide_fmod(A, B))
LOOP(MOD, floored_remainder(A, B))
QUICK(LESS, A < B)
QUICK(LESS_EQUAL, A <= B)
QUICK(EQUAL, A == B)
QUICK(BEYOND, ~(wide_abs(A) < B))
QUICK(AND, MASK(A) & MASK(B))
QUICK(OR, MASK(A) | MASK(B))
QUICK(NOT, ~MASK(A))
QUICK(SELECT, wide_select(MASK(A), B, C))
QUICK(SELECT_RARE, wide_select(MASK(A), B, C))
QUICK(XOR, MASK(A) ^ MASK(B))
QUICK(TO_EXPONENT, (WideBits)A << 52)
QUICK(FROM_EXPONENT, (WideBits)A >> 52)
LOOP(BIT_AND, wide_each_pair(bit_and, A, B))
LOOP(BIT_OR, wide_each_pair(bit_or, A, B))
LOOP(BIT_XOR, wide_each_pair(bit_xor, A, B))
LOOP(BIT_SHIFT, wide_each_pair(bit_shift, A, B))
#define FUNCTION_LOOP(name, op) LOOP(op, wide_##name(A))
FOR_EACH_UNARY_FUNCTION(FUNCTION_LOOP)
LOOP(ATAN2, wide_atan2(A, B))
LOOP(POW, wide_pow(A, B))
LOOP(NOISE, wide_noise(A, B, C))
LOOP(RANDOM, random_draw(A, B, C))
LOOP(GATHER, gather(A, at[1], C))
/* Fused pairs save a pass over the block. They still round after each operation. */
QUICK(MUL_ADD, A * B + C)
QUICK(MUL_SUB, A * B - C)
QUICK(SUB_MUL, C - A * B)
QUICK(MUL_MUL, A * B * C)
QUICK(SUM_MUL, (A + B) * C)
QUICK(DIFFERENCE_MUL, (A - B) * C)
QUICK(DOT, A * B + C * D)
QUICK(CROSS, A * B - C * D)
QUICK(AND_NOT, ~MASK(A) & MASK(B))
QUICK(SELECT_LESS, wide_select(A < B, C, D))
/* clang-format on */

static LaneMask where(Lanes mask, size_t count)
{
    if (mask.step == 0) {
        return double_bits(mask.at[0]) ? first_lanes(count) : 0;
    }
    uint64_t halves[2] = { 0 };
    for (size_t i = 0; i < count; i += WIDE) {
        halves[i / 64] |= (uint64_t)wide_mask_bits(MASK(wide_load(mask.at + i))) << i % 64;
    }
    return (LaneMask)halves[1] << 64 | halves[0];
}

static LaneMask not_finite(Lanes values, size_t count)
{
    if (values.step == 0) {
        return isfinite(values.at[0]) ? 0 : first_lanes(count);
    }
    /* x - x has no bit set unless x is infinite or NaN. */
    WideBits seen = { 0 };
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += WIDE) {
        Wide value = wide_load(values.at + i);
        seen |= (WideBits)(value - value); /* NOLINT(misc-redundant-expression) */
    }
    LaneMask lanes = 0;
    if (wide_any((Wide)seen != 0)) {
        for (size_t i = 0; i < count; i++) {
            lanes |= isfinite(values.at[i]) ? 0 : lane_bit(i);
        }
    }
    return lanes;
}

static inline __attribute__((always_inline)) Totals totals_of(Lanes values, LaneMask lanes,
                                                              bool is_full)
{
    enum { PARTS = LANE_GROUP / WIDE };
    Wide sums[PARTS], least[PARTS], most[PARTS];
    WideBits bits;
    for (size_t i = 0; i < WIDE; i++) {
        bits[i] = 1U << i;
    }
    for (size_t part = 0; part < PARTS; part++) {
        sums[part] = wide_all(0), least[part] = wide_all(INFINITY),
        most[part] = wide_all(-INFINITY);
    }
    for (size_t i = 0; is_full ? i < BLOCK_LANES / LANE_GROUP : lanes != 0;
         i++, lanes >>= LANE_GROUP) {
#pragma GCC unroll 4
        for (size_t part = 0; part < PARTS; part++) {
            WideMask counts = (WideMask)((bits & (uint64_t)lanes >> part * WIDE) != 0);
            Wide value = wide_load(values.at + i * values.step + part * WIDE);
            sums[part] += is_full ? value : (Wide)(counts & (WideMask)value);
            least[part] = wide_min(
                least[part], is_full ? value : wide_select(counts, value, wide_all(INFINITY)));
            most[part] = wide_max(
                most[part], is_full ? value : wide_select(counts, value, wide_all(-INFINITY)));
        }
    }
    /* By halves, which is the same order at every width. */
#pragma GCC unroll 2
    for (size_t half = PARTS / 2; half > 0; half /= 2) {
        for (size_t part = 0; part < half; part++) {
            sums[part] += sums[part + half];
            least[part] = wide_min(least[part], least[part + half]);
            most[part] = wide_max(most[part], most[part + half]);
        }
    }
#pragma GCC unroll 3
    for (size_t half = WIDE / 2; half > 0; half /= 2) {
        sums[0] += wide_swap(sums[0], half);
        least[0] = wide_min(least[0], wide_swap(least[0], half));
        most[0] = wide_max(most[0], wide_swap(most[0], half));
    }
    return (Totals){ sums[0][0], least[0][0], most[0][0] };
}

static void totals(Lanes values, LaneMask lanes, Totals *result)
{
    *result = ~lanes ? totals_of(values, lanes, false) : totals_of(values, lanes, true);
}

/* A copy that stays as it is must not be written, or it would all go back to the memory. */
static unsigned update_copies(const ColumnCopy *columns, size_t column_count, size_t count)
{
    static const int64_t window[2 * LANE_GROUP] = { -1, -1, -1, -1, -1, -1, -1, -1 };
    size_t last = (count - 1) / WIDE * WIDE;
    WideBits counts;
    memcpy(&counts, window + LANE_GROUP - (count - last), sizeof counts);
    unsigned flags = 0;
    for (const ColumnCopy *each = columns; each < columns + column_count; each++) {
        const double *values = each->values;
        double *copy = each->copy;
        WideBits tail = (WideBits)wide_load(values + last) & counts;
        WideBits difference = tail ^ (WideBits)wide_load(copy + last);
        bool differs = wide_any((WideMask)(difference != 0));
        for (size_t i = 0; !differs && i < last; i += WIDE) {
            difference |= (WideBits)wide_load(values + i) ^ (WideBits)wide_load(copy + i);
        }
        if (differs || (last > 0 && wide_any((WideMask)(difference != 0)))) {
            for (size_t i = 0; i < last; i += WIDE) {
                wide_store(copy + i, wide_load(values + i));
            }
            wide_store(copy + last, (Wide)tail);
            flags |= each->flags;
        }
    }
    return flags;
}

#define LOOP_ENTRY(name, operands) [OP_##name] = loop_##name,
#define VECTOR_ENTRY(name, operands) [OP_##name] = vector_##name,
const LaneLoops WIDE_NAME(lane_loops) = { { FOR_EACH_OP(LOOP_ENTRY) },
                                          { FOR_EACH_OP(VECTOR_ENTRY) },
                                          where,
                                          not_finite,
                                          totals,
                                          update_copies };
