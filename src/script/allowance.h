/* Holds a scene's Lua state to --max-memory. */
#pragma once

#include "base/error.h"

#include <lua.h>

typedef struct {
    size_t used, limit;
    const void *stack; /* the main thread's */
    /* Where the script was at the latest refusal, or empty. Lua calls no handler for that error. */
    char place[ERROR_LENGTH / 2];
} Allowance;

/* For a fresh state, with the allowance in its scene. A limit of 0 is none. */
void allowance_impose(lua_State *L, size_t limit);
