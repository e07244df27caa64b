/* Lua's operators. An integer is held as a double, which is exact below 2^53; lanes that go
 * further trap. */
#include "script/compiler/compiler.h"

#include "base/elementary.h"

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
        Node is_inexact = op2(c, OP_BEYOND, value.number, constant(c, EXACT_INTEGER_LIMIT));
        trap(c, both(c, value.is_integer, is_inexact), "uses an integer beyond 2^53");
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

/* Of an exponent that is a multiple of 1/2, up to LARGEST_MULTIPLIED_POWER in size. */
static Node multiplied_power(Compiler *c, Node base, Node exponent)
{
    Node size = op1(c, OP_ABS, exponent), whole = op1(c, OP_FLOOR, size);
    Node has_half = op2(c, OP_LESS, whole, size);
    /* pow takes -0 and -infinity as it does +0 and +infinity; sqrt does not. */
    Node is_lowest = op2(c, OP_EQUAL, base, constant(c, -INFINITY));
    Node plain = choose(c, is_lowest, constant(c, INFINITY), op2(c, OP_ADD, base, IR_ZERO));
    base = choose(c, has_half, plain, base);
    Node square = op2(c, OP_MUL, base, base), result = constant(c, 1);
    Node powers[LARGEST_MULTIPLIED_POWER] = { base, square, op2(c, OP_MUL, square, base),
                                              op2(c, OP_MUL, square, square) };
    for (int i = 0; i < LARGEST_MULTIPLIED_POWER; i++) {
        result = choose(c, op2(c, OP_EQUAL, whole, constant(c, i + 1)), powers[i], result);
    }
    result = choose(c, has_half, op2(c, OP_MUL, result, op1(c, OP_SQRT, plain)), result);
    return choose(c, op2(c, OP_LESS, exponent, IR_ZERO), op2(c, OP_DIV, constant(c, 1), result),
                  result);
}

/* OP_POW multiplies out the same exponents, with the same bits; written here, they need no call. */
static Node power(Compiler *c, Node base, Node exponent)
{
    Node twice = op2(c, OP_ADD, exponent, exponent);
    Node is_small =
        op2(c, OP_LESS_EQUAL, op1(c, OP_ABS, exponent), constant(c, LARGEST_MULTIPLIED_POWER));
    Node is_simple =
        ir_pin(&c->ir, both(c, is_small, op2(c, OP_EQUAL, op1(c, OP_FLOOR, twice), twice)));
    Node general = op2(c, OP_POW, base, exponent);
    if (is_simple == IR_FALSE) {
        return general;
    }
    return choose(c, is_simple, multiplied_power(c, base, ir_pin(&c->ir, exponent)), general);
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
