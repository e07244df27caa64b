/* Strings that the code makes. Most are the message of an `assert` or an `error`, which only the
 * interpreter will ever read. So a string that is not known while compiling costs nothing until
 * something looks at it. */
#include "script/compiler/compiler.h"

#include <lauxlib.h>

static const char JOINS[] = "joins strings";

static Value unknown_text(Compiler *c)
{
    if (!c->unknown_text) {
        const Object *empty = value_string(c, "").objects->items[0];
        c->unknown_text = object_new(c, OBJECT_REAL, LUA_TSTRING);
        c->unknown_text->anchor = empty->anchor;
        c->unknown_text->text = empty->text;
    }
    return value_object(c->unknown_text);
}

/* What these lanes go on to do is still followed, since it may be a side effect. */
static void leave_to_interpreter(Compiler *c, Node lanes)
{
    if (lanes != IR_FALSE && both(c, c->path->mask, lanes) == c->path->mask) {
        doom(c, JOINS);
    } else {
        trap_to_go_on(c, lanes, JOINS);
    }
}

void need_known_text(Compiler *c, Value value)
{
    for (size_t i = 0; c->unknown_text && value.objects && i < value.objects->count; i++) {
        if (value.objects->items[i] == c->unknown_text) {
            leave_to_interpreter(c, value_is_member(c, value, i));
        }
    }
}

/* Pushes a string or an integer that is the same in every lane and step. */
static bool push_known(Compiler *c, Value value)
{
    if (value.is_number == IR_TRUE && value.is_integer == IR_TRUE &&
        ir_rate(&c->ir, value.number) == RATE_CONSTANT) {
        lua_pushinteger(c->L, (lua_Integer)ir_value(&c->ir, value.number));
        return true;
    }
    const Object *object =
        value.is_object == IR_TRUE && value.objects->count == 1 ? value.objects->items[0] : NULL;
    if (!object || !object->text || object == c->unknown_text) {
        return false;
    }
    lua_rawgeti(c->L, STACK_ANCHORS, object->anchor);
    return true;
}

Value concatenate(Compiler *c, const Value *values, int count)
{
    enum { LONGEST_KNOWN = 256 };
    int top = lua_gettop(c->L);
    bool is_known = true;
    lua_pushliteral(c->L, "");
    for (int i = 0; i < count; i++) {
        Node is_text = either(c, values[i].is_number, value_has_type(c, values[i], LUA_TSTRING));
        if (metamethod(c, values[i], "__concat").is_nil != IR_TRUE) {
            refuse(c, "joins tables that have a __concat metamethod");
        }
        leave_to_interpreter(c, unless(c, is_text));
        is_known = is_known && lua_rawlen(c->L, -1) < LONGEST_KNOWN && push_known(c, values[i]);
        if (is_known) {
            lua_concat(c->L, 2);
        }
    }
    Value text = is_known ? value_object(object_intern(c)) : unknown_text(c);
    lua_settop(c->L, top);
    return text;
}

static Value to_text(Compiler *c, Value value)
{
    Value method = metamethod(c, value, "__tostring");
    Value text = value_select(c, value_has_type(c, value, LUA_TSTRING), value, unknown_text(c));
    text = call_where(c, unless(c, method.is_nil), method, &value, 1, text);
    leave_to_interpreter(
        c, both(c, unless(c, method.is_nil), unless(c, value_has_type(c, text, LUA_TSTRING))));
    return text;
}

int compile_tostring(Compiler *c, Arguments arguments)
{
    trap(c, arguments.count == 0 ? IR_TRUE : IR_FALSE, "converts nothing to text");
    arguments.values[0] = to_text(c, argument(arguments, 0));
    return 1;
}

/* Reads what follows a `%`, and gives the lanes in which it is sure to take the value. */
static Node read_conversion(Compiler *c, const char **at, Value value)
{
    if (**at == 's') {
        to_text(c, value);
        return IR_TRUE;
    }
    if (**at == 'd') {
        return both(c, value.is_number, value.is_integer);
    }
    size_t digits = **at == '.' ? strspn(*at + 1, "0123456789") : 0;
    *at += digits == 1 || digits == 2 ? digits + 1 : 0;
    return **at && strchr("efg", **at) ? value.is_number : IR_FALSE;
}

int compile_format(Compiler *c, Arguments arguments)
{
    int top = lua_gettop(c->L), next = 1;
    size_t length = 0;
    const char *format =
        push_known(c, argument(arguments, 0)) ? lua_tolstring(c->L, -1, &length) : NULL;
    Node succeeds = format && strlen(format) == length ? IR_TRUE : IR_FALSE;
    /* A string stays anchored, and an integer has no `%`. */
    const char *at = format ? strchr(format, '%') : NULL;
    lua_settop(c->L, top);
    while (at && succeeds != IR_FALSE) {
        if (*++at != '%') {
            succeeds = next < arguments.count
                           ? both(c, succeeds, read_conversion(c, &at, arguments.values[next++]))
                           : IR_FALSE;
        }
        at = *at ? strchr(at + 1, '%') : NULL;
    }
    leave_to_interpreter(c, unless(c, succeeds));
    arguments.values[0] = unknown_text(c);
    return 1;
}
