/* The arguments stay in rdi, rsi and rdx. rcx is the byte offset of the present lanes, and r8 the
 * number of their vector. rax is a mask's bits, or the address of a column that has no register. */
#include "kernel/native/x86.h"

enum { RAX = 0, RCX = 1, RDX = 2, NO_INDEX = 4, RSI = 6, RDI = 7, R8 = 8, K1 = 1 };
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A, PREFIX_66 = 1, PREFIX_F3 };
enum { BLOCK_BYTES = BLOCK_LANES * sizeof(double), PREFETCH_BYTES = 2 * BLOCK_BYTES };

typedef struct {
    uint8_t byte, map, prefix;
} Opcode;

#define PACKED(byte) ((Opcode){ byte, MAP_0F, PREFIX_66 })
#define LOAD PACKED(0x10)
#define STORE PACKED(0x11)
#define SIGN_BITS PACKED(0x50)
#define COMPARE PACKED(0xc2)
#define ROUND ((Opcode){ 0x09, MAP_0F3A, PREFIX_66 })
#define TERNARY_LOGIC ((Opcode){ 0x25, MAP_0F3A, PREFIX_66 })
#define BLEND ((Opcode){ 0x4b, MAP_0F3A, PREFIX_66 })
#define MASK_TO_VECTOR ((Opcode){ 0x38, MAP_0F38, PREFIX_F3 })
#define VECTOR_TO_MASK ((Opcode){ 0x39, MAP_0F38, PREFIX_F3 })

enum { IF_EQUAL = 0x00, IF_LESS = 0x11, IF_LESS_EQUAL = 0x12, IF_NOT_LESS = 0x15 };
enum { ROUND_DOWN = 9, ROUND_UP = 10, FIRST_CHOOSES = 0xca };

/* r9 to r11 are free. The caller's values in the others are saved on the stack. */
static const uint8_t ADDRESS_REGISTERS[X86_ADDRESS_REGISTERS] = { 9, 10, 11, 3, 5, 12, 13, 14, 15 };
enum { FIRST_SAVED = 3, PUSH = 0x50, POP = 0x58, REX = 0x40 };

static const uint8_t TWO_OPERANDS[OP_COUNT] = {
    [OP_ADD] = 0x58, [OP_MUL] = 0x59, [OP_SUB] = 0x5c, [OP_MIN] = 0x5d,
    [OP_DIV] = 0x5e, [OP_MAX] = 0x5f, [OP_AND] = 0x54, [OP_OR] = 0x56,
};
enum { BYTE_SQRT = 0x51, BYTE_AND = 0x54, BYTE_XOR = 0x57 };

bool x86_has_instruction(Op op)
{
    return TWO_OPERANDS[op] || op == OP_NEG || op == OP_ABS || op == OP_SQRT || op == OP_FLOOR ||
           op == OP_CEIL || op == OP_LESS || op == OP_LESS_EQUAL || op == OP_EQUAL ||
           op == OP_INEXACT || op == OP_NOT || op == OP_SELECT;
}

static void put(Assembler *assembler, unsigned byte)
{
    assembler->out_of_memory |= !ARRAY_PUSH(&assembler->code, (uint8_t)byte);
}

static void put_bytes(Assembler *assembler, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put(assembler, bytes[i]);
    }
}

#define PUT(assembler, ...) \
    put_bytes(assembler, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

static void put_word(Assembler *assembler, uint32_t word)
{
    for (int shift = 0; shift < 32; shift += 8) {
        put(assembler, word >> shift);
    }
}

static Location in_register(unsigned number)
{
    return (Location){ IN_REGISTER, number };
}

static void load_address(Assembler *assembler, unsigned reg, uint32_t column)
{
    PUT(assembler, 0x48 | (reg & 8) >> 1, 0x8b,
        0x80 | (reg & 7) << 3 | RDI); /* mov reg, [rdi + …] */
    put_word(assembler, column * (uint32_t)sizeof(double *));
}

/* The vector register that is this place, or the general one that its address starts from. */
static unsigned base_of(Assembler *assembler, Location at)
{
    if (at.home != IN_COLUMN) {
        return at.home == IN_REGISTER ? at.index : at.home == IN_POOL ? RSI : RDX;
    }
    for (size_t i = 0; i < assembler->addressed_count; i++) {
        if (assembler->addressed[i] == at.index) {
            return ADDRESS_REGISTERS[i];
        }
    }
    load_address(assembler, RAX, at.index);
    return RAX;
}

/* [base + index + offset]. The registers' high bits belong in the instruction's prefix. */
static void put_memory(Assembler *assembler, unsigned reg, unsigned base, unsigned index,
                       uint32_t offset)
{
    PUT(assembler, 0x84 | (reg & 7) << 3, (index & 7) << 3 | (base & 7));
    put_word(assembler, offset);
}

static void put_operand(Assembler *assembler, unsigned reg, unsigned base, Location at)
{
    if (at.home == IN_REGISTER) {
        put(assembler, 0xc0 | (reg & 7) << 3 | (base & 7));
    } else if (at.home == IN_POOL) {
        put_memory(assembler, reg, base, NO_INDEX, at.index * (uint32_t)sizeof(double));
    } else {
        put_memory(assembler, reg, base, RCX, at.home == IN_BUFFER ? at.index * BLOCK_BYTES : 0);
    }
}

/* reg = first op second. Both prefixes hold the high bits of register numbers inverted. */
static void encode(Assembler *assembler, Opcode opcode, unsigned reg, unsigned first,
                   Location second)
{
    unsigned rm = base_of(assembler, second);
    unsigned high = (~reg & 8) << 4 | (~rm & 16) << 2 | (~rm & 8) << 2;
    if (assembler->width == 8) {
        put(assembler, 0x62);
        put(assembler, high | (~reg & 16) | opcode.map);
        put(assembler, 0x84 | (~first & 15) << 3 | opcode.prefix);
        put(assembler, 0x40 | (~first & 16) >> 1 | assembler->write_mask);
    } else {
        put(assembler, 0xc4);
        put(assembler, high | opcode.map);
        put(assembler, 0x04 | (~first & 15) << 3 | opcode.prefix);
    }
    put(assembler, opcode.byte);
    put_operand(assembler, reg, rm, second);
}

static unsigned spare_register(const Assembler *assembler, int which)
{
    return (unsigned)(x86_free_registers(assembler) + which);
}

/* The register that holds the value, which is `spare` if it had to be loaded. */
static unsigned fetch(Assembler *assembler, Location value, unsigned spare)
{
    if (value.home == IN_REGISTER) {
        return value.index;
    }
    encode(assembler, LOAD, spare, 0, value);
    return spare;
}

void x86_copy(Assembler *assembler, Location to, Location from)
{
    if (to.home == IN_REGISTER) {
        encode(assembler, LOAD, to.index, 0, from);
    } else {
        encode(assembler, STORE, fetch(assembler, from, spare_register(assembler, 0)), 0, to);
    }
}

static void combine(Assembler *assembler, unsigned byte, unsigned out, Location a, Location b)
{
    encode(assembler, PACKED((uint8_t)byte), out, fetch(assembler, a, out), b);
}

static void compare(Assembler *assembler, unsigned predicate, unsigned out, Location a, Location b)
{
    encode(assembler, COMPARE, assembler->width == 8 ? K1 : out, fetch(assembler, a, out), b);
    put(assembler, predicate);
    if (assembler->width == 8) {
        encode(assembler, MASK_TO_VECTOR, out, 0, in_register(K1));
    }
}

static void choose(Assembler *assembler, unsigned out, Location mask, Location yes, Location no)
{
    unsigned spare = spare_register(assembler, 1);
    if (assembler->width == 8) {
        x86_copy(assembler, in_register(out), mask);
        encode(assembler, TERNARY_LOGIC, out, fetch(assembler, yes, spare), no);
        put(assembler, FIRST_CHOOSES);
        return;
    }
    unsigned selector = fetch(assembler, mask, spare);
    encode(assembler, BLEND, out, fetch(assembler, no, out), yes);
    put(assembler, selector << 4);
}

static void compute_into(Assembler *assembler, Op op, unsigned out, const Location in[3])
{
    switch (op) {
    case OP_NEG:
    case OP_NOT:
        combine(assembler, BYTE_XOR, out, in[0],
                op == OP_NEG ? assembler->sign_bit : assembler->all_bits);
        break;
    case OP_ABS:
    case OP_INEXACT:
        combine(assembler, BYTE_AND, out, in[0], assembler->other_bits);
        if (op == OP_INEXACT) {
            compare(assembler, IF_NOT_LESS, out, in_register(out), assembler->exact_limit);
        }
        break;
    case OP_SQRT:
        encode(assembler, PACKED(BYTE_SQRT), out, 0, in[0]);
        break;
    case OP_FLOOR:
    case OP_CEIL:
        encode(assembler, ROUND, out, 0, in[0]);
        put(assembler, op == OP_FLOOR ? ROUND_DOWN : ROUND_UP);
        break;
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_EQUAL:
        compare(assembler,
                op == OP_LESS    ? IF_LESS
                : op == OP_EQUAL ? IF_EQUAL
                                 : IF_LESS_EQUAL,
                out, in[0], in[1]);
        break;
    case OP_SELECT:
        choose(assembler, out, in[0], in[1], in[2]);
        break;
    default: {
        /* The processor's min and max favour their second operand, and ours the first. */
        bool commutes = op == OP_ADD || op == OP_MUL || op == OP_AND || op == OP_OR;
        bool swaps = op == OP_MIN || op == OP_MAX || (commutes && in[0].home != IN_REGISTER);
        combine(assembler, TWO_OPERANDS[op], out, in[swaps], in[!swaps]);
    }
    }
}

void x86_compute(Assembler *assembler, Op op, Location target, const Location operands[3])
{
    unsigned out = target.home == IN_REGISTER ? target.index : spare_register(assembler, 0);
    compute_into(assembler, op, out, operands);
    if (target.home != IN_REGISTER) {
        x86_copy(assembler, target, in_register(out));
    }
}

void x86_store_mask(Assembler *assembler, uint32_t buffer, Location mask)
{
    Location source = in_register(fetch(assembler, mask, spare_register(assembler, 0)));
    if (assembler->width == 8) {
        encode(assembler, VECTOR_TO_MASK, K1, 0, source);
        PUT(assembler, 0xc5, 0xf9, 0x93, 0xc1); /* kmovb eax, k1 */
    } else {
        encode(assembler, SIGN_BITS, RAX, 0, source);
    }
    PUT(assembler, 0x42, 0x88); /* mov […], al */
    put_memory(assembler, RAX, RDX, R8, buffer * BLOCK_BYTES);
}

void x86_keep_lanes(Assembler *assembler, Location mask)
{
    if (assembler->width == 8) {
        encode(assembler, VECTOR_TO_MASK, K1, 0,
               in_register(fetch(assembler, mask, spare_register(assembler, 0))));
        PUT(assembler, 0xc5, 0xf9, 0x44, 0xc9); /* knotb k1, k1 */
    }
}

void x86_store_others(Assembler *assembler, Location to, Location from, Location old, Location mask)
{
    if (assembler->width != 8) {
        x86_compute(assembler, OP_SELECT, to, (Location[]){ mask, old, from });
        return;
    }
    unsigned value = fetch(assembler, from, spare_register(assembler, 0));
    assembler->write_mask = K1;
    encode(assembler, STORE, value, 0, to);
    assembler->write_mask = 0;
}

void x86_prefetch(Assembler *assembler, uint32_t column)
{
    unsigned base = base_of(assembler, (Location){ IN_COLUMN, column });
    PUT(assembler, REX | base >> 3, 0x0f, 0x18); /* prefetcht0 */
    put_memory(assembler, 1, base, RCX, PREFETCH_BYTES);
}

void x86_begin_leg(Assembler *assembler)
{
    PUT(assembler, 0xf3, 0x0f, 0x1e, 0xfa);       /* endbr64 */
    PUT(assembler, 0x31, 0xc9, 0x45, 0x31, 0xc0); /* clear ecx and r8d */
    assembler->addressed_count = 0;
}

static void put_stack_move(Assembler *assembler, unsigned byte, unsigned reg)
{
    PUT(assembler, REX | reg >> 3, byte | (reg & 7));
}

void x86_keep_address(Assembler *assembler, uint32_t column)
{
    size_t next = assembler->addressed_count;
    if (next == X86_ADDRESS_REGISTERS) {
        return;
    }
    if (next >= FIRST_SAVED) {
        put_stack_move(assembler, PUSH, ADDRESS_REGISTERS[next]);
    }
    load_address(assembler, ADDRESS_REGISTERS[next], column);
    assembler->addressed[assembler->addressed_count++] = column;
}

void x86_begin_loop(Assembler *assembler)
{
    assembler->loop_start = assembler->code.count;
}

void x86_end_leg(Assembler *assembler)
{
    PUT(assembler, 0x41, 0xff, 0xc0);                                         /* inc r8d */
    PUT(assembler, 0x83, 0xc1, (uint8_t)(assembler->width * sizeof(double))); /* add ecx, … */
    PUT(assembler, 0x81, 0xf9);                                               /* cmp ecx, … */
    put_word(assembler, BLOCK_BYTES);
    PUT(assembler, 0x0f, 0x82); /* jb */
    put_word(assembler, (uint32_t)(assembler->loop_start - (assembler->code.count + 4)));
    for (size_t i = assembler->addressed_count; i-- > FIRST_SAVED;) {
        put_stack_move(assembler, POP, ADDRESS_REGISTERS[i]);
    }
    PUT(assembler, 0xc5, 0xf8, 0x77, 0xc3); /* vzeroupper; ret */
}
