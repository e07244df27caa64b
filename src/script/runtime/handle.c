#include "script/runtime/handle.h"

#include "base/warning.h"
#include "script/bind/convert.h"
#include "script/compiler/sample.h"
#include "script/runtime/firing.h"
#include "script/runtime/lua_rule.h"
#include "sim/contact/unwrap.h"
#include "sim/step/observe.h"
#include "sim/step/staged.h"
#include "sim/store/derived.h"

static const char NAMES_KEY = 0;

/* Where a living particle's fields are: in a lane of the block that a rule is running over, or
 * else in a slot of the store. */
typedef struct {
    Group *group;
    Block *block;
    size_t index;
} Particle;

static bool in_lane(Particle *particle, Block *block, size_t lane)
{
    *particle = (Particle){ block->group, block, lane };
    return !((block->killed >> lane) & 1) &&
           store_is_live(&block->group->store, block_slot(block, lane));
}

static bool locate(Scene *scene, Handle handle, Particle *particle)
{
    for (const Cursor *cursor = scene->cursor; cursor; cursor = cursor->outer) {
        if (handle == cursor->handle || handle == cursor->other_handle) {
            return in_lane(particle,
                           handle == cursor->handle ? cursor->call->block : cursor->call->other,
                           cursor->lane);
        }
    }
    uint64_t id = handle_id(handle);
    uint32_t *guess = &scene->slot_guesses[id % SLOT_GUESSES];
    Group *group = scene->world->groups.items[handle_group(handle)];
    *particle = (Particle){ group, NULL, store_find(&group->store, id, *guess) };
    *guess = (uint32_t)particle->index;
    return particle->index != NO_SLOT;
}

static _Noreturn void raise_dead(lua_State *L, Handle handle)
{
    script_error(L, "particle %llu is dead", (unsigned long long)handle_id(handle));
}

static Particle check_living(lua_State *L, int index)
{
    if (!lua_islightuserdata(L, index)) {
        script_error(L, "expected a particle, got %s", luaL_typename(L, index));
    }
    Particle particle;
    if (!locate(scene_of(L), handle_at(L, index), &particle)) {
        raise_dead(L, handle_at(L, index));
    }
    return particle;
}

static size_t slot_of(const Particle *particle)
{
    return particle->block ? block_slot(particle->block, particle->index) : particle->index;
}

size_t handle_check(lua_State *L, int index, Group **group)
{
    Particle particle = check_living(L, index);
    *group = particle.group;
    return slot_of(&particle);
}

void handle_push(lua_State *L, const Group *group, size_t slot)
{
    if (slot == NO_SLOT) {
        lua_pushnil(L);
        return;
    }
    uint64_t id = store_id(&group->store, slot);
    scene_of(L)->slot_guesses[id % SLOT_GUESSES] = (uint32_t)slot;
    handle_push_value(L, handle_make(group, id));
}

static int find_key(lua_State *L, int names, int index, const Group *group)
{
    lua_pushvalue(L, index);
    int key = lua_rawget(L, names) == LUA_TNUMBER ? (int)lua_tointeger(L, -1) : KEY_UNKNOWN;
    lua_pop(L, 1);
    if (key == KEY_UNKNOWN && lua_type(L, index) == LUA_TSTRING) {
        Field own = store_find_field(&group->store, lua_tostring(L, index));
        own = own == FIELD_END ? unwrap_find_field(group, lua_tostring(L, index)) : own;
        return own == FIELD_END ? KEY_UNKNOWN : (int)own;
    }
    return key;
}

int handle_find_key(lua_State *L, int index, const Group *group)
{
    index = lua_absindex(L, index);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &NAMES_KEY);
    int key = find_key(L, lua_gettop(L), index, group);
    lua_pop(L, 1);
    return key;
}

void handle_push_group(lua_State *L, const Group *group)
{
    script_push_entry(L, "group_at");
    lua_pushinteger(L, (lua_Integer)group->index + 1);
    lua_call(L, 1, 1);
}

/* Leaves the error's message on the stack if it gives 0. */
static int parse_color(lua_State *L, int index, double channels[4])
{
    index = lua_absindex(L, index);
    script_push_entry(L, "parse_color");
    lua_pushvalue(L, index);
    if (lua_pcall(L, 1, 1, 0) != LUA_OK) {
        return 0;
    }
    int count = (int)lua_rawlen(L, -1);
    for (int i = 0; i < count; i++) {
        channels[i] = get_element(L, -1, i + 1);
    }
    return count;
}

int handle_parse_color(lua_State *L, int index, double channels[4])
{
    int count = parse_color(L, index, channels);
    lua_pop(L, 1);
    return count;
}

static int raise_unknown(lua_State *L, const Group *group)
{
    script_push_entry(L, "reject_field");
    lua_pushinteger(L, (lua_Integer)group->index + 1);
    lua_pushvalue(L, 2);
    lua_call(L, 2, 0);
    return 0;
}

static void prepare_acceleration(lua_State *L, Group *group)
{
    Scene *scene = scene_of(L);
    for (const Cursor *cursor = scene->cursor; cursor; cursor = cursor->outer) {
        if (!role_reads_acceleration(cursor->rule->role)) {
            script_error(L, "a %s cannot read an acceleration, which depends on it",
                         role_info(cursor->rule->role)->name);
        }
    }
    Error error;
    if (!scene->world->moving) {
        scene->epoch++;
        if (!scene_sync(scene, &error) || !group_prepare_motion(group, &error) ||
            !touch_measure(group, &error)) {
            script_raise(L, &error);
        }
    }
}

static double read_derived(lua_State *L, const Particle *particle, Field field)
{
    World *world = particle->group->world;
    if (field_is_acceleration(field)) {
        prepare_acceleration(L, particle->group);
    }
    Block gathered;
    if (!particle->block) {
        block_gather(&gathered, particle->group, &particle->index, 1, &world->workers[0]);
        gathered.may_interpret = true;
    }
    Fault earlier;
    world_take_fault(world, &earlier);
    double value = particle->block ? derived_value(particle->block, field, particle->index)
                                   : derived_value(&gathered, field, 0);
    Error error;
    if (!world_restore_fault(world, &earlier, &error)) {
        script_raise(L, &error);
    }
    return value;
}

static double read_field(lua_State *L, const Particle *particle, Field field)
{
    if (field >= FIELD_STORED_LIMIT) {
        return read_derived(L, particle, field);
    }
    return particle->block ? block_value(particle->block, field, particle->index)
                           : store_get(&particle->group->store, field, particle->index);
}

static void push_color(lua_State *L, const Particle *particle)
{
    unsigned packed = 0;
    for (Field field = FIELD_RED; field <= FIELD_BLUE; field++) {
        packed = packed << 8 | (unsigned)lround(255 * clamp(read_field(L, particle, field), 0, 1));
    }
    char text[sizeof "#ffffffff"];
    snprintf(text, sizeof text, "#%06x", packed);
    lua_pushstring(L, text);
}

static int kill(lua_State *L)
{
    if (!lua_islightuserdata(L, 1)) {
        script_error(L, "kill: write p:kill(), with a colon");
    }
    Particle particle = check_living(L, 1);
    check_may_change(L, "kill");
    if (particle.block) {
        particle.block->killed |= lane_bit(particle.index);
    } else {
        firings_kill(L, particle.group, particle.index);
    }
    return 0;
}

static KnownName *known_name(Scene *scene, const void *name)
{
    return &scene->known_names[(uintptr_t)name * RANDOM_STRIDE >> 32 & (KNOWN_NAMES - 1)];
}

/* The commonest read by far: a plain number of the particle that a rule is running for. */
static bool push_own_number(lua_State *L, Scene *scene, Handle handle)
{
    const Cursor *cursor = scene->cursor;
    if (!cursor || handle != cursor->handle) {
        return false;
    }
    const void *name = lua_topointer(L, 2);
    const KnownName *known = known_name(scene, name);
    const Block *block = cursor->call->block;
    if (!name || known->name != name || block->killed ||
        !store_is_live(block->store, block_slot(block, cursor->lane))) {
        return false;
    }
    lua_pushnumber(L, block_value(block, known->field, cursor->lane));
    return true;
}

/* What only a trapped lane reads was not kept for it. */
static void check_instant(const Cursor *cursor, const Particle *particle, int key)
{
    const Group *source = particle->group;
    size_t slot = particle->index;
    if (!observe_is_ahead(source, slot) || cursor->call->block->progress.is_resumed) {
        return;
    }
    bool is_kept = role_observes(cursor->rule->role) && source->step.is_observed &&
                   group_kept_block(source, slot);
    bool has_changed = key <= FIELD_VZ || key == FIELD_SPEED
                           ? !is_kept && store_get(&source->store, FIELD_PINNED, slot) == 0
                           : source->update && key >= FIELD_FIRST_OWN && key < FIELD_STORED_LIMIT;
    if (has_changed) {
        warn_at(cursor->rule->place,
                "this function reads a particle in a part that is not compiled, so it may see it a "
                "step ahead; read it outside that part, without joined text or __index");
    }
}

/* Another particle, as a force or a condition sees it in mid-step. */
static bool push_observed(lua_State *L, const Cursor *cursor, const Particle *particle, int key)
{
    const Block *reader = cursor->call->block;
    if (reader->phase == NO_PHASE || !role_observes(cursor->rule->role) || key >= FIELD_END ||
        !field_is_observed((Field)key)) {
        return false;
    }
    staged_catch_up(particle->group, reader->phase);
    check_instant(cursor, particle, key);
    Observation observation = { particle->group, .slot = particle->index, .field = (Field)key };
    lua_pushnumber(L, observe_field(&observation, reader->group, reader->phase,
                                    lane_value(reader->time, cursor->lane)));
    return true;
}

static int get(lua_State *L)
{
    Scene *scene = scene_of(L);
    Handle handle = handle_at(L, 1);
    if (push_own_number(L, scene, handle)) {
        return 1;
    }
    Particle particle;
    bool alive = locate(scene, handle, &particle);
    int key = find_key(L, lua_upvalueindex(1), 2, particle.group);
    if (scene->cursor && !particle.block &&
        ((alive && push_observed(L, scene->cursor, &particle, key)) ||
         lua_rule_push_sampled(L, scene->cursor->rule))) {
        return 1;
    }
    if (!alive && key != KEY_ALIVE) {
        raise_dead(L, handle);
    }
    if (scene->cursor && !particle.block && alive) {
        check_instant(scene->cursor, &particle, key);
    }
    if (key <= FIELD_VZ || key == FIELD_SPEED) {
        settle_newborn(L, particle.group);
    }
    switch (key) {
    case KEY_UNKNOWN:
        return raise_unknown(L, particle.group);
    case KEY_ALIVE:
    case FIELD_PINNED:
        lua_pushboolean(L, key == KEY_ALIVE ? alive : read_field(L, &particle, FIELD_PINNED) > 0);
        break;
    case KEY_COLOR:
        push_color(L, &particle);
        break;
    case KEY_GROUP:
        handle_push_group(L, particle.group);
        break;
    case KEY_KILL:
        lua_pushcfunction(L, kill);
        break;
    case FIELD_ID:
        lua_pushinteger(L, (lua_Integer)handle_id(handle));
        break;
    default:
        if (key < FIELD_PINNED) {
            *known_name(scene, lua_topointer(L, 2)) =
                (KnownName){ lua_topointer(L, 2), (Field)key };
        }
        lua_pushnumber(L, read_field(L, &particle, (Field)key));
    }
    return 1;
}

static void write_field(lua_State *L, const Particle *particle, Field field, double value)
{
    if (particle->block) {
        check_memory(L, store_spread(&particle->group->store, field) != NULL);
        block_writable(particle->block, field)[particle->index] = value;
    } else {
        if (scene_of(L)->interrupting && field >= FIELD_VX && field <= FIELD_VZ) {
            firings_check_push(scene_of(L), particle->group, particle->index);
        }
        check_memory(L, group_poke(particle->group, particle->index, field, value));
    }
}

static double check_value(lua_State *L, const Particle *particle, Field field)
{
    bool is_flat = field_is_depth(field) && particle->group->world->dimensions == 2;
    double value = field == FIELD_PINNED ? lua_toboolean(L, 3) : lua_tonumber(L, 3);
    int type = lua_type(L, 3);
    if (type == (field == FIELD_PINNED ? LUA_TBOOLEAN : LUA_TNUMBER) &&
        (is_flat ? value == 0 : field_accepts(field, value))) {
        return value;
    }
    double time = particle->block ? lane_value(particle->block->time, particle->index)
                                  : world_time(particle->group->world);
    const char *given = type != LUA_TNUMBER         ? luaL_typename(L, 3)
                        : isnan(lua_tonumber(L, 3)) ? "NaN"
                                                    : luaL_tolstring(L, 3, NULL);
    script_error(L, "%s must be %s, got %s (particle %llu at t = %.9g)", lua_tostring(L, 2),
                 is_flat ? "0 in a 2D scene" : field_info(field)->allowed, given,
                 (unsigned long long)handle_id(handle_at(L, 1)), time);
}

static int set(lua_State *L)
{
    Particle particle = check_living(L, 1);
    int key = find_key(L, lua_upvalueindex(1), 2, particle.group);
    if (key == KEY_UNKNOWN) {
        return raise_unknown(L, particle.group);
    }
    if (key != KEY_COLOR && (key >= FIELD_END || !field_info((Field)key)->writable)) {
        script_error(L, "%s is read-only", lua_tostring(L, 2));
    }
    check_may_change(L, lua_tostring(L, 2));
    if (key == KEY_COLOR) {
        double channels[4];
        int count = parse_color(L, 3, channels);
        for (int i = 0; i < count; i++) {
            write_field(L, &particle, (Field)(FIELD_RED + i), channels[i]);
        }
        return count > 0 ? 0 : lua_error(L);
    }
    double value = check_value(L, &particle, (Field)key);
    if (!field_is_depth((Field)key) || particle.group->world->dimensions == 3) {
        write_field(L, &particle, (Field)key, value);
    }
    return 0;
}

static int describe(lua_State *L)
{
    Handle handle = handle_at(L, 1);
    Particle particle;
    bool alive = locate(scene_of(L), handle, &particle);
    lua_pushfstring(L, "%sparticle %I of %s", alive ? "" : "dead ", (lua_Integer)handle_id(handle),
                    particle.group->name);
    return 1;
}

void handle_open(lua_State *L)
{
    static const char *const others[] = { "color", "alive", "group", "kill" };
    static const luaL_Reg methods[] = {
        { "__index", get }, { "__newindex", set }, { "__tostring", describe }, { 0 }
    };
    lua_pushlightuserdata(L, NULL);
    lua_newtable(L);
    lua_newtable(L);
    for (int key = 0; key < KEY_UNKNOWN; key++) {
        const char *name = key < FIELD_END ? field_info((Field)key)->name : others[key - FIELD_END];
        if (name) {
            lua_pushinteger(L, key);
            lua_setfield(L, -2, name);
        }
    }
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &NAMES_KEY);
    luaL_setfuncs(L, methods, 1);
    lua_pushliteral(L, "particle");
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__name");
    lua_setfield(L, -2, "__metatable");
    sample_trust_metatable(L);
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
}
