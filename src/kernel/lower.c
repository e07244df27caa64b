/* From IR to kernel: drops dead nodes, fuses pairs and allocates registers. */
#include "base/random.h"
#include "kernel/program.h"

typedef struct {
    IrNode node;    /* rewritten by fusing */
    uint32_t uses;  /* by live nodes, outputs and guards */
    uint32_t slot;  /* 0 until it has one */
    bool is_result; /* so its register is never reused */
} Plan;

typedef struct {
    Plan *plans;
    size_t count;
    Kernel *kernel;
    ARRAY(uint32_t) free_slots;
} Lowering;

static bool is_live_op(const Plan *plan)
{
    return plan->uses > 0 && plan->node.kind == NODE_OP;
}

static void count_uses(Lowering *lowering)
{
    for (size_t i = lowering->count; i-- > 0;) {
        const Plan *plan = &lowering->plans[i];
        for (int k = 0; is_live_op(plan) && k < op_operand_count(plan->node.op); k++) {
            lowering->plans[plan->node.operands[k]].uses++;
        }
    }
}

/* An `outer` operation whose operand number `at` is an `inner` one becomes `fused`. Its operands
 * are the inner one's, then the outer one's others. Earlier rows win. */
static const struct {
    Op outer;
    int at;
    Op inner, fused;
} FUSIONS[] = {
    { OP_ADD, 0, OP_MUL, OP_MUL_ADD },         { OP_ADD, 1, OP_MUL, OP_MUL_ADD },
    { OP_SUB, 0, OP_MUL, OP_MUL_SUB },         { OP_SUB, 1, OP_MUL, OP_SUB_MUL },
    { OP_MUL, 0, OP_MUL, OP_MUL_MUL },         { OP_MUL, 1, OP_MUL, OP_MUL_MUL },
    { OP_MUL, 0, OP_ADD, OP_SUM_MUL },         { OP_MUL, 1, OP_ADD, OP_SUM_MUL },
    { OP_MUL, 0, OP_SUB, OP_DIFFERENCE_MUL },  { OP_MUL, 1, OP_SUB, OP_DIFFERENCE_MUL },
    { OP_AND, 0, OP_NOT, OP_AND_NOT },         { OP_AND, 1, OP_NOT, OP_AND_NOT },
    { OP_SELECT, 0, OP_LESS, OP_SELECT_LESS },
};

static bool can_absorb(const Plan *plan, Op op)
{
    return plan->uses == 1 && plan->node.kind == NODE_OP && plan->node.rate == RATE_LANE &&
           plan->node.op == op;
}

static void fuse(Plan *plans, IrNode *node)
{
    for (size_t row = 0; row < COUNT_OF(FUSIONS); row++) {
        Plan *inner = &plans[node->operands[FUSIONS[row].at]];
        if (node->op != FUSIONS[row].outer || !can_absorb(inner, FUSIONS[row].inner)) {
            continue;
        }
        IrNode fused = inner->node;
        int count = op_operand_count(fused.op);
        for (int k = 0; k < op_operand_count(node->op); k++) {
            if (k != FUSIONS[row].at) {
                fused.operands[count++] = node->operands[k];
            }
        }
        fused.op = FUSIONS[row].fused;
        inner->uses = 0;
        *node = fused;
        break;
    }
    Plan *addend = &plans[node->operands[2]];
    if ((node->op == OP_MUL_ADD || node->op == OP_MUL_SUB) && can_absorb(addend, OP_MUL)) {
        node->op = node->op == OP_MUL_ADD ? OP_DOT : OP_CROSS;
        node->operands[2] = addend->node.operands[0];
        node->operands[3] = addend->node.operands[1];
        addend->uses = 0;
    }
}

static Operand locate(const Plan *plan)
{
    if (plan->node.rate != RATE_LANE) {
        return (Operand){ POOL_SLOT, plan->node.place };
    }
    return (Operand){ plan->node.kind == NODE_INPUT ? FIRST_INPUT_SLOT + plan->node.place
                                                    : plan->slot,
                      0 };
}

/* The target is chosen before the operands are freed: a shared operand may not be overwritten. */
static bool emit(Lowering *lowering, Plan *plan)
{
    Kernel *kernel = lowering->kernel;
    bool per_lane = plan->node.rate == RATE_LANE;
    if (per_lane && !plan->is_result) {
        plan->slot = lowering->free_slots.count > 0
                         ? lowering->free_slots.items[--lowering->free_slots.count]
                         : (uint32_t)kernel->slot_count++;
    }
    Instruction instruction = { .op = plan->node.op,
                                .target = per_lane ? plan->slot : plan->node.place };
    for (int k = 0; k < op_operand_count(plan->node.op); k++) {
        Plan *operand = &lowering->plans[plan->node.operands[k]];
        instruction.operands[k] = locate(operand);
        if (operand->slot && --operand->uses == 0 &&
            !ARRAY_PUSH(&lowering->free_slots, operand->slot)) {
            return false;
        }
    }
    return per_lane ? ARRAY_PUSH(&kernel->body, instruction)
                    : ARRAY_PUSH(&kernel->prologue, instruction);
}

static bool keep_roots(Lowering *lowering, const Ir *ir, const Node *outputs, size_t output_count)
{
    Kernel *kernel = lowering->kernel;
    for (size_t i = 0; i < ir->pinned.count; i++) {
        Node node = ir->pinned.items[i];
        Guard guard = { ir_place(ir, node), double_bits(ir_value(ir, node)) };
        if (lowering->plans[node].uses++ == 0 && !ARRAY_PUSH(&kernel->guards, guard)) {
            return false;
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        Plan *plan = &lowering->plans[outputs[i]];
        plan->uses++;
        if (plan->node.kind == NODE_OP && plan->node.rate == RATE_LANE && !plan->is_result) {
            plan->is_result = true;
            plan->slot = (uint32_t)kernel->slot_count++;
            kernel->result_count++;
        }
        if (!ARRAY_PUSH(&kernel->outputs, locate(plan))) {
            return false;
        }
    }
    return true;
}

static bool lower(Lowering *lowering, const Ir *ir, const Node *outputs, size_t output_count)
{
    Plan *plans = lowering->plans;
    for (size_t i = 0; i < lowering->count; i++) {
        plans[i].node = ir->nodes.items[i];
    }
    if (!keep_roots(lowering, ir, outputs, output_count)) {
        return false;
    }
    count_uses(lowering);
    /* Users first, so that a sum claims its products before they fuse with their own operands. */
    for (size_t i = lowering->count; i-- > 0;) {
        if (is_live_op(&plans[i]) && plans[i].node.rate == RATE_LANE) {
            fuse(plans, &plans[i].node);
        }
    }
    for (size_t i = 0; i < lowering->count; i++) {
        if (plans[i].node.kind == NODE_INPUT) {
            lowering->kernel->reads_input[plans[i].node.place] = plans[i].uses > 0;
        } else if (is_live_op(&plans[i]) && !emit(lowering, &plans[i])) {
            return false;
        }
    }
    return true;
}

Kernel *kernel_create(const Ir *ir, const Node *outputs, size_t output_count)
{
    Kernel *kernel = ir->out_of_memory ? NULL : memory_zeroed(1, sizeof *kernel);
    if (!kernel) {
        return NULL;
    }
    kernel->pool = memory_copy(ir->pool.items, ir->pool.count * sizeof(double));
    kernel->reads_input = memory_zeroed(ir->input_count, sizeof(bool));
    kernel->input_count = ir->input_count;
    kernel->slot_count = FIRST_INPUT_SLOT + ir->input_count;
    Lowering lowering = { .plans = memory_zeroed(ir->nodes.count, sizeof(Plan)),
                          .count = ir->nodes.count,
                          .kernel = kernel };
    if (!kernel->pool || !kernel->reads_input || !lowering.plans ||
        !lower(&lowering, ir, outputs, output_count)) {
        kernel_destroy(kernel);
        kernel = NULL;
    }
    memory_free(lowering.plans);
    ARRAY_FREE(&lowering.free_slots);
    return kernel;
}

void kernel_destroy(Kernel *kernel)
{
    if (kernel) {
        memory_free(kernel->pool);
        memory_free(kernel->reads_input);
        ARRAY_FREE(&kernel->prologue);
        ARRAY_FREE(&kernel->body);
        ARRAY_FREE(&kernel->guards);
        ARRAY_FREE(&kernel->outputs);
        memory_free(kernel);
    }
}
