/* A target is a table of functions that write one processor's vector instructions.
 *
 * The code is one function, a NativeCode, with a loop over the vectors of a block. */
#pragma once

#include "kernel/ir/ir.h"

/* Gives how many of each column's `bytes` it has done: fewer than all only if the rounds of its
 * inner loops have passed MOST_ROUNDS. */
typedef size_t NativeCode(double *const *columns, const double *pool, void *scratch, size_t bytes);

enum { MOST_ROUNDS = 1 << 22, MOST_REGISTERS = 32, MOST_PREDICATES = 8, MOST_SHORT_ENTRIES = 64 };
/* The scratch memory is a row of slots. One holds a spilled vector, or a mask's bits. */
enum { SLOT_BYTES = 64 };

typedef enum {
    IN_REGISTER,
    IN_POOL,
    IN_SLOT,
    IN_COLUMN,
    IN_NEXT_VECTOR, /* of a column */
    IN_PREDICATE,   /* a register with a bit for each lane */
} Home;

typedef struct {
    Home home;
    uint32_t index; /* for the pool, a place */
} Location;

enum { MOST_KEPT_ADDRESSES = 16 };

typedef struct Target Target;

typedef struct {
    const Target *target;
    ARRAY(uint8_t) code;
    bool out_of_memory;
    size_t give_up; /* the target's own: where code that runs out of rounds goes */
    uint32_t kept[MOST_KEPT_ADDRESSES]; /* the columns whose addresses are in registers */
    size_t kept_count;
} Assembler;

/* Any operand may lie anywhere, and a result's register may be an operand's. The registers below
 * `first_register` are the target's own, for what must be loaded first. Register 0 may also be the
 * result of a COPY, AND or SELECT, which the next function then reads. */
struct Target {
    const char *name;
    size_t width; /* in lanes */
    unsigned first_register, register_end;
    size_t address_registers;
    /* It must have COPY, AND and SELECT. Any other operation can be a call. */
    bool (*has_instruction)(Op op);

    /* Starts the function, with the `kept` addresses loaded. */
    void (*begin)(Assembler *assembler);
    /* Goes on to the next vector at `start`, and returns after the last. */
    void (*end)(Assembler *assembler, size_t start);

    void (*compute)(Assembler *assembler, Op op, unsigned result, const Location operands[3]);
    /* OP_GATHER, for an index that is the same in all lanes. */
    void (*load_entry)(Assembler *assembler, unsigned result, const Location operands[3]);
    /* Nothing here is in a register, and no vector register outlasts the call. */
    void (*call)(Assembler *assembler, VectorOp *function, Location result,
                 const Location operands[3]);
    void (*store)(Assembler *assembler, Location to, Location from);
    /* The slot gets one byte for each vector, with a bit for each of its lanes. */
    void (*store_mask)(Assembler *assembler, uint32_t slot, Location mask);
    void (*prefetch)(Assembler *assembler, uint32_t column);

    /* Jumps ahead if no lane is in both masks. Gives what `land` needs, to make it end there. */
    size_t (*jump_if_none)(Assembler *assembler, Location mask, Location other);
    void (*land)(Assembler *assembler, size_t jump);
    /* Counts a round, and jumps back. */
    void (*repeat)(Assembler *assembler, size_t start);

    bool is_pipelined; /* only then does it meet IN_NEXT_VECTOR */
    /* OP_GATHER, for an ir_table of at most MOST_SHORT_ENTRIES. NULL if it has no quicker way. */
    void (*gather_short)(Assembler *assembler, unsigned result, const Location operands[3],
                         unsigned entries);

    /* A mask that is only tested, stored by `store_mask`, selected by or combined by AND, OR and
     * NOT may lie in a predicate. It comes from a comparison, or from combining a predicate with a
     * mask. */
    unsigned predicate_count;
    void (*compute_predicate)(Assembler *assembler, Op op, unsigned result,
                              const Location operands[3]);
};

extern const Target AVX2_TARGET, AVX512_TARGET, NEON_TARGET, WASM_TARGET;

static inline Location in_register(unsigned number)
{
    return (Location){ IN_REGISTER, number };
}

static inline bool is_in(Location at, unsigned reg)
{
    return at.home == IN_REGISTER && at.index == reg;
}

/* One of the constants with which every IR begins. */
static inline Location builtin_constant(Node node)
{
    return (Location){ IN_POOL, node * LANE_GROUP };
}

static inline void assembler_put(Assembler *assembler, const void *bytes, size_t count)
{
    if (ARRAY_RESERVE(&assembler->code, assembler->code.count + count)) {
        memcpy(assembler->code.items + assembler->code.count, bytes, count);
        assembler->code.count += count;
    } else {
        assembler->out_of_memory = true;
    }
}
