#include "script/runtime/lua_rule.h"

#include "base/warning.h"
#include "script/bind/bindings.h"
#include "script/bind/convert.h"
#include "script/compiler/compile.h"
#include "script/runtime/guard.h"
#include "script/runtime/handle.h"

static const char RULE_TYPE[] = "mote.rule";

enum { FUNCTION_VALUE = 1, ANCHORS_VALUE };

typedef struct {
    Rule rule; /* first, so that a Rule is a LuaRule */
    Scene *scene;
    Group *group;
    Compiled compiled;
    uint64_t sampled_epoch;
    size_t field_count; /* of the group when it was compiled */
} LuaRule;

static void discard_compiled(LuaRule *self)
{
    kernel_destroy(self->compiled.kernel);
    ARRAY_FREE(&self->compiled.samples.list);
    ARRAY_FREE(&self->rule.inputs);
    ARRAY_FREE(&self->rule.writes);
    ARRAY_FREE(&self->rule.deposits);
    self->compiled = (Compiled){ 0 };
    ARRAY_FREE(&self->rule.observations);
    self->rule.kernel = self->rule.compiled = NULL;
    self->rule.has_margin = self->rule.has_table = self->rule.may_read_unforeseen = false;
}

static bool may_run_compiled(const LuaRule *self)
{
    return self->rule.is_builtin || rule_is_differentiated(&self->rule) ||
           !self->scene->options.interpret_only;
}

/* A variable that the rule reads may have been given another particle of the same group. */
static void follow_observed(lua_State *L, int anchors, Rule *rule)
{
    for (size_t i = 0; i < rule->observations.count; i++) {
        lua_rawgeti(L, anchors, rule->observations.items[i].holder);
        rule->observations.items[i].id = handle_id(handle_at(L, -1));
        lua_pop(L, 1);
    }
}

static int refresh(lua_State *L)
{
    LuaRule *self = lua_touserdata(L, 1);
    Compiled *compiled = &self->compiled;
    script_push_owner(L, self);
    lua_getiuservalue(L, 2, ANCHORS_VALUE);
    size_t field_count = self->group->store.columns.count;
    if (compiled->kernel && self->field_count == field_count &&
        samples_refresh(L, 3, &compiled->samples, compiled->kernel)) {
        follow_observed(L, 3, &self->rule);
        return 0;
    }
    discard_compiled(self);
    lua_getiuservalue(L, 2, FUNCTION_VALUE);
    compile_function(L, &self->rule, self->group, compiled);
    lua_setiuservalue(L, 2, ANCHORS_VALUE);
    self->field_count = self->group->store.columns.count;
    self->rule.compiled = compiled->refused ? NULL : compiled->kernel;
    self->rule.kernel = may_run_compiled(self) ? self->rule.compiled : NULL;
    return 0;
}

static bool is_running(const Scene *scene, const Rule *rule)
{
    const Cursor *cursor = scene->cursor;
    while (cursor && cursor->rule != rule) {
        cursor = cursor->outer;
    }
    return cursor != NULL;
}

static bool bring_up_to_date(Rule *rule, Error *error)
{
    LuaRule *self = (LuaRule *)rule;
    Scene *scene = self->scene;
    const Compiled *compiled = &self->compiled;
    bool is_current =
        compiled->kernel && self->sampled_epoch == scene->epoch && !compiled->samples.follow_world;
    if (is_current || is_running(scene, rule) ||
        !(may_run_compiled(self) || role_observes(rule->role))) {
        return true;
    }
    self->sampled_epoch = scene->epoch;
    bool was_sampling = scene->sampling;
    scene->sampling = true;
    bool refreshed = script_protect(scene, refresh, self, error);
    scene->sampling = was_sampling;
    return refreshed;
}

static bool prepare(Rule *rule, Error *error)
{
    return bring_up_to_date(rule, error) &&
           (rule->kernel || !rule_is_differentiated(rule) ||
            fail(error, "%s; Mote differentiates %s, so it must compile",
                 ((LuaRule *)rule)->compiled.reason,
                 rule->is_potential ? "a potential" : "an equation"));
}

bool lua_rule_is_self_contained(const Rule *rule)
{
    for (size_t i = 0; i < rule->inputs.count; i++) {
        if (rule->inputs.items[i].source == INPUT_RANDOM_KEY) {
            return false;
        }
    }
    return rule->kernel && !rule_may_read_acceleration(rule) &&
           !((const LuaRule *)rule)->compiled.samples.follow_world;
}

bool lua_rule_push_sampled(lua_State *L, const Rule *rule)
{
    const Samples *samples = &((const LuaRule *)rule)->compiled.samples;
    if (!rule->kernel || !scene_of(L)->world->moving) {
        return false;
    }
    script_push_owner(L, rule);
    lua_getiuservalue(L, -1, ANCHORS_VALUE);
    for (size_t i = 0; i < samples->list.count; i++) {
        const Sample *sample = &samples->list.items[i];
        if (sample->kind == SAMPLE_KEY && sample->found == FOUND_FLOAT) {
            lua_rawgeti(L, -1, sample->holder);
            lua_rawgeti(L, -2, sample->key);
            if (lua_rawequal(L, -2, 1) && lua_rawequal(L, -1, 2)) {
                lua_pushnumber(L, sample->number);
                return true;
            }
            lua_pop(L, 2);
        }
    }
    lua_pop(L, 2);
    return false;
}

typedef struct {
    Cursor cursor;
    LaneMask left;
    double *const *results;
} Run;

static double returned_number(lua_State *L, int index, const Rule *rule, const char *expected)
{
    if (lua_type(L, index) != LUA_TNUMBER) {
        luaL_error(L, "%s: %s: must return %s, got %s", rule->place, role_info(rule->role)->name,
                   expected, luaL_typename(L, index));
    }
    return lua_tonumber(L, index);
}

static void take_state(lua_State *L, int first, const Run *run)
{
    Block *block = run->cursor.call->block;
    int dimensions = block->dimensions;
    if (dimensions == 2 && lua_toboolean(L, first) && !lua_isnil(L, first + 5)) {
        luaL_error(L, "%s: deflector: must return x, y, vx, vy in a 2D scene, got six values",
                   run->cursor.rule->place);
    }
    for (int i = 0; lua_toboolean(L, first) && i < 2 * dimensions; i++) {
        double value = returned_number(L, first + i, run->cursor.rule,
                                       dimensions == 2 ? "x, y, vx, vy or nothing"
                                                       : "x, y, z, vx, vy, vz or nothing");
        block_writable(block, i < dimensions ? position_field(i)
                                             : velocity_field(i - dimensions))[run->cursor.lane] =
            value;
    }
}

static void take_results(lua_State *L, int first, const Run *run)
{
    const Rule *rule = run->cursor.rule;
    size_t lane = run->cursor.lane;
    switch (role_info(rule->role)->returns) {
    case RETURNS_VECTOR:
        for (int axis = 0;
             axis < role_result_count(rule->role, run->cursor.call->block->dimensions); axis++) {
            run->results[axis][lane] =
                lua_isnil(L, first + axis)
                    ? 0
                    : returned_number(L, first + axis, rule, "a number for each axis");
        }
        if (role_result_count(rule->role, run->cursor.call->block->dimensions) == 2 &&
            fabs(lua_tonumber(L, first + 2)) > 0) {
            warn_at(rule->place,
                    "this %s has a z, which a 2D scene drops; remove it, or give the scene space = "
                    "\"3d\"",
                    role_info(rule->role)->name);
        }
        break;
    case RETURNS_STATE:
        take_state(L, first, run);
        __attribute__((fallthrough));
    case RETURNS_TRUTH:
        run->results[0][lane] = double_from_bits(lua_toboolean(L, first) ? UINT64_MAX : 0);
        break;
    case RETURNS_NUMBER:
        run->results[0][lane] = lua_isboolean(L, first)
                                    ? lua_toboolean(L, first)
                                    : returned_number(L, first, rule, "a number");
        break;
    default:
        break;
    }
}

static void push_particles(lua_State *L, Cursor *cursor)
{
    const Block *block = cursor->call->block, *other = cursor->call->other;
    cursor->handle = handle_make(block->group, (uint64_t)block_id(block, cursor->lane));
    handle_push_value(L, cursor->handle);
    if (role_info(cursor->rule->role)->particles == 2) {
        Handle handle = handle_make(other->group, (uint64_t)block_id(other, cursor->lane));
        cursor->other_handle = handle == cursor->handle ? handle | HANDLE_EARLIER : handle;
        handle_push_value(L, cursor->other_handle);
    }
}

/* As the compiler's math.random has it. */
static uint64_t random_key_at(const Cursor *cursor)
{
    uint64_t key = cursor->rule->random_key;
    uint64_t id = (uint64_t)block_value(cursor->call->block, FIELD_ID, cursor->lane);
    if (!role_is_pairwise(cursor->rule->role)) {
        return random_bits(key, id);
    }
    uint64_t other = handle_id(cursor->other_handle);
    double drawn = random_unit(random_bits(key, id < other ? id : other), id < other ? other : id);
    return random_bits(double_bits(drawn), 0);
}

static int interpret_lanes(lua_State *L)
{
    enum { FUNCTION = 3, MOST_RESULTS = 6 };
    Run *run = lua_touserdata(L, 1);
    Cursor *cursor = &run->cursor;
    const Block *block = cursor->call->block;
    const RoleInfo *role = role_info(cursor->rule->role);
    Scene *scene = scene_of(L);
    RandomStream random;
    script_push_owner(L, cursor->rule);
    lua_getiuservalue(L, 2, FUNCTION_VALUE);
    scene->cursor = cursor;
    scene->random = &random;
    for (; run->left; run->left &= run->left - 1) {
        cursor->lane = lowest_lane(run->left);
        if (!store_is_live(&block->group->store, block_slot(block, cursor->lane))) {
            continue;
        }
        lua_pushvalue(L, FUNCTION);
        if (role->particles > 0) {
            push_particles(L, cursor);
        }
        for (int i = 0; i < role->numbers; i++) {
            lua_pushnumber(L, lane_value(cursor->call->numbers[i], cursor->lane));
        }
        random = (RandomStream){ random_key_at(cursor), 0 };
        lua_call(L, role->particles + role->numbers, MOST_RESULTS);
        take_results(L, FUNCTION + 1, run);
        lua_settop(L, FUNCTION);
    }
    scene->random = &scene->own_random;
    return 0;
}

/* After an error the block's other lanes are not tried: each would most likely repeat it. */
static void interpret(Rule *rule, const RuleCall *call, LaneMask lanes, double *const *results)
{
    Scene *scene = ((LuaRule *)rule)->scene;
    Run run = { { .call = call, .rule = rule, .outer = scene->cursor }, lanes, results };
    const Fault *fault = &call->block->worker->fault;
    Error error;
    /* Nor are other blocks after the time limit, which each would use up anew. */
    bool was_stopped = fault->happened && guard_has_stopped();
    if (was_stopped) {
        error = fault->error;
    }
    /* One that an earlier rule has killed lives to the step's end, as it does for compiled rules.
     */
    LaneMask killed = call->block->killed;
    call->block->killed = 0;
    if (was_stopped || !script_protect(scene, interpret_lanes, &run, &error)) {
        block_fail(call->block, run.left, "%s", error.message);
    }
    call->block->killed |= killed;
    scene->epoch++;
}

static int collect(lua_State *L)
{
    discard_compiled(lua_touserdata(L, 1));
    return 0;
}

Rule *lua_rule_check(lua_State *L, int index)
{
    return luaL_checkudata(L, index, RULE_TYPE);
}

static Role check_role(lua_State *L, int index)
{
    const char *name = luaL_checkstring(L, index);
    Role role = 0;
    while (role < ROLE_END && strcmp(role_info(role)->id, name) != 0) {
        role++;
    }
    luaL_argcheck(L, role < ROLE_END, index, "no such role");
    return role;
}

static void read_particle_groups(lua_State *L, int index, Rule *rule)
{
    luaL_checktype(L, index, LUA_TTABLE);
    size_t count = lua_rawlen(L, index);
    luaL_argcheck(L, count >= 1 && count <= RULE_MAX_PARTICLES, index, "too many or too few");
    for (; rule->particle_count < (int)count; lua_pop(L, 1)) {
        lua_rawgeti(L, index, rule->particle_count + 1);
        rule->particle_groups[rule->particle_count++] = check_group(L, -1);
    }
}

static int new_rule(lua_State *L)
{
    static const RuleMethods methods = { .prepare = prepare, .interpret = interpret };
    const ScalarGrid *grid = scalar_grid_test(L, 1);
    Group *group = grid ? grid->host : check_group(L, 1);
    Role role = check_role(L, 3);
    const char *place = luaL_checkstring(L, 4);
    bool is_builtin = lua_toboolean(L, 5), is_potential = lua_toboolean(L, 6);
    LuaRule *self = script_new_owned(L, sizeof *self, 2, RULE_TYPE, collect);
    *self = (LuaRule){ .rule = { .methods = &methods,
                                 .role = role,
                                 .is_builtin = is_builtin,
                                 .is_potential = is_potential,
                                 .loop_seconds = guard_limit() },
                       .scene = scene_of(L),
                       .group = group };
    if (role == ROLE_EQUATION) {
        read_particle_groups(L, 7, &self->rule);
    }
    /* A long path loses its start, not its line. */
    size_t length = strlen(place);
    snprintf(self->rule.place, RULE_PLACE_LENGTH, "%s",
             place + length - size_min(length, RULE_PLACE_LENGTH - 1));
    lua_pushvalue(L, 2);
    lua_setiuservalue(L, -2, FUNCTION_VALUE);
    return 1;
}

static int why_interpreted(lua_State *L)
{
    Rule *rule = lua_rule_check(L, 1);
    const LuaRule *self = (LuaRule *)rule;
    Error error;
    /* In the middle of a step, the kernel or refusal in use stands. */
    if (!self->scene->world->moving || !self->compiled.kernel) {
        self->scene->epoch++;
        if (!prepare(rule, &error)) {
            script_raise(L, &error);
        }
    }
    if (rule->kernel) {
        lua_pushnil(L);
    } else if (self->compiled.kernel && may_run_compiled(self)) {
        lua_pushstring(L, self->compiled.reason);
    } else {
        lua_pushfstring(L, "%s: --no-compile is set", rule->place);
    }
    return 1;
}

static int declare_builtin(lua_State *L)
{
    lua_settop(L, 2);
    compile_declare_builtin(L, luaL_checkstring(L, 1));
    return 0;
}

static int trust_metatable(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    sample_trust_metatable(L);
    return 1;
}

const luaL_Reg RULE_BINDINGS[] = {
    { "new_rule", new_rule },
    { "why_interpreted", why_interpreted },
    { "declare_builtin", declare_builtin },
    { "trust_metatable", trust_metatable },
    { 0 },
};
