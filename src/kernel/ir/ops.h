/* The operations of the IR and the block VM. Every value is a double; a mask is a double whose
 * bits are all ones or all zeros. Each operation rounds as the C expression in loops_wide.c does.
 */
#pragma once

#include <stdbool.h>

enum { OP_MAX_OPERANDS = 4 };

/* X(name, number of operands) */
/* clang-format off */
#define FOR_EACH_OP(X) \
    X(COPY, 1) X(ADD, 2) X(SUB, 2) X(MUL, 2) X(DIV, 2) X(NEG, 1) X(ABS, 1) X(SQRT, 1) \
    X(FLOOR, 1) X(CEIL, 1) X(MIN, 2) X(MAX, 2) X(FMOD, 2) X(MOD, 2) \
    X(LESS, 2) X(LESS_EQUAL, 2) X(EQUAL, 2) X(BEYOND, 2) X(AND, 2) X(OR, 2) X(NOT, 1) \
    X(SELECT, 3) X(SELECT_RARE, 3) X(XOR, 2) X(TO_EXPONENT, 1) X(FROM_EXPONENT, 1) \
    X(BIT_AND, 2) X(BIT_OR, 2) X(BIT_XOR, 2) X(BIT_SHIFT, 2) \
    X(SIN, 1) X(COS, 1) X(TAN, 1) X(ASIN, 1) X(ACOS, 1) X(ATAN2, 2) X(SINH, 1) X(COSH, 1) \
    X(TANH, 1) X(ASINH, 1) X(ACOSH, 1) X(ATANH, 1) X(EXP, 1) X(EXPM1, 1) X(LOG, 1) X(LOG2, 1) \
    X(LOG10, 1) X(LOG1P, 1) X(CBRT, 1) X(POW, 2) \
    X(NOISE, 3) X(RANDOM, 3) X(GATHER, 3) \
    X(MUL_ADD, 3) X(MUL_SUB, 3) X(SUB_MUL, 3) X(MUL_MUL, 3) X(SUM_MUL, 3) X(DIFFERENCE_MUL, 3) \
    X(DOT, 4) X(CROSS, 4) X(AND_NOT, 2) X(SELECT_LESS, 4)
/* clang-format on */

#define OP_ENUMERATOR(name, operands) OP_##name,
typedef enum { FOR_EACH_OP(OP_ENUMERATOR) OP_COUNT } Op;
#undef OP_ENUMERATOR

int op_operand_count(Op op);

static inline bool op_is_logic(Op op)
{
    return op == OP_AND || op == OP_OR || op == OP_NOT;
}
