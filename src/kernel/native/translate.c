/* From IR to machine code: cuts it into legs, and gives each value a register or a buffer. */
#include "base/random.h"
#include "kernel/native/program.h"

/* Beyond this the buffers would no longer stay in cache. */
enum { MOST_BUFFERS = 192 };

typedef struct {
    bool is_needed;
    size_t leg;    /* in which it is computed, or before which it is called */
    uint32_t uses; /* that are still to come in its own leg */
    bool crosses;  /* a call or a later leg reads it */
    Location at;
    uint32_t buffer; /* if it crosses */
} Value;

typedef struct {
    const Ir *ir;
    Native *native;
    Value *values;
    size_t last_leg;
    Assembler assembler;
    uint32_t busy_registers;
} Translation;

static const IrNode *node_at(const Translation *work, Node node)
{
    return &work->ir->nodes.items[node];
}

static bool is_work(const Translation *work, Node node)
{
    return node_at(work, node)->kind == NODE_OP && node_at(work, node)->rate == RATE_LANE;
}

static bool is_call(const Translation *work, Node node)
{
    return is_work(work, node) && !x86_has_instruction(node_at(work, node)->op);
}

/* Calls go as early as they can, so that there are few legs. */
static void place_calls(Translation *work)
{
    for (Node node = 0; node < work->ir->nodes.count; node++) {
        Value *value = &work->values[node];
        for (int i = 0; is_work(work, node) && i < 3; i++) {
            value->leg = size_max(value->leg, work->values[node_at(work, node)->operands[i]].leg);
        }
        value->leg += is_call(work, node);
        work->last_leg = size_max(work->last_leg, value->leg);
    }
}

/* Other values go as late as they can, so that few must be kept from leg to leg. */
static void need(Translation *work, Node node, size_t leg)
{
    Value *value = &work->values[node];
    if (!is_call(work, node)) {
        value->leg = value->is_needed ? size_min(value->leg, leg) : leg;
    }
    value->is_needed = true;
}

static void use(Translation *work, Node node, size_t leg, bool by_call)
{
    Value *value = &work->values[node];
    value->crosses |= by_call || value->leg != leg;
    value->uses += !by_call && value->leg == leg;
}

static void plan(Translation *work, const Node *roots, size_t root_count)
{
    place_calls(work);
    for (size_t i = 0; i < root_count; i++) {
        need(work, roots[i], work->last_leg);
    }
    for (Node node = (Node)work->ir->nodes.count; node-- > 0;) {
        for (int i = 0; work->values[node].is_needed && is_work(work, node) && i < 3; i++) {
            need(work, node_at(work, node)->operands[i],
                 work->values[node].leg - is_call(work, node));
        }
    }
    for (size_t i = 0; i < root_count; i++) {
        use(work, roots[i], work->last_leg, false);
    }
    for (Node node = 0; node < work->ir->nodes.count; node++) {
        const IrNode *described = node_at(work, node);
        for (int i = 0; work->values[node].is_needed && is_work(work, node) && i < 3; i++) {
            use(work, described->operands[i], work->values[node].leg, is_call(work, node));
        }
        work->values[node].at =
            (Location){ described->kind == NODE_INPUT ? IN_COLUMN : IN_POOL, described->place };
    }
}

static Location new_buffer(Translation *work)
{
    return (Location){ IN_BUFFER, work->native->buffer_count++ };
}

static void release(Translation *work, Node node)
{
    Value *value = &work->values[node];
    if (value->at.home == IN_REGISTER && value->uses == 0) {
        work->busy_registers &= ~(1U << value->at.index);
        value->at = (Location){ IN_BUFFER, value->buffer };
    }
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
    const Node *from = described->operands;
    x86_compute(&work->assembler, described->op, value->at,
                (Location[]){ work->values[from[0]].at, work->values[from[1]].at,
                              work->values[from[2]].at });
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

static void emit_leg(Translation *work, size_t leg)
{
    Assembler *assembler = &work->assembler;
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
            assembler->out_of_memory |= !ARRAY_PUSH(&work->native->calls, call);
        }
    }
    assembler->out_of_memory |= !ARRAY_PUSH(&work->native->legs, assembler->code.count);
    x86_begin_leg(assembler);
    for (Node node = 0; node < work->ir->nodes.count; node++) {
        const Value *value = &work->values[node];
        if (value->is_needed && value->leg == leg && is_work(work, node) && !is_call(work, node)) {
            emit_instruction(work, node);
        } else if (value->is_needed && leg == work->last_leg && value->at.home == IN_COLUMN) {
            x86_prefetch(assembler, value->at.index);
        }
    }
}

static void emit_results(Translation *work, const NativeStore *stores, size_t store_count,
                         const Node *masks)
{
    Assembler *assembler = &work->assembler;
    for (uint32_t i = 0; i < NATIVE_MASKS; i++) {
        work->native->has_mask[i] = masks[i] != IR_FALSE;
        if (masks[i] != IR_FALSE) {
            x86_store_mask(assembler, i, work->values[masks[i]].at);
        }
    }
    /* A value that is itself a column is set aside first, in case that column is written too. */
    for (size_t i = 0; i < store_count; i++) {
        Location *at = &work->values[stores[i].value].at;
        if (at->home == IN_COLUMN) {
            Location kept = new_buffer(work);
            x86_copy(assembler, kept, *at);
            *at = kept;
        }
    }
    Location kept = work->values[masks[0]].at;
    x86_keep_lanes(assembler, kept);
    for (size_t i = 0; i < store_count; i++) {
        Location column = { IN_COLUMN, ir_place(work->ir, stores[i].input) },
                 value = work->values[stores[i].value].at;
        if (stores[i].is_masked) {
            x86_store_others(assembler, column, value, kept);
        } else {
            x86_copy(assembler, column, value);
        }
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

static bool translate(Translation *work, const NativeStore *stores, size_t store_count,
                      const Node *masks)
{
    Node *roots = memory_zeroed(NATIVE_MASKS + store_count, sizeof *roots);
    for (size_t i = 0; roots && i < NATIVE_MASKS + store_count; i++) {
        roots[i] = i < NATIVE_MASKS ? masks[i] : stores[i - NATIVE_MASKS].value;
    }
    if (!roots) {
        return false;
    }
    plan(work, roots, NATIVE_MASKS + store_count);
    memory_free(roots);
    for (size_t leg = 0; leg <= work->last_leg; leg++) {
        emit_leg(work, leg);
        if (leg == work->last_leg) {
            emit_results(work, stores, store_count, masks);
        }
        x86_end_leg(&work->assembler);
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
    Translation work = { .ir = ir, .assembler = { .width = cpu_isa() == ISA_AVX512 ? 8 : 4 } };
    work.assembler.sign_bit = pooled(ir, UINT64_C(1) << 63);
    work.assembler.other_bits = pooled(ir, UINT64_MAX >> 1);
    work.assembler.all_bits = pooled(ir, UINT64_MAX);
    work.assembler.exact_limit = pooled(ir, double_bits(0x1p53));
    work.native = memory_zeroed(1, sizeof *work.native);
    work.values = memory_zeroed(ir->nodes.count, sizeof *work.values);
    bool made = work.native && work.values && native_is_available() && !ir->out_of_memory;
    if (made) {
        *work.native = (Native){ .loops = lane_loops(),
                                 .width = work.assembler.width,
                                 .buffer_count = NATIVE_MASKS };
        made = translate(&work, stores, store_count, masks);
    }
    memory_free(work.values);
    ARRAY_FREE(&work.assembler.code);
    if (!made) {
        native_destroy(work.native);
    }
    return made ? work.native : NULL;
}
