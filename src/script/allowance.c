#include "script/allowance.h"

#include "script/protect.h"

#include <stdlib.h>

enum { MORE_THAN_A_FRESH_STACK = 100 };

static void *allocate(void *context, void *memory, size_t old_size, size_t size)
{
    Scene *scene = context;
    Allowance *allowance = &scene->allowance;
    size_t others = allowance->used - (memory ? old_size : 0);
    if (size == 0) {
        free(memory);
        allowance->used = others;
        return NULL;
    }
    bool is_stack = !allowance->stack || memory == allowance->stack;
    bool grows = !memory || size > old_size;
    bool fits = !grows || size <= allowance->limit - size_min(others, allowance->limit);
    void *moved = fits ? realloc(memory, size) : NULL;
    if (moved) {
        allowance->used = others + size;
        allowance->stack = is_stack ? moved : allowance->stack;
    } else if (is_stack ||
               !script_write_place(scene->L, allowance->place, sizeof allowance->place)) {
        /* Since 5.4.6, Lua's frames cannot be read while it resizes their stack. */
        allowance->place[0] = '\0';
    }
    return moved;
}

void allowance_impose(lua_State *L, size_t limit)
{
    if (limit == 0) {
        return;
    }
    Scene *scene = scene_of(L);
    scene->allowance = (Allowance){
        .used = (size_t)lua_gc(L, LUA_GCCOUNT) * 1024 + (size_t)lua_gc(L, LUA_GCCOUNTB),
        .limit = limit,
    };
    lua_setallocf(L, allocate, scene);
    /* So that the first block which the allocator sees is the stack. */
    lua_checkstack(L, MORE_THAN_A_FRESH_STACK);
}
