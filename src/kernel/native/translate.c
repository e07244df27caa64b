/* From a plan to machine code: gives each value a register or a buffer. */
#include "base/random.h"
#include "kernel/native/plan.h"

/* Beyond this the buffers would no longer stay in cache. */
enum { MOST_BUFFERS = 192 };

static Location new_buffer(Translation *work)
{
    return (Location){ IN_BUFFER, work->native->buffer_count++ };
}

static void release(Translation *work, Node node)
{
    Value *value = &work->values[node];
    if (value->at.home == IN_REGISTER && !value->is_held && value->uses == 0) {
        work->busy_registers &= ~(1U << value->at.index);
        value->at = (Location){ IN_BUFFER, value->buffer };
    }
}

static Location read(Translation *work, Node node)
{
    Value *value = &work->values[node];
    value->reads += value->at.home == IN_POOL || value->at.home == IN_COLUMN;
    return value->at;
}

static void consume(Translation *work, Node node)
{
    work->values[node].uses -= work->values[node].at.home == IN_REGISTER;
    release(work, node);
}

static void emit_instruction(Translation *work, Node node)
{
    const IrNode *described = node_at(work, node);
    Value *value = &work->values[node];
    uint32_t free_register = (uint32_t)__builtin_ctz(~work->busy_registers);
    bool has_register = free_register < (uint32_t)x86_free_registers(&work->assembler);
    value->at = has_register ? (Location){ IN_REGISTER, free_register } : new_buffer(work);
    work->busy_registers |= (uint32_t)has_register << free_register;
    work->used_registers |= work->busy_registers;
    const Node *from = described->operands;
    Location operands[3] = { 0 };
    for (int i = 0; i < op_operand_count(described->op); i++) {
        operands[i] = read(work, from[i]);
    }
    x86_compute(&work->assembler, described->op, value->at, operands);
    if (has_register && value->crosses) {
        Location kept = new_buffer(work);
        value->buffer = kept.index;
        x86_copy(&work->assembler, kept, value->at);
    }
    for (int i = 0; i < 3; i++) {
        consume(work, from[i]);
    }
    release(work, node);
}

static void list_calls(Translation *work, size_t leg)
{
    for (Node node = 0; node < work->ir->nodes.count; node++) {
        Value *value = &work->values[node];
        if (value->is_needed && value->leg == leg && is_call(work, node)) {
            const Node *from = node_at(work, node)->operands;
            value->at = new_buffer(work);
            Call call = { leg,
                          node_at(work, node)->op,
                          value->at.index,
                          { work->values[from[0]].at, work->values[from[1]].at,
                            work->values[from[2]].at } };
            work->assembler.out_of_memory |= !ARRAY_PUSH(&work->native->calls, call);
        }
    }
}

static void emit_results(Translation *work)
{
    Assembler *assembler = &work->assembler;
    const NativeStore *stores = work->stores, *end = stores + work->store_count;
    for (uint32_t i = 0; i < NATIVE_MASKS; i++) {
        work->native->has_mask[i] = work->masks[i] != IR_FALSE;
        if (work->native->has_mask[i]) {
            x86_store_mask(assembler, i, work->values[work->masks[i]].at);
        }
    }
    /* A value that is itself a column is set aside first, in case that column is written too. */
    for (const NativeStore *store = stores; store < end; store++) {
        Location *at = &work->values[store->value].at;
        if (at->home == IN_COLUMN) {
            Location kept = new_buffer(work);
            x86_copy(assembler, kept, *at);
            *at = kept;
        }
    }
    Location kept = work->values[work->masks[0]].at;
    x86_keep_lanes(assembler, kept);
    for (const NativeStore *store = stores; store < end; store++) {
        Location column = { IN_COLUMN, ir_place(work->ir, store->input) },
                 value = work->values[store->value].at;
        if (store->is_masked) {
            x86_store_others(assembler, column, value, read(work, store->input), kept);
        } else {
            x86_copy(assembler, column, value);
        }
    }
}

static void emit_body(Translation *work, size_t leg, const Node *order)
{
    for (size_t i = 0; i < work->needed_count; i++) {
        Node node = order[i];
        const Value *value = &work->values[node];
        const IrNode *described = node_at(work, node);
        if (value->leg == leg && is_work(work, node) && !is_call(work, node)) {
            emit_instruction(work, node);
        } else if (leg == work->last_leg && described->kind == NODE_INPUT) {
            x86_prefetch(&work->assembler, described->place);
        }
    }
    if (leg == work->last_leg) {
        emit_results(work);
    }
}

/* Writes the body and takes it back, to learn what it reads and which registers it leaves free.
 * Gives the number of registers and buffers that it takes. */
static uint32_t rehearse(Translation *work, size_t leg, const Node *order)
{
    size_t count = work->ir->nodes.count, code_size = work->assembler.code.count;
    uint32_t buffer_count = work->native->buffer_count;
    Value *values = work->values;
    for (Node node = 0; node < count; node++) {
        values[node].reads = 0;
    }
    work->values = memory_copy(values, count * sizeof *values);
    work->used_registers = 0;
    if (work->values) {
        emit_body(work, leg, order);
        for (Node node = 0; node < count; node++) {
            values[node].reads = work->values[node].reads;
        }
    }
    work->assembler.out_of_memory |= !work->values;
    memory_free(work->values);
    work->values = values;
    work->busy_registers = 0;
    work->assembler.code.count = code_size;
    uint32_t buffers = work->native->buffer_count - buffer_count;
    work->native->buffer_count = buffer_count;
    return (uint32_t)__builtin_popcount(work->used_registers) + buffers;
}

/* A column must still be loaded once in each round. */
static int loads_spared(const Value *value)
{
    return value->is_held ? 0 : (int)value->reads - (value->at.home == IN_COLUMN);
}

/* Most loops are bound by their loads, so free registers go to the values that are read most. */
static void hold_values(Translation *work)
{
    uint32_t end = (uint32_t)x86_free_registers(&work->assembler);
    for (uint32_t next = (uint32_t)__builtin_ctz(~work->used_registers); next < end; next++) {
        Value *best = work->values;
        for (Value *value = best; value < work->values + work->ir->nodes.count; value++) {
            best = loads_spared(value) > loads_spared(best) ? value : best;
        }
        if (loads_spared(best) <= 0) {
            return;
        }
        best->is_held = true;
        best->memory = best->at;
        best->at = (Location){ IN_REGISTER, next };
    }
}

static void load_held(Translation *work, Home home)
{
    for (const Value *value = work->values; value < work->values + work->ir->nodes.count; value++) {
        if (value->is_held && value->memory.home == home) {
            x86_copy(&work->assembler, value->at, value->memory);
        }
    }
}

static void emit_leg(Translation *work, size_t leg)
{
    Assembler *assembler = &work->assembler;
    Value *values = work->values, *end = values + work->ir->nodes.count;
    list_calls(work, leg);
    uint32_t room = rehearse(work, leg, work->orders[0]);
    const Node *order = work->orders[rehearse(work, leg, work->orders[1]) < room];
    rehearse(work, leg, order);
    assembler->out_of_memory |= !ARRAY_PUSH(&work->native->legs, assembler->code.count);
    x86_begin_leg(assembler);
    for (const Value *value = values; value < end; value++) {
        if (value->at.home == IN_COLUMN && value->reads > 0) {
            x86_keep_address(assembler, value->at.index);
        }
    }
    hold_values(work);
    load_held(work, IN_POOL);
    x86_begin_loop(assembler);
    load_held(work, IN_COLUMN);
    emit_body(work, leg, order);
    x86_end_leg(assembler);
    for (Value *value = values; value < end; value++) {
        value->at = value->is_held ? value->memory : value->at;
        value->is_held = false;
    }
}

/* A kernel that computes all the uniforms that the code reads. */
static Kernel *keep_uniforms(const Translation *work)
{
    ARRAY(Node) uniforms = { 0 };
    bool has_memory = true;
    for (Node node = 0; node < work->ir->nodes.count; node++) {
        if (work->values[node].is_needed && ir_rate(work->ir, node) == RATE_UNIFORM) {
            has_memory &= ARRAY_PUSH(&uniforms, node);
        }
    }
    Kernel *kernel = has_memory ? kernel_create(work->ir, uniforms.items, uniforms.count) : NULL;
    ARRAY_FREE(&uniforms);
    return kernel;
}

static bool translate(Translation *work)
{
    native_plan(work);
    for (size_t leg = 0; leg <= work->last_leg; leg++) {
        emit_leg(work, leg);
    }
    Native *native = work->native;
    native->uniforms = keep_uniforms(work);
    return native->uniforms && !work->assembler.out_of_memory &&
           native->buffer_count <= MOST_BUFFERS &&
           native_install(native, work->assembler.code.items, work->assembler.code.count);
}

static Location pooled(Ir *ir, uint64_t bits)
{
    return (Location){ IN_POOL, ir_place(ir, ir_constant(ir, double_from_bits(bits))) };
}

Native *native_create(Ir *ir, const NativeStore *stores, size_t store_count,
                      const Node masks[NATIVE_MASKS])
{
    Translation work = { .ir = ir,
                         .stores = stores,
                         .store_count = store_count,
                         .masks = masks,
                         .assembler = { .width = cpu_isa() == ISA_AVX512 ? 8 : 4 } };
    work.assembler.sign_bit = pooled(ir, UINT64_C(1) << 63);
    work.assembler.other_bits = pooled(ir, UINT64_MAX >> 1);
    work.assembler.all_bits = pooled(ir, UINT64_MAX);
    work.assembler.exact_limit = pooled(ir, double_bits(0x1p53));
    work.native = memory_zeroed(1, sizeof *work.native);
    work.values = memory_zeroed(ir->nodes.count, sizeof *work.values);
    work.orders[0] = memory_zeroed(2 * ir->nodes.count, sizeof(Node));
    bool made =
        work.native && work.values && work.orders[0] && native_is_available() && !ir->out_of_memory;
    if (made) {
        *work.native = (Native){ .loops = lane_loops(),
                                 .width = work.assembler.width,
                                 .buffer_count = NATIVE_MASKS };
        work.orders[1] = work.orders[0] + ir->nodes.count;
        made = translate(&work);
    }
    memory_free(work.values);
    memory_free(work.orders[0]);
    ARRAY_FREE(&work.assembler.code);
    if (!made) {
        native_destroy(work.native);
    }
    return made ? work.native : NULL;
}
