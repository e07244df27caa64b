#include "kernel/ir/schedule.h"

/* What is computed only under one mask of rare selects. Regions nest, and the first is the whole
 * map. A region's number is above its parent's. */
typedef struct {
    uint32_t parent;
    Node mask;
    Node next; /* its nodes before this one are listed */
} Region;

typedef struct {
    IrNode node; /* rewritten by fusing */
    uint32_t uses;
    uint32_t region;
    uint32_t loop_ends; /* how many starts and ends of loops lie before it */
    bool is_input, is_counted, has_region;
} Entry;

typedef struct {
    const Ir *ir;
    const MapSpec *spec;
    IrSchedule *schedule;
    Entry *entries;
    ARRAY(Region) regions;
} Scheduler;

static bool is_computed(const Entry *entry)
{
    return entry->uses > 0 && !entry->is_input && entry->node.kind == NODE_OP &&
           entry->node.rate == RATE_LANE;
}

static void visit_roots(Scheduler *s, void (*visit)(Scheduler *, Node))
{
    for (size_t i = 0; i < s->spec->output_count; i++) {
        visit(s, s->spec->outputs[i]);
    }
    for (size_t i = 0; i < s->spec->mask_count; i++) {
        visit(s, s->spec->masks[i]);
    }
    for (size_t i = 0; i < s->ir->loops.count; i++) {
        visit(s, s->ir->loops.items[i].entered);
        visit(s, s->ir->loops.items[i].goes_on);
    }
}

static void add_use(Scheduler *s, Node node)
{
    s->entries[node].uses++;
}

/* A variable needs its next value, which comes later; so this repeats until nothing is new. */
static void count_uses(Scheduler *s)
{
    const Ir *ir = s->ir;
    Entry *entries = s->entries;
    visit_roots(s, add_use);
    for (bool is_new = true; is_new;) {
        for (size_t i = ir->nodes.count; i-- > 0;) {
            bool is_due = is_computed(&entries[i]) && !entries[i].is_counted;
            for (int k = 0; is_due && k < op_operand_count(entries[i].node.op); k++) {
                add_use(s, entries[i].node.operands[k]);
            }
            entries[i].is_counted |= is_due;
        }
        is_new = false;
        for (size_t i = 0; i < ir->carries.count; i++) {
            IrCarry carry = ir->carries.items[i];
            if (entries[carry.variable].uses > 0) {
                is_new |= entries[carry.next].uses == 0;
                add_use(s, carry.next);
            }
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

static bool can_absorb(const Entry *entry, Op op)
{
    return entry->uses == 1 && is_computed(entry) && entry->node.op == op;
}

static void fuse(Entry *entries, IrNode *node)
{
    for (size_t row = 0; row < COUNT_OF(FUSIONS); row++) {
        Entry *inner = &entries[node->operands[FUSIONS[row].at]];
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
    Entry *addend = &entries[node->operands[2]];
    if ((node->op == OP_MUL_ADD || node->op == OP_MUL_SUB) && can_absorb(addend, OP_MUL)) {
        node->op = node->op == OP_MUL_ADD ? OP_DOT : OP_CROSS;
        node->operands[2] = addend->node.operands[0];
        node->operands[3] = addend->node.operands[1];
        addend->uses = 0;
    }
}

/* The region of what a rare select alone needs. */
static uint32_t region_under(Scheduler *s, const Entry *select)
{
    Region wanted = { .parent = select->region, .mask = select->node.operands[0] };
    for (uint32_t i = 1; i < s->regions.count; i++) {
        const Region *region = &s->regions.items[i];
        if (region->mask == wanted.mask &&
            (region->parent == wanted.parent || i == wanted.parent)) {
            return i;
        }
    }
    ARRAY_ADD(&s->regions, wanted);
    return (uint32_t)s->regions.count - 1;
}

/* A node goes into the innermost region that holds all its users. */
static void need_in(Scheduler *s, Node node, uint32_t region)
{
    Entry *entry = &s->entries[node];
    while (entry->has_region && entry->region != region) {
        uint32_t *inner = entry->region > region ? &entry->region : &region;
        *inner = s->regions.items[*inner].parent;
    }
    entry->region = region;
    entry->has_region = true;
}

static void need_always(Scheduler *s, Node node)
{
    need_in(s, node, 0);
}

/* No region reaches across the start or the end of a loop. */
static void find_regions(Scheduler *s)
{
    const Ir *ir = s->ir;
    Entry *entries = s->entries;
    for (size_t i = 0; i < ir->loops.count; i++) {
        entries[ir->loops.items[i].start.nodes].loop_ends++;
        entries[ir->loops.items[i].end.nodes].loop_ends++;
    }
    for (size_t i = 1; i < ir->nodes.count; i++) {
        entries[i].loop_ends += entries[i - 1].loop_ends;
    }
    visit_roots(s, need_always);
    for (size_t i = 0; i < ir->carries.count; i++) {
        need_always(s, ir->carries.items[i].variable);
        need_always(s, ir->carries.items[i].next);
    }
    for (size_t i = ir->nodes.count; i-- > 0;) {
        const Entry *user = &entries[i];
        for (int k = 0; is_computed(user) && k < op_operand_count(user->node.op); k++) {
            Node operand = user->node.operands[k];
            bool is_rare = user->node.op == OP_SELECT_RARE && k == 1;
            uint32_t region = is_rare ? region_under(s, user) : user->region;
            need_in(s, operand, entries[operand].loop_ends == user->loop_ends ? region : 0);
        }
    }
}

static uint32_t append(Scheduler *s, Instruction instruction)
{
    ARRAY_ADD(&s->schedule->list, instruction);
    return (uint32_t)s->schedule->list.count - 1;
}

static void append_end(Scheduler *s, uint32_t start, Instruction end)
{
    end.partner = start;
    s->schedule->list.items[start].partner = (uint32_t)s->schedule->list.count;
    append(s, end);
}

static void list_region(Scheduler *s, uint32_t region, Node end);

/* Lists what a rare select alone needs, behind a branch. */
static void list_branch(Scheduler *s, Node select)
{
    const Entry *entry = &s->entries[select];
    uint32_t region = region_under(s, entry);
    if (region == entry->region) {
        return;
    }
    uint32_t start = append(
        s, (Instruction){ DO_BRANCH, .operand_count = 1, .operands = { entry->node.operands[0] } });
    list_region(s, region, select);
    if (s->schedule->list.count == start + 1) {
        s->schedule->list.count--;
    } else {
        append_end(s, start, (Instruction){ .kind = DO_JOIN });
    }
}

static void list_region(Scheduler *s, uint32_t region, Node end)
{
    while (s->regions.items[region].next < end) {
        Node node = s->regions.items[region].next++;
        const Entry *entry = &s->entries[node];
        if (!is_computed(entry) || entry->region != region) {
            continue;
        }
        if (entry->node.op == OP_SELECT_RARE) {
            list_branch(s, node);
        }
        Op op = entry->node.op == OP_SELECT_RARE ? OP_SELECT : entry->node.op;
        Instruction instruction = { DO_COMPUTE, op, node, .operand_count = op_operand_count(op) };
        memcpy(instruction.operands, entry->node.operands,
               (size_t)instruction.operand_count * sizeof(Node));
        append(s, instruction);
    }
}

/* Lists the nodes before `end`, with the loops from `first` to before `last` among them. Loops are
 * in the order in which they end, so the last is an outermost one. */
static void list_with_loops(Scheduler *s, size_t first, size_t last, size_t end)
{
    if (first < last) {
        const IrLoop *loop = &s->ir->loops.items[last - 1];
        list_with_loops(s, first, loop->start.loops, loop->start.nodes);
        uint32_t start = append(s, (Instruction){ .kind = DO_LOOP });
        list_with_loops(s, loop->start.loops, last - 1, loop->end.nodes);
        Instruction repeat = { DO_REPEAT, .operand_count = 2,
                               .operands = { loop->goes_on, loop->entered },
                               .first_carry = (uint32_t)s->schedule->carries.count };
        for (size_t i = loop->first_carry; i < loop->end.carries; i++) {
            IrCarry carry = s->ir->carries.items[i];
            if (s->entries[carry.variable].uses > 0) {
                ARRAY_ADD(&s->schedule->carries, carry);
            }
        }
        repeat.carries_end = (uint32_t)s->schedule->carries.count;
        append_end(s, start, repeat);
    }
    list_region(s, 0, (Node)end);
}

/* What was made before `made_before` is needed until `until`. */
static void keep_operands(IrSchedule *s, const Instruction *user, Node made_before, uint32_t until)
{
    size_t carried = 2 * (size_t)(user->carries_end - user->first_carry);
    for (size_t k = 0; k < (size_t)user->operand_count + carried; k++) {
        const IrCarry *carry = k < carried ? &s->carries.items[user->first_carry + k / 2] : NULL;
        Node node = !carry ? user->operands[k - carried] : k % 2 ? carry->next : carry->variable;
        if (node < made_before && s->lives_until[node] < until) {
            s->lives_until[node] = until;
        }
    }
}

static void keep_result(IrSchedule *s, const Node *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        s->lives_until[nodes[i]] = (uint32_t)s->list.count + 1;
    }
}

/* Every round of a loop needs again what it reads from before the loop. */
void ir_schedule_find_lifetimes(IrSchedule *schedule, const Ir *ir, const MapSpec *spec)
{
    const Instruction *list = schedule->list.items;
    memset(schedule->lives_until, 0, ir->nodes.count * sizeof *schedule->lives_until);
    for (uint32_t i = 0, loop = 0; i < schedule->list.count; i++) {
        keep_operands(schedule, &list[i], UINT32_MAX, i + 1);
        if (list[i].kind == DO_REPEAT) {
            Node start = (Node)ir->loops.items[loop++].start.nodes;
            for (uint32_t inner = list[i].partner; inner < i; inner++) {
                keep_operands(schedule, &list[inner], start, i + 1);
            }
        }
    }
    keep_result(schedule, spec->outputs, spec->output_count);
    keep_result(schedule, spec->masks, spec->mask_count);
}

void ir_schedule_create(IrSchedule *schedule, const Ir *ir, const MapSpec *spec, bool fuses)
{
    size_t count = ir->nodes.count;
    *schedule = (IrSchedule){ .lives_until = memory_new(count, sizeof(uint32_t)) };
    /* One more, for the loops that end last. */
    Scheduler s = { ir, spec, schedule, .entries = memory_new(count + 1, sizeof(Entry)) };
    ARRAY_ADD(&s.regions, (Region){ 0 });
    for (size_t i = 0; i < count; i++) {
        s.entries[i].node = ir->nodes.items[i];
    }
    for (size_t i = 0; i < spec->input_count; i++) {
        s.entries[spec->inputs[i]].is_input = true;
    }
    count_uses(&s);
    /* Users first, so that a sum claims its products before they fuse with their operands. */
    for (size_t i = count; fuses && i-- > 0;) {
        if (is_computed(&s.entries[i])) {
            fuse(s.entries, &s.entries[i].node);
        }
    }
    find_regions(&s);
    list_with_loops(&s, 0, ir->loops.count, count);
    ir_schedule_find_lifetimes(schedule, ir, spec);
    memory_free(s.entries);
    ARRAY_FREE(&s.regions);
}

void ir_schedule_free(IrSchedule *schedule)
{
    ARRAY_FREE(&schedule->list);
    ARRAY_FREE(&schedule->carries);
    memory_free(schedule->lives_until);
    schedule->lives_until = NULL;
}
