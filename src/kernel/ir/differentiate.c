#include "kernel/ir/differentiate.h"

#include <assert.h>

enum { LARGEST_WHOLE_POWER = 64 };
/* Noise is smooth on a scale of 1/8, so a central difference this wide is good to about 1e-8. */
#define NOISE_STEP 0x1p-17

typedef uint64_t DirectionSet;

/* The old nodes are made again in order, each followed by its tangents. Those outside loops come
 * out as themselves, since equal nodes are shared. */
typedef struct {
    Ir *ir;
    Ir old; /* holds the old loops and carries */
    size_t node_count, direction_count;
    bool *is_needed;
    DirectionSet *varies;
    Node *copies, *tangents;
    Node next;
    bool has_failed;
} Sweep;

static Node *tangents_of(const Sweep *s, Node old)
{
    return s->tangents + old * s->direction_count;
}

static bool is_stepwise(Op op)
{
    switch (op) {
    case OP_FLOOR:
    case OP_CEIL:
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_EQUAL:
    case OP_BEYOND:
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
    case OP_BIT_SHIFT:
    case OP_RANDOM:
    case OP_GATHER:
        return true;
    default:
        return false;
    }
}

static int operand_count(const IrNode *node)
{
    return node->kind == NODE_OP ? op_operand_count(node->op) : 0;
}

/* A variable needs its next value, which comes later; so this repeats until nothing is new. */
static void find_needed(Sweep *s)
{
    for (size_t i = 0; i < s->old.loops.count; i++) {
        s->is_needed[s->old.loops.items[i].entered] = true;
        s->is_needed[s->old.loops.items[i].goes_on] = true;
    }
    for (bool is_new = true; is_new;) {
        for (size_t i = s->node_count; i-- > 0;) {
            const IrNode *node = &s->ir->nodes.items[i];
            for (int k = 0; s->is_needed[i] && k < operand_count(node); k++) {
                s->is_needed[node->operands[k]] = true;
            }
        }
        is_new = false;
        for (size_t i = 0; i < s->old.carries.count; i++) {
            IrCarry carry = s->old.carries.items[i];
            is_new |= s->is_needed[carry.variable] && !s->is_needed[carry.next];
            s->is_needed[carry.next] |= s->is_needed[carry.variable];
        }
    }
}

/* Likewise: a variable that starts as a constant may come to vary in a later round. */
static void find_varying(Sweep *s)
{
    for (bool is_new = true; is_new;) {
        for (size_t i = 0; i < s->node_count; i++) {
            const IrNode *node = &s->ir->nodes.items[i];
            for (int k = 0; k < operand_count(node) && !is_stepwise(node->op); k++) {
                s->varies[i] |= s->varies[node->operands[k]];
            }
        }
        is_new = false;
        for (size_t i = 0; i < s->old.carries.count; i++) {
            IrCarry carry = s->old.carries.items[i];
            is_new |= (s->varies[carry.next] & ~s->varies[carry.variable]) != 0;
            s->varies[carry.variable] |= s->varies[carry.next];
        }
    }
}

static Node reciprocal(Ir *ir, Node a)
{
    return ir_div(ir, ir_constant(ir, 1), a);
}

static Node unless_zero(Ir *ir, Node a, Node value)
{
    return ir_select(ir, ir_equal(ir, a, IR_ZERO), IR_ZERO, value);
}

/* a / b, but 0 at the cusp where b is 0. */
static Node slope(Ir *ir, double a, Node b)
{
    return unless_zero(ir, b, ir_div(ir, ir_constant(ir, a), b));
}

static Node square(Ir *ir, Node a)
{
    return ir_mul(ir, a, a);
}

/* By squaring, so that r^-13 shares its products with r^-12, r^-7 and r^-6. */
static Node whole_power(Ir *ir, Node base, int n)
{
    if (n < 0) {
        return whole_power(ir, reciprocal(ir, base), -n);
    }
    return n == 0  ? ir_constant(ir, 1)
           : n % 2 ? ir_mul(ir, whole_power(ir, base, n - 1), base)
                   : square(ir, whole_power(ir, base, n / 2));
}

static Node power(Ir *ir, Node base, Node exponent)
{
    double n = ir_rate(ir, exponent) == RATE_CONSTANT ? ir_value(ir, exponent) : NAN;
    return fabs(n) <= LARGEST_WHOLE_POWER && n == floor(n) ? whole_power(ir, base, (int)n)
                                                           : ir_op2(ir, OP_POW, base, exponent);
}

static Node power_by_base(Ir *ir, Node base, Node exponent)
{
    Node one = ir_constant(ir, 1);
    Node is_steep = ir_and(ir, ir_at_most(ir, IR_ZERO, exponent), ir_less(ir, exponent, one));
    return ir_select(ir, ir_and(ir, is_steep, ir_equal(ir, base, IR_ZERO)), IR_ZERO,
                     ir_mul(ir, exponent, power(ir, base, ir_sub(ir, exponent, one))));
}

static Node noise_by(Ir *ir, const Node x[3], int axis)
{
    Node sides[2];
    for (int side = 0; side < 2; side++) {
        Node at[3] = { x[0], x[1], x[2] };
        at[axis] = ir_add(ir, x[axis], ir_constant(ir, side ? NOISE_STEP : -NOISE_STEP));
        sides[side] = ir_op3(ir, OP_NOISE, at[0], at[1], at[2]);
    }
    return ir_scale(ir, ir_sub(ir, sides[1], sides[0]), 0.5 / NOISE_STEP);
}

/* Of y = op(x), by operand k. */
static Node partial(Sweep *s, Op op, const Node x[3], Node y, int k)
{
    Ir *ir = s->ir;
    Node a = x[0], b = x[1], one = ir_constant(ir, 1), minus_one = ir_constant(ir, -1);
    switch (op) {
    case OP_COPY:
    case OP_ADD:
        return one;
    case OP_SUB:
        return k == 0 ? one : minus_one;
    case OP_NEG:
        return minus_one;
    case OP_MUL:
        return x[1 - k];
    case OP_DIV:
        return k == 0 ? reciprocal(ir, b) : ir_op1(ir, OP_NEG, ir_mul(ir, y, reciprocal(ir, b)));
    case OP_ABS:
        return unless_zero(ir, a, ir_select(ir, ir_less(ir, a, IR_ZERO), minus_one, one));
    case OP_SQRT:
        return slope(ir, 0.5, y);
    case OP_CBRT:
        return slope(ir, 1.0 / 3, square(ir, y));
    case OP_FMOD:
    case OP_MOD:
        return k == 0 ? one : ir_div(ir, ir_sub(ir, y, a), b);
    case OP_SIN:
        return ir_op1(ir, OP_COS, a);
    case OP_COS:
        return ir_op1(ir, OP_NEG, ir_op1(ir, OP_SIN, a));
    case OP_TAN:
        return ir_add(ir, one, square(ir, y));
    case OP_ASIN:
    case OP_ACOS:
        return slope(ir, op == OP_ASIN ? 1 : -1,
                     ir_op1(ir, OP_SQRT, ir_sub(ir, one, square(ir, a))));
    case OP_ATAN2: {
        Node squares = square(ir, a);
        squares = ir_add(ir, squares, square(ir, b));
        Node across = k == 0 ? b : ir_op1(ir, OP_NEG, a);
        return ir_mul(ir, across, slope(ir, 1, squares));
    }
    case OP_SINH:
        return ir_op1(ir, OP_COSH, a);
    case OP_COSH:
        return ir_op1(ir, OP_SINH, a);
    case OP_TANH:
        return ir_sub(ir, one, square(ir, y));
    case OP_ASINH:
    case OP_ACOSH:
        return slope(
            ir, 1,
            ir_op1(ir, OP_SQRT, ir_add(ir, square(ir, a), op == OP_ASINH ? one : minus_one)));
    case OP_ATANH:
        return reciprocal(ir, ir_sub(ir, one, square(ir, a)));
    case OP_EXP:
        return y;
    case OP_EXPM1:
        return ir_op1(ir, OP_EXP, a);
    case OP_LOG:
    case OP_LOG2:
    case OP_LOG10:
        return ir_scale(ir, reciprocal(ir, a),
                        op == OP_LOG    ? 1
                        : op == OP_LOG2 ? M_LOG2E
                                        : M_LOG10E);
    case OP_LOG1P:
        return reciprocal(ir, ir_add(ir, one, a));
    case OP_POW:
        return k == 0 ? power_by_base(ir, a, b)
                      : unless_zero(ir, y, ir_mul(ir, y, ir_op1(ir, OP_LOG, a)));
    case OP_NOISE:
        return noise_by(ir, x, k);
    default:
        s->has_failed = true;
        return IR_ZERO;
    }
}

/* sum + factor · rate, without the operations that a zero or a sign would waste. */
static Node add_term(Ir *ir, Node sum, Node factor, Node rate)
{
    Node term = ir_mul(ir, factor, rate);
    IrNode made = ir->nodes.items[term];
    return sum == IR_ZERO                              ? term
           : made.kind == NODE_OP && made.op == OP_NEG ? ir_sub(ir, sum, made.operands[0])
                                                       : ir_add(ir, sum, term);
}

/* Operations that choose an operand choose its tangent, bit by bit: the other may be NaN. */
static Node tangent(Sweep *s, Op op, const Node x[3], Node y, const Node dx[3])
{
    Ir *ir = s->ir;
    switch (op) {
    case OP_SELECT:
    case OP_SELECT_RARE:
        return ir_op3(ir, op, x[0], dx[1], dx[2]);
    case OP_MIN:
        return ir_select(ir, ir_less(ir, x[1], x[0]), dx[1], dx[0]);
    case OP_MAX:
        return ir_select(ir, ir_less(ir, x[0], x[1]), dx[1], dx[0]);
    case OP_AND: /* of a mask and a number, in either order */
        s->has_failed |= dx[0] != IR_ZERO && dx[1] != IR_ZERO;
        return dx[0] != IR_ZERO ? ir_and(ir, dx[0], x[1]) : ir_and(ir, x[0], dx[1]);
    default:
        break;
    }
    Node sum = IR_ZERO;
    for (int k = 0; k < 3; k++) {
        sum = dx[k] == IR_ZERO ? sum : add_term(ir, sum, partial(s, op, x, y, k), dx[k]);
    }
    return sum;
}

static Node remake(Sweep *s, const IrNode *node, const Node x[3])
{
    return ir_is_variable(node)  ? ir_variable(s->ir, x[0])
           : node->op == OP_COPY ? x[0]
           : node->op == OP_POW  ? power(s->ir, x[0], x[1])
                                 : ir_op3(s->ir, node->op, x[0], x[1], x[2]);
}

static void sweep_nodes(Sweep *s, size_t end)
{
    for (; s->next < end; s->next++) {
        IrNode node = s->ir->nodes.items[s->next];
        s->copies[s->next] = s->next;
        if (!s->is_needed[s->next] || node.kind != NODE_OP || node.rate != RATE_LANE) {
            continue;
        }
        const Node *from = node.operands;
        Node x[3] = { s->copies[from[0]], s->copies[from[1]], s->copies[from[2]] };
        Node y = s->copies[s->next] = remake(s, &node, x);
        for (size_t d = 0; d < s->direction_count; d++) {
            Node dx[3] = { tangents_of(s, from[0])[d], tangents_of(s, from[1])[d],
                           tangents_of(s, from[2])[d] };
            if (s->varies[s->next] >> d & 1) {
                tangents_of(s, s->next)[d] = ir_is_variable(&node) ? ir_variable(s->ir, dx[0])
                                                                   : tangent(s, node.op, x, y, dx);
            }
        }
    }
}

static void carry_with_tangents(Sweep *s, IrCarry carry)
{
    ir_carry(s->ir, s->copies[carry.variable], s->copies[carry.next]);
    for (size_t d = 0; d < s->direction_count; d++) {
        if (s->varies[carry.variable] >> d & 1) {
            ir_carry(s->ir, tangents_of(s, carry.variable)[d], tangents_of(s, carry.next)[d]);
        }
    }
}

/* The nodes before `end`, with the loops from `first` to before `last` among them. */
static void sweep_with_loops(Sweep *s, size_t first, size_t last, size_t end)
{
    if (first < last) {
        IrLoop loop = s->old.loops.items[last - 1];
        sweep_with_loops(s, first, loop.start.loops, loop.start.nodes);
        IrMark start = ir_mark(s->ir);
        sweep_with_loops(s, loop.start.loops, last - 1, loop.end.nodes);
        for (size_t i = loop.first_carry; i < loop.end.carries; i++) {
            if (s->is_needed[s->old.carries.items[i].variable]) {
                carry_with_tangents(s, s->old.carries.items[i]);
            }
        }
        ir_repeat(s->ir, start, s->copies[loop.entered], s->copies[loop.goes_on]);
    }
    sweep_nodes(s, end);
}

bool ir_differentiate(Ir *ir, IrDirections directions, Node *values, size_t value_count,
                      Node *derivatives)
{
    assert(directions.count <= IR_MAX_DIRECTIONS);
    size_t count = ir->nodes.count;
    Sweep s = { .ir = ir,
                .old = { .loops = ir->loops, .carries = ir->carries },
                .node_count = count,
                .direction_count = directions.count,
                .is_needed = memory_new(count, sizeof(bool)),
                .varies = memory_new(count, sizeof(DirectionSet)),
                .copies = memory_new(count, sizeof(Node)),
                .tangents = memory_new(count * directions.count, sizeof(Node)) };
    memset(&ir->loops, 0, sizeof ir->loops);
    memset(&ir->carries, 0, sizeof ir->carries);
    for (size_t i = 0; i < directions.seed_count; i++) {
        IrSeed seed = directions.seeds[i];
        assert(ir->nodes.items[seed.input].kind == NODE_INPUT && seed.direction < directions.count);
        s.varies[seed.input] |= (DirectionSet)1 << seed.direction;
        tangents_of(&s, seed.input)[seed.direction] = seed.rate;
    }
    for (size_t i = 0; i < value_count; i++) {
        s.is_needed[values[i]] = true;
    }
    find_needed(&s);
    find_varying(&s);
    sweep_with_loops(&s, 0, s.old.loops.count, count);
    for (size_t i = 0; i < value_count; i++) {
        memcpy(derivatives + i * directions.count, tangents_of(&s, values[i]),
               directions.count * sizeof(Node));
        values[i] = s.copies[values[i]];
    }
    ir_free(&s.old);
    memory_free(s.is_needed);
    memory_free(s.varies);
    memory_free(s.copies);
    memory_free(s.tangents);
    return !s.has_failed;
}
