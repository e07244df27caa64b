/* The target for ARM64, with NEON's vectors of two lanes, under the AAPCS64 calling convention.
 *
 * What must outlast a call is in x19 to x25, which the callee saves. x0 to x15 hold the addresses
 * of columns, and x16 and x17 are for passing use. x18 is never touched: on Apple's systems it is
 * the kernel's, and may change at any time. */
#include "kernel/native/target.h"

enum { TEMPORARY = 16, ADDRESS, FRAME = 29, LINK, STACK, ZERO = STACK };
/* OFFSET is that of the present vector in its column, in bytes. MASK_BYTES is the scratch memory
 * plus that vector's number. */
enum { OFFSET = 19, END, POOL, COLUMNS, SCRATCH, MASK_BYTES, ROUNDS_LEFT };
enum { WIDTH = 2, FIRST_REGISTER = 3, ADDRESS_REGISTERS = 16 };

/* Instructions, with 0 for each register and immediate. Those on vectors of doubles or of bits: */
#define FADD 0x4e60d400U
#define FSUB 0x4ee0d400U
#define FMUL 0x6e60dc00U
#define FDIV 0x6e60fc00U
#define FMIN 0x4ee0f400U
#define FCMEQ 0x4e60e400U
#define FCMGE 0x6e60e400U
#define FCMGT 0x6ee0e400U
#define FNEG 0x6ee0f800U
#define FABS 0x4ee0f800U
#define FSQRT 0x6ee1f800U
#define FRINTM 0x4e619800U
#define FRINTP 0x4ee18800U
#define FCVTZU 0x6ee1b800U
#define AND 0x4e201c00U
#define ORR 0x4ea01c00U
#define EOR 0x6e201c00U
#define NOT 0x6e205800U
#define BSL 0x6e601c00U
#define BIT 0x6ea01c00U
#define BIF 0x6ee01c00U
#define SHL_52 0x4f745400U
#define USHR_52 0x6f4c0400U
#define XTN 0x0ea12800U
#define UMOV_LANE_0 0x4e083c00U
#define UMOV_LANE_1 0x4e183c00U
#define LD1_LANE_1 0x4d408400U
#define LD1R 0x4d40cc00U
/* On general registers: */
#define ADD 0x8b000000U
#define ADD_TIMES_8 0x8b000c00U
#define ADD_IMMEDIATE 0x91000000U
#define SUB_IMMEDIATE 0xd1000000U
#define SUBS 0xeb000000U
#define MOVZ 0xd2800000U
#define MOVK 0xf2800000U
#define UBFX_31_2 0xd35f8000U
#define STP 0xa9000000U
#define STP_DOUBLES 0x6d000000U
#define STP_TO_LDP 0x00400000U
#define B 0x14000000U
#define BLR 0xd63f0000U
#define RET 0xd65f03c0U
/* Conditional branches reach only 1 MiB, so these just skip the B that follows them. */
#define SKIP_IF_ZERO 0xb4000040U
#define SKIP_IF_NOT_ZERO 0xb5000040U
#define SKIP_IF_NOT_LOWER 0x54000042U
enum { B_REACH = 1 << 27, B_DISTANCE_BITS = 0x03ffffff };

/* A load or store, in its form with an immediate offset, which counts in units of `size`. */
typedef struct {
    uint32_t opcode, size;
} Access;

#define LOAD_VECTOR ((Access){ 0x3dc00000, 16 })
#define STORE_VECTOR ((Access){ 0x3d800000, 16 })
#define LOAD_ADDRESS ((Access){ 0xf9400000, 8 })
#define STORE_BYTE ((Access){ 0x39000000, 1 })
/* Flipping these bits gives the form whose offset is in a register. */
enum { TO_REGISTER_OFFSET = 0x01206800, IMMEDIATE_END = 1 << 12 };

static const uint32_t ONE_INSTRUCTION[OP_COUNT] = {
    [OP_ADD] = FADD,
    [OP_SUB] = FSUB,
    [OP_MUL] = FMUL,
    [OP_DIV] = FDIV,
    [OP_NEG] = FNEG,
    [OP_ABS] = FABS,
    [OP_SQRT] = FSQRT,
    [OP_FLOOR] = FRINTM,
    [OP_CEIL] = FRINTP,
    [OP_LESS] = FCMGT,
    [OP_LESS_EQUAL] = FCMGE,
    [OP_EQUAL] = FCMEQ,
    [OP_AND] = AND,
    [OP_OR] = ORR,
    [OP_XOR] = EOR,
    [OP_NOT] = NOT,
    [OP_TO_EXPONENT] = SHL_52,
    [OP_FROM_EXPONENT] = USHR_52,
};

static bool has_instruction(Op op)
{
    return ONE_INSTRUCTION[op] || op == OP_COPY || op == OP_MIN || op == OP_MAX ||
           op == OP_BEYOND || op == OP_SELECT || op == OP_GATHER;
}

static void put(Assembler *assembler, uint32_t instruction)
{
    assembler_put(assembler, &instruction, sizeof instruction);
}

/* out = first op second */
static void encode(Assembler *assembler, uint32_t opcode, unsigned out, unsigned first,
                   unsigned second)
{
    put(assembler, opcode | second << 16 | first << 5 | out);
}

/* Also the way to copy a general register, or the stack pointer. */
static void add_immediate(Assembler *assembler, unsigned out, unsigned first, unsigned amount)
{
    encode(assembler, ADD_IMMEDIATE | amount << 10, out, first, 0);
}

static void set_integer(Assembler *assembler, unsigned out, uint64_t value)
{
    for (unsigned part = 0; part == 0 || value; part++, value >>= 16) {
        put(assembler, (part ? MOVK : MOVZ) | part << 21 | (uint32_t)(value & 0xffff) << 5 | out);
    }
}

static void access_at(Assembler *assembler, Access access, unsigned reg, unsigned base,
                      uint64_t offset)
{
    if (offset % access.size == 0 && offset / access.size < IMMEDIATE_END) {
        encode(assembler, access.opcode | (uint32_t)(offset / access.size) << 10, reg, base, 0);
    } else {
        set_integer(assembler, ADDRESS, offset);
        encode(assembler, access.opcode ^ TO_REGISTER_OFFSET, reg, base, ADDRESS);
    }
}

static void load_column_address(Assembler *assembler, unsigned reg, uint32_t column)
{
    access_at(assembler, LOAD_ADDRESS, reg, COLUMNS, column * sizeof(double *));
}

static void load_kept_addresses(Assembler *assembler)
{
    for (unsigned i = 0; i < assembler->kept_count; i++) {
        load_column_address(assembler, i, assembler->kept[i]);
    }
}

static unsigned base_of(Location at)
{
    return at.home == IN_POOL ? POOL : SCRATCH;
}

static uint64_t offset_of(Location at)
{
    return (uint64_t)at.index * (at.home == IN_POOL ? sizeof(double) : SLOT_BYTES);
}

static void access_memory(Assembler *assembler, Access access, unsigned reg, Location at)
{
    if (at.home != IN_COLUMN) {
        access_at(assembler, access, reg, base_of(at), offset_of(at));
        return;
    }
    unsigned base = 0;
    while (base < assembler->kept_count && assembler->kept[base] != at.index) {
        base++;
    }
    if (base == assembler->kept_count) {
        base = ADDRESS;
        load_column_address(assembler, base, at.index);
    }
    encode(assembler, access.opcode ^ TO_REGISTER_OFFSET, reg, base, OFFSET);
}

/* The register that holds the value, which is `spare` if it had to be loaded. */
static unsigned fetch(Assembler *assembler, Location value, unsigned spare)
{
    if (value.home == IN_REGISTER) {
        return value.index;
    }
    access_memory(assembler, LOAD_VECTOR, spare, value);
    return spare;
}

static void copy(Assembler *assembler, unsigned out, Location value)
{
    unsigned from = fetch(assembler, value, out);
    if (from != out) {
        encode(assembler, ORR, out, from, from);
    }
}

/* There are three selects, and each overwrites another of its operands. */
static void choose(Assembler *assembler, unsigned out, Location mask, Location yes, Location no)
{
    if (is_in(yes, out) || is_in(no, out)) {
        unsigned other = fetch(assembler, is_in(yes, out) ? no : yes, 1);
        encode(assembler, is_in(yes, out) ? BIF : BIT, out, other, fetch(assembler, mask, 2));
    } else {
        copy(assembler, out, mask);
        unsigned first = fetch(assembler, yes, 1);
        encode(assembler, BSL, out, first, fetch(assembler, no, 2));
    }
}

/* FMIN, FMINNM and their kin treat NaN and zeros otherwise than wide_min does. */
static void min_or_max(Assembler *assembler, Op op, unsigned out, const Location in[3])
{
    unsigned a = fetch(assembler, in[0], 1), b = fetch(assembler, in[1], 2);
    unsigned b_wins = out == a || out == b ? 0 : out;
    encode(assembler, FCMGT, b_wins, op == OP_MIN ? a : b, op == OP_MIN ? b : a);
    choose(assembler, out, in_register(b_wins), in_register(b), in_register(a));
}

static void aim_at_entry(Assembler *assembler, uint32_t lane_move)
{
    encode(assembler, lane_move, TEMPORARY, 1, 0);
    encode(assembler, ADD_TIMES_8, TEMPORARY, ADDRESS, TEMPORARY);
}

/* Leaves the indices in register 1, and the table's address in ADDRESS. */
static void load_entry(Assembler *assembler, unsigned out, const Location in[3])
{
    /* FMIN keeps a NaN, and FCVTZU makes 0 of that and of all that is negative. */
    unsigned index = fetch(assembler, in[0], 1);
    encode(assembler, FMIN, 1, index, fetch(assembler, in[2], 2));
    encode(assembler, FCVTZU, 1, 1, 0);
    access_memory(assembler, LOAD_ADDRESS, ADDRESS, in[1]);
    aim_at_entry(assembler, UMOV_LANE_0);
    encode(assembler, LD1R, out, TEMPORARY, 0);
}

static void compute(Assembler *assembler, Op op, unsigned out, const Location in[3])
{
    switch (op) {
    case OP_COPY:
        copy(assembler, out, in[0]);
        break;
    case OP_MIN:
    case OP_MAX:
        min_or_max(assembler, op, out, in);
        break;
    case OP_BEYOND:
        encode(assembler, FABS, 2, fetch(assembler, in[0], 2), 0);
        encode(assembler, FCMGT, out, fetch(assembler, in[1], 1), 2);
        encode(assembler, NOT, out, out, 0);
        break;
    case OP_SELECT:
        choose(assembler, out, in[0], in[1], in[2]);
        break;
    case OP_GATHER:
        load_entry(assembler, out, in);
        aim_at_entry(assembler, UMOV_LANE_1);
        encode(assembler, LD1_LANE_1, out, TEMPORARY, 0);
        break;
    default: {
        /* The processor only tests for greater. */
        bool swaps = op == OP_LESS || op == OP_LESS_EQUAL;
        unsigned a = fetch(assembler, in[0], 1);
        unsigned b = op_operand_count(op) > 1 ? fetch(assembler, in[1], 2) : 0;
        encode(assembler, ONE_INSTRUCTION[op], out, swaps ? b : a, swaps ? a : b);
    }
    }
}

static void call(Assembler *assembler, VectorOp *function, Location result, const Location in[3])
{
    for (unsigned i = 0; i < 4; i++) {
        Location at = i == 0 ? result : in[i - 1];
        if (at.home == IN_COLUMN) {
            load_column_address(assembler, i, at.index);
        } else {
            set_integer(assembler, i, offset_of(at));
        }
        encode(assembler, ADD, i, i, at.home == IN_COLUMN ? OFFSET : base_of(at));
    }
    set_integer(assembler, TEMPORARY, (uintptr_t)function);
    encode(assembler, BLR, 0, TEMPORARY, 0);
    load_kept_addresses(assembler);
}

static void store(Assembler *assembler, Location to, Location from)
{
    access_memory(assembler, STORE_VECTOR, fetch(assembler, from, 1), to);
}

/* Each half of TEMPORARY gets half of a lane. */
static void narrow_mask(Assembler *assembler, unsigned mask)
{
    encode(assembler, XTN, 1, mask, 0);
    encode(assembler, UMOV_LANE_0, TEMPORARY, 1, 0);
}

static void store_mask(Assembler *assembler, uint32_t slot, Location mask)
{
    narrow_mask(assembler, fetch(assembler, mask, 1));
    encode(assembler, UBFX_31_2, TEMPORARY, TEMPORARY, 0);
    access_at(assembler, STORE_BYTE, TEMPORARY, MASK_BYTES, (uint64_t)slot * SLOT_BYTES);
}

/* Left to the processor: with vectors this narrow, each cache line would be asked for 4 times. */
static void prefetch(Assembler *assembler, uint32_t column)
{
    (void)assembler, (void)column;
}

static uint32_t branch(size_t from, size_t to)
{
    return B | ((uint32_t)((to - from) / 4) & B_DISTANCE_BITS);
}

static void jump_to(Assembler *assembler, size_t place)
{
    put(assembler, branch(assembler->code.count, place));
}

static size_t jump_if_none(Assembler *assembler, Location mask, Location other)
{
    unsigned both = fetch(assembler, mask, 1);
    if (mask.home != other.home || mask.index != other.index) {
        encode(assembler, AND, 1, both, fetch(assembler, other, 2));
        both = 1;
    }
    narrow_mask(assembler, both);
    put(assembler, SKIP_IF_NOT_ZERO | TEMPORARY);
    size_t jump = assembler->code.count;
    put(assembler, B);
    return jump;
}

static void land(Assembler *assembler, size_t jump)
{
    uint32_t instruction = branch(jump, assembler->code.count);
    if (!assembler->out_of_memory) {
        memcpy(assembler->code.items + jump, &instruction, sizeof instruction);
    }
}

static void repeat(Assembler *assembler, size_t start)
{
    encode(assembler, SUB_IMMEDIATE | 1 << 10, ROUNDS_LEFT, ROUNDS_LEFT, 0);
    put(assembler, SKIP_IF_ZERO | ROUNDS_LEFT);
    jump_to(assembler, start);
    jump_to(assembler, assembler->give_up);
}

/* The frame, in pairs of registers. A callee saves the low halves of v8 to v15. */
static const struct {
    uint32_t store;
    unsigned first;
} SAVED[] = { { STP, FRAME },      { STP, 19 },         { STP, 21 },
              { STP, 23 },         { STP, 25 },         { STP_DOUBLES, 8 },
              { STP_DOUBLES, 10 }, { STP_DOUBLES, 12 }, { STP_DOUBLES, 14 } };
enum { FRAME_BYTES = 16 * COUNT_OF(SAVED) };

static void move_saved(Assembler *assembler, uint32_t direction)
{
    for (unsigned i = 0; i < COUNT_OF(SAVED); i++) {
        uint32_t opcode = SAVED[i].store | direction | 2 * i << 15 | (SAVED[i].first + 1) << 10;
        encode(assembler, opcode, SAVED[i].first, STACK, 0);
    }
}

static void put_return(Assembler *assembler)
{
    add_immediate(assembler, 0, OFFSET, 0);
    move_saved(assembler, STP_TO_LDP);
    add_immediate(assembler, STACK, STACK, FRAME_BYTES);
    put(assembler, RET);
}

static void begin(Assembler *assembler)
{
    encode(assembler, SUB_IMMEDIATE | FRAME_BYTES << 10, STACK, STACK, 0);
    move_saved(assembler, 0);
    add_immediate(assembler, FRAME, STACK, 0);
    add_immediate(assembler, COLUMNS, 0, 0);
    add_immediate(assembler, POOL, 1, 0);
    add_immediate(assembler, SCRATCH, 2, 0);
    add_immediate(assembler, MASK_BYTES, 2, 0);
    add_immediate(assembler, END, 3, 0);
    set_integer(assembler, OFFSET, 0);
    set_integer(assembler, ROUNDS_LEFT, MOST_ROUNDS);
    load_kept_addresses(assembler);
    size_t jump = assembler->code.count;
    put(assembler, B);
    assembler->give_up = assembler->code.count;
    put_return(assembler);
    land(assembler, jump);
}

static void end(Assembler *assembler, size_t start)
{
    add_immediate(assembler, MASK_BYTES, MASK_BYTES, 1);
    add_immediate(assembler, OFFSET, OFFSET, WIDTH * sizeof(double));
    encode(assembler, SUBS, ZERO, OFFSET, END);
    put(assembler, SKIP_IF_NOT_LOWER);
    jump_to(assembler, start);
    put_return(assembler);
    assembler->out_of_memory |= assembler->code.count >= B_REACH;
}

const Target NEON_TARGET = {
    .name = "neon",
    .width = WIDTH,
    .first_register = FIRST_REGISTER,
    .register_end = 32,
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
};
