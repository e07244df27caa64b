/* The targets for x86-64, AVX2 and AVX-512, under the System V calling convention.
 *
 * What must outlast a call is in registers that the callee saves: rbx is the byte offset of the
 * present vector and r14 its number, rbp the pool, r12 the list of columns, r13 the scratch memory
 * and r15 the rounds that are left. The top of the stack is the offset at which to end. */
#include "kernel/native/target.h"

enum { RAX, RCX, RDX, RBX, NO_INDEX, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };
enum { OFFSET = RBX, POOL = RBP, COLUMNS = R12, SCRATCH = R13, VECTOR_NUMBER = R14 };
/* k1 is for passing use, and the predicates follow it. */
enum { K1 = 1, FIRST_PREDICATE, PREDICATES = 6, ZEROING = 0x80, FIRST_REGISTER = 2 };
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A, PREFIX_66 = 1, PREFIX_F3, PREFIX_F2 };
enum { PREFETCH_VECTORS = 32 };

/* rax and rcx are left for passing use. */
static const uint8_t ADDRESS_REGISTERS[] = { RSI, RDI, RDX, R8, R9, R10, R11 };

typedef struct {
    uint8_t byte, map, prefix;
    bool has_w; /* under VEX; under EVEX all have that bit */
} Opcode;

#define PACKED(byte) ((Opcode){ byte, MAP_0F, PREFIX_66, false })
#define LOAD PACKED(0x10)
#define STORE PACKED(0x11)
#define SIGN_BITS PACKED(0x50)
#define SHIFT PACKED(0x73)
#define TRUNCATE_WIDE PACKED(0x7a)
#define COMPARE PACKED(0xc2)
#define TRUNCATE PACKED(0xe6)
#define SCALAR_MIN ((Opcode){ 0x5d, MAP_0F, PREFIX_F2, false })
#define TEST_SIGNS ((Opcode){ 0x0f, MAP_0F38, PREFIX_66, false })
#define BROADCAST ((Opcode){ 0x19, MAP_0F38, PREFIX_66, false })
#define PERMUTE ((Opcode){ 0x16, MAP_0F38, PREFIX_66, true })
#define PERMUTE_TWO ((Opcode){ 0x7f, MAP_0F38, PREFIX_66, true })
#define TEST_TO_MASK ((Opcode){ 0x27, MAP_0F38, PREFIX_66, false })
#define INSERT_HALF ((Opcode){ 0x1a, MAP_0F3A, PREFIX_66, false })
#define ROUND ((Opcode){ 0x09, MAP_0F3A, PREFIX_66, false })
#define TERNARY_LOGIC ((Opcode){ 0x25, MAP_0F3A, PREFIX_66, false })
#define BLEND ((Opcode){ 0x4b, MAP_0F3A, PREFIX_66, false })
#define BLEND_BY_MASK ((Opcode){ 0x65, MAP_0F38, PREFIX_66, false })
#define MASK_TO_VECTOR ((Opcode){ 0x38, MAP_0F38, PREFIX_F3, false })
#define VECTOR_TO_MASK ((Opcode){ 0x39, MAP_0F38, PREFIX_F3, false })

enum { IF_EQUAL = 0x00, IF_LESS = 0x11, IF_LESS_EQUAL = 0x12, IF_NOT_LESS = 0x15 };
enum { ROUND_DOWN = 9, ROUND_UP = 10, SHIFT_RIGHT = 2, SHIFT_LEFT = 6, FRACTION_BITS = 52 };
/* Truth tables of a select, by which of its operands the result overwrites. */
enum { OVER_MASK = 0xca, OVER_YES = 0xe2, OVER_NO = 0xb8 };
enum {
    MOVE = 0x8b,
    LOAD_ADDRESS = 0x8d,
    JUMP_IF_BELOW = 0x82,
    JUMP_IF_ZERO = 0x84,
    JUMP_IF_NOT_ZERO
};

static const uint8_t TWO_OPERANDS[OP_COUNT] = {
    [OP_ADD] = 0x58, [OP_MUL] = 0x59, [OP_SUB] = 0x5c, [OP_MIN] = 0x5d, [OP_DIV] = 0x5e,
    [OP_MAX] = 0x5f, [OP_AND] = 0x54, [OP_OR] = 0x56,  [OP_XOR] = 0x57,
};
enum { BYTE_SQRT = 0x51 };

static bool has_instruction(Op op)
{
    static const bool others[OP_COUNT] = {
        [OP_COPY] = true,   [OP_NEG] = true,         [OP_ABS] = true,
        [OP_SQRT] = true,   [OP_FLOOR] = true,       [OP_CEIL] = true,
        [OP_LESS] = true,   [OP_LESS_EQUAL] = true,  [OP_EQUAL] = true,
        [OP_BEYOND] = true, [OP_NOT] = true,         [OP_SELECT] = true,
        [OP_GATHER] = true, [OP_TO_EXPONENT] = true, [OP_FROM_EXPONENT] = true,
    };
    return TWO_OPERANDS[op] || others[op];
}

static bool is_avx512(const Assembler *assembler)
{
    return assembler->target->width == 8;
}

#define PUT(assembler, ...)                                    \
    assembler_put(assembler, (const uint8_t[]){ __VA_ARGS__ }, \
                  sizeof((const uint8_t[]){ __VA_ARGS__ }))

static void put_word(Assembler *assembler, uint32_t word)
{
    assembler_put(assembler, &word, sizeof word);
}

/* [base + index · 2^scale + offset] */
typedef struct {
    unsigned base, index, scale;
    uint32_t offset;
} Address;

/* The registers' high bits belong in the instruction's prefix. */
static void put_address(Assembler *assembler, unsigned reg, Address at)
{
    PUT(assembler, (at.offset || (at.base & 7) == RBP ? 0x84 : 0x04) | (reg & 7) << 3,
        at.scale << 6 | (at.index & 7) << 3 | (at.base & 7));
    if (at.offset || (at.base & 7) == RBP) {
        put_word(assembler, at.offset);
    }
}

/* An instruction on a general register of 64 bits. */
static void put_general(Assembler *assembler, uint8_t opcode, unsigned reg, Address at)
{
    PUT(assembler, 0x48 | (reg & 8) >> 1 | (at.index & 8) >> 2 | at.base >> 3, opcode);
    put_address(assembler, reg, at);
}

static void load_column_address(Assembler *assembler, unsigned reg, uint32_t column)
{
    put_general(assembler, MOVE, reg, (Address){ COLUMNS, NO_INDEX, 0, column * 8 });
}

static void load_kept_addresses(Assembler *assembler)
{
    for (size_t i = 0; i < assembler->kept_count; i++) {
        load_column_address(assembler, ADDRESS_REGISTERS[i], assembler->kept[i]);
    }
}

static Address address_of(Assembler *assembler, Location at, bool may_be_kept)
{
    uint32_t offset = at.home == IN_NEXT_VECTOR ? assembler->target->width * sizeof(double) : 0;
    if (at.home == IN_POOL || at.home == IN_SLOT) {
        return at.home == IN_POOL ? (Address){ POOL, NO_INDEX, 0, at.index * 8 }
                                  : (Address){ SCRATCH, NO_INDEX, 0, at.index * SLOT_BYTES };
    }
    for (size_t i = 0; may_be_kept && i < assembler->kept_count; i++) {
        if (assembler->kept[i] == at.index) {
            return (Address){ ADDRESS_REGISTERS[i], OFFSET, 0, offset };
        }
    }
    load_column_address(assembler, RAX, at.index);
    return (Address){ RAX, OFFSET, 0, offset };
}

/* Both prefixes hold the high bits of register numbers inverted. */
static void put_opcode(Assembler *assembler, Opcode opcode, unsigned reg, unsigned first,
                       unsigned rm, unsigned write_mask)
{
    unsigned high = (~reg & 8) << 4 | (~rm & 16) << 2 | (~rm & 8) << 2;
    unsigned middle = 0x04 | (~first & 15) << 3 | opcode.prefix;
    if (is_avx512(assembler)) {
        PUT(assembler, 0x62, high | (~reg & 16) | opcode.map, 0x80 | middle,
            0x40 | (~first & 16) >> 1 | write_mask, opcode.byte);
    } else {
        PUT(assembler, 0xc4, high | opcode.map, opcode.has_w << 7 | middle, opcode.byte);
    }
}

/* reg = first op second */
static void encode_masked(Assembler *assembler, Opcode opcode, unsigned reg, unsigned first,
                          Location second, unsigned write_mask)
{
    if (second.home == IN_REGISTER) {
        put_opcode(assembler, opcode, reg, first, second.index, write_mask);
        PUT(assembler, 0xc0 | (reg & 7) << 3 | (second.index & 7));
    } else {
        Address at = address_of(assembler, second, true);
        put_opcode(assembler, opcode, reg, first, at.base, write_mask);
        put_address(assembler, reg, at);
    }
}

static void encode(Assembler *assembler, Opcode opcode, unsigned reg, unsigned first,
                   Location second)
{
    encode_masked(assembler, opcode, reg, first, second, 0);
}

static unsigned k_of(Location predicate)
{
    return FIRST_PREDICATE + predicate.index;
}

/* The register that holds the value, which is `spare` if it had to be loaded. */
static unsigned fetch(Assembler *assembler, Location value, unsigned spare)
{
    if (value.home == IN_REGISTER) {
        return value.index;
    }
    if (value.home == IN_PREDICATE) {
        encode(assembler, MASK_TO_VECTOR, spare, 0, in_register(k_of(value)));
    } else {
        encode(assembler, LOAD, spare, 0, value);
    }
    return spare;
}

/* At least one of the two is a predicate. */
static void combine_with_predicate(Assembler *assembler, Op op, unsigned out, Location a,
                                   Location b)
{
    Location mask = a.home == IN_PREDICATE ? a : b, other = a.home == IN_PREDICATE ? b : a;
    other = other.home == IN_PREDICATE ? in_register(fetch(assembler, other, 0)) : other;
    if (op == OP_AND) {
        encode_masked(assembler, LOAD, out, 0, other, k_of(mask) | ZEROING);
    } else {
        encode(assembler, PACKED(TWO_OPERANDS[op]), out, fetch(assembler, mask, 1), other);
    }
}

static void combine(Assembler *assembler, Op op, unsigned out, Location a, Location b)
{
    if (a.home == IN_PREDICATE || b.home == IN_PREDICATE) {
        combine_with_predicate(assembler, op, out, a, b);
        return;
    }
    /* The processor's min and max favour their second operand, and ours the first. */
    bool commutes = op != OP_SUB && op != OP_DIV;
    bool swaps = op == OP_MIN || op == OP_MAX || (commutes && a.home != IN_REGISTER);
    encode(assembler, PACKED(TWO_OPERANDS[op]), out, fetch(assembler, swaps ? b : a, 1),
           swaps ? a : b);
}

/* `out` is a mask register under AVX-512. */
static void compare(Assembler *assembler, Op op, unsigned out, const Location in[3])
{
    Location first = in[0];
    if (op == OP_BEYOND) {
        combine(assembler, OP_AND, 0, first, builtin_constant(IR_MAGNITUDE_BITS));
        first = in_register(0);
    }
    encode(assembler, COMPARE, out, fetch(assembler, first, 1), in[1]);
    PUT(assembler, op == OP_LESS         ? IF_LESS
                   : op == OP_LESS_EQUAL ? IF_LESS_EQUAL
                   : op == OP_EQUAL      ? IF_EQUAL
                                         : IF_NOT_LESS);
}

static void compute_predicate(Assembler *assembler, Op op, unsigned result, const Location in[3])
{
    unsigned out = FIRST_PREDICATE + result;
    if (op == OP_NOT) {
        PUT(assembler, 0xc5, 0xf9, 0x44, 0xc0 | out << 3 | k_of(in[0])); /* knotb */
    } else if (op == OP_AND || op == OP_OR) {
        Location mask = in[in[0].home != IN_PREDICATE], other = in[in[0].home == IN_PREDICATE];
        unsigned second = other.home == IN_PREDICATE ? k_of(other) : K1;
        if (second == K1) {
            encode(assembler, VECTOR_TO_MASK, K1, 0, in_register(fetch(assembler, other, 1)));
        }
        PUT(assembler, 0xc5, 0x85 | (~k_of(mask) & 15) << 3, op == OP_AND ? 0x41 : 0x45,
            0xc0 | out << 3 | second); /* kandb or korb */
    } else {
        compare(assembler, op, out, in);
    }
}

static void choose(Assembler *assembler, unsigned out, Location mask, Location yes, Location no)
{
    if (mask.home == IN_PREDICATE) {
        encode_masked(assembler, BLEND_BY_MASK, out, fetch(assembler, no, 1), yes, k_of(mask));
    } else if (!is_avx512(assembler)) {
        unsigned selector = fetch(assembler, mask, 0);
        encode(assembler, BLEND, out, fetch(assembler, no, 1), yes);
        PUT(assembler, selector << 4);
    } else if (is_in(yes, out) || is_in(no, out)) {
        encode(assembler, TERNARY_LOGIC, out, fetch(assembler, mask, 1),
               is_in(yes, out) ? no : yes);
        PUT(assembler, is_in(yes, out) ? OVER_YES : OVER_NO);
    } else {
        if (!is_in(mask, out)) {
            encode(assembler, LOAD, out, 0, mask);
        }
        encode(assembler, TERNARY_LOGIC, out, fetch(assembler, yes, 1), no);
        PUT(assembler, OVER_MASK);
    }
}

/* Leaves the clamped index in register 0, and the table's address in rax. */
static void begin_gather(Assembler *assembler, const Location in[3])
{
    combine(assembler, OP_MAX, 0, builtin_constant(IR_ZERO), in[0]);
    combine(assembler, OP_MIN, 0, in_register(0), in[2]);
    put_general(assembler, MOVE, RAX, address_of(assembler, in[1], true));
}

/* Sixteen entries at a time, from `first` on, by the low bits of register 0. */
static void permute_sixteen(Assembler *assembler, unsigned out, unsigned first, unsigned entries)
{
    bool has_two = entries - first > 8;
    if (has_two) {
        put_opcode(assembler, LOAD, out, 0, RAX, 0);
        put_address(assembler, out, (Address){ RAX, NO_INDEX, 0, first * 8 });
    }
    put_opcode(assembler, has_two ? PERMUTE_TWO : PERMUTE, out, 0, RAX, 0);
    put_address(assembler, out, (Address){ RAX, NO_INDEX, 0, (first + 8 * has_two) * 8 });
}

/* The index's two high bits, shifted to the sign, say which sixteen it is among. */
static void permute(Assembler *assembler, unsigned out, const Location in[3], unsigned entries)
{
    begin_gather(assembler, in);
    encode(assembler, TRUNCATE_WIDE, 0, 0, in_register(0));
    permute_sixteen(assembler, out, 0, entries);
    for (unsigned first = 16; first < entries; first += 16) {
        encode(assembler, SHIFT, SHIFT_LEFT, 1, in_register(0));
        PUT(assembler, first == 32 ? 58 : 59);
        encode(assembler, VECTOR_TO_MASK, K1, 0, in_register(1));
        if (first == 48) {
            encode(assembler, SHIFT, SHIFT_LEFT, 1, in_register(0));
            PUT(assembler, 58);
            encode_masked(assembler, TEST_TO_MASK, K1, 1, builtin_constant(IR_SIGN_BIT), K1);
        }
        permute_sixteen(assembler, 1, first, entries);
        encode_masked(assembler, LOAD, out, 0, in_register(1), K1);
    }
}

/* Into ymm0, for four of the indices that lie below the stack's top. */
static void load_four_entries(Assembler *assembler, unsigned first)
{
    for (unsigned i = 0; i < 4; i++) {
        PUT(assembler, 0x8b, 0x4c, 0x24, 0xe0 + 4 * (first + i)); /* mov ecx, [rsp - 32 + …] */
        /* vbroadcastsd ymm0 or ymm1, [rax + 8 rcx] */
        PUT(assembler, 0xc4, 0xe2, 0x7d, 0x19, i == 0 ? 0x04 : 0x0c, 0xc8);
        if (i > 0) {
            PUT(assembler, 0xc4, 0xe3, 0x7d, 0x0d, 0xc1, 1 << i); /* vblendpd ymm0, ymm0, ymm1 */
        }
    }
}

/* In plain loads: the gather instruction is microcoded on AMD, and overlaps fewer cache misses. */
static void gather(Assembler *assembler, unsigned out, const Location in[3])
{
    begin_gather(assembler, in);
    encode(assembler, TRUNCATE, 0, 0, in_register(0));
    PUT(assembler, 0xc5, 0xfe, 0x7f, 0x44, 0x24, 0xe0); /* vmovdqu [rsp - 32], ymm0 */
    load_four_entries(assembler, 0);
    encode(assembler, LOAD, out, 0, in_register(0));
    if (is_avx512(assembler)) {
        load_four_entries(assembler, 4);
        encode(assembler, INSERT_HALF, out, out, in_register(0));
        PUT(assembler, 1);
    }
}

/* In scalar instructions, and partly in general registers, which have less to do. */
static void load_entry(Assembler *assembler, unsigned out, const Location in[3])
{
    unsigned last = fetch(assembler, in[2], 1);
    encode(assembler, SCALAR_MIN, 0, last, in[0]);
    put_general(assembler, MOVE, RAX, address_of(assembler, in[1], true));
    PUT(assembler, 0xc5, 0xfb, 0x2c, 0xc8);             /* vcvttsd2si ecx, xmm0 */
    PUT(assembler, 0x85, 0xc9, 0x0f, 0x48, 0x4d, 0x00); /* test ecx, ecx; cmovs ecx, the pool's 0 */
    put_opcode(assembler, BROADCAST, out, 0, RAX, 0);
    put_address(assembler, out, (Address){ RAX, RCX, 3, 0 });
}

static void compute(Assembler *assembler, Op op, unsigned out, const Location in[3])
{
    switch (op) {
    case OP_COPY:
        if (!is_in(in[0], out)) {
            encode(assembler, LOAD, out, 0, in[0]);
        }
        break;
    case OP_NEG:
    case OP_NOT:
        combine(assembler, OP_XOR, out, in[0],
                builtin_constant(op == OP_NEG ? IR_SIGN_BIT : IR_TRUE));
        break;
    case OP_ABS:
        combine(assembler, OP_AND, out, in[0], builtin_constant(IR_MAGNITUDE_BITS));
        break;
    case OP_SQRT:
        encode(assembler, PACKED(BYTE_SQRT), out, 0, in[0]);
        break;
    case OP_FLOOR:
    case OP_CEIL:
        encode(assembler, ROUND, out, 0, in[0]);
        PUT(assembler, op == OP_FLOOR ? ROUND_DOWN : ROUND_UP);
        break;
    case OP_TO_EXPONENT:
    case OP_FROM_EXPONENT:
        encode(assembler, SHIFT, op == OP_TO_EXPONENT ? SHIFT_LEFT : SHIFT_RIGHT, out,
               in_register(fetch(assembler, in[0], 1)));
        PUT(assembler, FRACTION_BITS);
        break;
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_EQUAL:
    case OP_BEYOND:
        compare(assembler, op, is_avx512(assembler) ? K1 : out, in);
        if (is_avx512(assembler)) {
            encode(assembler, MASK_TO_VECTOR, out, 0, in_register(K1));
        }
        break;
    case OP_SELECT:
        choose(assembler, out, in[0], in[1], in[2]);
        break;
    case OP_GATHER:
        gather(assembler, out, in);
        break;
    default:
        combine(assembler, op, out, in[0], in[1]);
    }
}

static void call(Assembler *assembler, VectorOp *function, Location result, const Location in[3])
{
    static const uint8_t arguments[] = { RDI, RSI, RDX, RCX };
    for (int i = 0; i < 4; i++) {
        Address at = address_of(assembler, i == 0 ? result : in[i - 1], false);
        put_general(assembler, LOAD_ADDRESS, arguments[i], at);
    }
    PUT(assembler, 0x48, 0xb8); /* mov rax, … */
    assembler_put(assembler, &function, sizeof function);
    PUT(assembler, 0xff, 0xd0); /* call rax */
    load_kept_addresses(assembler);
}

static void store(Assembler *assembler, Location to, Location from)
{
    encode(assembler, STORE, fetch(assembler, from, 1), 0, to);
}

static void store_mask(Assembler *assembler, uint32_t slot, Location mask)
{
    if (mask.home == IN_PREDICATE) {
        PUT(assembler, 0xc5, 0xf9, 0x93, 0xc0 | k_of(mask)); /* kmovb eax, … */
    } else if (is_avx512(assembler)) {
        encode(assembler, VECTOR_TO_MASK, K1, 0, in_register(fetch(assembler, mask, 1)));
        PUT(assembler, 0xc5, 0xf9, 0x93, 0xc0 | K1);
    } else {
        encode(assembler, SIGN_BITS, RAX, 0, in_register(fetch(assembler, mask, 1)));
    }
    PUT(assembler, 0x43, 0x88); /* mov […], al */
    put_address(assembler, RAX, (Address){ SCRATCH, VECTOR_NUMBER, 0, slot * SLOT_BYTES });
}

static void prefetch(Assembler *assembler, uint32_t column)
{
    Address at = address_of(assembler, (Location){ IN_COLUMN, column }, true);
    at.offset = PREFETCH_VECTORS * assembler->target->width * sizeof(double);
    PUT(assembler, 0x40 | at.base >> 3, 0x0f, 0x18); /* prefetcht0 */
    put_address(assembler, 1, at);
}

static void put_distance_to(Assembler *assembler, size_t place)
{
    put_word(assembler, (uint32_t)(place - (assembler->code.count + 4)));
}

static size_t jump_if_none(Assembler *assembler, Location mask, Location other)
{
    if (mask.home == IN_PREDICATE) {
        PUT(assembler, 0xc5, 0xf9, 0x99, 0xc0 | k_of(mask) << 3 | k_of(other)); /* ktestb */
    } else if (is_avx512(assembler)) {
        encode(assembler, TEST_TO_MASK, K1, fetch(assembler, mask, 1), other);
        PUT(assembler, 0xc5, 0xf9, 0x99, 0xc0 | K1 << 3 | K1);
    } else {
        encode(assembler, TEST_SIGNS, fetch(assembler, mask, 1), 0, other);
    }
    PUT(assembler, 0x0f, JUMP_IF_ZERO, 0, 0, 0, 0);
    return assembler->code.count;
}

static void land(Assembler *assembler, size_t jump)
{
    uint32_t distance = (uint32_t)(assembler->code.count - jump);
    if (!assembler->out_of_memory) {
        memcpy(assembler->code.items + jump - sizeof distance, &distance, sizeof distance);
    }
}

static void jump_to(Assembler *assembler, size_t place)
{
    PUT(assembler, 0xe9);
    put_distance_to(assembler, place);
}

static void repeat(Assembler *assembler, size_t start)
{
    PUT(assembler, 0x41, 0xff, 0xcf, 0x0f, JUMP_IF_NOT_ZERO); /* dec r15d */
    put_distance_to(assembler, start);
    jump_to(assembler, assembler->give_up);
}

static void put_return(Assembler *assembler)
{
    PUT(assembler, 0x89, 0xd8, 0x59); /* mov eax, ebx; pop rcx */
    PUT(assembler, 0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b); /* pop r15 … rbx */
    PUT(assembler, 0xc5, 0xf8, 0x77, 0xc3); /* vzeroupper; ret */
}

static void begin(Assembler *assembler)
{
    PUT(assembler, 0xf3, 0x0f, 0x1e, 0xfa);                                     /* endbr64 */
    PUT(assembler, 0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57); /* push rbx … r15 */
    PUT(assembler, 0x51);                                                       /* push rcx */
    PUT(assembler, 0x49, 0x89, 0xfc, 0x48, 0x89, 0xf5, 0x49, 0x89,
        0xd5);                                                /* r12, rbp, r13 = rdi, rsi, rdx */
    PUT(assembler, 0x31, 0xdb, 0x45, 0x31, 0xf6, 0x41, 0xbf); /* clear ebx and r14d; mov r15d, … */
    put_word(assembler, MOST_ROUNDS);
    load_kept_addresses(assembler);
    PUT(assembler, 0xe9, 0, 0, 0, 0);
    assembler->give_up = assembler->code.count;
    put_return(assembler);
    land(assembler, assembler->give_up);
}

static void end(Assembler *assembler, size_t start)
{
    PUT(assembler, 0x41, 0xff, 0xc6);                                    /* inc r14d */
    PUT(assembler, 0x83, 0xc3, (uint8_t)(assembler->target->width * 8)); /* add ebx, … */
    PUT(assembler, 0x3b, 0x1c, 0x24, 0x0f, JUMP_IF_BELOW);               /* cmp ebx, [rsp] */
    put_distance_to(assembler, start);
    put_return(assembler);
}

#define X86_TARGET(name, width, registers, ...)                                               \
    {                                                                                         \
        name, width, FIRST_REGISTER, registers, COUNT_OF(ADDRESS_REGISTERS), has_instruction, \
            begin, end, compute, load_entry, call, store, store_mask, prefetch, jump_if_none, \
            land, repeat, true, __VA_ARGS__                                                   \
    }

const Target AVX2_TARGET = X86_TARGET("avx2", 4, 16, .predicate_count = 0);
const Target AVX512_TARGET = X86_TARGET("avx512", 8, 32, permute, PREDICATES, compute_predicate);
