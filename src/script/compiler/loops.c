/* Numeric `for` loops, which are unrolled. The loop's hidden registers hold the counter, the
 * limit and the step; the fourth is the visible variable. */
#include "script/compiler/compiler.h"

enum { COUNTER, LIMIT, STEP, VARIABLE, DEEPEST_LIMIT = 12 };

static const char UNEVEN[] = "has a loop whose bounds differ between particles";

/* The same expression at one instant of the step, if it depends on the time and nothing else
 * that is per lane. */
static Node at_instant(Compiler *c, Node node, Node time, int depth)
{
    if (ir_rate(&c->ir, node) != RATE_LANE) {
        return node;
    }
    IrNode described = c->ir.nodes.items[node];
    int time_argument = role_info(c->rule->role)->time_argument;
    if (time_argument >= 0 && node == input(c, INPUT_NUMBER, time_argument)) {
        return time;
    }
    if (described.kind != NODE_OP || depth == DEEPEST_LIMIT) {
        refuse(c, UNEVEN);
    }
    for (int i = 0; i < op_operand_count(described.op); i++) {
        described.operands[i] = at_instant(c, described.operands[i], time, depth + 1);
    }
    return ir_op3(&c->ir, described.op, described.operands[0], described.operands[1],
                  described.operands[2]);
}

static Node reaches(Compiler *c, const Value *registers, Node limit)
{
    Node counter = registers[COUNTER].number;
    bool rising = ir_value(&c->ir, registers[STEP].number) > 0;
    return rising ? op2(c, OP_LESS_EQUAL, counter, limit) : op2(c, OP_LESS_EQUAL, limit, counter);
}

/* A limit that follows the time is unrolled as far as it gets at either end of the step. */
static Node enter(Compiler *c, Value *registers)
{
    Node limit = registers[LIMIT].number, goes_on = reaches(c, registers, limit);
    registers[VARIABLE] = registers[COUNTER];
    if (ir_rate(&c->ir, limit) != RATE_LANE) {
        return goes_on;
    }
    Node expected = IR_FALSE;
    for (int end = 0; end < 2; end++) {
        Node time = read_sample(c, (Sample){ .kind = SAMPLE_TIME, .index = end }).number;
        expected = either(c, expected, reaches(c, registers, at_instant(c, limit, time, 0)));
    }
    if (ir_pin(&c->ir, expected) == IR_TRUE) {
        return goes_on;
    }
    trap(c, goes_on, UNEVEN);
    return IR_FALSE;
}

static Value fixed_number(Compiler *c, Value value, bool is_integer)
{
    Node number = ir_pin(&c->ir, need_number(c, value));
    if (ir_rate(&c->ir, number) == RATE_LANE) {
        refuse(c, UNEVEN);
    }
    return is_integer ? value_integer(number, fabs(ir_value(&c->ir, number))) : value_float(number);
}

Node loop_prepare(Compiler *c, Value *registers)
{
    Node is_integer =
        ir_pin(&c->ir, both(c, registers[COUNTER].is_integer, registers[STEP].is_integer));
    if (ir_rate(&c->ir, is_integer) == RATE_LANE) {
        refuse(c, UNEVEN);
    }
    registers[COUNTER] = fixed_number(c, registers[COUNTER], is_integer == IR_TRUE);
    registers[STEP] = fixed_number(c, registers[STEP], is_integer == IR_TRUE);
    registers[LIMIT] = value_float(need_number(c, registers[LIMIT]));
    /* Lua enters a float loop once when a bound is NaN; the interpreter can have that. */
    for (int i = COUNTER; i <= STEP; i++) {
        trap(c,
             ir_pin(&c->ir, unless(c, op2(c, OP_EQUAL, registers[i].number, registers[i].number))),
             "has a loop over NaN");
    }
    trap(c, op2(c, OP_EQUAL, registers[STEP].number, IR_ZERO), "has a loop with a step of zero");
    return enter(c, registers);
}

Node loop_advance(Compiler *c, Value *registers)
{
    if (ir_rate(&c->ir, registers[COUNTER].number) == RATE_LANE) {
        refuse(c, UNEVEN);
    }
    registers[COUNTER] = arithmetic(c, BC_ADD, registers[COUNTER], registers[STEP]);
    return enter(c, registers);
}
