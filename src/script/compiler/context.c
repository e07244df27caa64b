/* What every part of the compiler needs: failing, memory, inputs and objects. */
#include "script/compiler/compiler.h"

#include <lauxlib.h>
#include <stdio.h>
#include <stdlib.h>

void describe(const Compiler *c, char *text, const char *why)
{
    for (const Frame *frame = c->frame; frame; frame = frame->caller) {
        if (frame->proto->source[0] == '@') {
            snprintf(text, REASON_LENGTH, "%.200s:%d: %.160s", frame->proto->source + 1,
                     frame->proto->lines[frame->pc], why);
            return;
        }
    }
    snprintf(text, REASON_LENGTH, "%.200s: %.160s", c->rule->place, why);
}

void refuse(Compiler *c, const char *format, ...)
{
    char why[REASON_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    describe(c, c->result->reason, why);
    c->result->refused = true;
    lua_pushnil(c->L);
    lua_error(c->L);
    abort();
}

void trap(Compiler *c, Node condition, const char *why)
{
    Node lanes = both(c, c->path->mask, condition);
    c->trap = either(c, c->trap, lanes);
    if (lanes != IR_FALSE && lanes == c->path->mask) {
        if (!c->path->is_doomed) {
            describe(c, c->last_trap, why);
        }
        c->path->mask = IR_FALSE;
    }
}

void trap_to_go_on(Compiler *c, Node condition, const char *why)
{
    c->rule->may_read_unforeseen |= both(c, c->path->mask, condition) != IR_FALSE;
    trap(c, condition, why);
}

void doom(Compiler *c, const char *why)
{
    Node mask = c->path->mask;
    trap_to_go_on(c, IR_TRUE, why);
    c->path->mask = mask;
    c->path->is_doomed = true;
}

void need_memory(Compiler *c, bool has_memory)
{
    if (!has_memory) {
        luaL_error(c->L, "out of memory");
        abort();
    }
}

void *allocate(Compiler *c, size_t count, size_t size)
{
    void *memory = arena_take(&c->arena, count * size);
    need_memory(c, memory != NULL);
    return memset(memory, 0, count * size);
}

Node input(Compiler *c, InputSource source, int index)
{
    Rule *rule = c->rule;
    for (size_t i = 0; i < rule->inputs.count; i++) {
        if (rule->inputs.items[i].source == source && rule->inputs.items[i].index == index) {
            return c->input_nodes.items[i];
        }
    }
    Node node = ir_input(&c->ir);
    need_memory(c, ARRAY_PUSH(&c->input_nodes, node) &&
                       ARRAY_PUSH(&rule->inputs, (RuleInput){ source, index }));
    return node;
}

Object *object_new(Compiler *c, ObjectKind kind, int type)
{
    Object *object = allocate(c, 1, sizeof *object);
    *object = (Object){ .kind = kind,
                        .type = type,
                        .serial = ++c->object_count,
                        .self = object,
                        .alone = { .count = 1, .items = &object->self } };
    return object;
}

static Object *intern(Compiler *c)
{
    lua_State *L = c->L;
    lua_pushvalue(L, -1);
    lua_rawget(L, STACK_OBJECTS);
    Object *object = lua_touserdata(L, -1);
    lua_pop(L, 1);
    if (!object) {
        object = object_new(c, OBJECT_REAL, lua_type(L, -1));
        object->anchor = object->serial;
        object->text = object->type == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
        object->handle = object->type == LUA_TLIGHTUSERDATA ? handle_at(L, -1) : 0;
        object->builtin = object->type == LUA_TFUNCTION ? builtin_find(L) : NULL;
        lua_pushvalue(L, -1);
        lua_rawseti(L, STACK_ANCHORS, object->anchor);
        lua_pushvalue(L, -1);
        lua_pushlightuserdata(L, object);
        lua_rawset(L, STACK_OBJECTS);
    }
    lua_pop(L, 1);
    return object;
}

Object *object_intern(Compiler *c)
{
    Object *object = intern(c);
    object_fix(c, object);
    return object;
}

Object *object_intern_sampled(Compiler *c)
{
    int known = c->object_count;
    Object *object = intern(c);
    if (object->serial > known) {
        object->found_by = c->result->samples.list.count;
        c->result->samples.list.items[object->found_by - 1].may_replace = true;
    }
    return object;
}

void object_fix(Compiler *c, const Object *object)
{
    if (object->found_by) {
        c->result->samples.list.items[object->found_by - 1].may_replace = false;
    }
}
