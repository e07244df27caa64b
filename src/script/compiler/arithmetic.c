/* Lua's operators. An integer is held as a double, which is exact below 2^53; lanes that go
 * further trap. */
#include "script/compiler/compiler.h"

enum { LARGEST_MULTIPLIED_POWER = 4 };

Node need_number(Compiler *c, Value value)
{
    trap(c, unless(c, value.is_number), "computes with something that is not a number");
    return value.number;
}

Node is_whole(Compiler *c, Value value)
{
    return either(c, value.is_integer,
                  op2(c, OP_EQUAL, op1(c, OP_FLOOR, value.number), value.number));
}

static Value check_size(Compiler *c, Value value)
{
    if (value.is_integer == IR_FALSE) {
        value.bound = 0;
    } else if (!(value.bound < EXACT_INTEGER_LIMIT)) {
        trap(c, both(c, value.is_integer, op1(c, OP_INEXACT, value.number)),
             "uses an integer beyond 2^53");
        value.bound = EXACT_INTEGER_LIMIT - 1;
    }
    return value;
}

Value settle_integer(Compiler *c, Value value)
{
    value.number = choose(c, value.is_integer, op2(c, OP_ADD, value.number, IR_ZERO), value.number);
    return check_size(c, value);
}

Value need_integer(Compiler *c, Value value)
{
    Node number = need_number(c, value);
    if (value.is_integer == IR_TRUE) {
        return value_integer(number, value.bound);
    }
    trap(c, unless(c, is_whole(c, value)), "needs an integer and gets a fraction");
    return settle_integer(c, value_integer(number, INFINITY));
}

static Node whole_power(Compiler *c, Node base, int exponent)
{
    if (exponent < 2) {
        return exponent == 1 ? base : constant(c, 1);
    }
    Node half = whole_power(c, base, exponent / 2), square = op2(c, OP_MUL, half, half);
    return exponent % 2 ? op2(c, OP_MUL, square, base) : square;
}

/* Lua squares by multiplying. Other small powers done so are within a few ulp of pow. */
static Node power(Compiler *c, Node base, Node exponent)
{
    Node general = op2(c, OP_POW, base, exponent), square = op2(c, OP_MUL, base, base);
    Node is_square = ir_pin(&c->ir, op2(c, OP_EQUAL, exponent, constant(c, 2)));
    if (ir_rate(&c->ir, exponent) == RATE_LANE) {
        return choose(c, is_square, square, general);
    }
    Node twice = op2(c, OP_ADD, exponent, exponent);
    Node is_small =
        op2(c, OP_LESS_EQUAL, op1(c, OP_ABS, exponent), constant(c, LARGEST_MULTIPLIED_POWER));
    Node is_simple = both(c, is_small, op2(c, OP_EQUAL, op1(c, OP_FLOOR, twice), twice));
    if (ir_pin(&c->ir, is_simple) == IR_FALSE) {
        return general;
    }
    double value = ir_value(&c->ir, ir_pin(&c->ir, exponent));
    Node result = whole_power(c, base, (int)fabs(value));
    if (value != floor(value)) {
        /* pow takes -0 and -infinity as it does +0 and +infinity; sqrt does not. */
        Node is_lowest = op2(c, OP_EQUAL, base, constant(c, -INFINITY));
        Node plain = choose(c, is_lowest, constant(c, INFINITY), op2(c, OP_ADD, base, IR_ZERO));
        result = op2(c, OP_MUL, whole_power(c, plain, (int)fabs(value)), op1(c, OP_SQRT, plain));
    }
    return value < 0 ? op2(c, OP_DIV, constant(c, 1), result) : result;
}

static Value bitwise(Compiler *c, Opcode opcode, Value a, Value b)
{
    a = need_integer(c, a), b = need_integer(c, b);
    if (opcode == BC_SHL || opcode == BC_SHR) {
        Node left = opcode == BC_SHL ? b.number : op1(c, OP_NEG, b.number);
        return check_size(c, value_integer(op2(c, OP_BIT_SHIFT, a.number, left), INFINITY));
    }
    Op op = opcode == BC_BAND ? OP_BIT_AND : opcode == BC_BOR ? OP_BIT_OR : OP_BIT_XOR;
    return check_size(
        c, value_integer(op2(c, op, a.number, b.number), 2 * fmax(a.bound, b.bound) + 1));
}

Value arithmetic(Compiler *c, Opcode opcode, Value a, Value b)
{
    if (opcode >= BC_BAND) {
        return bitwise(c, opcode, a, b);
    }
    Node x = need_number(c, a), y = need_number(c, b);
    Value result = { .is_number = IR_TRUE, .is_integer = both(c, a.is_integer, b.is_integer) };
    switch (opcode) {
    case BC_ADD:
    case BC_SUB:
        result.number = op2(c, opcode == BC_ADD ? OP_ADD : OP_SUB, x, y);
        result.bound = a.bound + b.bound;
        return check_size(c, result);
    case BC_MUL:
        result.number = op2(c, OP_MUL, x, y);
        result.bound = a.bound * b.bound;
        return settle_integer(c, result);
    case BC_DIV:
        return value_float(op2(c, OP_DIV, x, y));
    case BC_POW:
        return value_float(power(c, x, y));
    default:
        trap(c, both(c, result.is_integer, op2(c, OP_EQUAL, y, IR_ZERO)),
             "divides an integer by zero");
        result.number =
            opcode == BC_MOD ? op2(c, OP_MOD, x, y) : op1(c, OP_FLOOR, op2(c, OP_DIV, x, y));
        result.bound = opcode == BC_MOD ? b.bound : a.bound;
        return settle_integer(c, result);
    }
}

Value negate(Compiler *c, Value a)
{
    Value result = value_float(op1(c, OP_NEG, need_number(c, a)));
    result.is_integer = a.is_integer;
    result.bound = a.bound;
    return settle_integer(c, result);
}
