/* What the particles of a group do to each other. */
#include "script/bindings.h"
#include "script/convert.h"

static int configure_pairs(lua_State *L)
{
    Pairs *pairs = &check_group(L, 1)->pairs;
    pairs->signal = (Field)get_number(L, 2, "signal");
    pairs->is_graph = pairs->signal != 0;
    return 0;
}

const luaL_Reg PAIR_BINDINGS[] = {
    { "configure_pairs", configure_pairs },
    { 0 },
};
