/* From a Lua function to a kernel. */
#pragma once

#include "script/compiler/sample.h"
#include "sim/world.h"

enum { REASON_LENGTH = 384 };

/* A verdict, for or against, holds until samples_refresh says otherwise. */
typedef struct {
    /* For a function that was refused, a kernel without outputs that only checks the samples. */
    Kernel *kernel;
    bool refused;
    char reason[REASON_LENGTH]; /* "file:line: why" */
    Samples samples;
} Compiled;

/* Replaces the function on top of the stack with the samples' table of anchors. Fills in the
 * rule's inputs and writes, which must be empty. Raises if memory runs out. */
void compile_function(lua_State *L, Rule *rule, const Group *group, Compiled *compiled);

/* Tells the compiler that the function on top of the stack, which is popped, is the library
 * function of this name, such as "sin" or "ipairs". Other names are ignored. */
void compile_declare_builtin(lua_State *L, const char *name);
