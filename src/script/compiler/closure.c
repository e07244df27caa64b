/* Upvalues, and closures that the compiled code makes itself. Those work on their maker's
 * registers, so they compile only while the variables are still in scope. */
#include "script/compiler/compiler.h"

static Variable *variable_of(Compiler *c, Object *function, int index)
{
    if (function->kind == OBJECT_CLOSURE) {
        return function->variables[index];
    }
    Variable *variable = allocate(c, 1, sizeof *variable);
    *variable = (Variable){ .owner = function, .index = (size_t)index };
    return variable;
}

Value closure_new(Compiler *c, const Proto *proto)
{
    Frame *frame = c->frame;
    Object *closure = object_new(c, OBJECT_CLOSURE, LUA_TFUNCTION);
    closure->proto = proto;
    closure->variables = allocate(c, (size_t)proto->capture_count, sizeof(Variable *));
    for (int i = 0; i < proto->capture_count; i++) {
        Capture capture = proto->captures[i];
        if (!capture.in_register) {
            closure->variables[i] = variable_of(c, frame->function, capture.index);
            continue;
        }
        Variable *variable = allocate(c, 1, sizeof *variable);
        *variable = (Variable){ .index = frame->base + (size_t)capture.index,
                                .next_open = frame->open_variables };
        closure->variables[i] = frame->open_variables = variable;
    }
    return value_object(closure);
}

static Value *register_of(Compiler *c, const Variable *variable)
{
    if (variable->closed) {
        refuse(c, "uses a closure after its variables have gone out of scope");
    }
    return &c->path->stack.items[variable->index];
}

Value upvalue_get(Compiler *c, int index)
{
    Object *function = c->frame->function;
    Variable own = { .owner = function, .index = (size_t)index };
    const Variable *variable = function->kind == OBJECT_CLOSURE ? function->variables[index] : &own;
    if (!variable->owner) {
        return *register_of(c, variable);
    }
    Value value = read_sample(c, (Sample){ .kind = SAMPLE_UPVALUE,
                                           .holder = variable->owner->anchor,
                                           .index = (lua_Integer)variable->index });
    if (value.objects && !value.objects->items[0]->name) {
        lua_rawgeti(c->L, STACK_ANCHORS, variable->owner->anchor);
        value.objects->items[0]->name = lua_getupvalue(c->L, -1, (int)variable->index + 1);
        lua_pop(c->L, 2);
    }
    return value;
}

void upvalue_set(Compiler *c, int index, Value value)
{
    const Object *function = c->frame->function;
    if (function->kind != OBJECT_CLOSURE || function->variables[index]->owner) {
        refuse(c, "assigns to a variable outside the function");
    }
    *register_of(c, function->variables[index]) = value;
}

void close_variables(Frame *frame, size_t from)
{
    for (Variable **link = &frame->open_variables; *link;) {
        if ((*link)->index >= from) {
            (*link)->closed = true;
            *link = (*link)->next_open;
        } else {
            link = &(*link)->next_open;
        }
    }
}
