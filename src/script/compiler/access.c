/* Indexing. Both the table and the key may differ from lane to lane. */
#include "script/compiler/compiler.h"
#include "script/runtime/handle.h"

static const char NOT_A_TABLE[] = "indexes something that is not a table";

Value get_where(Compiler *c, Node lanes, Value holder, Value key, Value otherwise)
{
    Width width;
    Value value = narrow(c, lanes, &width)
                      ? value_select(c, lanes, get_entry(c, holder, key), otherwise)
                      : otherwise;
    widen(c, width);
    return value;
}

Object *fixed_key(Compiler *c, Value key)
{
    need_known_text(c, key);
    if (key.is_object == IR_TRUE && key.objects->count == 1) {
        object_fix(c, key.objects->items[0]);
        return key.objects->items[0];
    }
    if (key.is_number == IR_TRUE && ir_rate(&c->ir, key.number) != RATE_LANE) {
        double number = ir_value(&c->ir, ir_pin(&c->ir, key.number));
        if (isnan(number)) {
            refuse(c, "uses NaN as a key");
        }
        lua_pushnumber(c->L, number);
        return object_intern(c);
    }
    return NULL;
}

Entry *table_find(const Object *table, const Object *key)
{
    Entry *entry = table->entries;
    while (entry && entry->key != key) {
        entry = entry->next;
    }
    return entry;
}

Object *table_new(Compiler *c)
{
    Object *table = object_new(c, OBJECT_TABLE, LUA_TTABLE);
    table->metatable = table_cell(c, table, c->metatable_key);
    c->cells.items[table->metatable].initial = (Value){ .is_unset = true };
    return table;
}

size_t table_cell(Compiler *c, Object *table, Object *key)
{
    Entry *entry = table_find(table, key);
    if (!entry) {
        entry = allocate(c, 1, sizeof *entry);
        *entry = (Entry){ key, cell_new(c, value_nil(), table), table->entries };
        table->entries = entry;
    }
    return entry->cell;
}

Value get_raw(Compiler *c, Value holder, Object *key)
{
    const ObjectSet *set = holder.objects;
    if (value_has_type(c, holder, LUA_TTABLE) == IR_FALSE) {
        return value_nil();
    }
    Value value = { .is_unset = true };
    if (set_is_real(set)) {
        value = look_up_key(c, key == c->metatable_key ? SAMPLE_METATABLE : SAMPLE_RAW_KEY, holder,
                            key);
    } else if (set->count == 1) {
        const Entry *entry = table_find(set->items[0], key);
        value = entry ? cell_get(c, entry->cell) : value_nil();
    } else {
        for (size_t i = 0; i < set->count; i++) {
            value = value_select(c, value_is_member(c, holder, i),
                                 get_raw(c, value_object(set->items[i]), key), value);
        }
    }
    return value.is_unset ? value_nil() : value_select(c, holder.is_object, value, value_nil());
}

static Value get_made_by_number(Compiler *c, const Object *table, Node number)
{
    Value value = value_nil();
    for (const Entry *entry = table->entries; entry; entry = entry->next) {
        if (entry->key->type == LUA_TNUMBER) {
            lua_rawgeti(c->L, STACK_ANCHORS, entry->key->anchor);
            Node matches = op2(c, OP_EQUAL, number, constant(c, lua_tonumber(c->L, -1)));
            lua_pop(c->L, 1);
            value = value_select(c, matches, cell_get(c, entry->cell), value);
        }
    }
    return value;
}

/* A handle from outside may be the very particle that the rule runs for. That one is seen as it
 * stands, not as at the step's start. */
static Value get_real(Compiler *c, Value holder, Object *key, Value given)
{
    const ObjectSet *set = holder.objects;
    Sample sample = { .kind = SAMPLE_KEY, .holder = set->items[0]->anchor, .key = key->anchor };
    Value value;
    if (set->count == 1 && set->items[0]->type == LUA_TTABLE && !try_sample(c, sample, &value)) {
        return index_through(c, value_object(set->items[0]), given, get_raw(c, holder, key));
    }
    value = look_up_key(c, SAMPLE_KEY, holder, key);
    for (size_t i = 0; i < set->count && c->path->mask != IR_FALSE; i++) {
        if (set->items[i]->handle && handle_group(set->items[i]->handle) == c->group->index) {
            Object *subject = object_new(c, OBJECT_SUBJECT, LUA_TLIGHTUSERDATA);
            Node is_subject =
                op2(c, OP_EQUAL, value_identity(c, holder), input(c, INPUT_FIELD, FIELD_ID));
            return get_where(c, is_subject, value_object(subject), value_object(key), value);
        }
    }
    return value;
}

static Value get_by_fixed_key(Compiler *c, Value holder, Object *key, Value given)
{
    Object *object = holder.objects->items[0];
    if (key->kind != OBJECT_REAL) {
        refuse(c, "uses the particle or a new table as a key");
    }
    switch (object->kind) {
    case OBJECT_REAL:
        return get_real(c, holder, key, given);
    case OBJECT_SUBJECT:
        return subject_get(c, object->subject, key);
    case OBJECT_TABLE:
        return index_through(c, value_object(object), given, get_raw(c, value_object(object), key));
    default:
        trap(c, IR_TRUE, NOT_A_TABLE);
        return value_nil();
    }
}

static Value get_by_mixed_key(Compiler *c, Value holder, Value key)
{
    trap_to_go_on(c, unless(c, either(c, key.is_number, key.is_object)),
                  "uses nil or a boolean as a key");
    Value number = value_float(key.number);
    number.is_integer = key.is_integer;
    Value value = get_where(c, key.is_number, holder, number, (Value){ .is_unset = true });
    for (size_t i = 0; key.objects && i < key.objects->count; i++) {
        value = get_where(c, value_is_member(c, key, i), holder,
                          value_object(key.objects->items[i]), value);
    }
    return value.is_unset ? value_nil() : value;
}

Value get_entry(Compiler *c, Value holder, Value key)
{
    trap(c, unless(c, holder.is_object), NOT_A_TABLE);
    const ObjectSet *set = holder.objects;
    if (!set || c->path->mask == IR_FALSE) {
        return value_nil();
    }
    if (set->count > 1 && !set_is_real(set)) {
        Value value = { .is_unset = true };
        for (size_t i = 0; i < set->count; i++) {
            value = get_where(c, value_is_member(c, holder, i), value_object(set->items[i]), key,
                              value);
        }
        return value.is_unset ? value_nil() : value;
    }
    Object *fixed = fixed_key(c, key);
    if (fixed) {
        return get_by_fixed_key(c, holder, fixed, key);
    }
    if (key.is_number != IR_TRUE) {
        return get_by_mixed_key(c, holder, key);
    }
    if (set->items[0]->kind == OBJECT_REAL) {
        return look_up_number(c, holder, key);
    }
    trap(c, set->items[0]->kind == OBJECT_TABLE ? IR_FALSE : IR_TRUE, NOT_A_TABLE);
    return index_through(c, holder, key, get_made_by_number(c, set->items[0], key.number));
}

/* The key of a write, or NULL if no lane is left. Refuses writes that have side effects. */
static Object *check_write(Compiler *c, Value holder, Value key)
{
    trap(c, unless(c, holder.is_object), NOT_A_TABLE);
    if (!holder.objects || c->path->mask == IR_FALSE) {
        return NULL;
    }
    const ObjectSet *set = holder.objects;
    for (size_t i = 0; i < set->count; i++) {
        const Object *object = set->items[i];
        if (object->kind == OBJECT_REAL || (object->kind == OBJECT_SUBJECT && set->count > 1)) {
            refuse(c, "writes to %s",
                   object->type == LUA_TLIGHTUSERDATA ? "another particle" : "a table or a global");
        }
        if (object->is_copy) {
            refuse(c, "changes a new table that a long loop keeps in two places");
        }
    }
    Object *fixed = fixed_key(c, key);
    if (!fixed || (fixed->kind != OBJECT_REAL && fixed != c->metatable_key)) {
        refuse(c, "writes under a key that differs between particles");
    }
    return fixed;
}

static void write_made(Compiler *c, Value holder, Object *key, Value value)
{
    trap(c, unless(c, value_has_type(c, holder, LUA_TTABLE)), NOT_A_TABLE);
    const ObjectSet *set = holder.objects;
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i]->kind == OBJECT_TABLE) {
            size_t cell = table_cell(c, set->items[i], key);
            Node is_meant = set->count == 1 ? IR_TRUE : value_is_member(c, holder, i);
            cell_set(c, cell, value_select(c, is_meant, value, cell_get(c, cell)));
        }
    }
}

void set_raw(Compiler *c, Value holder, Value key, Value value)
{
    Object *fixed = check_write(c, holder, key);
    if (fixed) {
        write_made(c, holder, fixed, value);
    }
}

/* Whether a table from outside has this entry already. Many constructors say `self.__index = self`.
 */
static bool changes_nothing(Compiler *c, Value holder, Value key, Value value)
{
    if (value.is_object != IR_TRUE || holder.is_object != IR_TRUE || !set_is_real(holder.objects)) {
        return false;
    }
    Object *fixed = fixed_key(c, key);
    return fixed && fixed->kind == OBJECT_REAL &&
           value_equal(c, get_raw(c, holder, fixed), value) == IR_TRUE;
}

void set_entry(Compiler *c, Value holder, Value key, Value value)
{
    if (changes_nothing(c, holder, key, value)) {
        return;
    }
    Object *fixed = check_write(c, holder, key);
    if (!fixed) {
        return;
    }
    if (holder.objects->items[0]->kind == OBJECT_SUBJECT) {
        subject_set(c, holder.objects->items[0]->subject, fixed, value);
        return;
    }
    Value handler = metamethod(c, holder, "__newindex");
    Node is_handled = handler.is_nil == IR_TRUE
                          ? IR_FALSE
                          : both(c, unless(c, handler.is_nil), get_raw(c, holder, fixed).is_nil);
    if (is_handled == IR_FALSE) {
        write_made(c, holder, fixed, value);
        return;
    }
    if (is_handled != IR_TRUE || value_has_type(c, handler, LUA_TFUNCTION) != IR_TRUE) {
        refuse(c, "writes through a __newindex that is not a function for all particles");
    }
    call_where(c, IR_TRUE, handler, (Value[]){ holder, key, value }, 3, value_nil());
}

/* Only of a list without holes, whose length has one meaning. */
static Value length_of_made(Compiler *c, Object *table)
{
    lua_Integer numbered = 0;
    for (const Entry *entry = table->entries; entry; entry = entry->next) {
        numbered += entry->key->type == LUA_TNUMBER && cell_get(c, entry->cell).is_nil != IR_TRUE;
    }
    for (lua_Integer i = 1; i <= numbered; i++) {
        if (get_raw(c, value_object(table), fixed_key(c, value_whole(c, i))).is_nil != IR_FALSE) {
            refuse(c, "takes the length of a new table that may have holes");
        }
    }
    return value_whole(c, numbered);
}

static Value length_of(Compiler *c, Object *object)
{
    Value table = value_object(object), length;
    if (object->kind == OBJECT_REAL &&
        try_sample(c, (Sample){ .kind = SAMPLE_LENGTH, .holder = object->anchor }, &length)) {
        return length;
    }
    if (object->type != LUA_TTABLE) {
        refuse(c, "takes the length of something that has none");
    }
    Value method = metamethod(c, table, "__len");
    length = object->kind == OBJECT_TABLE && method.is_nil != IR_FALSE ? length_of_made(c, object)
                                                                       : value_nil();
    return call_where(c, unless(c, method.is_nil), method, (Value[]){ table, table }, 2, length);
}

Value get_length(Compiler *c, Value holder)
{
    trap(c, unless(c, holder.is_object), "takes the length of something that has none");
    need_known_text(c, holder);
    if (holder.objects && holder.objects->count == 1) {
        return length_of(c, holder.objects->items[0]);
    }
    Value length = { .is_unset = true };
    for (size_t i = 0; holder.objects && i < holder.objects->count; i++) {
        Node lanes = value_is_member(c, holder, i);
        Width width;
        if (narrow(c, lanes, &width)) {
            length = value_select(c, lanes, length_of(c, holder.objects->items[i]), length);
        }
        widen(c, width);
    }
    return length.is_unset ? value_nil() : length;
}
