#include "sim/step/splitter.h"

#include <assert.h>
#include <stddef.h>

void splitter_begin(Builder *b)
{
    b->splitter->time = b->splitter->start = b->start;
    b->splitter->dt = b->dt;
    b->splitter->temporary_count = ZERO_TEMPORARY + 1;
}

Node splitter_input(Builder *b, Place place)
{
    ARRAY_ADD(&b->splitter->inputs, place);
    return ir_input(b->ir);
}

static void add_move(Builder *b, Node from, Place to)
{
    /* An input may lie in the store, or in a field that an earlier move replaces. */
    const IrNode *node = &b->ir->nodes.items[from];
    if (node->kind == NODE_INPUT && b->splitter->inputs.items[node->place].kind != AT_TEMPORARY) {
        from = ir_op1(b->ir, OP_COPY, from);
    }
    ARRAY_ADD(&b->splitter->moves, (Move){ from, to });
}

static void move_time(Builder *b, Node *had, Node has, Place to)
{
    if (*had != has) {
        add_move(b, *had = has, to);
    }
}

static size_t moves_before(const Splitter *s, size_t cut)
{
    return cut > 0 ? s->cuts.items[cut - 1].moves_end : 0;
}

/* The block takes all that has changed, and the fields are read from it anew afterwards. */
void splitter_cut(Builder *b, Call call)
{
    Splitter *s = b->splitter;
    FOR_EACH_LANE (field, b->now.changed) {
        add_move(b, b->now.fields[field], (Place){ AT_FIELD, .index = (uint32_t)field });
    }
    move_time(b, &s->time, b->now.time, (Place){ AT_TIME, .index = 0 });
    move_time(b, &s->start, b->start, (Place){ AT_START, .index = 0 });
    move_time(b, &s->dt, b->dt, (Place){ AT_DT, .index = 0 });
    b->now.known = b->now.changed = b->stored.known = 0;
    if (!call.function && call.count == 0 && b->killed == IR_FALSE &&
        s->moves.count == moves_before(s, s->cuts.count)) {
        return;
    }
    Cut cut = { (Node)b->ir->nodes.count,
                { [PASS_CALLED] = call.lanes == IR_TRUE ? IR_FALSE : call.lanes,
                  [PASS_KILLED] = b->killed },
                s->moves.count,
                .pass = { .argument_count = call.count,
                          .first_result = s->temporary_count,
                          .result_count = call.result_count,
                          .call = call.function,
                          .subject = call.subject,
                          .calls_all_lanes = call.lanes == IR_TRUE } };
    b->killed = IR_FALSE;
    for (size_t i = 0; i < call.count; i++) {
        cut.arguments[i] = call.values[i];
        if (i < call.result_count) {
            call.values[i] =
                splitter_input(b, (Place){ AT_TEMPORARY, .index = s->temporary_count++ });
        }
    }
    ARRAY_ADD(&s->cuts, cut);
}

void splitter_start_phase(Builder *b, Phase phase)
{
    splitter_cut(b, (Call){ 0 });
    for (Splitter *s = b->splitter; s->next_phase <= phase; s->next_phase++) {
        b->program->phase_starts[s->next_phase] = s->cuts.count;
    }
}

/* Each value is computed by the pass in which it was made. */
typedef struct {
    Builder *b;
    Place *places;     /* by node; AT_NOTHING until it has one */
    bool *is_wanted;   /* by node: a call, a move or a later map reads it */
    uint32_t *marks;   /* by node: the last cut that needed it, plus one */
    ARRAY(Node) lists; /* of the maps' inputs and outputs */
} Linker;

static bool is_uniform(const Linker *l, Node node)
{
    return ir_rate(l->b->ir, node) != RATE_LANE;
}

static Node first_node(const Splitter *s, size_t cut)
{
    return cut > 0 ? s->cuts.items[cut - 1].end : 0;
}

static bool is_computed_by(const Linker *l, Node node, size_t cut)
{
    return node >= first_node(l->b->splitter, cut) && l->b->ir->nodes.items[node].kind == NODE_OP;
}

static void list(Linker *l, Node node)
{
    ARRAY_ADD(&l->lists, node);
}

static void want(Linker *l, Node node, size_t cut)
{
    if (node != IR_ZERO && is_uniform(l, node)) {
        /* Any map can hand out a uniform, and the first that is asked does. */
        l->marks[node] = (uint32_t)cut + 1;
    }
    l->is_wanted[node] = node != IR_ZERO;
}

/* Going backward through the cuts, lists each map's inputs. Gives how many there are. */
static size_t list_inputs(Linker *l, size_t index)
{
    const Splitter *s = l->b->splitter;
    const Cut *cut = &s->cuts.items[index];
    uint32_t mark = (uint32_t)index + 1;
    for (size_t i = moves_before(s, index); i < cut->moves_end; i++) {
        want(l, s->moves.items[i].from, index);
    }
    for (size_t i = 0; i < cut->pass.argument_count; i++) {
        want(l, cut->arguments[i], index);
    }
    for (size_t i = 0; i < PASS_MASKS; i++) {
        l->marks[cut->masks[i]] = is_uniform(l, cut->masks[i]) ? l->marks[cut->masks[i]] : mark;
    }
    size_t before = l->lists.count;
    for (Node node = cut->end; node-- > 0;) {
        const IrNode *described = &l->b->ir->nodes.items[node];
        bool is_computed = is_computed_by(l, node, index);
        if (is_uniform(l, node) ||
            !(l->marks[node] == mark || (is_computed && l->is_wanted[node]))) {
            continue;
        }
        for (int k = 0; is_computed && k < op_operand_count(described->op); k++) {
            Node operand = described->operands[k];
            l->marks[operand] = is_uniform(l, operand) ? l->marks[operand] : mark;
        }
        if (!is_computed) {
            l->is_wanted[node] = true;
            list(l, node);
        }
    }
    return l->lists.count - before;
}

/* Going forward, lists each map's outputs and gives them their temporaries. */
static size_t list_outputs(Linker *l, size_t index)
{
    Splitter *s = l->b->splitter;
    size_t before = l->lists.count;
    for (Node node = 0; node < s->cuts.items[index].end; node++) {
        bool is_made =
            is_uniform(l, node) ? l->marks[node] == index + 1 : is_computed_by(l, node, index);
        if (is_made && l->is_wanted[node]) {
            l->places[node] = (Place){ AT_TEMPORARY, .index = s->temporary_count++ };
            list(l, node);
        }
    }
    return l->lists.count - before;
}

static void add_place(Linker *l, Place place)
{
    ARRAY_ADD(&l->b->program->places, place);
}

static void add_transfer(Linker *l, Pass *pass, Move move)
{
    Place from = l->places[move.from];
    assert(from.kind == AT_TEMPORARY || move.from == IR_ZERO);
    size_t offset = move.to.kind == AT_TIME    ? offsetof(Block, time)
                    : move.to.kind == AT_START ? offsetof(Block, start)
                    : move.to.kind == AT_DT
                        ? offsetof(Block, dt)
                        : offsetof(Block, values) + move.to.index * sizeof(Lanes);
    pass->changed |= move.to.kind == AT_FIELD ? field_bit((Field)move.to.index) : 0;
    ARRAY_ADD(&l->b->program->transfers,
              (Transfer){ move.from == IR_ZERO ? ZERO_TEMPORARY : from.index, (uint32_t)offset });
}

static void add_pass(Linker *l, size_t index, const MapSpec *spec, size_t first_input)
{
    const Splitter *s = l->b->splitter;
    Program *program = l->b->program;
    Cut *cut = &s->cuts.items[index];
    cut->pass.first_place = program->places.count;
    cut->pass.input_count = spec->input_count;
    cut->pass.first_transfer = program->transfers.count;
    cut->pass.transfer_count = cut->moves_end - moves_before(s, index);
    for (size_t i = 0; i < spec->input_count; i++) {
        add_place(l, l->places[l->lists.items[first_input + i]]);
    }
    for (size_t i = moves_before(s, index); i < cut->moves_end; i++) {
        add_transfer(l, &cut->pass, s->moves.items[i]);
    }
    for (size_t i = 0; i < cut->pass.argument_count; i++) {
        add_place(l, l->places[cut->arguments[i]]);
    }
    program->most_inputs = size_max(program->most_inputs, spec->input_count);
    ARRAY_ADD(&program->passes, cut->pass);
}

static Kernel *link_passes(Linker *l, MapSpec *specs, size_t (*starts)[2])
{
    Splitter *s = l->b->splitter;
    Ir *ir = l->b->ir;
    for (Node node = 0; node < ir->nodes.count; node++) {
        if (ir->nodes.items[node].kind == NODE_INPUT) {
            l->places[node] = s->inputs.items[ir_place(ir, node)];
        }
    }
    list(l, IR_ZERO); /* so that no list is NULL */
    for (size_t i = s->cuts.count; i-- > 0;) {
        starts[i][0] = l->lists.count;
        specs[i].input_count = list_inputs(l, i);
    }
    size_t map_count = 0;
    for (size_t i = 0; i < s->cuts.count; i++) {
        Cut *cut = &s->cuts.items[i];
        cut->pass.first_output = s->temporary_count;
        starts[i][1] = l->lists.count;
        specs[i].output_count = list_outputs(l, i);
        cut->pass.has_map = specs[i].output_count > 0 || cut->masks[PASS_CALLED] != IR_FALSE ||
                            cut->masks[PASS_KILLED] != IR_FALSE;
        cut->pass.map = map_count;
        map_count += cut->pass.has_map;
        add_pass(l, i, &specs[i], starts[i][0]);
    }
    for (size_t i = 0; i < s->cuts.count; i++) {
        const Cut *cut = &s->cuts.items[i];
        specs[cut->pass.map] = (MapSpec){ .inputs = l->lists.items + starts[i][0],
                                          .input_count = specs[i].input_count,
                                          .outputs = l->lists.items + starts[i][1],
                                          .output_count = specs[i].output_count,
                                          .masks = cut->masks,
                                          .mask_count = PASS_MASKS };
    }
    return kernel_create(ir, specs, map_count);
}

void splitter_finish(Builder *b, IrVec results)
{
    Splitter *s = b->splitter;
    Program *program = b->program;
    bool has_results = (results.axis[0] | results.axis[1] | results.axis[2]) != IR_ZERO;
    splitter_cut(b, (Call){ .values = results.axis, .count = has_results ? 3 : 0 });
    splitter_start_phase(b, PHASE_END);
    size_t nodes = b->ir->nodes.count;
    Linker l = { b, memory_new(nodes, sizeof(Place)), memory_new(nodes, sizeof(bool)),
                 .marks = memory_new(nodes, sizeof(uint32_t)) };
    MapSpec *specs = memory_new(s->cuts.count, sizeof *specs);
    size_t(*starts)[2] = memory_new(s->cuts.count, sizeof *starts);
    program->kernel = link_passes(&l, specs, starts);
    program->temporary_count = s->temporary_count;
    for (int axis = 0; axis < 3; axis++) {
        program->results[axis] = l.places[results.axis[axis]];
    }
    memory_free(l.places);
    memory_free(l.is_wanted);
    memory_free(l.marks);
    memory_free(specs);
    memory_free(starts);
    ARRAY_FREE(&l.lists);
    ARRAY_FREE(&s->cuts);
    ARRAY_FREE(&s->moves);
    ARRAY_FREE(&s->inputs);
}
