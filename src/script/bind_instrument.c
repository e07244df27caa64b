/* Looking at a scene without changing it. */
#include "script/bindings.h"
#include "script/convert.h"
#include "script/lua_rule.h"

static int observe(lua_State *L)
{
    Scene *scene = scene_of(L);
    RandomStream *outer = scene->random;
    bool was_observing = scene->observing;
    scene->random = &scene->observers_random;
    scene->observing = true;
    int status = script_pcall(L, lua_gettop(L) - 1, LUA_MULTRET);
    scene->random = outer;
    scene->observing = was_observing;
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int is_observing(lua_State *L)
{
    lua_pushboolean(L, scene_of(L)->observing);
    return 1;
}

/* As lua/mote/instruments/histogram.lua bins a value: the last bin holds its upper edge. */
static int count_bins(lua_State *L)
{
    Group *group = check_group(L, 1);
    Rule *rule = lua_rule_check(L, 2);
    double low = luaL_checknumber(L, 3), high = luaL_checknumber(L, 4);
    size_t bins = (size_t)luaL_checkinteger(L, 5);
    size_t *counts =
        memset(lua_newuserdatauv(L, bins * sizeof *counts, 0), 0, bins * sizeof *counts);
    const double *values = particles_evaluate(L, group, rule, NULL);
    for (size_t block = 0; block < store_blocks(&group->store); block++) {
        FOR_EACH_LANE (lane, group->store.live[block]) {
            double value = values[block * BLOCK_LANES + lane];
            if (value >= low && value <= high) {
                counts[size_min((size_t)((value - low) / (high - low) * (double)bins), bins - 1)]++;
            }
        }
    }
    lua_createtable(L, (int)bins, 0);
    for (size_t i = 0; i < bins; i++) {
        lua_pushinteger(L, (lua_Integer)counts[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

const luaL_Reg INSTRUMENT_BINDINGS[] = {
    { "observe", observe },
    { "is_observing", is_observing },
    { "count_bins", count_bins },
    { 0 },
};
