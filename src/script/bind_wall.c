/* Built-in deflectors. */
#include "script/bindings.h"
#include "script/convert.h"

static const char WALL_TYPE[] = "mote.wall";

Wall *wall_check(lua_State *L, int index)
{
    return luaL_checkudata(L, index, WALL_TYPE);
}

static int new_wall(lua_State *L)
{
    script_new_owned(L, sizeof(Wall), 0, WALL_TYPE, NULL);
    return 1;
}

static int configure_wall(lua_State *L)
{
    static const char *const shapes[] = { "plane", "box", NULL };
    static const char *const keeps[] = { "inside", "outside", NULL };
    Wall *wall = wall_check(L, 1);
    wall->shape = (WallShape)luaL_checkoption(L, 2, NULL, shapes);
    wall->keep = (Keep)get_option(L, 3, "keep", keeps);
    wall->point = get_vec3(L, 3, "point");
    wall->normal = get_vec3(L, 3, "normal");
    wall->min = get_vec3(L, 3, "min");
    wall->max = get_vec3(L, 3, "max");
    wall->bounce = get_number(L, 3, "bounce");
    wall->friction = get_number(L, 3, "friction");
    wall->visible = get_boolean(L, 3, "visible");
    wall->touches_centers = get_boolean(L, 3, "touches_centers");
    return 0;
}

static int wall_impulse(lua_State *L)
{
    lua_pushnumber(L, wall_check(L, 1)->impulse);
    return 1;
}

const luaL_Reg WALL_BINDINGS[] = {
    { "new_wall", new_wall },
    { "configure_wall", configure_wall },
    { "wall_impulse", wall_impulse },
    { 0 },
};
