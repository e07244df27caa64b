/* Finding, counting, reducing and changing the particles of a group. */
#include "script/bind/bindings.h"
#include "script/bind/convert.h"
#include "script/runtime/handle.h"
#include "script/runtime/lua_rule.h"
#include "sim/evaluate.h"

enum { GROUP = 1 };

static int fields(lua_State *L)
{
    lua_newtable(L);
    for (Field field = 0; field < FIELD_END; field++) {
        const FieldInfo *info = field_info(field);
        if (info->name) {
            lua_createtable(L, 0, 6);
            lua_pushinteger(L, field);
            lua_setfield(L, -2, "index");
            lua_pushboolean(L, info->writable);
            lua_setfield(L, -2, "writable");
            lua_pushstring(L, info->allowed);
            lua_setfield(L, -2, "allowed");
            set_number(L, "initial", info->initial);
            set_number(L, "least", info->least);
            set_number(L, "most", info->most);
            lua_setfield(L, -2, info->name);
        }
    }
    return 1;
}

static int count(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)check_group(L, GROUP)->store.living);
    return 1;
}

static int clear(lua_State *L)
{
    const Scene *scene = scene_of(L);
    Store *store = &check_group(L, GROUP)->store;
    check_may_change(L, "clear");
    store_kill_all(store);
    if (!scene->stepping) {
        store_compact(store, scene->world->pool);
    }
    return 0;
}

static int find(lua_State *L)
{
    const Group *group = check_group(L, GROUP);
    handle_push(L, group, store_find(&group->store, (uint64_t)luaL_checkinteger(L, 2), 0));
    return 1;
}

static int nearest(lua_State *L)
{
    Group *group = check_group(L, GROUP);
    handle_push(L, group, group_nearest(group, to_vec3(L, 2)));
    return 1;
}

static int particle_id(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)handle_id(handle_at(L, 1)));
    return 1;
}

/* Goes by id, so kills and compaction cannot make it skip or repeat. */
typedef struct {
    const Group *group;
    uint64_t last_id, end_id;
    size_t last_slot;
} Iterator;

static int next_particle(lua_State *L)
{
    Iterator *at = lua_touserdata(L, lua_upvalueindex(1));
    const Store *store = &at->group->store;
    bool unmoved = at->last_slot < store->count && store_id(store, at->last_slot) == at->last_id;
    size_t slot = store_next_living(store, unmoved ? at->last_slot + 1
                                                   : store_lower_bound(store, at->last_id + 1));
    if (slot == NO_SLOT || store_id(store, slot) >= at->end_id) {
        return 0;
    }
    at->last_slot = slot;
    at->last_id = store_id(store, slot);
    handle_push(L, at->group, slot);
    return 1;
}

static int iterate(lua_State *L)
{
    const Group *group = check_group(L, GROUP);
    Iterator *at = lua_newuserdatauv(L, sizeof *at, 0);
    *at = (Iterator){ group, 0, group->world->next_id, 0 };
    lua_pushcclosure(L, next_particle, 1);
    return 1;
}

static int free_values(lua_State *L)
{
    double **values = lua_touserdata(L, 1);
    memory_free(*values);
    *values = NULL;
    return 0;
}

double **push_values(lua_State *L)
{
    double **values = lua_newuserdatauv(L, sizeof *values, 0);
    *values = NULL;
    if (luaL_newmetatable(L, "mote.values")) {
        lua_pushcfunction(L, free_values);
        lua_setfield(L, -2, "__close");
    }
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    return values;
}

const double *particles_evaluate(lua_State *L, Group *group, Rule *rule, const double *only)
{
    settle_newborn(L, group);
    double **values = push_values(L);
    Error error;
    scene_of(L)->epoch++;
    *values = evaluate_group(group, rule, only, &error);
    if (!*values) {
        script_raise(L, &error);
    }
    return *values;
}

static int reduce(lua_State *L)
{
    Group *group = check_group(L, GROUP);
    Totals totals;
    Error error;
    settle_newborn(L, group);
    scene_of(L)->epoch++;
    if (!evaluate_totals(group, lua_rule_check(L, 2), &totals, &error)) {
        script_raise(L, &error);
    }
    lua_pushnumber(L, totals.sum);
    lua_pushnumber(L, totals.least);
    lua_pushnumber(L, totals.most);
    return 3;
}

static int select_particles(lua_State *L)
{
    Group *group = check_group(L, GROUP);
    const double *holds = particles_evaluate(L, group, lua_rule_check(L, 2), NULL);
    lua_newtable(L);
    lua_Integer found = 0;
    for (size_t slot = 0; slot < group->store.count; slot++) {
        if (holds[slot] != 0) {
            handle_push(L, group, slot);
            lua_rawseti(L, -2, ++found);
        }
    }
    return 1;
}

typedef struct {
    Field field;
    const double *values; /* NULL for one value */
    double value;
} Assignment;

static bool is_chosen(const Group *group, const double *only, size_t slot)
{
    return only ? only[slot] != 0 : store_is_live(&group->store, slot);
}

static Assignment read_assignment(lua_State *L, Group *group, const double *only)
{
    int entry = lua_gettop(L);
    Assignment assignment = { (Field)get_number(L, entry, "field"), NULL,
                              get_number(L, entry, "value") };
    if (lua_getfield(L, entry, "rule") == LUA_TNIL) {
        return assignment;
    }
    assignment.values = particles_evaluate(L, group, lua_rule_check(L, -1), only);
    const FieldInfo info = *field_info(assignment.field);
    for (size_t slot = 0; slot < group->store.count; slot++) {
        if (!field_info_accepts(&info, assignment.values[slot]) && is_chosen(group, only, slot)) {
            script_error(L, "set: %s must be %s, got %g for particle %.0f",
                         get_text(L, entry, "name"), info.allowed, assignment.values[slot],
                         store_get(&group->store, FIELD_ID, slot));
        }
    }
    return assignment;
}

/* All values are computed and checked before any is written. */
static int assign(lua_State *L)
{
    Group *group = check_group(L, GROUP);
    check_may_change(L, "set");
    lua_settop(L, 3);
    const double *only =
        lua_isnil(L, 3) ? NULL : particles_evaluate(L, group, lua_rule_check(L, 3), NULL);
    Assignment assignments[FIELD_STORED_LIMIT];
    size_t total = size_min(lua_rawlen(L, 2), COUNT_OF(assignments));
    for (size_t i = 0; i < total; i++) {
        luaL_checkstack(L, LUA_MINSTACK, NULL);
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        assignments[i] = read_assignment(L, group, only);
    }
    for (const Assignment *each = assignments; each < assignments + total; each++) {
        if (!only && !each->values && !group->world->moving) {
            check_memory(
                L, store_fill(&group->store, each->field, 0, group->store.count, each->value));
            continue;
        }
        if (!only && !group->world->moving && group->store.columns.items[each->field].values) {
            store_assign(&group->store, each->field, each->values);
            continue;
        }
        for (size_t slot = 0; slot < group->store.count; slot++) {
            if (is_chosen(group, only, slot)) {
                check_memory(L, group_poke(group, slot, each->field,
                                           each->values ? each->values[slot] : each->value));
            }
        }
    }
    return 0;
}

const luaL_Reg PARTICLE_BINDINGS[] = {
    { "fields", fields },
    { "count", count },
    { "clear", clear },
    { "find", find },
    { "nearest", nearest },
    { "particle_id", particle_id },
    { "each", iterate },
    { "reduce", reduce },
    { "select", select_particles },
    { "assign", assign },
    { 0 },
};
