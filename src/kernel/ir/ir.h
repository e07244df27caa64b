/* The IR: a line of pure operations in SSA form, parts of which may repeat. The builder folds
 * constants and shares equal nodes as it goes, by rules that never change a bit of any result. */
#pragma once

#include "kernel/vm/lanes.h"

/* An index into the IR; operands come before their users. */
typedef uint32_t Node;

/* The empty mask has the bits of 0.0, so one node is both. */
enum { IR_FALSE = 0, IR_ZERO = 0, IR_TRUE = 1 };
/* Every IR also begins with the constants that native code needs, each at LANE_GROUP · node. */
enum { IR_SIGN_BIT = 2, IR_MAGNITUDE_BITS };

/* How often a node's value changes. */
typedef enum {
    RATE_CONSTANT,
    RATE_UNIFORM, /* between runs */
    RATE_LANE,
} Rate;

typedef enum {
    NODE_OP,
    NODE_CONSTANT,
    NODE_UNIFORM,
    NODE_BOUND,
    NODE_TABLE,
    NODE_INPUT,
} NodeKind;

typedef struct {
    NodeKind kind;
    Rate rate;
    Op op;
    Node operands[OP_MAX_OPERANDS];
    /* An input's number, or else where the pool holds a value that is not per lane. */
    uint32_t place;
} IrNode;

typedef struct {
    Node variable, next;
} IrCarry;

/* A place in the making of an IR: how many of each there are. */
typedef struct {
    size_t nodes, loops, carries;
} IrMark;

/* The nodes between the marks run once, and again for as long as any lane goes on. Such a lane's
 * variables take their next values. One that has stopped keeps its own, and so repeats its last
 * round: afterwards every node holds what it did in each lane's last round. */
typedef struct {
    IrMark start, end;
    size_t first_carry; /* its own carries follow those of the loops inside it */
    Node entered, goes_on;
} IrLoop;

typedef struct {
    ARRAY(IrNode) nodes;
    ARRAY(IrLoop) loops; /* in the order in which they end */
    ARRAY(IrCarry) carries;
    ARRAY(double) pool;
    ARRAY(Node) pinned;
    Node *buckets;
    size_t bucket_count;
    size_t input_count;
} Ir;

void ir_init(Ir *ir);
void ir_free(Ir *ir);

Node ir_constant(Ir *ir, double value);
double ir_constant_value(const IrNode *node);
/* A value that can be replaced between runs, at its place. */
Node ir_uniform(Ir *ir, double value);
/* A uniform that takes the eight bytes at this address, at each kernel_refresh. */
Node ir_bound(Ir *ir, const void *source);
const void *ir_bound_source(const IrNode *node);
/* OP_GATHER's second operand is a uniform that holds a table's address. This one has its table in
 * the pool, after its own place. The entries start at 0, and fill whole groups of lanes. No other
 * table's last index is a constant. */
Node ir_table(Ir *ir, size_t count);
/* Valid until the next node is made. */
double *ir_table_entries(Ir *ir, Node table);
uint32_t ir_entry_place(const Ir *ir, Node table, size_t entry);
/* Inputs are numbered in the order in which they are made. */
Node ir_input(Ir *ir);

Node ir_op3(Ir *ir, Op op, Node a, Node b, Node c);

/* To make a loop: its variables, a mark, its body, ir_carry for each variable, then ir_repeat.
 * Only the `entered` lanes count, and `goes_on` is a part of them. */
Node ir_variable(Ir *ir, Node initial);
IrMark ir_mark(const Ir *ir);
void ir_carry(Ir *ir, Node variable, Node next);
void ir_repeat(Ir *ir, IrMark start, Node entered, Node goes_on);
/* Drops the loops made since the mark. Nothing that depends on their variables may be used. */
void ir_forget_loops(Ir *ir, IrMark mark);

/* The present value of a node that is not per lane. */
double ir_value(const Ir *ir, Node node);
/* Turns a uniform node into a constant. kernel_refresh then tells when it no longer holds. */
Node ir_pin(Ir *ir, Node node);

/* By node, for the caller to free. The operations on masks also work on the bits of numbers. */
bool *ir_find_masks(const Ir *ir);

static inline Rate ir_rate(const Ir *ir, Node node)
{
    return ir->nodes.items[node].rate;
}

static inline uint32_t ir_place(const Ir *ir, Node node)
{
    return ir->nodes.items[node].place;
}

static inline bool ir_is_op(const Ir *ir, Node node, Op op)
{
    return ir->nodes.items[node].kind == NODE_OP && ir->nodes.items[node].op == op;
}

static inline bool ir_is_variable(const IrNode *node)
{
    return node->kind == NODE_OP && node->op == OP_COPY && node->operands[3] != 0;
}

static inline Node ir_op1(Ir *ir, Op op, Node a)
{
    return ir_op3(ir, op, a, IR_ZERO, IR_ZERO);
}

static inline Node ir_op2(Ir *ir, Op op, Node a, Node b)
{
    return ir_op3(ir, op, a, b, IR_ZERO);
}

static inline Node ir_not(Ir *ir, Node a)
{
    return ir_op1(ir, OP_NOT, a);
}

static inline Node ir_and(Ir *ir, Node a, Node b)
{
    return ir_op2(ir, OP_AND, a, b);
}

static inline Node ir_or(Ir *ir, Node a, Node b)
{
    return ir_op2(ir, OP_OR, a, b);
}

static inline Node ir_select(Ir *ir, Node mask, Node yes, Node no)
{
    return ir_op3(ir, OP_SELECT, mask, yes, no);
}

/* The same, for a mask that is often empty: what only `yes` needs is then not computed. Selects
 * that share a mask and follow each other share one branch. */
static inline Node ir_select_rare(Ir *ir, Node mask, Node yes, Node no)
{
    return ir_op3(ir, OP_SELECT_RARE, mask, yes, no);
}

static inline Node ir_add(Ir *ir, Node a, Node b)
{
    return ir_op2(ir, OP_ADD, a, b);
}

static inline Node ir_sub(Ir *ir, Node a, Node b)
{
    return ir_op2(ir, OP_SUB, a, b);
}

static inline Node ir_mul(Ir *ir, Node a, Node b)
{
    return ir_op2(ir, OP_MUL, a, b);
}

static inline Node ir_div(Ir *ir, Node a, Node b)
{
    return ir_op2(ir, OP_DIV, a, b);
}

static inline Node ir_less(Ir *ir, Node a, Node b)
{
    return ir_op2(ir, OP_LESS, a, b);
}

static inline Node ir_at_most(Ir *ir, Node a, Node b)
{
    return ir_op2(ir, OP_LESS_EQUAL, a, b);
}

static inline Node ir_equal(Ir *ir, Node a, Node b)
{
    return ir_op2(ir, OP_EQUAL, a, b);
}

static inline Node ir_scale(Ir *ir, Node a, double factor)
{
    return ir_mul(ir, a, ir_constant(ir, factor));
}
