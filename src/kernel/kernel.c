#include "kernel/kernel.h"

#include "base/random.h"
#include "kernel/ir/expand.h"
#include "kernel/native/native.h"
#include "kernel/vm/vm.h"

#include <assert.h>
#include <stdatomic.h>

enum { RUNS_WHEN_HOT = 2 };
/* A map that works in place has a slower one behind it, which reports an endless loop. */
#define IN_PLACE_SECONDS 0.1

typedef struct {
    MapSpec spec; /* its lists lie in `nodes` */
    Node *nodes;
    Bytecode bytecode;
    Native *native;
    size_t scratch_size; /* for either */
    bool has_tried_native;
    InputSet compiled_varying;
    /* What its runs have been like. */
    _Atomic InputSet varying;
    atomic_uint runs;
} Map;

typedef struct {
    const void *source;
    uint32_t place;
} Binding;

typedef struct {
    uint32_t place;
    uint64_t bits;
} Guard;

typedef struct {
    LaneLoop *loop;
    double *out;
    Lanes operands[OP_MAX_OPERANDS];
} UniformOp;

struct Kernel {
    uint64_t serial;
    Ir ir;
    double *pool, *pool_memory;
    bool *is_needed; /* by node */
    bool is_stale;   /* a uniform has changed since the prologue ran */
    uint64_t revision;
    ARRAY(Binding) bindings;
    ARRAY(UniformOp) prologue;
    ARRAY(Guard) guards;
    size_t map_count;
    Map maps[];
};

static Node *copy_nodes(Node **next, const Node *nodes, size_t count)
{
    Node *copy = *next;
    for (size_t i = 0; nodes && i < count; i++) {
        copy[i] = nodes[i];
    }
    *next += count;
    return copy;
}

static void add_map(Kernel *kernel, Map *map, MapSpec spec)
{
    const Ir *ir = &kernel->ir;
    spec.input_count = spec.inputs ? spec.input_count : ir->input_count;
    Node *next = map->nodes =
        memory_new(spec.input_count + spec.output_count + spec.mask_count, sizeof(Node));
    for (Node node = 0; !spec.inputs && node < ir->nodes.count; node++) {
        if (ir->nodes.items[node].kind == NODE_INPUT) {
            next[ir_place(ir, node)] = node;
        }
    }
    spec.inputs = copy_nodes(&next, spec.inputs, spec.input_count);
    spec.outputs = copy_nodes(&next, spec.outputs, spec.output_count);
    spec.masks = copy_nodes(&next, spec.masks, spec.mask_count);
    map->spec = spec;
    IrSchedule schedule;
    ir_schedule_create(&schedule, ir, &spec, true);
    vm_lower(&map->bytecode, ir, &spec, &schedule);
    for (Node node = 0; node < ir->nodes.count; node++) {
        kernel->is_needed[node] |= schedule.lives_until[node] > 0;
    }
    ir_schedule_free(&schedule);
    map->scratch_size = vm_scratch_size(&map->bytecode, BLOCK_LANES);
}

static void add_uniform(Kernel *kernel, const IrNode *node)
{
    double *at = kernel->pool + node->place;
    if (node->kind == NODE_TABLE) {
        *(Shared *)at = shared_address(at + LANE_GROUP);
    } else if (node->kind == NODE_BOUND) {
        ARRAY_ADD(&kernel->bindings, (Binding){ ir_bound_source(node), node->place });
    } else if (node->kind == NODE_OP) {
        UniformOp op = { .loop = lane_loops()->ops[node->op], .out = at };
        for (int k = 0; k < OP_MAX_OPERANDS; k++) {
            op.operands[k].at = kernel->pool + ir_place(&kernel->ir, node->operands[k]);
        }
        ARRAY_ADD(&kernel->prologue, op);
    }
}

/* Also marks as needed the operations that fusing took out, since kernel_inline copies them. */
static void add_uniforms(Kernel *kernel)
{
    const Ir *ir = &kernel->ir;
    bool *is_needed = kernel->is_needed;
    for (size_t i = 0; i < ir->pinned.count; i++) {
        Node node = ir->pinned.items[i];
        is_needed[node] = true;
        ARRAY_ADD(&kernel->guards, (Guard){ ir_place(ir, node), double_bits(ir_value(ir, node)) });
    }
    for (size_t i = ir->nodes.count; i-- > 0;) {
        const IrNode *node = &ir->nodes.items[i];
        for (int k = 0; is_needed[i] && node->kind == NODE_OP && k < op_operand_count(node->op);
             k++) {
            is_needed[node->operands[k]] = true;
        }
    }
    for (size_t i = 0; i < ir->nodes.count; i++) {
        if (is_needed[i] && ir->nodes.items[i].rate == RATE_UNIFORM) {
            add_uniform(kernel, &ir->nodes.items[i]);
        }
    }
}

Kernel *kernel_create(Ir *ir, const MapSpec *maps, size_t map_count)
{
    static _Atomic uint64_t made;
    assert(map_count == 1 || ir->loops.count == 0);
    Kernel *kernel = memory_new(1, sizeof *kernel + map_count * sizeof(Map));
    kernel->serial = ++made;
    kernel->ir = *ir;
    *ir = (Ir){ 0 };
    /* Aligned, so that no value straddles two cache lines. */
    kernel->pool_memory = memory_new(kernel->ir.pool.count + LANE_GROUP, sizeof(double));
    kernel->pool =
        kernel->pool_memory + -(uintptr_t)kernel->pool_memory % CACHE_LINE / sizeof(double);
    memcpy(kernel->pool, kernel->ir.pool.items, kernel->ir.pool.count * sizeof(double));
    kernel->is_needed = memory_new(kernel->ir.nodes.count, sizeof(bool));
    kernel->map_count = map_count;
    for (size_t i = 0; i < map_count; i++) {
        add_map(kernel, &kernel->maps[i], maps[i]);
    }
    add_uniforms(kernel);
    ARRAY_FREE(&kernel->ir.pool);
    memory_free(kernel->ir.buckets);
    kernel->ir.buckets = NULL;
    return kernel;
}

void kernel_destroy(Kernel *kernel)
{
    if (!kernel) {
        return;
    }
    for (Map *map = kernel->maps; map < kernel->maps + kernel->map_count; map++) {
        memory_free(map->nodes);
        vm_free(&map->bytecode);
        native_destroy(map->native);
    }
    ir_free(&kernel->ir);
    memory_free(kernel->pool_memory);
    memory_free(kernel->is_needed);
    ARRAY_FREE(&kernel->bindings);
    ARRAY_FREE(&kernel->prologue);
    ARRAY_FREE(&kernel->guards);
    memory_free(kernel);
}

void kernel_set(Kernel *kernel, uint32_t place, double value)
{
    if (double_bits(kernel->pool[place]) != double_bits(value)) {
        *(Shared *)(kernel->pool + place) = shared(value);
        kernel->is_stale = true;
    }
}

void kernel_set_entry(Kernel *kernel, uint32_t place, double value)
{
    kernel->is_stale |= double_bits(kernel->pool[place]) != double_bits(value);
    kernel->pool[place] = value;
}

bool kernel_refresh(Kernel *kernel)
{
    for (size_t i = 0; i < kernel->bindings.count; i++) {
        double value;
        memcpy(&value, kernel->bindings.items[i].source, sizeof value);
        kernel_set(kernel, kernel->bindings.items[i].place, value);
    }
    if (!kernel->is_stale) {
        return true;
    }
    for (size_t i = 0; i < kernel->prologue.count; i++) {
        const UniformOp *op = &kernel->prologue.items[i];
        op->loop(op->out, op->operands, LANE_GROUP);
    }
    for (size_t i = 0; i < kernel->guards.count; i++) {
        const Guard *guard = &kernel->guards.items[i];
        if (double_bits(kernel->pool[guard->place]) != guard->bits) {
            return false;
        }
    }
    kernel->is_stale = false;
    kernel->revision++;
    return true;
}

uint64_t kernel_revision(const Kernel *kernel)
{
    return kernel->revision;
}

const uint64_t *kernel_serial(const Kernel *kernel)
{
    return &kernel->serial;
}

bool kernel_reads_input(const Kernel *kernel, size_t input)
{
    return kernel->is_needed[kernel->maps[0].spec.inputs[input]];
}

size_t kernel_length(const Kernel *kernel)
{
    return kernel->maps[0].bytecode.list.count;
}

typedef struct {
    const Kernel *kernel;
    Ir *into;
    Node active;
    Node *copies;
    Node next;
    Condition *conditions;
    size_t condition_count;
} Inlining;

static void inline_nodes(Inlining *job, size_t end)
{
    for (Node *copies = job->copies; job->next < end; job->next++) {
        const IrNode *node = &job->kernel->ir.nodes.items[job->next];
        const Node *from = node->operands;
        if (!job->kernel->is_needed[job->next] || node->kind == NODE_INPUT) {
            continue;
        }
        if (node->rate != RATE_LANE) {
            const double *value = job->kernel->pool + node->place;
            copies[job->next] = node->rate == RATE_CONSTANT ? ir_constant(job->into, *value)
                                                            : ir_bound(job->into, value);
        } else if (ir_is_variable(node)) {
            copies[job->next] = ir_variable(job->into, copies[from[0]]);
        } else if (node->op == OP_COPY) {
            copies[job->next] = copies[from[0]];
        } else {
            copies[job->next] = (native_target_name() ? ir_expanded_op : ir_op3)(
                job->into, node->op, copies[from[0]], copies[from[1]], copies[from[2]]);
        }
        for (Condition *each = job->conditions; each != job->conditions + job->condition_count;
             each++) {
            if (each->node == job->next) {
                each->copy = copies[job->next];
                copies[job->next] = !each->is_known ? each->copy : each->value ? IR_TRUE : IR_FALSE;
            }
        }
    }
}

/* The nodes before `end`, with the loops from `first` to before `last` among them. */
static void inline_with_loops(Inlining *job, size_t first, size_t last, size_t end)
{
    const Ir *ir = &job->kernel->ir;
    if (first < last) {
        const IrLoop *loop = &ir->loops.items[last - 1];
        inline_with_loops(job, first, loop->start.loops, loop->start.nodes);
        Node entered = ir_and(job->into, job->copies[loop->entered], job->active);
        IrMark start = ir_mark(job->into);
        inline_with_loops(job, loop->start.loops, last - 1, loop->end.nodes);
        for (size_t i = loop->first_carry; i < loop->end.carries; i++) {
            IrCarry carry = ir->carries.items[i];
            if (job->kernel->is_needed[carry.variable]) {
                ir_carry(job->into, job->copies[carry.variable], job->copies[carry.next]);
            }
        }
        ir_repeat(job->into, start, entered, job->copies[loop->goes_on]);
    }
    inline_nodes(job, end);
}

void kernel_inline_knowing(const Kernel *kernel, Ir *into, const Node *inputs, Node active,
                           Node *outputs, Node *masks, Condition *conditions, size_t count)
{
    const MapSpec *spec = &kernel->maps[0].spec;
    Inlining job = { kernel, into,       active, memory_new(kernel->ir.nodes.count, sizeof(Node)),
                     0,      conditions, count };
    for (size_t i = 0; i < spec->input_count; i++) {
        job.copies[spec->inputs[i]] = inputs[i];
    }
    inline_with_loops(&job, 0, kernel->ir.loops.count, kernel->ir.nodes.count);
    for (size_t i = 0; i < spec->output_count; i++) {
        outputs[i] = job.copies[spec->outputs[i]];
    }
    for (size_t i = 0; i < spec->mask_count; i++) {
        masks[i] = job.copies[spec->masks[i]];
    }
    memory_free(job.copies);
}

void kernel_inline(const Kernel *kernel, Ir *into, const Node *inputs, Node active, Node *outputs,
                   Node *masks)
{
    kernel_inline_knowing(kernel, into, inputs, active, outputs, masks, &(Condition){ 0 }, 0);
}

size_t kernel_find_conditions(const Kernel *kernel, const bool *given, Condition *found,
                              size_t most)
{
    const Ir *ir = &kernel->ir;
    const MapSpec *spec = &kernel->maps[0].spec;
    bool *is_mask = ir_find_masks(ir), *follows = memory_new(2 * ir->nodes.count, sizeof(bool));
    bool *is_read = follows + ir->nodes.count;
    for (size_t i = 0; i < spec->input_count; i++) {
        follows[spec->inputs[i]] = given[i];
    }
    for (size_t i = 0; i < spec->mask_count; i++) {
        is_read[spec->masks[i]] = true;
    }
    for (Node i = 0; i < ir->nodes.count; i++) {
        const IrNode *node = &ir->nodes.items[i];
        int operands = node->kind == NODE_OP ? op_operand_count(node->op) : 0;
        follows[i] |= node->kind != NODE_INPUT && !ir_is_variable(node);
        for (int k = 0; k < operands; k++) {
            follows[i] &= follows[node->operands[k]];
        }
        for (int k = 0; k < operands; k++) {
            is_read[node->operands[k]] |= kernel->is_needed[i] && !(follows[i] && is_mask[i]);
        }
    }
    size_t count = 0;
    for (Node i = 0; i < ir->nodes.count && count < most; i++) {
        if (is_mask[i] && follows[i] && is_read[i] && ir_rate(ir, i) == RATE_LANE) {
            found[count++] = (Condition){ .node = i };
        }
    }
    memory_free(is_mask);
    memory_free(follows);
    return count;
}

static void compile(Kernel *kernel, Map *map, InputSet varying, bool in_place)
{
    native_destroy(map->native);
    map->native = native_create(&kernel->ir, &map->spec, varying, in_place);
    map->scratch_size =
        size_max(map->scratch_size, map->native ? native_scratch_size(map->native) : 0);
    map->compiled_varying = varying;
    map->has_tried_native = true;
}

void kernel_compile_hot(Kernel *kernel)
{
    for (Map *map = kernel->maps; map < kernel->maps + kernel->map_count; map++) {
        InputSet varying = atomic_load_explicit(&map->varying, memory_order_relaxed);
        bool is_due = map->has_tried_native ? map->native && (varying & ~map->compiled_varying)
                                            : map->runs >= RUNS_WHEN_HOT;
        if (is_due) {
            compile(kernel, map, varying, false);
        }
    }
}

/* Runs may overlap, so a count may be lost; that does no harm. */
static void note_run(Map *map, InputSet varying)
{
    if (varying & ~atomic_load_explicit(&map->varying, memory_order_relaxed)) {
        atomic_fetch_or_explicit(&map->varying, varying, memory_order_relaxed);
    }
    if (atomic_load_explicit(&map->runs, memory_order_relaxed) < RUNS_WHEN_HOT) {
        atomic_fetch_add_explicit(&map->runs, 1, memory_order_relaxed);
    }
}

RunResult kernel_run(const Kernel *kernel, size_t index, const KernelRun *run)
{
    Map *map = (Map *)&kernel->maps[index];
    size_t count = map->spec.input_count, own_bits = size_min(count, LAST_INPUT_BIT);
    InputSet varying = 0;
#pragma GCC unroll 4
    for (size_t i = own_bits; i-- > 0;) {
        varying = 2 * varying + run->inputs[i].step / LANE_GROUP;
    }
    InputSet shared = ~varying & (input_bit(own_bits) - 1);
    for (size_t i = own_bits; i < count; i++) {
        *(run->inputs[i].step ? &varying : &shared) |= input_bit(i);
    }
    note_run(map, varying);
    /* The VM does an operation on shared values once, and its result stays shared. */
    bool is_native =
        map->native && !(varying & ~map->compiled_varying) && (varying || run->lanes == LANE_GROUP);
    size_t result_size = map->spec.output_count * run->lanes * sizeof(double);
    double *results = arena_take(run->results, round_up(result_size + 1, CACHE_LINE));
    ArenaMark mark = arena_mark(run->scratch);
    void *scratch = arena_take(run->scratch, map->scratch_size);
    RunResult result = RAN_OUT_OF_MEMORY;
    if (results && scratch) {
        MapRun job = { kernel->pool, run->lanes, run->live, run->seconds, run->inputs,
                       run->outputs, run->masks, results,   scratch };
        result = is_native && native_run(map->native, &job, shared) ? RAN_NATIVE
                 : !vm_run(&map->bytecode, &job)                    ? RAN_OUT_OF_TIME
                 : map->native && !varying                          ? RAN_NATIVE
                                                                    : RAN_VM;
    }
    arena_release(run->scratch, mark);
    return result;
}

bool kernel_takes_blocks(const Kernel *kernel, const Lanes *inputs)
{
    const Map *map = kernel->maps;
    bool takes = map->native && map->compiled_varying && native_most_blocks(map->native) > 1;
    for (size_t i = 0; takes && i < map->spec.input_count; i++) {
        takes = !inputs[i].step == !(map->compiled_varying & input_bit(i));
    }
    return takes;
}

bool kernel_compile_in_place(Kernel *kernel)
{
    compile(kernel, kernel->maps, ALL_INPUTS, true);
    return kernel->maps->native != NULL;
}

/* The VM's inputs and outputs, then its results. */
static size_t lanes_size(const MapSpec *spec)
{
    return round_up((spec->input_count + spec->output_count) * sizeof(Lanes), CACHE_LINE);
}

size_t kernel_in_place_scratch_size(const Kernel *kernel)
{
    const Map *map = kernel->maps;
    return map->native
               ? native_scratch_size(map->native)
               : lanes_size(&map->spec) + map->spec.output_count * BLOCK_LANES * sizeof(double) +
                     vm_scratch_size(&map->bytecode, BLOCK_LANES);
}

size_t kernel_most_blocks_in_place(const Kernel *kernel)
{
    return kernel->maps->native ? native_most_blocks(kernel->maps->native) : 1;
}

size_t kernel_run_in_place(const Kernel *kernel, double **columns, size_t lanes,
                           const LaneMask *live, LaneMask *masks, void *scratch)
{
    const Map *map = kernel->maps;
    if (map->native) {
        return native_run_columns(map->native, kernel->pool, columns, lanes, live, masks, scratch);
    }
    const MapSpec *spec = &map->spec;
    Lanes *inputs = scratch, *outputs = inputs + spec->input_count;
    double *results = (double *)((char *)scratch + lanes_size(spec));
    for (size_t i = 0; i < spec->input_count; i++) {
        inputs[i] = lanes_varying(columns[i]);
    }
    MapRun job = { kernel->pool,
                   lanes,
                   *live,
                   IN_PLACE_SECONDS,
                   inputs,
                   outputs,
                   masks,
                   results,
                   results + spec->output_count * BLOCK_LANES };
    if (!vm_run(&map->bytecode, &job)) {
        return 0;
    }
    for (size_t i = 0; i < spec->output_count; i++) {
        lane_loops()->ops[OP_COPY](columns[spec->input_count + i],
                                   (Lanes[OP_MAX_OPERANDS]){ outputs[i] }, lanes);
    }
    return lanes;
}
