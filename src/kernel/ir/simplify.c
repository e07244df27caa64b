#include "kernel/ir/simplify.h"

#include <math.h>

#define UNCHANGED UINT32_MAX

static Node operand(const Ir *ir, Node node, int which)
{
    return ir->nodes.items[node].operands[which];
}

static bool is_constant(const Ir *ir, Node node, double value)
{
    return ir_rate(ir, node) == RATE_CONSTANT && ir_value(ir, node) == value;
}

static bool are_opposite(const Ir *ir, Node a, Node b)
{
    return (ir_is_op(ir, a, OP_NOT) && operand(ir, a, 0) == b) ||
           (ir_is_op(ir, b, OP_NOT) && operand(ir, b, 0) == a);
}

/* Each of the next three tries its operands one way round. */
static Node simplify_and(Ir *ir, Node a, Node b)
{
    if (a == IR_FALSE || are_opposite(ir, a, b)) {
        return IR_FALSE;
    }
    if (a == IR_TRUE || a == b) {
        return b;
    }
    for (int i = 0; i < 2 && ir_is_op(ir, b, OP_AND); i++) {
        if (operand(ir, b, i) == a) {
            return b;
        }
        if (are_opposite(ir, operand(ir, b, i), a)) {
            return IR_FALSE;
        }
    }
    return UNCHANGED;
}

static Node simplify_or(Ir *ir, Node a, Node b)
{
    if (a == IR_TRUE || are_opposite(ir, a, b)) {
        return IR_TRUE;
    }
    if (a == IR_FALSE || a == b) {
        return b;
    }
    for (int i = 0; i < 2 && ir_is_op(ir, b, OP_AND); i++) {
        Node one = operand(ir, b, i), other = operand(ir, b, 1 - i);
        if (one == a) {
            return a;
        }
        if (are_opposite(ir, one, a)) {
            return ir_or(ir, a, other);
        }
        /* The two arms of a branch, joining again. */
        for (int j = 0; j < 2 && ir_is_op(ir, a, OP_AND); j++) {
            if (operand(ir, a, j) == one && are_opposite(ir, operand(ir, a, 1 - j), other)) {
                return one;
            }
        }
    }
    return UNCHANGED;
}

static Node simplify_product(Ir *ir, Node a, Node b)
{
    if (is_constant(ir, a, 1)) {
        return b;
    }
    if (is_constant(ir, a, -1)) {
        return ir_op1(ir, OP_NEG, b);
    }
    /* Moves a sign onto a factor that is computed once. */
    if (ir_is_op(ir, b, OP_NEG) && ir_rate(ir, a) < ir_rate(ir, b)) {
        Node positive = operand(ir, b, 0);
        return ir_op2(ir, OP_MUL, ir_op1(ir, OP_NEG, a), positive);
    }
    return UNCHANGED;
}

static Node either_way(Node (*rule)(Ir *, Node, Node), Ir *ir, Node a, Node b)
{
    Node result = rule(ir, a, b);
    return result != UNCHANGED ? result : rule(ir, b, a);
}

static Node simplify_select(Ir *ir, Node mask, Node yes, Node no)
{
    if (mask == IR_TRUE || yes == no) {
        return yes;
    }
    if (mask == IR_FALSE) {
        return no;
    }
    if (ir_is_op(ir, mask, OP_NOT)) {
        return ir_select(ir, operand(ir, mask, 0), no, yes);
    }
    /* Selecting works bit by bit, so these hold for numbers as for masks. */
    if (no == IR_FALSE) {
        return ir_and(ir, mask, yes);
    }
    if (yes == IR_FALSE) {
        return ir_and(ir, ir_not(ir, mask), no);
    }
    if (yes == IR_TRUE) {
        return ir_or(ir, mask, no);
    }
    return no == IR_TRUE ? ir_or(ir, ir_not(ir, mask), yes) : UNCHANGED;
}

/* Only a power of two has an exact reciprocal. */
static Node simplify_quotient(Ir *ir, Node a, Node b)
{
    int exponent;
    if (ir_rate(ir, b) == RATE_CONSTANT && fabs(frexp(ir_value(ir, b), &exponent)) == 0.5 &&
        exponent > -1000 && exponent < 1000) {
        return ir_op2(ir, OP_MUL, a, ir_constant(ir, 1 / ir_value(ir, b)));
    }
    return UNCHANGED;
}

static Node simplified(Ir *ir, Op op, Node a, Node b, Node c)
{
    switch (op) {
    case OP_AND:
        return either_way(simplify_and, ir, a, b);
    case OP_OR:
        return either_way(simplify_or, ir, a, b);
    case OP_MUL:
        return either_way(simplify_product, ir, a, b);
    case OP_SELECT:
        return simplify_select(ir, a, b, c);
    case OP_SELECT_RARE:
        return a == IR_TRUE || b == c ? b : a == IR_FALSE ? c : UNCHANGED;
    case OP_DIV:
        return simplify_quotient(ir, a, b);
    case OP_SUB:
        return b == IR_ZERO ? a : UNCHANGED;
    case OP_ABS:
        return ir_is_op(ir, a, OP_NEG) ? ir_op1(ir, OP_ABS, operand(ir, a, 0)) : UNCHANGED;
    case OP_NOT:
    case OP_NEG:
        return ir_is_op(ir, a, op) ? operand(ir, a, 0) : UNCHANGED;
    default:
        return UNCHANGED;
    }
}

bool simplify(Ir *ir, const IrNode *node, Node *result)
{
    *result = simplified(ir, node->op, node->operands[0], node->operands[1], node->operands[2]);
    return *result != UNCHANGED;
}
