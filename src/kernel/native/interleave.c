/* List scheduling. A processor looks only some dozens of instructions ahead, so long chains such as
 * two sines overlap only if they are written side by side. An instruction is moved up if the way
 * from it to the end is much longer than from the one whose turn it is, and no spill comes of it.
 */
#include "kernel/native/plan.h"

/* In cycles, roughly. The processor makes up for a smaller lead by itself. */
enum { LEAST_LEAD = 16, QUICK_LATENCY = 3, SLOW_LATENCY = 15 };
/* Inputs and constants are not counted, though they too are better off in registers. */
enum { SPARE_REGISTERS = 2, WINDOW = 128 };

typedef struct {
    const Plan *plan;
    const Target *target;
    Instruction *list;
    size_t count;
    /* By node. */
    uint32_t *height; /* the longest way from its start to the end */
    uint32_t *uses;   /* that are yet to come */
    bool *is_pending;
} Interleaver;

static void measure(Interleaver *in)
{
    const Plan *plan = in->plan;
    for (size_t i = in->count, depth = 0; i-- > 0;) {
        const Instruction *each = &in->list[i];
        depth += each->kind == DO_JOIN;
        depth -= each->kind == DO_BRANCH;
        uint32_t height = 0;
        if (each->kind == DO_COMPUTE) {
            bool is_slow = each->op == OP_DIV || each->op == OP_SQRT || each->op == OP_GATHER;
            height = in->height[each->node] += depth ? 0 : is_slow ? SLOW_LATENCY : QUICK_LATENCY;
            in->is_pending[each->node] = true;
            in->uses[each->node] += plan->schedule.lives_until[each->node] > in->count;
        }
        for (int k = 0; k < each->operand_count; k++) {
            Node operand = each->operands[k];
            in->height[operand] = (uint32_t)size_max(in->height[operand], height);
            in->uses[operand]++;
        }
    }
}

static bool is_counted(const Interleaver *in, Node node)
{
    return in->plan->ir->nodes.items[node].kind == NODE_OP && !in->plan->is_shared[node];
}

/* Gives how many more registers are in use afterwards. */
static int take(const Interleaver *in, const Instruction *each)
{
    int more = each->kind == DO_COMPUTE && is_counted(in, each->node);
    for (int k = 0; k < each->operand_count; k++) {
        more -= is_counted(in, each->operands[k]) && --in->uses[each->operands[k]] == 0;
    }
    return more;
}

static void take_back(const Interleaver *in, const Instruction *each)
{
    for (int k = 0; k < each->operand_count; k++) {
        in->uses[each->operands[k]] += is_counted(in, each->operands[k]);
    }
}

/* A rare select stays behind its branch, and a variable before its loop. */
static bool is_movable(const Interleaver *in, const Instruction *each)
{
    const IrNode *node = &in->plan->ir->nodes.items[each->node];
    return each->kind == DO_COMPUTE && node->op != OP_SELECT_RARE && !ir_is_variable(node);
}

static bool is_ready(const Interleaver *in, const Instruction *each)
{
    bool ready = is_movable(in, each) && is_counted(in, each->node);
    for (int k = 0; ready && k < each->operand_count; k++) {
        ready = !in->is_pending[each->operands[k]];
    }
    return ready;
}

/* The place of the instruction that is to go next. None passes a call, or an end of a loop. */
static size_t choose(const Interleaver *in, size_t first, int room)
{
    int needed[WINDOW]; /* the most registers that are needed on the way there; -1 in a branch */
    size_t end = first, chosen = first;
    for (int depth = 0, more = 0, most = 0; end < size_min(first + WINDOW, in->count); end++) {
        const Instruction *each = &in->list[end];
        bool calls = each->kind == DO_COMPUTE && !in->target->has_instruction(each->op);
        if (each->kind == DO_LOOP || each->kind == DO_REPEAT || (calls && depth == 0)) {
            break;
        }
        needed[end - first] = depth ? -1 : most;
        depth += (each->kind == DO_BRANCH) - (each->kind == DO_JOIN);
        more += take(in, each);
        most = depth == 0 && more > most ? more : most;
    }
    for (size_t at = first; at < end; at++) {
        take_back(in, &in->list[at]);
    }
    uint32_t best = in->height[in->list[first].node] + LEAST_LEAD;
    for (size_t at = first + 1; at < end; at++) {
        const Instruction *each = &in->list[at];
        if (needed[at - first] < 0 || in->height[each->node] <= best || !is_ready(in, each)) {
            continue;
        }
        int more = take(in, each);
        take_back(in, each);
        if (more <= 0 || needed[at - first] + more <= room) {
            chosen = at;
            best = in->height[each->node];
        }
    }
    return chosen;
}

static void move_up(Instruction *list, size_t from, size_t to)
{
    Instruction moved = list[from];
    for (size_t at = from; at > to; at--) {
        list[at] = list[at - 1];
        list[at].partner += list[at].kind != DO_COMPUTE;
    }
    list[to] = moved;
}

void plan_interleave(Plan *plan, const Target *target)
{
    size_t nodes = plan->ir->nodes.count;
    Interleaver in = { plan,
                       target,
                       plan->schedule.list.items,
                       plan->schedule.list.count,
                       memory_new(nodes, sizeof *in.height),
                       memory_new(nodes, sizeof *in.uses),
                       memory_new(nodes, sizeof *in.is_pending) };
    measure(&in);
    int room = (int)(target->register_end - target->first_register) - SPARE_REGISTERS;
    for (size_t at = 0, depth = 0; at < in.count; at++) {
        if (depth == 0 && is_movable(&in, &in.list[at])) {
            move_up(in.list, choose(&in, at, room), at);
        }
        const Instruction *each = &in.list[at];
        depth += each->kind == DO_BRANCH;
        depth -= each->kind == DO_JOIN;
        room -= take(&in, each);
        in.is_pending[each->node] = false;
    }
    ir_schedule_find_lifetimes(&plan->schedule, plan->ir, plan->spec);
    memory_free(in.height);
    memory_free(in.uses);
    memory_free(in.is_pending);
}
