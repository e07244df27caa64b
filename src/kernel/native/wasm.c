/* The target for WebAssembly with its 128-bit SIMD. The code is a whole module, which imports the
 * engine's memory and table, and exports one function, "run".
 *
 * A register is PARTS locals, which the browser allocates anew. Control flow is structured: a jump
 * ahead is an `if`, and a jump back puts a `loop` in front of the code that it repeats. Nothing
 * refers to a place in the code, so moving it does no harm. */
#include "kernel/native/target.h"

/* Two vectors at a time halve the work on masks, branches and addresses. */
enum { PARTS = 2, PART_BYTES = 16, WIDTH = 2 * PARTS, ADDRESS_REGISTERS = MOST_KEPT_ADDRESSES };

/* The locals: the parameters, the other integers, then the vectors. OFFSET is that of the present
 * vector in its column, in bytes. MASK_BYTES is the scratch memory plus that vector's number. */
enum { COLUMNS, POOL, SCRATCH, BYTES, OFFSET, MASK_BYTES, ROUNDS, FIRST_ADDRESS };
enum { INDICES = FIRST_ADDRESS + ADDRESS_REGISTERS, FIRST_VECTOR };

enum {
    LOOP = 0x03,
    IF,
    END = 0x0b,
    BR,
    BR_IF,
    RETURN = 0x0f,
    CALL_INDIRECT = 0x11,
    LOCAL_GET = 0x20,
    LOCAL_SET,
    LOCAL_TEE,
    I32_LOAD = 0x28,
    I32_STORE8 = 0x3a,
    I32_CONST = 0x41,
    I32_LT_U = 0x49,
    I32_ADD = 0x6a,
    I32_OR = 0x72,
    I32_SHL = 0x74,
    SIMD_PREFIX = 0xfd,
};
enum { NO_RESULT = 0x40, FUNCTION_TYPE = 0x60, FUNCREF = 0x70, V128 = 0x7b, I32 = 0x7f };

/* These follow SIMD_PREFIX. */
enum {
    V128_LOAD = 0x00,
    V128_LOAD64_SPLAT = 0x0a,
    V128_STORE,
    I32X4_EXTRACT_LANE = 0x1b,
    F64X2_EQ = 0x47,
    F64X2_LT = 0x49,
    F64X2_LE = 0x4b,
    V128_NOT = 0x4d,
    V128_AND,
    V128_OR = 0x50,
    V128_XOR,
    V128_BITSELECT,
    V128_ANY_TRUE,
    V128_LOAD64_LANE = 0x57,
    F64X2_CEIL = 0x74,
    F64X2_FLOOR,
    I32X4_SHL = 0xab,
    I64X2_BITMASK = 0xc4,
    I64X2_SHL = 0xcb,
    I64X2_SHR_U = 0xcd,
    F64X2_ABS = 0xec,
    F64X2_NEG,
    F64X2_SQRT = 0xef,
    F64X2_ADD,
    F64X2_SUB,
    F64X2_MUL,
    F64X2_DIV,
    F64X2_PMIN = 0xf6,
    F64X2_PMAX,
    I32X4_TRUNC_SAT_F64X2_S_ZERO = 0xfc,
};

/* PMIN and PMAX, unlike MIN and MAX, treat NaN and zeros as wide_min does. */
static const uint8_t ONE_INSTRUCTION[OP_COUNT] = {
    [OP_ADD] = F64X2_ADD,   [OP_SUB] = F64X2_SUB,       [OP_MUL] = F64X2_MUL,
    [OP_DIV] = F64X2_DIV,   [OP_NEG] = F64X2_NEG,       [OP_ABS] = F64X2_ABS,
    [OP_SQRT] = F64X2_SQRT, [OP_FLOOR] = F64X2_FLOOR,   [OP_CEIL] = F64X2_CEIL,
    [OP_MIN] = F64X2_PMIN,  [OP_MAX] = F64X2_PMAX,      [OP_LESS] = F64X2_LT,
    [OP_EQUAL] = F64X2_EQ,  [OP_LESS_EQUAL] = F64X2_LE, [OP_AND] = V128_AND,
    [OP_OR] = V128_OR,      [OP_XOR] = V128_XOR,        [OP_NOT] = V128_NOT,
};

static bool has_instruction(Op op)
{
    return ONE_INSTRUCTION[op] || op == OP_COPY || op == OP_BEYOND || op == OP_SELECT ||
           op == OP_GATHER || op == OP_TO_EXPONENT || op == OP_FROM_EXPONENT;
}

#define PUT(assembler, ...) \
    assembler_put(assembler, (uint8_t[]){ __VA_ARGS__ }, sizeof((uint8_t[]){ __VA_ARGS__ }))

/* In LEB128. The last byte's top bit stays clear, so it reads the same as signed or unsigned. */
static void put_number(Assembler *assembler, uint32_t number)
{
    for (; number >= 0x40; number >>= 7) {
        PUT(assembler, (uint8_t)(number | 0x80));
    }
    PUT(assembler, (uint8_t)number);
}

static void put(Assembler *assembler, uint8_t opcode, uint32_t immediate)
{
    PUT(assembler, opcode);
    put_number(assembler, immediate);
}

static void put_simd(Assembler *assembler, uint8_t opcode)
{
    put(assembler, SIMD_PREFIX, opcode);
}

/* What follows the opcode of a load or store: its alignment, a mere hint, and its offset. */
static void put_access(Assembler *assembler, uint32_t offset)
{
    put(assembler, 0, offset);
}

static void insert(Assembler *assembler, size_t place, const uint8_t *bytes, size_t count)
{
    size_t moved = assembler->code.count - place;
    assembler_put(assembler, bytes, count);
    if (!assembler->out_of_memory) {
        memmove(assembler->code.items + place + count, assembler->code.items + place, moved);
        memcpy(assembler->code.items + place, bytes, count);
    }
}

static void push_column_address(Assembler *assembler, uint32_t column)
{
    put(assembler, LOCAL_GET, COLUMNS);
    PUT(assembler, I32_LOAD);
    put_access(assembler, column * sizeof(uint32_t));
}

/* Gives the offset that is still to be added. */
static uint32_t push_address(Assembler *assembler, Location at, unsigned part)
{
    if (at.home == IN_POOL || at.home == IN_SLOT) {
        put(assembler, LOCAL_GET, at.home == IN_POOL ? POOL : SCRATCH);
        /* All lanes in the pool are alike, so every part can share the first one's load. */
        return at.home == IN_POOL ? at.index * (uint32_t)sizeof(double)
                                  : at.index * SLOT_BYTES + part * PART_BYTES;
    }
    uint32_t kept = 0;
    while (kept < assembler->kept_count && assembler->kept[kept] != at.index) {
        kept++;
    }
    if (kept < assembler->kept_count) {
        put(assembler, LOCAL_GET, FIRST_ADDRESS + kept);
    } else {
        push_column_address(assembler, at.index);
    }
    put(assembler, LOCAL_GET, OFFSET);
    PUT(assembler, I32_ADD);
    return (at.home == IN_NEXT_VECTOR ? PARTS + part : part) * PART_BYTES;
}

static uint32_t local_of(unsigned reg, unsigned part)
{
    return FIRST_VECTOR + reg * PARTS + part;
}

static void push(Assembler *assembler, Location value, unsigned part)
{
    if (value.home == IN_REGISTER) {
        put(assembler, LOCAL_GET, local_of(value.index, part));
    } else {
        uint32_t offset = push_address(assembler, value, part);
        put_simd(assembler, V128_LOAD);
        put_access(assembler, offset);
    }
}

/* Leaves the entries' offsets in INDICES. */
static void find_entries(Assembler *assembler, const Location in[3], unsigned part)
{
    push(assembler, builtin_constant(IR_ZERO), part);
    push(assembler, in[0], part);
    put_simd(assembler, F64X2_PMAX);
    push(assembler, in[2], part);
    put_simd(assembler, F64X2_PMIN);
    put_simd(assembler, I32X4_TRUNC_SAT_F64X2_S_ZERO);
    put(assembler, I32_CONST, 3);
    put_simd(assembler, I32X4_SHL);
    put(assembler, LOCAL_SET, INDICES);
}

static void push_entry_address(Assembler *assembler, Location table, uint8_t lane)
{
    uint32_t offset = push_address(assembler, table, 0);
    PUT(assembler, I32_LOAD);
    put_access(assembler, offset);
    put(assembler, LOCAL_GET, INDICES);
    put_simd(assembler, I32X4_EXTRACT_LANE);
    PUT(assembler, lane, I32_ADD);
}

static void push_first_entry(Assembler *assembler, Location table)
{
    push_entry_address(assembler, table, 0);
    put_simd(assembler, V128_LOAD64_SPLAT);
    put_access(assembler, 0);
}

static void load_entry(Assembler *assembler, unsigned out, const Location in[3])
{
    find_entries(assembler, in, 0);
    push_first_entry(assembler, in[1]);
    for (unsigned part = 0; part < PARTS; part++) {
        put(assembler, part + 1 < PARTS ? LOCAL_TEE : LOCAL_SET, local_of(out, part));
    }
}

static void push_result(Assembler *assembler, Op op, const Location in[3], unsigned part)
{
    switch (op) {
    case OP_BEYOND:
        push(assembler, in[0], part);
        put_simd(assembler, F64X2_ABS);
        push(assembler, in[1], part);
        put_simd(assembler, F64X2_LT);
        put_simd(assembler, V128_NOT);
        break;
    case OP_SELECT:
        push(assembler, in[1], part);
        push(assembler, in[2], part);
        push(assembler, in[0], part);
        put_simd(assembler, V128_BITSELECT);
        break;
    case OP_TO_EXPONENT:
    case OP_FROM_EXPONENT:
        push(assembler, in[0], part);
        put(assembler, I32_CONST, 52);
        put_simd(assembler, op == OP_TO_EXPONENT ? I64X2_SHL : I64X2_SHR_U);
        break;
    case OP_GATHER:
        find_entries(assembler, in, part);
        push_entry_address(assembler, in[1], 1);
        push_first_entry(assembler, in[1]);
        put_simd(assembler, V128_LOAD64_LANE);
        put_access(assembler, 0);
        PUT(assembler, 1);
        break;
    default:
        for (int k = 0; k < op_operand_count(op); k++) {
            push(assembler, in[k], part);
        }
        if (op != OP_COPY) {
            put_simd(assembler, ONE_INSTRUCTION[op]);
        }
    }
}

static void compute(Assembler *assembler, Op op, unsigned out, const Location in[3])
{
    for (unsigned part = 0; part < PARTS; part++) {
        push_result(assembler, op, in, part);
        put(assembler, LOCAL_SET, local_of(out, part));
    }
}

/* The function's vectors are a part wide, and its address is its place in the table. */
static void call(Assembler *assembler, VectorOp *function, Location result, const Location in[3])
{
    for (unsigned part = 0; part < PARTS; part++) {
        for (int i = 0; i < 4; i++) {
            put(assembler, I32_CONST, push_address(assembler, i == 0 ? result : in[i - 1], part));
            PUT(assembler, I32_ADD);
        }
        put(assembler, I32_CONST, (uint32_t)(uintptr_t)function);
        PUT(assembler, CALL_INDIRECT, 1, 0);
    }
}

static void store(Assembler *assembler, Location to, Location from)
{
    for (unsigned part = 0; part < PARTS; part++) {
        uint32_t offset = push_address(assembler, to, part);
        push(assembler, from, part);
        put_simd(assembler, V128_STORE);
        put_access(assembler, offset);
    }
}

static void store_mask(Assembler *assembler, uint32_t slot, Location mask)
{
    put(assembler, LOCAL_GET, MASK_BYTES);
    for (unsigned part = 0; part < PARTS; part++) {
        push(assembler, mask, part);
        put_simd(assembler, I64X2_BITMASK);
        if (part > 0) {
            put(assembler, I32_CONST, 2 * part);
            PUT(assembler, I32_SHL, I32_OR);
        }
    }
    PUT(assembler, I32_STORE8);
    put_access(assembler, slot * SLOT_BYTES);
}

/* WebAssembly has no such instruction. */
static void prefetch(Assembler *assembler, uint32_t column)
{
    (void)assembler, (void)column;
}

static size_t jump_if_none(Assembler *assembler, Location mask, Location other)
{
    for (unsigned part = 0; part < PARTS; part++) {
        push(assembler, mask, part);
        if (mask.home != other.home || mask.index != other.index) {
            push(assembler, other, part);
            put_simd(assembler, V128_AND);
        }
        if (part > 0) {
            put_simd(assembler, V128_OR);
        }
    }
    put_simd(assembler, V128_ANY_TRUE);
    PUT(assembler, IF, NO_RESULT);
    return 0;
}

static void land(Assembler *assembler, size_t jump)
{
    (void)jump;
    PUT(assembler, END);
}

/* `setting` is LOCAL_SET or LOCAL_TEE. */
static void increase(Assembler *assembler, uint32_t local, uint32_t amount, uint8_t setting)
{
    put(assembler, LOCAL_GET, local);
    put(assembler, I32_CONST, amount);
    PUT(assembler, I32_ADD);
    put(assembler, setting, local);
}

/* This is within the `if` of the jump that leaves the loop. It ends that, and `land` the loop. */
static void repeat(Assembler *assembler, size_t start)
{
    insert(assembler, start, (uint8_t[]){ LOOP, NO_RESULT }, 2);
    increase(assembler, ROUNDS, 1, LOCAL_TEE);
    put(assembler, I32_CONST, MOST_ROUNDS);
    PUT(assembler, I32_LT_U, BR_IF, 1, LOCAL_GET, OFFSET, RETURN, END);
}

/* clang-format off */
static const uint8_t SECTIONS[] = {
    0, 'a', 's', 'm', 1, 0, 0, 0,
    /* Types: NativeCode and VectorOp. */
    1, 16, 2, FUNCTION_TYPE, 4, I32, I32, I32, I32, 1, I32, FUNCTION_TYPE, 4, I32, I32, I32, I32, 0,
    /* Imports, each of any size. */
    2, 29, 2, 3, 'e', 'n', 'v', 6, 'm', 'e', 'm', 'o', 'r', 'y', 2, 0, 0,
              3, 'e', 'n', 'v', 5, 't', 'a', 'b', 'l', 'e', 1, FUNCREF, 0, 0,
    /* The one function's type, and its export. */
    3, 2, 1, 0,
    7, 7, 1, 3, 'r', 'u', 'n', 0, 0,
    /* The code follows. */
    10,
};
/* clang-format on */

static void begin(Assembler *assembler)
{
    assembler_put(assembler, SECTIONS, sizeof SECTIONS);
    PUT(assembler, 2, INDICES - OFFSET, I32);
    put_number(assembler, local_of(MOST_REGISTERS, 0) - INDICES);
    PUT(assembler, V128, LOCAL_GET, SCRATCH, LOCAL_SET, MASK_BYTES);
    for (uint32_t i = 0; i < assembler->kept_count; i++) {
        push_column_address(assembler, assembler->kept[i]);
        put(assembler, LOCAL_SET, FIRST_ADDRESS + i);
    }
}

/* Puts the size of all that follows the sections in front of it. */
static void insert_size(Assembler *assembler)
{
    uint8_t bytes[5];
    size_t size = assembler->code.count - sizeof SECTIONS;
    for (size_t i = 0; i < sizeof bytes; i++, size >>= 7) {
        bytes[i] = (uint8_t)((size & 0x7f) | (i + 1 < sizeof bytes ? 0x80 : 0));
    }
    insert(assembler, sizeof SECTIONS, bytes, sizeof bytes);
}

static void end(Assembler *assembler, size_t start)
{
    insert(assembler, start, (uint8_t[]){ LOOP, NO_RESULT }, 2);
    increase(assembler, MASK_BYTES, 1, LOCAL_SET);
    increase(assembler, OFFSET, WIDTH * sizeof(double), LOCAL_TEE);
    PUT(assembler, LOCAL_GET, BYTES, I32_LT_U, BR_IF, 0, END, LOCAL_GET, OFFSET, END);
    /* The body's size, the number of bodies, and the section's size. */
    insert_size(assembler);
    insert(assembler, sizeof SECTIONS, (uint8_t[]){ 1 }, 1);
    insert_size(assembler);
}

const Target WASM_TARGET = {
    .name = "wasm",
    .width = WIDTH,
    .first_register = 1,
    .register_end = MOST_REGISTERS,
    .address_registers = ADDRESS_REGISTERS,
    .has_instruction = has_instruction,
    .begin = begin,
    .end = end,
    .compute = compute,
    .load_entry = load_entry,
    .call = call,
    .store = store,
    .store_mask = store_mask,
    .prefetch = prefetch,
    .jump_if_none = jump_if_none,
    .land = land,
    .repeat = repeat,
    .is_pipelined = true,
};
