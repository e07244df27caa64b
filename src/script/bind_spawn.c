/* Spawning, emitters, and the `init` functions of both. */
#include "script/bindings.h"
#include "script/convert.h"
#include "script/handle.h"
#include "script/spawn_spec.h"

static const char EMITTER_TYPE[] = "mote.emitter";
static const char SCRATCH_KEY = 0;

enum { INIT_VALUE = 1, INIT_SALT = 0x696e6974 };

typedef struct {
    Emitter emitter; /* first, so that an Emitter is a LuaEmitter */
    bool has_init;
} LuaEmitter;

typedef struct {
    Group *group;
    size_t first_slot, count;
    uint64_t first_id;
    RandomStream births;
    lua_Integer first_number; /* the i of the first call */
    void *parent;             /* a handle, or NULL */
} Newborn;

/* Each call draws from its particle's own stream. Particles are named by id, since a call may
 * kill or clear. */
static void call_init(lua_State *L, int function, const Newborn *newborn)
{
    Scene *scene = scene_of(L);
    RandomStream *outer = scene->random, random;
    const Store *store = &newborn->group->store;
    int status = LUA_OK;
    for (size_t i = 0; i < newborn->count && status == LUA_OK; i++) {
        size_t slot = store_find(store, newborn->first_id + i, newborn->first_slot + i);
        if (slot != NO_SLOT) {
            lua_pushvalue(L, function);
            handle_push(L, newborn->group, slot);
            lua_pushinteger(L, newborn->first_number + (lua_Integer)i);
            newborn->parent ? lua_pushlightuserdata(L, newborn->parent) : lua_pushnil(L);
            random = birth_stream(newborn->births, i, INIT_SALT);
            scene->random = &random;
            status = script_pcall(L, 3, 0);
            scene->random = outer;
        }
    }
    if (status != LUA_OK) {
        lua_error(L);
    }
}

static int collect_emitter(lua_State *L)
{
    arena_free(&emitter_check(L, 1)->spec.memory);
    return 0;
}

Emitter *emitter_check(lua_State *L, int index)
{
    return luaL_checkudata(L, index, EMITTER_TYPE);
}

static int new_emitter(lua_State *L)
{
    script_new_owned(L, sizeof(LuaEmitter), 1, EMITTER_TYPE, collect_emitter);
    return 1;
}

/* One spec serves every call of spawn; it is not in use while scripts run. */
static SpawnSpec *scratch_spec(lua_State *L)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &SCRATCH_KEY) == LUA_TNIL) {
        new_emitter(L);
        lua_copy(L, -1, -2);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &SCRATCH_KEY);
    }
    SpawnSpec *spec = &emitter_check(L, -1)->spec;
    lua_pop(L, 1);
    return spec;
}

static Vec3 optional_vector(lua_State *L, int index)
{
    if (!lua_istable(L, index)) {
        return vec3(0, 0, 0);
    }
    return vec3(get_element(L, index, 1), get_element(L, index, 2), get_element(L, index, 3));
}

static int spawn_now(lua_State *L)
{
    Group *group = check_group(L, 1);
    check_may_change(L, "spawn");
    SpawnSpec *spec = scratch_spec(L);
    lua_settop(L, 6);
    spawn_spec_read(L, 3, spec);
    spec->origin = optional_vector(L, 4);
    spec->inherited = optional_vector(L, 5);
    Newborn newborn = { group,
                        group->store.count,
                        (size_t)luaL_checkinteger(L, 2),
                        group->world->next_id,
                        group_spawn_stream(group),
                        1,
                        lua_touserdata(L, 6) };
    Error error;
    if (!group_spawn(group, spec, newborn.count, &error)) {
        script_error(L, "spawn: %.900s", error.message);
    }
    if (lua_getfield(L, 3, "init") != LUA_TNIL) {
        call_init(L, lua_gettop(L), &newborn);
    }
    lua_pushlightuserdata(L, handle_make(group, newborn.first_id));
    return 1;
}

static int configure_emitter(lua_State *L)
{
    Emitter *emitter = emitter_check(L, 1);
    emitter->rate = get_number(L, 2, "rate");
    emitter->start = get_number(L, 2, "start");
    emitter->stop = get_number(L, 2, "stop");
    emitter->salt = random_key_of_text(0, get_text(L, 2, "stream"));
    spawn_spec_read(L, 3, &emitter->spec);
    ((LuaEmitter *)emitter)->has_init = lua_getfield(L, 3, "init") != LUA_TNIL;
    lua_setiuservalue(L, 1, INIT_VALUE);
    return 0;
}

typedef struct {
    Group *group;
    const Emitter *emitter;
} InitJob;

static int init_emitted(lua_State *L)
{
    const InitJob *job = lua_touserdata(L, 1);
    const Emitter *emitter = job->emitter;
    Newborn newborn = { job->group,
                        emitter->first_slot,
                        emitter->newborn,
                        store_id(&job->group->store, emitter->first_slot),
                        emitter_stream(emitter, job->group),
                        (lua_Integer)(emitter->born - emitter->newborn) + 1,
                        NULL };
    newborn.births.drawn -= emitter->newborn;
    script_push_owner(L, emitter);
    lua_getiuservalue(L, -1, INIT_VALUE);
    call_init(L, lua_gettop(L), &newborn);
    return 0;
}

bool emitters_run_init(Scene *scene, Error *error)
{
    for (size_t i = 0; i < scene->world->groups.count; i++) {
        Group *group = scene->world->groups.items[i];
        for (size_t k = 0; k < group->emitters.count; k++) {
            InitJob job = { group, group->emitters.items[k] };
            if (job.emitter->newborn > 0 && ((const LuaEmitter *)job.emitter)->has_init) {
                scene->epoch++;
                if (!script_protect(scene, init_emitted, &job, error)) {
                    return false;
                }
            }
        }
    }
    return true;
}

const luaL_Reg SPAWN_BINDINGS[] = {
    { "spawn", spawn_now },
    { "new_emitter", new_emitter },
    { "configure_emitter", configure_emitter },
    { 0 },
};
