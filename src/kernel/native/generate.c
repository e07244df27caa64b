/* Register allocation and code generation, in one pass over the schedule.
 *
 * When registers run out, the value whose next use is furthest off is spilled (Belady's rule).
 * Where two ways meet, at the end of a branch or the start of a loop, the one that was taken puts
 * the registers back as they were where it began. */
#include "kernel/native/plan.h"

#include <assert.h>

enum { NOBODY = UINT32_MAX, LOOK_AHEAD = 64, USES_IN_LOOP = 8 };

typedef struct {
    Location memory;
    bool has_memory; /* if not, it gets a slot when it is spilled */
    bool is_lasting; /* it is the same for the whole block, and its memory is never another's */
    uint32_t uses;   /* weighted by how often they run */
    uint32_t made_at;
} Value;

/* A living value that is in no register is in its memory. */
typedef struct {
    Node holder[MOST_REGISTERS];
    bool is_saved[MOST_REGISTERS]; /* its memory has it too */
} Registers;

typedef struct {
    const Plan *plan;
    const Target *target;
    Assembler *assembler;
    const Instruction *list;
    const uint32_t *lives_until;
    Value *values;
    Registers now;
    unsigned first_pinned; /* the registers from here on hold lasting values throughout... */
    unsigned first_ahead;  /* ...and from here on what was computed ahead, which else has slots */
    uint32_t ahead_slot;
    unsigned used_end;       /* none of the others from here on has been needed */
    ARRAY(Node) slot_owners; /* after those that are set aside */
    uint32_t first_spill;
    uint32_t at; /* the number of instructions that are done */
    bool calls_always;
} Generator;

static bool is_alive(const Generator *g, Node node)
{
    return node != NOBODY && (g->values[node].is_lasting || g->lives_until[node] > g->at);
}

static int register_in(const Generator *g, const Registers *registers, Node node)
{
    for (unsigned i = g->target->first_register; i < g->target->register_end; i++) {
        if (registers->holder[i] == node) {
            return (int)i;
        }
    }
    return -1;
}

static Location locate(const Generator *g, Node node)
{
    int number = register_in(g, &g->now, node);
    assert(number >= 0 || g->values[node].has_memory);
    return number >= 0 ? in_register((unsigned)number) : g->values[node].memory;
}

static Location memory_of(Generator *g, Node node)
{
    Value *value = &g->values[node];
    if (!value->has_memory) {
        uint32_t slot = 0;
        while (slot < g->slot_owners.count && is_alive(g, g->slot_owners.items[slot])) {
            slot++;
        }
        if (slot < g->slot_owners.count) {
            g->slot_owners.items[slot] = node;
        } else {
            ARRAY_ADD(&g->slot_owners, node);
        }
        value->memory = (Location){ IN_SLOT, g->first_spill + slot };
        value->has_memory = true;
    }
    return value->memory;
}

static void spill(Generator *g, unsigned number)
{
    Node node = g->now.holder[number];
    if (is_alive(g, node) && !g->now.is_saved[number]) {
        g->target->store(g->assembler, memory_of(g, node), in_register(number));
    }
    g->now.holder[number] = NOBODY;
}

static void load(Generator *g, unsigned number, Node node)
{
    g->target->compute(g->assembler, OP_COPY, number, (Location[3]){ g->values[node].memory });
    g->now.holder[number] = node;
    g->now.is_saved[number] = true;
}

static bool reads(const Generator *g, const Instruction *instruction, Node node)
{
    bool found = false;
    for (int k = 0; k < instruction->operand_count; k++) {
        found |= instruction->operands[k] == node;
    }
    for (size_t k = instruction->first_carry; k < instruction->carries_end; k++) {
        IrCarry carry = g->plan->schedule.carries.items[k];
        found |= carry.variable == node || carry.next == node;
    }
    return found;
}

/* The first instruction from the present one to before `end` that reads it; `end` if none does. */
static size_t next_use(const Generator *g, Node node, size_t end)
{
    size_t at = g->at;
    while (at < end && !reads(g, &g->list[at], node)) {
        at++;
    }
    return at;
}

/* One whose value is no longer needed after `done` instructions, or -1. */
static int free_register(Generator *g, uint32_t done)
{
    for (unsigned i = g->target->first_register; i < g->first_pinned; i++) {
        if (g->now.holder[i] == NOBODY || g->lives_until[g->now.holder[i]] <= done) {
            g->used_end = i < g->used_end ? g->used_end : i + 1;
            return (int)i;
        }
    }
    return -1;
}

static unsigned make_room(Generator *g)
{
    size_t end = size_min(g->at + LOOK_AHEAD, g->plan->schedule.list.count), furthest = 0;
    unsigned chosen = g->target->first_register;
    for (unsigned i = chosen; i < g->first_pinned; i++) {
        size_t rank = 2 * next_use(g, g->now.holder[i], end) + g->now.is_saved[i];
        chosen = rank > furthest ? i : chosen;
        furthest = size_max(rank, furthest);
    }
    spill(g, chosen);
    return chosen;
}

static Location ahead_slot(const Generator *g, unsigned number)
{
    return (Location){ IN_SLOT, g->ahead_slot + number };
}

static Location ahead_home(const Generator *g, unsigned number)
{
    return g->first_ahead + number < g->target->register_end ? in_register(g->first_ahead + number)
                                                             : ahead_slot(g, number);
}

static void generate_call(Generator *g, const Instruction *instruction)
{
    for (unsigned i = g->target->first_register; i < g->first_pinned; i++) {
        spill(g, i);
    }
    for (unsigned i = g->first_ahead; i < g->target->register_end; i++) {
        g->target->store(g->assembler, ahead_slot(g, i - g->first_ahead), in_register(i));
    }
    Location operands[3];
    for (int k = 0; k < 3; k++) {
        operands[k] = g->values[instruction->operands[k]].memory;
    }
    g->target->call(g->assembler, lane_loops()->vector_ops[instruction->op],
                    memory_of(g, instruction->node), operands);
    for (unsigned i = g->first_pinned; i < g->first_ahead; i++) {
        load(g, i, g->now.holder[i]);
    }
    for (unsigned i = g->first_ahead; i < g->target->register_end; i++) {
        g->target->compute(g->assembler, OP_COPY, i,
                           (Location[3]){ ahead_slot(g, i - g->first_ahead) });
    }
}

/* 0 unless it is a gather that the target has a quicker way for. */
static unsigned short_table_entries(const Generator *g, const Instruction *instruction)
{
    Node last = instruction->operands[2];
    if (instruction->op != OP_GATHER || !g->target->gather_short ||
        g->plan->ir->nodes.items[last].kind != NODE_CONSTANT) {
        return 0;
    }
    double entries = ir_constant_value(&g->plan->ir->nodes.items[last]) + 1;
    return entries >= 1 && entries <= MOST_SHORT_ENTRIES ? (unsigned)entries : 0;
}

static void generate_compute(Generator *g, const Instruction *instruction, uint32_t weight)
{
    const Node *from = instruction->operands;
    g->values[instruction->node].made_at = g->at;
    bool is_entry = instruction->op == OP_GATHER && g->plan->is_shared[from[0]];
    if (!is_entry && !g->target->has_instruction(instruction->op)) {
        g->calls_always |= weight > 0;
        generate_call(g, instruction);
        return;
    }
    /* What is in memory and will be read again is loaded, while there is room. */
    for (int k = 0; k < instruction->operand_count; k++) {
        Value *value = &g->values[from[k]];
        value->uses += instruction->op == OP_GATHER && k == 1 ? 0 : weight;
        bool is_worth_it = !value->is_lasting && !g->plan->predicates[from[k]] &&
                           g->lives_until[from[k]] > g->at + 1 &&
                           register_in(g, &g->now, from[k]) < 0;
        int number = is_worth_it ? free_register(g, g->at) : -1;
        if (number >= 0) {
            load(g, (unsigned)number, from[k]);
        }
    }
    if (g->plan->predicates[instruction->node]) {
        Location operands[3] = { locate(g, from[0]), locate(g, from[1]) };
        g->target->compute_predicate(g->assembler, instruction->op,
                                     g->values[instruction->node].memory.index, operands);
        return;
    }
    int number = free_register(g, g->at + 1);
    unsigned result = number >= 0 ? (unsigned)number : make_room(g);
    Location operands[3] = { locate(g, from[0]), locate(g, from[1]), locate(g, from[2]) };
    operands[1] = instruction->op == OP_GATHER ? g->values[from[1]].memory : operands[1];
    unsigned entries = short_table_entries(g, instruction);
    if (is_entry) {
        g->target->load_entry(g->assembler, result, operands);
    } else if (entries > 0) {
        g->target->gather_short(g->assembler, result, operands, entries);
    } else {
        g->target->compute(g->assembler, instruction->op, result, operands);
    }
    g->now.holder[result] = instruction->node;
    g->now.is_saved[result] = false;
}

/* Puts the values that are still needed back where they were. Those made since `start` may stay
 * in registers that were free then; with `drops_new`, they are not needed. */
static void restore(Generator *g, const Registers *then, uint32_t start, bool drops_new)
{
    for (unsigned i = g->target->first_register; i < g->first_pinned; i++) {
        Node node = g->now.holder[i];
        bool made_since = node != NOBODY && g->values[node].made_at > start;
        if (made_since && drops_new) {
            g->now.holder[i] = NOBODY;
        } else if (made_since ? is_alive(g, then->holder[i]) : node != then->holder[i]) {
            spill(g, i);
        }
    }
    for (unsigned i = g->target->first_register; i < g->first_pinned; i++) {
        if (is_alive(g, then->holder[i])) {
            if (g->now.holder[i] != then->holder[i]) {
                load(g, i, then->holder[i]);
            }
            g->now.is_saved[i] = then->is_saved[i];
        }
    }
}

static void generate_until(Generator *g, size_t end, uint32_t weight);

static void generate_branch(Generator *g)
{
    uint32_t start = g->at++;
    Location mask = locate(g, g->list[start].operands[0]);
    size_t jump = g->target->jump_if_none(g->assembler, mask, mask);
    Registers before = g->now;
    generate_until(g, g->list[start].partner, 0);
    restore(g, &before, start, false);
    g->target->land(g->assembler, jump);
}

static void carry_over(Generator *g, const Instruction *repeat)
{
    unsigned spare = 0;
    for (size_t i = repeat->first_carry; i < repeat->carries_end; i++) {
        IrCarry carry = g->plan->schedule.carries.items[i];
        Location at = locate(g, carry.variable), next = locate(g, carry.next);
        unsigned result = at.home == IN_REGISTER ? at.index : spare;
        if (g->plan->is_lockstep[g->at]) {
            g->target->compute(g->assembler, OP_COPY, result, (Location[3]){ next });
        } else {
            Location operands[3] = { locate(g, repeat->operands[0]), next, at };
            g->target->compute(g->assembler, OP_SELECT, result, operands);
        }
        if (at.home == IN_REGISTER) {
            g->now.is_saved[result] = false;
        } else {
            g->target->store(g->assembler, at, in_register(spare));
        }
    }
}

static void generate_loop(Generator *g, uint32_t weight)
{
    const MapSpec *spec = g->plan->spec;
    uint32_t start = g->at++, end = g->list[start].partner;
    const Instruction *repeat = &g->list[end];
    for (unsigned i = g->target->first_register; i < g->first_pinned; i++) {
        Node node = g->now.holder[i];
        if (node != NOBODY && ir_is_variable(&g->plan->ir->nodes.items[node])) {
            g->now.is_saved[i] = false;
        }
        if (!is_alive(g, node) || next_use(g, node, end + 1) > end) {
            spill(g, i);
        }
    }
    Registers first = g->now;
    size_t code_start = g->assembler->code.count;
    generate_until(g, end, weight * USES_IN_LOOP);

    Location counted = { IN_COLUMN, (uint32_t)(spec->input_count + spec->output_count) };
    if (repeat->operands[1] != IR_TRUE) {
        Location operands[3] = { locate(g, repeat->operands[1]), counted };
        counted = in_register(0);
        g->target->compute(g->assembler, OP_AND, counted.index, operands);
    }
    size_t jump = g->target->jump_if_none(g->assembler, counted, locate(g, repeat->operands[0]));
    Registers last = g->now;
    carry_over(g, repeat);
    restore(g, &first, start, true);
    g->target->repeat(g->assembler, code_start);
    g->target->land(g->assembler, jump);
    g->now = last;
}

/* A rare select that can leave its usual value where it is: that register, or -1. */
static int usual_register(const Generator *g, uint32_t at, Node mask)
{
    const Instruction *select = &g->list[at];
    const IrNode *nodes = g->plan->ir->nodes.items;
    bool can = at < g->plan->schedule.list.count && select->kind == DO_COMPUTE &&
               !g->plan->is_hoisted[at] && nodes[select->node].op == OP_SELECT_RARE &&
               select->operands[0] == mask && nodes[select->operands[1]].kind == NODE_INPUT &&
               select->operands[2] != mask;
    Node usual = can ? select->operands[2] : NOBODY;
    return can && !g->values[usual].is_lasting && g->lives_until[usual] == at + 1
               ? register_in(g, &g->now, usual)
               : -1;
}

/* Behind one branch, so that what follows does not wait for their mask. */
static void generate_rare_selects(Generator *g)
{
    Node mask = g->list[g->at].operands[0];
    Location at = locate(g, mask);
    size_t jump = g->target->jump_if_none(g->assembler, at, at);
    for (int number; (number = usual_register(g, g->at, mask)) >= 0; g->at++) {
        const Instruction *select = &g->list[g->at];
        Location operands[3] = { at, locate(g, select->operands[1]),
                                 in_register((unsigned)number) };
        g->target->compute(g->assembler, OP_SELECT, (unsigned)number, operands);
        g->values[select->node].made_at = g->at;
        g->now.holder[number] = select->node;
        g->now.is_saved[number] = false;
    }
    g->at--;
    g->target->land(g->assembler, jump);
}

/* `weight` is how often this code runs, roughly. */
static void generate_until(Generator *g, size_t end, uint32_t weight)
{
    for (; g->at < end; g->at++) {
        const Instruction *instruction = &g->list[g->at];
        if (instruction->kind == DO_BRANCH) {
            generate_branch(g);
        } else if (instruction->kind == DO_LOOP) {
            generate_loop(g, weight);
        } else if (usual_register(g, g->at, instruction->operands[0]) >= 0) {
            generate_rare_selects(g);
        } else if (!g->plan->is_hoisted[g->at] && g->plan->is_needed[instruction->node] &&
                   g->plan->ahead[instruction->node] != AHEAD_RESULT) {
            generate_compute(g, instruction, weight);
        }
    }
}

static void place_values(Generator *g)
{
    const Plan *plan = g->plan;
    for (Node node = 0; node < plan->ir->nodes.count; node++) {
        bool is_pooled = ir_rate(plan->ir, node) != RATE_LANE;
        g->values[node] =
            (Value){ { IN_POOL, ir_place(plan->ir, node) }, is_pooled, .is_lasting = is_pooled };
        if (plan->predicates[node]) {
            g->values[node] =
                (Value){ { IN_PREDICATE, plan->predicates[node] - 1U }, .has_memory = true };
        }
    }
    g->first_spill = (uint32_t)plan->spec->mask_count * MASK_SLOTS;
    for (uint32_t i = 0; i < plan->spec->input_count; i++) {
        g->values[plan->spec->inputs[i]] =
            plan->varying & input_bit(i)
                ? (Value){ { IN_COLUMN, i }, .has_memory = true }
                : (Value){ { IN_SLOT, g->first_spill++ }, true, .is_lasting = true };
    }
    g->slot_owners.count = 0;
    memset(g->now.holder, 0xff, sizeof g->now.holder);
    g->first_pinned = g->first_ahead = g->target->register_end;
    g->ahead_slot = g->first_spill;
    g->first_spill += MOST_AHEAD_RESULTS;
}

static void keep_addresses(Generator *g)
{
    const MapSpec *spec = g->plan->spec;
    Assembler *assembler = g->assembler;
    assembler->kept_count = 0;
    for (uint32_t i = 0; i < spec->input_count + spec->output_count; i++) {
        bool is_used = i < spec->input_count ? g->lives_until[spec->inputs[i]] > 0 &&
                                                   (g->plan->varying & input_bit(i))
                                             : plan_stores_output(g->plan, i - spec->input_count);
        if (is_used && assembler->kept_count < g->target->address_registers) {
            assembler->kept[assembler->kept_count++] = i;
        }
    }
}

static void generate_hoisted(Generator *g)
{
    for (g->at = 0; g->at < g->plan->schedule.list.count; g->at++) {
        if (g->plan->is_hoisted[g->at]) {
            Node node = g->list[g->at].node;
            g->values[node].is_lasting = true;
            generate_compute(g, &g->list[g->at], 0);
            int number = register_in(g, &g->now, node);
            if (number >= 0) {
                spill(g, (unsigned)number);
            }
        }
    }
    g->at = 0;
}

static bool is_ahead(const Generator *g, size_t at)
{
    return g->list[at].kind == DO_COMPUTE && g->plan->ahead[g->list[at].node] != AHEAD_NO;
}

static bool is_read_ahead(const Generator *g, Node node, size_t from)
{
    while (from < g->plan->schedule.list.count &&
           !(is_ahead(g, from) && reads(g, &g->list[from], node))) {
        from++;
    }
    return from < g->plan->schedule.list.count;
}

/* Computes what is wanted ahead, with inputs from this home. In the loop, the results for the
 * present vector go to ordinary registers first. */
static void generate_ahead(Generator *g, Home home)
{
    size_t count = g->plan->schedule.list.count;
    unsigned first = g->target->first_register;
    for (uint32_t at = 0, done = 0; home == IN_NEXT_VECTOR && at < count; at++) {
        if (is_ahead(g, at) && g->plan->ahead[g->list[at].node] == AHEAD_RESULT) {
            g->target->compute(g->assembler, OP_COPY, first,
                               (Location[3]){ ahead_home(g, done++) });
            g->now.holder[first] = g->list[at].node;
            g->now.is_saved[first++] = false;
        }
    }
    Registers own = g->now;
    for (uint32_t at = 0, done = 0; at < count; at++) {
        const Instruction *each = &g->list[at];
        if (!is_ahead(g, at)) {
            continue;
        }
        Location operands[3] = { 0 };
        for (int k = 0; k < each->operand_count; k++) {
            int number = register_in(g, &own, each->operands[k]);
            operands[k] =
                number >= 0 ? in_register((unsigned)number) : g->values[each->operands[k]].memory;
            operands[k].home = operands[k].home == IN_COLUMN ? home : operands[k].home;
            g->values[each->operands[k]].uses++;
        }
        unsigned result = first;
        while (own.holder[result] != NOBODY && is_read_ahead(g, own.holder[result], at + 1)) {
            result++;
        }
        assert(result < g->first_pinned);
        g->used_end = (unsigned)size_max(g->used_end, result + 1);
        bool is_result = g->plan->ahead[each->node] == AHEAD_RESULT;
        Location to = is_result ? ahead_home(g, done++) : in_register(result);
        g->target->compute(g->assembler, each->op, to.home == IN_REGISTER ? to.index : result,
                           operands);
        own.holder[result] = is_result ? NOBODY : each->node;
        if (to.home != IN_REGISTER) {
            g->target->store(g->assembler, to, in_register(result));
        }
    }
}

static void generate_results(Generator *g)
{
    const MapSpec *spec = g->plan->spec;
    for (uint32_t i = 0; i < spec->mask_count; i++) {
        if (spec->masks[i] != IR_FALSE) {
            g->target->store_mask(g->assembler, i * MASK_SLOTS, locate(g, spec->masks[i]));
        }
    }
    for (uint32_t i = 0; i < spec->output_count; i++) {
        if (plan_stores_output(g->plan, i)) {
            Location column = { IN_COLUMN, (uint32_t)spec->input_count + i };
            g->target->store(g->assembler, column, locate(g, spec->outputs[i]));
        }
    }
}

static void generate(Generator *g, unsigned ahead_count, const Node *pinned, unsigned pinned_count)
{
    const MapSpec *spec = g->plan->spec;
    g->assembler->code.count = 0;
    place_values(g);
    keep_addresses(g);
    g->target->begin(g->assembler);
    generate_hoisted(g);
    g->first_pinned = g->first_ahead -= ahead_count;
    for (unsigned i = 0; i < pinned_count; i++) {
        load(g, --g->first_pinned, pinned[i]);
    }
    generate_ahead(g, IN_COLUMN);
    size_t start = g->assembler->code.count;
    generate_ahead(g, IN_NEXT_VECTOR);
    generate_until(g, g->plan->schedule.list.count, 1);
    generate_results(g);
    for (uint32_t i = 0; g->plan->in_place && !spec->is_cached && i < spec->input_count; i++) {
        if (g->values[spec->inputs[i]].uses > 0) {
            g->target->prefetch(g->assembler, i);
        }
    }
    g->target->end(g->assembler, start);
}

/* Many loops are bound by their loads, so free registers go to the values that are read most. */
static unsigned choose_pinned(Generator *g, Node pinned[MOST_REGISTERS], unsigned room)
{
    unsigned count = 0;
    while (count < room) {
        Node best = NOBODY;
        uint32_t most = 0;
        for (Node node = 0; node < g->plan->ir->nodes.count; node++) {
            if (g->values[node].is_lasting && g->values[node].uses > most) {
                best = node;
                most = g->values[node].uses;
            }
        }
        if (best == NOBODY) {
            break;
        }
        g->values[best].uses = 0;
        pinned[count++] = best;
    }
    return count;
}

uint32_t plan_generate(const Plan *plan, Assembler *assembler)
{
    size_t nodes = plan->ir->nodes.count;
    Generator g = { plan,
                    assembler->target,
                    assembler,
                    plan->schedule.list.items,
                    plan->schedule.lives_until,
                    memory_new(nodes, sizeof(Value)),
                    .used_end = assembler->target->first_register + 1 };
    /* The first time shows which registers stay free. */
    Node pinned[MOST_REGISTERS];
    generate(&g, 0, NULL, 0);
    unsigned room = g.calls_always ? 0 : g.target->register_end - g.used_end;
    unsigned ahead_count = (unsigned)size_min(plan->ahead_results, room);
    unsigned pinned_count = choose_pinned(&g, pinned, room - ahead_count);
    if (ahead_count + pinned_count > 0) {
        generate(&g, ahead_count, pinned, pinned_count);
    }
    uint32_t slots = g.first_spill + (uint32_t)g.slot_owners.count;
    memory_free(g.values);
    ARRAY_FREE(&g.slot_owners);
    return slots;
}
