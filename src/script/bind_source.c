/* The user's source: loading it, and finding places in it. */
#include "script/bindings.h"
#include "script/convert.h"

#include <errno.h>
#include <sys/stat.h>

static int load_file(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    struct stat status;
    int problem = stat(path, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
    if (problem) {
        lua_pushnil(L);
        lua_pushfstring(L, "%s: cannot be read: %s", path, strerror(problem));
        lua_pushboolean(L, true);
        return 3;
    }
    if (luaL_loadfilex(L, path, "t") != LUA_OK) {
        lua_pushnil(L);
        lua_insert(L, -2);
        return 2;
    }
    lua_pushvalue(L, 2);
    lua_setupvalue(L, -2, 1);
    return 1;
}

static int place(lua_State *L)
{
    script_push_place(L);
    return 1;
}

static int forward(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

/* A tail call to a Lua function erases the caller's line; one to a C function does not. */
static int export_function(lua_State *L)
{
    lua_settop(L, 1);
    lua_pushcclosure(L, forward, 1);
    return 1;
}

const luaL_Reg SOURCE_BINDINGS[] = {
    { "load_file", load_file },
    { "place", place },
    { "export", export_function },
    { 0 },
};
