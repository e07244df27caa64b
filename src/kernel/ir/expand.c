#include "kernel/ir/expand.h"

#include <assert.h>
#include <float.h>

/* A node, or without an IR a constant that has yet to meet one. */
typedef struct {
    Ir *ir;
    Node node;
    double constant;
} Real;

static Real real(double value)
{
    return (Real){ .constant = value };
}

static Node node_in(Ir *ir, Real a)
{
    return a.ir ? a.node : ir_constant(ir, a.constant);
}

static Real apply3(Op op, Real a, Real b, Real c)
{
    Ir *ir = a.ir ? a.ir : b.ir;
    assert(ir);
    return (Real){ ir, .node = ir_op3(ir, op, node_in(ir, a), node_in(ir, b), node_in(ir, c)) };
}

/* clang-format off */
static Real apply(Op op, Real a, Real b) { return apply3(op, a, b, real(0)); }
static Real apply1(Op op, Real a) { return apply(op, a, real(0)); }
static Real add(Real a, Real b) { return apply(OP_ADD, a, b); }
static Real sub(Real a, Real b) { return apply(OP_SUB, a, b); }
static Real mul(Real a, Real b) { return apply(OP_MUL, a, b); }
static Real divide(Real a, Real b) { return apply(OP_DIV, a, b); }
static Real minimum(Real a, Real b) { return apply(OP_MIN, a, b); }
static Real maximum(Real a, Real b) { return apply(OP_MAX, a, b); }
static Real less(Real a, Real b) { return apply(OP_LESS, a, b); }
static Real equal(Real a, Real b) { return apply(OP_EQUAL, a, b); }
static Real and_bits(Real a, Real b) { return apply(OP_AND, a, b); }
static Real or_bits(Real a, Real b) { return apply(OP_OR, a, b); }
static Real xor_bits(Real a, Real b) { return apply(OP_XOR, a, b); }
static Real to_exponent(Real a) { return apply1(OP_TO_EXPONENT, a); }
static Real from_exponent(Real a) { return apply1(OP_FROM_EXPONENT, a); }
static Real pick(Real mask, Real yes, Real no) { return apply3(OP_SELECT, mask, yes, no); }
/* clang-format on */

#include "base/elementary_generic.h"

/* Leaves the rare lanes to the operation itself. */
static Real unless_rare(Real is_rare, Op op, Real a, Real b, Real usual)
{
    return apply3(OP_SELECT_RARE, is_rare, apply(op, a, b), usual);
}

static Real expand_sine(Op op, Real x)
{
    Real usual = sine_of(reduce_angle(x), op == OP_COS);
    return unless_rare(less(real(LARGE_ANGLE), magnitude(x)), op, x, real(0), usual);
}

static Real expand_log(Real x)
{
    Real usual = log_of(decompose(x));
    Real is_normal = equal(x, minimum(maximum(x, real(DBL_MIN)), real(DBL_MAX)));
    return unless_rare(apply1(OP_NOT, is_normal), OP_LOG, x, real(0), usual);
}

/* A quotient below 2^26 has exact products with both halves of the divisor. It can only have been
 * rounded up, by one, which shows as a negative remainder. */
static Real expand_remainder(Op op, Real a, Real b)
{
    Real size = magnitude(a), divisor = magnitude(b), head = leading_bits(divisor, 26);
    Real quotient = apply1(OP_FLOOR, divide(size, divisor));
    Real rest = sub(sub(size, mul(quotient, head)), mul(quotient, sub(divisor, head)));
    rest = add(rest, and_bits(less(rest, real(0)), divisor));
    rest = or_bits(rest, sign_bit(a));
    if (op == OP_MOD) {
        rest = pick(less(xor_bits(rest, sign_bit(b)), real(0)), add(rest, b), rest);
    }
    Real limit = and_bits(less(divisor, real(0x1p900)), real(0x1p26));
    return unless_rare(apply1(OP_NOT, less(quotient, limit)), op, a, b, rest);
}

/* Lua's `or` arrives as "not (not a and not b)". Only now does nothing rely on that form. */
static Node expand_not(Ir *ir, Node mask)
{
    IrNode both = ir->nodes.items[mask];
    if (!ir_is_op(ir, mask, OP_AND) || !ir_is_op(ir, both.operands[0], OP_NOT) ||
        !ir_is_op(ir, both.operands[1], OP_NOT)) {
        return ir_not(ir, mask);
    }
    return ir_or(ir, ir_not(ir, both.operands[0]), ir_not(ir, both.operands[1]));
}

Node ir_expanded_op(Ir *ir, Op op, Node a, Node b, Node c)
{
    if (ir_rate(ir, a) != RATE_LANE && ir_rate(ir, b) != RATE_LANE) {
        return ir_op3(ir, op, a, b, c);
    }
    Real x = { ir, .node = a }, y = { ir, .node = b };
    switch (op) {
    case OP_NOT:
        return expand_not(ir, a);
    case OP_SIN:
    case OP_COS:
        return expand_sine(op, x).node;
    case OP_EXP:
        return generic_exp(x).node;
    case OP_TANH:
        return generic_tanh(x).node;
    case OP_LOG:
        return expand_log(x).node;
    case OP_MOD:
    case OP_FMOD:
        return expand_remainder(op, x, y).node;
    default:
        return ir_op3(ir, op, a, b, c);
    }
}
