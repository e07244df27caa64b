/* Spawn specs, from the tables that lua/mote/spawn.lua resolves. */
#pragma once

#include "script/state.h"

/* Replaces the spec's contents. Its memory is the caller's to free, also after an error. */
void spawn_spec_read(lua_State *L, int table, SpawnSpec *spec);
