/* The options of particles that touch, and their merging. */
#include "base/elementary.h"
#include "script/bind/bindings.h"
#include "script/bind/convert.h"
#include "script/runtime/handle.h"
#include "sim/neighbors/period.h"

static int configure_touch(lua_State *L)
{
    enum { GROUP = 1, CONFIG, LIST };
    Group *group = check_group(L, GROUP);
    Touching *touch = &group->touch;
    lua_settop(L, CONFIG);
    touch->collides = get_boolean(L, CONFIG, "collides");
    touch->bounce = get_number(L, CONFIG, "bounce");
    touch->friction = get_number(L, CONFIG, "friction");
    touch->inertia = get_number(L, CONFIG, "inertia");
    touch->rolling_friction = get_number(L, CONFIG, "rolling_friction");
    touch->spin_x = (Field)get_number(L, CONFIG, "spin_x");
    touch->spin_y = (Field)get_number(L, CONFIG, "spin_y");
    touch->with.count = 0;
    Error error;
    bool has_room = !(touch->collides || touch->inertia > 0) || touch_add_columns(group, &error);
    for (size_t i = 0, count = push_list(L, CONFIG, "with"); i < count; i++) {
        lua_rawgeti(L, LIST, (lua_Integer)i + 1);
        Group *other = check_group(L, -1);
        ARRAY_ADD(&touch->with, other);
        has_room = has_room && touch_add_columns(other, &error);
        lua_pop(L, 1);
    }
    if (!has_room) {
        script_raise(L, &error);
    }
    return 0;
}

typedef struct {
    Group *group;
    size_t slot;
} Merged;

static Merged check_merged(lua_State *L, int index)
{
    Merged particle;
    particle.slot = handle_check(L, index, &particle.group);
    return particle;
}

static LaneMask *doomed_of(Merged particle)
{
    return &particle.group->store.doomed[particle.slot / BLOCK_LANES];
}

static int is_doomed(lua_State *L)
{
    Merged particle = check_merged(L, 1);
    lua_pushboolean(L, (*doomed_of(particle) & lane_bit(particle.slot % BLOCK_LANES)) != 0);
    return 1;
}

static double read(Merged particle, Field field)
{
    return store_get(&particle.group->store, field, particle.slot);
}

static void write(lua_State *L, Merged particle, Field field, double value)
{
    if (!field_accepts(field, value)) {
        script_error(L, "action.merge: the %s would not be finite", field_info(field)->name);
    }
    check_memory(L, group_poke(particle.group, particle.slot, field, value));
}

/* The second dies when the step ends. The third argument says that the first must not move. */
static int merge(lua_State *L)
{
    Merged kept = check_merged(L, 1), lost = check_merged(L, 2);
    int dimensions = kept.group->world->dimensions;
    double mass = read(kept, FIELD_MASS) + read(lost, FIELD_MASS),
           share = read(lost, FIELD_MASS) / mass;
    Period period = period_of(kept.group);
    Vec3 apart = period_between(&period, group_vector(kept.group, FIELD_X, kept.slot),
                                group_vector(lost.group, FIELD_X, lost.slot));
    bool is_fixed = lua_toboolean(L, 3);
    for (int axis = 0; axis < dimensions && !is_fixed; axis++) {
        Field x = position_field(axis), v = velocity_field(axis);
        write(L, kept, x, read(kept, x) + share * apart.axis[axis]);
        write(L, kept, v, read(kept, v) + share * (read(lost, v) - read(kept, v)));
    }
    double scale = read(kept, FIELD_SCALE), own = read(kept, FIELD_RADIUS);
    double other = scale > 0 ? read(lost, FIELD_RADIUS) * read(lost, FIELD_SCALE) / scale : 0;
    write(L, kept, FIELD_RADIUS,
          dimensions == 3 ? elementary_cbrt(own * own * own + other * other * other)
                          : sqrt(own * own + other * other));
    write(L, kept, FIELD_MASS, mass);
    *doomed_of(lost) |= lane_bit(lost.slot % BLOCK_LANES);
    return 0;
}

const luaL_Reg TOUCH_BINDINGS[] = {
    { "configure_touch", configure_touch },
    { "is_doomed", is_doomed },
    { "merge", merge },
    { 0 },
};
