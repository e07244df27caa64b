#include "kernel/ir/ir.h"

#include "base/random.h"
#include "kernel/ir/simplify.h"

static Node append(Ir *ir, IrNode node)
{
    ARRAY_ADD(&ir->nodes, node);
    return (Node)(ir->nodes.count - 1);
}

/* Appends a node together with its room in the pool, filled with one value. */
static Node append_pooled(Ir *ir, IrNode node, size_t count, double value)
{
    count = round_up(size_max(count, 1), LANE_GROUP);
    ARRAY_MAKE_ROOM(&ir->pool, ir->pool.count + count);
    node.place = (uint32_t)ir->pool.count;
    for (size_t i = 0; i < count; i++) {
        ir->pool.items[ir->pool.count++] = value;
    }
    return append(ir, node);
}

/* A constant keeps its bits in its operands, and a bound uniform its address, so one comparison
 * serves all kinds. */
static Node *find_bucket(const Ir *ir, const IrNode *node)
{
    const Node *operands = node->operands;
    uint64_t hash = random_bits((uint64_t)operands[0] << 32 | operands[1],
                                (uint64_t)operands[2] << 8 | node->op);
    for (;; hash++) {
        Node *bucket = &ir->buckets[hash & (ir->bucket_count - 1)];
        if (*bucket == IR_ZERO) {
            return bucket;
        }
        const IrNode *other = &ir->nodes.items[*bucket];
        if (other->kind == node->kind && other->op == node->op &&
            memcmp(other->operands, operands, sizeof other->operands) == 0) {
            return bucket;
        }
    }
}

static void reserve_bucket(Ir *ir)
{
    if (2 * ir->nodes.count < ir->bucket_count) {
        return;
    }
    size_t count = size_max(2 * ir->bucket_count, 256);
    while (count <= 2 * ir->nodes.count) {
        count *= 2;
    }
    memory_free(ir->buckets);
    ir->buckets = memory_new(count, sizeof(Node));
    ir->bucket_count = count;
    for (Node node = 1; node < ir->nodes.count; node++) {
        const IrNode *entry = &ir->nodes.items[node];
        if (entry->kind == NODE_OP || entry->kind == NODE_CONSTANT || entry->kind == NODE_BOUND) {
            *find_bucket(ir, entry) = node;
        }
    }
}

/* `value` is the node's present value, unless it is per lane. */
static Node intern(Ir *ir, IrNode node, double value)
{
    reserve_bucket(ir);
    Node *bucket = find_bucket(ir, &node);
    if (*bucket == IR_ZERO) {
        *bucket = node.rate == RATE_LANE ? append(ir, node) : append_pooled(ir, node, 1, value);
    }
    return *bucket;
}

void ir_init(Ir *ir)
{
    *ir = (Ir){ 0 };
    append_pooled(ir, (IrNode){ .kind = NODE_CONSTANT }, 1, 0);
    ir_constant(ir, double_from_bits(UINT64_MAX));
    ir_constant(ir, -0.0);
    ir_constant(ir, double_from_bits(UINT64_MAX >> 1));
}

void ir_free(Ir *ir)
{
    ARRAY_FREE(&ir->nodes);
    ARRAY_FREE(&ir->loops);
    ARRAY_FREE(&ir->carries);
    ARRAY_FREE(&ir->pool);
    ARRAY_FREE(&ir->pinned);
    memory_free(ir->buckets);
    ir->buckets = NULL;
}

Node ir_constant(Ir *ir, double value)
{
    uint64_t bits = double_bits(value);
    IrNode node = { .kind = NODE_CONSTANT, .operands = { (Node)(bits >> 32), (Node)bits } };
    return bits == 0 ? IR_ZERO : intern(ir, node, value);
}

double ir_constant_value(const IrNode *node)
{
    return double_from_bits((uint64_t)node->operands[0] << 32 | node->operands[1]);
}

Node ir_uniform(Ir *ir, double value)
{
    return append_pooled(ir, (IrNode){ .kind = NODE_UNIFORM, .rate = RATE_UNIFORM }, 1, value);
}

Node ir_bound(Ir *ir, const void *source)
{
    IrNode node = { .kind = NODE_BOUND, .rate = RATE_UNIFORM };
    double value;
    memcpy(node.operands, &source, sizeof source);
    memcpy(&value, source, sizeof value);
    return intern(ir, node, value);
}

const void *ir_bound_source(const IrNode *node)
{
    const void *source;
    memcpy(&source, node->operands, sizeof source);
    return source;
}

Node ir_table(Ir *ir, size_t count)
{
    IrNode node = { .kind = NODE_TABLE, .rate = RATE_UNIFORM };
    return append_pooled(ir, node, LANE_GROUP + size_max(count, 1), 0);
}

uint32_t ir_entry_place(const Ir *ir, Node table, size_t entry)
{
    return ir_place(ir, table) + LANE_GROUP + (uint32_t)entry;
}

double *ir_table_entries(Ir *ir, Node table)
{
    return ir->pool.items + ir_entry_place(ir, table, 0);
}

Node ir_input(Ir *ir)
{
    uint32_t number = (uint32_t)ir->input_count++;
    return append(ir, (IrNode){ .kind = NODE_INPUT, .rate = RATE_LANE, .place = number });
}

static double evaluate(const Ir *ir, const IrNode *node)
{
    Lanes operands[OP_MAX_OPERANDS];
    for (int i = 0; i < OP_MAX_OPERANDS; i++) {
        operands[i] = (Lanes){ ir->pool.items + ir_place(ir, node->operands[i]), 0 };
    }
    Shared result, address;
    /* The pool still moves, so a table's address is filled in only by kernel_create. */
    if (ir->nodes.items[node->operands[1]].kind == NODE_TABLE) {
        address = shared_address(ir->pool.items + ir_entry_place(ir, node->operands[1], 0));
        operands[1] = lanes_shared(&address);
    }
    return lanes_apply(lane_loops(), node->op, operands, result.copies, LANE_GROUP).at[0];
}

static bool commutes(Op op)
{
    return op == OP_ADD || op == OP_MUL || op == OP_EQUAL || op == OP_AND || op == OP_OR ||
           op == OP_XOR;
}

Node ir_op3(Ir *ir, Op op, Node a, Node b, Node c)
{
    bool swap = commutes(op) && b < a;
    IrNode node = { .kind = NODE_OP, .op = op, .operands = { swap ? b : a, swap ? a : b, c } };
    for (int i = 0; i < OP_MAX_OPERANDS; i++) {
        Rate rate = ir_rate(ir, node.operands[i]);
        node.rate = rate > node.rate ? rate : node.rate;
    }
    if (node.rate == RATE_CONSTANT) {
        return ir_constant(ir, evaluate(ir, &node));
    }
    Node simpler;
    if (simplify(ir, &node, &simpler)) {
        return simpler;
    }
    return intern(ir, node, node.rate == RATE_LANE ? 0 : evaluate(ir, &node));
}

/* A copy whose unused last operand is its own number, so that it is shared with no other. */
Node ir_variable(Ir *ir, Node initial)
{
    IrNode node = { NODE_OP, RATE_LANE, OP_COPY, { initial, 0, 0, (Node)ir->nodes.count }, 0 };
    return append(ir, node);
}

IrMark ir_mark(const Ir *ir)
{
    return (IrMark){ ir->nodes.count, ir->loops.count, ir->carries.count };
}

/* Variables are overwritten one by one, so what is read meanwhile may not be one of them. */
static Node not_a_variable(Ir *ir, Node node)
{
    return ir_is_variable(&ir->nodes.items[node]) ? ir_op1(ir, OP_COPY, node) : node;
}

void ir_carry(Ir *ir, Node variable, Node next)
{
    IrCarry carry = { variable, not_a_variable(ir, next) };
    ARRAY_ADD(&ir->carries, carry);
}

void ir_repeat(Ir *ir, IrMark start, Node entered, Node goes_on)
{
    IrLoop loop = { .start = start, .entered = entered, .goes_on = not_a_variable(ir, goes_on) };
    loop.first_carry = ir->loops.count ? ir->loops.items[ir->loops.count - 1].end.carries : 0;
    loop.end = ir_mark(ir);
    ARRAY_ADD(&ir->loops, loop);
}

void ir_forget_loops(Ir *ir, IrMark mark)
{
    ir->loops.count = mark.loops;
    ir->carries.count = mark.carries;
}

double ir_value(const Ir *ir, Node node)
{
    return ir->pool.items[ir_place(ir, node)];
}

Node ir_pin(Ir *ir, Node node)
{
    if (ir_rate(ir, node) != RATE_UNIFORM) {
        return node;
    }
    ARRAY_ADD(&ir->pinned, node);
    return ir_constant(ir, ir_value(ir, node));
}

bool *ir_find_masks(const Ir *ir)
{
    bool *is_mask = memory_new(ir->nodes.count, sizeof *is_mask);
    is_mask[IR_FALSE] = is_mask[IR_TRUE] = true;
    for (Node i = 0; i < ir->nodes.count; i++) {
        const Node *from = ir->nodes.items[i].operands;
        Op op = ir->nodes.items[i].op;
        if (ir->nodes.items[i].kind != NODE_OP) {
            continue;
        }
        if (op_is_logic(op)) {
            is_mask[i] = is_mask[from[0]] && is_mask[from[op != OP_NOT]];
        } else if (op == OP_SELECT || op == OP_SELECT_RARE) {
            is_mask[i] = is_mask[from[1]] && is_mask[from[2]];
        } else {
            is_mask[i] = op == OP_LESS || op == OP_LESS_EQUAL || op == OP_EQUAL || op == OP_BEYOND;
        }
    }
    return is_mask;
}
