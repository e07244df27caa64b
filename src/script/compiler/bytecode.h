/* Lua 5.4's bytecode, as lua_dump writes it. The format and the opcodes are the same in every
 * 5.4 release, but the code emitted for one source is not. */
#pragma once

#include "base/arena.h"

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
typedef enum {
    BC_MOVE, BC_LOADI, BC_LOADF, BC_LOADK, BC_LOADKX, BC_LOADFALSE, BC_LFALSESKIP, BC_LOADTRUE,
    BC_LOADNIL, BC_GETUPVAL, BC_SETUPVAL, BC_GETTABUP, BC_GETTABLE, BC_GETI, BC_GETFIELD,
    BC_SETTABUP, BC_SETTABLE, BC_SETI, BC_SETFIELD, BC_NEWTABLE, BC_SELF, BC_ADDI,
    BC_ADDK, BC_SUBK, BC_MULK, BC_MODK, BC_POWK, BC_DIVK, BC_IDIVK, BC_BANDK, BC_BORK, BC_BXORK,
    BC_SHRI, BC_SHLI,
    BC_ADD, BC_SUB, BC_MUL, BC_MOD, BC_POW, BC_DIV, BC_IDIV, BC_BAND, BC_BOR, BC_BXOR,
    BC_SHL, BC_SHR, BC_MMBIN, BC_MMBINI, BC_MMBINK, BC_UNM, BC_BNOT, BC_NOT, BC_LEN, BC_CONCAT,
    BC_CLOSE, BC_TBC, BC_JMP, BC_EQ, BC_LT, BC_LE, BC_EQK, BC_EQI, BC_LTI, BC_LEI, BC_GTI, BC_GEI,
    BC_TEST, BC_TESTSET, BC_CALL, BC_TAILCALL, BC_RETURN, BC_RETURN0, BC_RETURN1,
    BC_FORLOOP, BC_FORPREP, BC_TFORPREP, BC_TFORCALL, BC_TFORLOOP, BC_SETLIST, BC_CLOSURE,
    BC_VARARG, BC_VARARGPREP, BC_EXTRAARG,
} Opcode;
/* clang-format on */

/* Every reading of an instruction's bits; its opcode says which apply. */
typedef struct {
    Opcode opcode;
    int a, b, c;
    bool k;
    int signed_b, signed_c;
    int bx, signed_bx;
    int ax, jump;
} Decoded;

static inline Decoded bytecode_decode(uint32_t word)
{
    int b = (int)(word >> 16 & 0xff), c = (int)(word >> 24), bx = (int)(word >> 15),
        ax = (int)(word >> 7);
    return (Decoded){
        (Opcode)(word & 0x7f), ax & 0xff, b, c, bx & 1, b - 127, c - 127, bx, bx - 0xffff, ax,
        ax - 0xffffff
    };
}

typedef struct {
    int type; /* LUA_TNIL, LUA_TBOOLEAN, LUA_TNUMBER or LUA_TSTRING */
    bool is_integer;
    lua_Integer integer; /* also a boolean */
    double number;
    const char *text;
    size_t length;
} Constant;

/* Where a nested function finds an upvalue: in its parent's registers, or its parent's upvalues. */
typedef struct {
    bool in_register;
    int index;
} Capture;

typedef struct Proto {
    const char *source;
    int parameter_count;
    int register_count;
    int code_length, capture_count, constant_count, child_count;
    uint32_t *code;
    int *lines;
    int *local_counts; /* at the start of a statement, the registers in use */
    Constant *constants;
    Capture *captures;
    struct Proto *children;
} Proto;

/* Of the Lua function on top of the stack, in the arena's memory. Raises when that runs out. */
const Proto *bytecode_read(lua_State *L, Arena *arena);
