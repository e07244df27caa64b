#include "kernel/ir/margin.h"

/* Finite, so that margins can be subtracted. */
#define FAR 1e300

/* Of a margin, whose zero has no sign to keep. A difference or two cost nothing to turn round. */
static Node negated(Ir *ir, Node margin, int depth)
{
    IrNode node = ir->nodes.items[margin];
    Node a = node.operands[0], b = node.operands[1];
    if (node.kind == NODE_OP && node.op == OP_SUB) {
        return ir_sub(ir, b, a);
    }
    if (node.kind == NODE_OP && depth > 0 && (node.op == OP_MIN || node.op == OP_MAX)) {
        a = negated(ir, a, depth - 1), b = negated(ir, b, depth - 1);
        return ir_op2(ir, node.op == OP_MIN ? OP_MAX : OP_MIN, a, b);
    }
    return ir_op1(ir, OP_NEG, margin);
}

/* IR_ZERO for what is no mask, or has no margin. */
static Node margin_of(Ir *ir, IrNode node, const Node *margins)
{
    Node a = node.operands[0], b = node.operands[1], parts[3] = { 0 };
    switch (node.op) {
    case OP_LESS:
    case OP_LESS_EQUAL:
        return ir_sub(ir, b, a);
    case OP_EQUAL:
        return ir_op1(ir, OP_NEG, ir_op1(ir, OP_ABS, ir_sub(ir, a, b)));
    case OP_NOT:
        return margins[a] ? negated(ir, margins[a], 1) : IR_ZERO;
    case OP_AND:
    case OP_OR:
    case OP_SELECT:
        break;
    default:
        return IR_ZERO;
    }
    if (!(margins[a] | margins[b] | margins[node.operands[2]])) {
        return IR_ZERO;
    }
    for (int k = 0; k < op_operand_count(node.op); k++) {
        Node part = node.operands[k], far = ir_constant(ir, FAR);
        parts[k] = margins[part] ? margins[part] : ir_select(ir, part, far, ir_constant(ir, -FAR));
    }
    Node joined = ir_op2(ir, node.op == OP_OR ? OP_MAX : OP_MIN, parts[0], parts[1]);
    if (node.op != OP_SELECT) {
        return joined;
    }
    return ir_op2(ir, OP_MAX, joined, ir_op2(ir, OP_MIN, ir_op1(ir, OP_NEG, parts[0]), parts[2]));
}

static bool is_logic(const IrNode *node)
{
    return node->kind == NODE_OP && (op_is_logic(node->op) || node->op == OP_SELECT);
}

Node ir_margin(Ir *ir, Node mask, const bool *varies)
{
    Node *margins = memory_new(mask + 1, sizeof *margins);
    bool *is_part = memory_new(2 * (size_t)(mask + 1), sizeof *is_part),
         *moves = is_part + mask + 1;
    is_part[mask] = true;
    for (Node node = mask; node > 0; node--) {
        const IrNode *described = &ir->nodes.items[node];
        for (int k = 0; is_part[node] && is_logic(described) && k < 3; k++) {
            is_part[described->operands[k]] = true;
        }
    }
    for (Node node = 0; node <= mask; node++) {
        IrNode described = ir->nodes.items[node];
        /* A loop's variable may take anything from later nodes. */
        moves[node] =
            described.kind == NODE_INPUT ? varies[described.place] : ir_is_variable(&described);
        for (int k = 0; described.kind == NODE_OP && k < 3; k++) {
            moves[node] |= moves[described.operands[k]];
        }
        if (is_part[node] && moves[node] && described.kind == NODE_OP) {
            margins[node] = margin_of(ir, described, margins);
        }
    }
    Node margin = margins[mask];
    memory_free(margins);
    memory_free(is_part);
    return margin;
}
