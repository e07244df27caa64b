/* The links of a group. */
#include "script/bind/bindings.h"
#include "script/bind/convert.h"
#include "script/runtime/handle.h"
#include "sim/neighbors/period.h"

enum { GROUP = 1, FROM, TO, LENGTH };

typedef struct {
    Group *group;
    size_t slots[2];
    uint64_t from, to;
} Ends;

static Ends check_ends(lua_State *L, const char *method)
{
    Ends ends = { .group = check_group(L, GROUP) };
    for (int i = 0; i < 2; i++) {
        if (!lua_islightuserdata(L, FROM + i)) {
            script_error(L, "%s: expected two particles, got %s", method,
                         luaL_typename(L, FROM + i));
        }
        Group *owner;
        ends.slots[i] = handle_check(L, FROM + i, &owner);
        if (owner != ends.group) {
            script_error(L, "%s: particle %llu is in the group \"%s\", not in \"%s\"", method,
                         (unsigned long long)store_id(&owner->store, ends.slots[i]), owner->name,
                         ends.group->name);
        }
    }
    ends.from = store_id(&ends.group->store, ends.slots[0]);
    ends.to = store_id(&ends.group->store, ends.slots[1]);
    return ends;
}

/* To a point's nearest image, in the particle's periodic box. */
static double distance_from(Group *group, size_t slot, Vec3 point)
{
    Period period = period_of(group);
    return vec3_length(period_between(&period, group_vector(group, FIELD_X, slot), point));
}

static int distance_to(lua_State *L)
{
    Group *group;
    size_t slot = handle_check(L, 1, &group);
    Vec3 point = vec3(luaL_checknumber(L, 2), luaL_checknumber(L, 3), luaL_checknumber(L, 4));
    lua_pushnumber(L, distance_from(group, slot, point));
    return 1;
}

static int connect(lua_State *L)
{
    Ends ends = check_ends(L, "connect");
    check_may_change(L, "connect");
    if (ends.from == ends.to) {
        script_error(L, "connect: a particle cannot be linked to itself");
    }
    Vec3 other = group_vector(ends.group, FIELD_X, ends.slots[1]);
    double length =
        luaL_opt(L, luaL_checknumber, LENGTH, distance_from(ends.group, ends.slots[0], other));
    check_memory(L, links_add(&ends.group->links, ends.from, ends.to, length));
    return 0;
}

static int disconnect(lua_State *L)
{
    Ends ends = check_ends(L, "disconnect");
    check_may_change(L, "disconnect");
    links_remove(&ends.group->links, ends.from, ends.to);
    return 0;
}

static int connected(lua_State *L)
{
    Ends ends = check_ends(L, "connected");
    lua_pushboolean(L, links_find(&ends.group->links, ends.from, ends.to) != NULL);
    return 1;
}

/* The links as they were when a loop over them began. */
typedef struct {
    Group *group;
    size_t next, count;
    Link links[];
} Tour;

static int next_link(lua_State *L)
{
    Tour *tour = lua_touserdata(L, lua_upvalueindex(1));
    const Group *group = tour->group;
    while (tour->next < tour->count) {
        const Link *earlier = &tour->links[tour->next++];
        const Link *link = links_find(&group->links, earlier->from, earlier->to);
        size_t from, to;
        if (link && links_ends(link, &group->store, &from, &to)) {
            handle_push(L, group, from);
            handle_push(L, group, to);
            lua_pushnumber(L, link->length);
            return 3;
        }
    }
    return 0;
}

static int each_link(lua_State *L)
{
    Group *group = check_group(L, GROUP);
    links_settle(&group->links, &group->store);
    size_t count = group->links.list.count;
    Tour *tour = lua_newuserdatauv(L, sizeof *tour + count * sizeof(Link), 0);
    *tour = (Tour){ .group = group, .count = count };
    for (size_t i = 0; i < count; i++) {
        tour->links[i] = group->links.list.items[i];
    }
    lua_pushcclosure(L, next_link, 1);
    return 1;
}

const luaL_Reg LINK_BINDINGS[] = {
    { "distance_to", distance_to }, { "connect", connect },     { "disconnect", disconnect },
    { "connected", connected },     { "each_link", each_link }, { 0 },
};
