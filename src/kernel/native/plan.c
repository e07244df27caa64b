#include "kernel/native/plan.h"

static bool all_operands(const Instruction *instruction, const bool *holds)
{
    for (int k = 0; k < instruction->operand_count; k++) {
        if (!holds[instruction->operands[k]]) {
            return false;
        }
    }
    return true;
}

/* Marks the masks whose value follows from this one's. */
static void mark_implied(const Ir *ir, Node mask, bool value, bool *is_known)
{
    const IrNode *node = &ir->nodes.items[mask];
    if (is_known[mask]) {
        return;
    }
    is_known[mask] = true;
    if (node->kind == NODE_OP && node->op == OP_NOT) {
        mark_implied(ir, node->operands[0], !value, is_known);
    } else if (node->kind == NODE_OP && node->op == (value ? OP_AND : OP_OR)) {
        mark_implied(ir, node->operands[0], value, is_known);
        mark_implied(ir, node->operands[1], value, is_known);
    }
}

/* Whether `goes_on` is the same in all the lanes that entered. */
static bool is_lockstep(const Plan *plan, size_t end, bool *is_alike)
{
    const Instruction *list = plan->schedule.list.items;
    memcpy(is_alike, plan->is_shared, plan->ir->nodes.count * sizeof *is_alike);
    mark_implied(plan->ir, list[end].operands[1], true, is_alike);
    for (size_t i = 0; i < end; i++) {
        if (list[i].kind == DO_COMPUTE && !ir_is_variable(&plan->ir->nodes.items[list[i].node])) {
            is_alike[list[i].node] |= all_operands(&list[i], is_alike);
        }
    }
    return is_alike[list[end].operands[0]];
}

/* Starts from the hope that all is shared, and gives up what is not. False once nothing changes. */
static bool refine(Plan *plan, bool *spare)
{
    bool *is_shared = plan->is_shared, changed = false;
    for (size_t i = 0; i < plan->schedule.list.count; i++) {
        const Instruction *instruction = &plan->schedule.list.items[i];
        if (instruction->kind == DO_COMPUTE) {
            is_shared[instruction->node] &= all_operands(instruction, is_shared);
        } else if (instruction->kind == DO_REPEAT) {
            plan->is_lockstep[i] = is_lockstep(plan, i, spare);
        }
        for (size_t k = instruction->first_carry; k < instruction->carries_end; k++) {
            IrCarry carry = plan->schedule.carries.items[k];
            if (is_shared[carry.variable] && !(plan->is_lockstep[i] && is_shared[carry.next])) {
                is_shared[carry.variable] = false;
                changed = true;
            }
        }
    }
    return changed;
}

static void find_hoisted(Plan *plan, bool *is_ready)
{
    const Instruction *list = plan->schedule.list.items;
    memcpy(is_ready, plan->is_shared, plan->ir->nodes.count * sizeof *is_ready);
    for (size_t i = 0, branches = 0; i < plan->schedule.list.count; i++) {
        branches += list[i].kind == DO_BRANCH;
        branches -= list[i].kind == DO_JOIN;
        if (list[i].kind == DO_COMPUTE) {
            plan->is_hoisted[i] = is_ready[list[i].node] =
                branches == 0 && !ir_is_variable(&plan->ir->nodes.items[list[i].node]) &&
                all_operands(&list[i], is_ready);
        }
    }
}

static void mark_operands(const Instruction *instruction, bool *marks)
{
    for (int k = 0; k < instruction->operand_count; k++) {
        marks[instruction->operands[k]] = true;
    }
}

/* `cost` is by node: the quick instructions that make it from the inputs, or more than are allowed.
 */
static void find_ahead_results(Plan *plan, const Target *target, uint8_t *cost)
{
    const Instruction *list = plan->schedule.list.items;
    for (size_t i = 0, depth = 0; i < plan->schedule.list.count; i++) {
        const Instruction *each = &list[i];
        depth += each->kind == DO_BRANCH || each->kind == DO_LOOP;
        depth -= each->kind == DO_JOIN || each->kind == DO_REPEAT;
        if (each->kind != DO_COMPUTE || plan->is_hoisted[i]) {
            continue;
        }
        bool is_plain = depth == 0 && target->has_instruction(each->op) && each->op != OP_GATHER &&
                        !ir_is_variable(&plan->ir->nodes.items[each->node]);
        size_t total = is_plain ? 1 : MOST_AHEAD_COST + 1;
        for (int k = 0; k < each->operand_count; k++) {
            total += cost[each->operands[k]];
        }
        bool is_slow = each->op == OP_DIV || each->op == OP_SQRT;
        if (is_slow && total <= MOST_AHEAD_COST && plan->ahead_results < MOST_AHEAD_RESULTS) {
            plan->ahead_results++;
            plan->ahead[each->node] = AHEAD_RESULT;
        }
        cost[each->node] =
            (uint8_t)(is_slow ? MOST_AHEAD_COST + 1 : size_min(total, MOST_AHEAD_COST + 1));
    }
}

static void find_ahead(Plan *plan, const Target *target)
{
    const MapSpec *spec = plan->spec;
    uint8_t *cost = memory_new(plan->ir->nodes.count, sizeof *cost);
    if (plan->in_place && target->is_pipelined) {
        find_ahead_results(plan, target, cost);
    }
    for (size_t i = 0; i < spec->output_count + spec->mask_count; i++) {
        plan->is_needed[i < spec->output_count ? spec->outputs[i]
                                               : spec->masks[i - spec->output_count]] = true;
    }
    for (size_t i = plan->schedule.list.count; i-- > 0;) {
        const Instruction *each = &plan->schedule.list.items[i];
        for (size_t k = each->first_carry; k < each->carries_end; k++) {
            IrCarry carry = plan->schedule.carries.items[k];
            plan->is_needed[carry.variable] = plan->is_needed[carry.next] = true;
        }
        if (each->kind != DO_COMPUTE ||
            (plan->is_needed[each->node] && plan->ahead[each->node] != AHEAD_RESULT) ||
            plan->is_hoisted[i]) {
            mark_operands(each, plan->is_needed);
        }
        for (int k = 0;
             each->kind == DO_COMPUTE && plan->ahead[each->node] && k < each->operand_count; k++) {
            plan->ahead[each->operands[k]] = cost[each->operands[k]] > 0 ? AHEAD_OPERAND : AHEAD_NO;
        }
    }
    memory_free(cost);
}

/* Marks what is read in a way that a predicate cannot be, or must outlast a call. */
static void find_vectors(const Plan *plan, const Target *target, bool *is_vector)
{
    const IrSchedule *schedule = &plan->schedule;
    memcpy(is_vector, plan->is_shared, plan->ir->nodes.count * sizeof *is_vector);
    for (size_t i = 0; i < plan->spec->output_count; i++) {
        is_vector[plan->spec->outputs[i]] = true;
    }
    for (size_t i = 0; i < schedule->carries.count; i++) {
        is_vector[schedule->carries.items[i].variable] = true;
        is_vector[schedule->carries.items[i].next] = true;
    }
    for (size_t i = schedule->list.count, next_call = SIZE_MAX; i-- > 0;) {
        const Instruction *each = &schedule->list.items[i];
        int first = each->kind == DO_BRANCH;
        if (each->kind == DO_COMPUTE) {
            is_vector[each->node] |=
                plan->ahead[each->node] || schedule->lives_until[each->node] > next_call;
            next_call = target->has_instruction(each->op) ? next_call : i;
            first = op_is_logic(each->op) ? 2 : each->op == OP_SELECT;
        }
        for (int k = first; k < each->operand_count; k++) {
            is_vector[each->operands[k]] = true;
        }
    }
}

/* By a linear scan. A mask that finds no predicate free is a vector, so none is ever spilled. */
static void allocate_predicates(Plan *plan, const Target *target, bool *is_vector)
{
    uint32_t busy_until[MOST_PREDICATES] = { 0 };
    bool *is_mask = ir_find_masks(plan->ir);
    find_vectors(plan, target, is_vector);
    for (uint32_t i = 0; i < plan->schedule.list.count; i++) {
        const Instruction *each = &plan->schedule.list.items[i];
        if (each->kind != DO_COMPUTE || is_vector[each->node] || !is_mask[each->node]) {
            continue;
        }
        bool fits = op_is_logic(each->op) ? plan->predicates[each->operands[0]] ||
                                                plan->predicates[each->operands[each->op != OP_NOT]]
                                          : each->op != OP_SELECT;
        for (unsigned k = 0; fits && k < target->predicate_count; k++) {
            if (busy_until[k] <= i + 1) {
                busy_until[k] = plan->schedule.lives_until[each->node];
                plan->predicates[each->node] = (uint8_t)(k + 1);
                break;
            }
        }
    }
    memory_free(is_mask);
}

void plan_analyze(Plan *plan, const Target *target)
{
    size_t nodes = plan->ir->nodes.count;
    ir_schedule_create(&plan->schedule, plan->ir, plan->spec, false);
    size_t length = plan->schedule.list.count;
    plan->is_shared = memory_new(2 * (nodes + length), sizeof(bool));
    bool *spare = plan->is_shared + nodes;
    plan->is_hoisted = spare + nodes;
    plan->is_lockstep = plan->is_hoisted + length;
    memset(plan->is_shared, true, nodes * sizeof(bool));
    for (size_t i = 0; i < plan->spec->input_count; i++) {
        plan->is_shared[plan->spec->inputs[i]] = !(plan->varying & input_bit(i));
    }
    while (refine(plan, spare)) {
    }
    plan_interleave(plan, target);
    find_hoisted(plan, spare);
    plan->ahead = memory_new(nodes, sizeof *plan->ahead);
    plan->is_needed = memory_new(nodes, sizeof(bool));
    find_ahead(plan, target);
    plan->predicates = memory_new(nodes, sizeof *plan->predicates);
    allocate_predicates(plan, target, spare);
}

void plan_free(Plan *plan)
{
    ir_schedule_free(&plan->schedule);
    memory_free(plan->is_shared);
    memory_free(plan->ahead);
    memory_free(plan->is_needed);
    memory_free(plan->predicates);
}
