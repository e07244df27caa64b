/* Calls the function with its role's arguments, and turns what it returns into outputs. */
#include "kernel/ir/margin.h"
#include "script/compiler/compiler.h"
#include "sim/gradient.h"
#include "sim/step/observe.h"

#include <lauxlib.h>

enum {
    STACK_NEEDED = 16,
    /* What a function that keeps being refused may cost for each step, in instructions. */
    EFFORT_PER_STEP = 2000,
};

typedef struct {
    Compiler compiler;
    Node outputs[RULE_MAX_OUTPUTS], masks[RULE_MASKS];
    size_t output_count;
} Job;

static void push(Compiler *c, Value value)
{
    path_resize(c, c->path->stack.count + 1, value);
}

static void call_with_arguments(Compiler *c)
{
    const RoleInfo *role = role_info(c->rule->role);
    cell_new(c, value_float(IR_ZERO), NULL);
    cell_new(c, value_boolean(IR_FALSE), NULL);
    c->metatable_key = object_new(c, OBJECT_BUILTIN, LUA_TNONE);
    c->path = path_new(c);
    lua_pushvalue(c->L, STACK_FUNCTION);
    push(c, value_object(object_intern(c)));
    for (int i = 0; i < role->particles + c->rule->particle_count; i++) {
        Object *subject = object_new(c, OBJECT_SUBJECT, LUA_TLIGHTUSERDATA);
        subject->subject = c->rule->particle_count ? (InputSource)(INPUT_PARTICLE + i)
                           : i == 0                ? INPUT_FIELD
                                                   : INPUT_OTHER_FIELD;
        push(c, value_object(subject));
    }
    for (int i = 0; i < role->numbers; i++) {
        push(c, value_float(input(c, INPUT_NUMBER, i)));
    }
    call(c, 0);
}

/* An output may not be an input itself: the block would then refer to memory that changes. */
static void add_output(Job *job, Node node)
{
    Compiler *c = &job->compiler;
    bool is_input = c->ir.nodes.items[node].kind == NODE_INPUT;
    job->outputs[job->output_count++] = is_input ? op1(c, OP_COPY, node) : node;
}

static Node returned_number(Compiler *c, Value value, Node needed)
{
    trap(c, both(c, needed, unless(c, value.is_number)), "returns something that is not a number");
    return value.number;
}

static void add_margin(Job *job, Node truth)
{
    Compiler *c = &job->compiler;
    bool varies[RULE_MAX_INPUTS];
    for (size_t i = 0; i < c->rule->inputs.count; i++) {
        RuleInput each = c->rule->inputs.items[i];
        bool moves = field_is_observed((Field)each.index) || each.index >= FIELD_STORED_LIMIT;
        varies[i] = each.source == INPUT_OBSERVED || (each.source == INPUT_FIELD && moves) ||
                    (each.source == INPUT_NUMBER && each.index == 0);
    }
    Node margin = ir_margin(&c->ir, truth, varies);
    c->rule->has_margin = margin != IR_ZERO;
    add_output(job, margin);
}

static void take_results(Job *job)
{
    Compiler *c = &job->compiler;
    int dimensions = c->group->world->dimensions;
    int result_count = role_result_count(c->rule->role, dimensions);
    path_resize(c, 6, value_nil());
    const Value *results = c->path->stack.items;
    switch (role_info(c->rule->role)->returns) {
    case RETURNS_VECTOR:
        for (int axis = 0; axis < result_count; axis++) {
            Node given = unless(c, results[axis].is_nil);
            add_output(job, both(c, given, returned_number(c, results[axis], given)));
        }
        break;
    case RETURNS_STATE:
        if (result_count > 0) {
            add_output(job, value_truth(c, results[0]));
        }
        if (dimensions == 2) {
            trap(c, both(c, value_truth(c, results[0]), unless(c, results[5].is_nil)),
                 "returns six values in a 2D scene");
        }
        for (int i = 0; i < 2 * dimensions; i++) {
            Field field = i < dimensions ? position_field(i) : velocity_field(i - dimensions);
            Node given = value_truth(c, results[0]), number = returned_number(c, results[i], given);
            subject_write(c, field, choose(c, given, number, input(c, INPUT_FIELD, (int)field)));
        }
        break;
    case RETURNS_TRUTH:
        add_output(job, value_truth(c, results[0]));
        add_margin(job, job->outputs[0]);
        break;
    case RETURNS_NUMBER: {
        Node number =
            returned_number(c, results[0], either(c, results[0].is_nil, results[0].is_object));
        add_output(job, choose(c, results[0].is_number, number,
                               both(c, results[0].is_true, constant(c, 1))));
        break;
    }
    default:
        break;
    }
}

static void take_derivatives(Job *job)
{
    Compiler *c = &job->compiler;
    path_resize(c, 1, value_nil());
    Node value = returned_number(c, c->path->stack.items[0], IR_TRUE), outputs[GRADIENT_OUTPUTS];
    size_t count = (c->rule->is_potential ? derive_force : derive_gradient)(c, value, outputs);
    for (size_t i = 0; i < count; i++) {
        add_output(job, outputs[i]);
    }
}

static void take_writes(Job *job)
{
    Compiler *c = &job->compiler;
    for (Field field = 0; field < FIELD_STORED_LIMIT; field++) {
        size_t cell = c->field_cells[field];
        if (cell && cell_get(c, cell).number != input(c, INPUT_FIELD, (int)field)) {
            add_output(job, cell_get(c, cell).number);
            need_memory(c, ARRAY_PUSH(&c->rule->writes, field));
        }
    }
}

static int translate(lua_State *L)
{
    Job *job = lua_touserdata(L, -1);
    Compiler *c = &job->compiler;
    luaL_checkstack(L, STACK_NEEDED, NULL);
    call_with_arguments(c);
    job->output_count = 0;
    if (c->path) {
        if (rule_is_differentiated(c->rule)) {
            take_derivatives(job);
        } else {
            take_results(job);
            write_deposits(c);
            take_writes(job);
            job->masks[RULE_KILLED] = cell_get(c, CELL_KILLED).is_true;
        }
        job->masks[RULE_TRAPPED] = c->trap;
        c->rule->may_trap = c->trap != IR_FALSE;
    }
    if (!c->path || c->path->mask == IR_FALSE || c->path->is_doomed || c->trap == IR_TRUE) {
        memcpy(c->result->reason, c->last_trap, REASON_LENGTH);
        c->result->refused = true;
    }
    return 0;
}

/* The stack ends as `translate` wants it to begin. False, with the error above, if it raises. */
static bool attempt(Job *job, bool may_roll)
{
    Compiler *c = &job->compiler;
    c->may_roll = may_roll;
    c->frame = NULL;
    c->cells.count = c->rule->writes.count = c->deposit_count = c->rule->deposits.count = 0;
    c->rolling = 0;
    memset(c->field_cells, 0, sizeof c->field_cells);
    c->trap = IR_FALSE;
    c->narrowed = IR_TRUE;
    c->chain_length = 0;
    c->last_trap[0] = '\0';
    c->is_exhausted = c->result->refused = false;
    lua_pushcfunction(c->L, translate);
    for (int i = 0; i < STACK_FUNCTION; i++) {
        lua_pushvalue(c->L, -STACK_FUNCTION - 1);
    }
    lua_pushlightuserdata(c->L, job);
    if (lua_pcall(c->L, STACK_FUNCTION + 1, 0, 0) != LUA_OK) {
        if (!c->result->refused) {
            return false;
        }
        lua_pop(c->L, 1);
    }
    if (c->result->refused) {
        ir_forget_loops(&c->ir, (IrMark){ 0 });
    }
    return true;
}

/* Some code compiles only while a loop's counter is known, such as filling a new table. Both
 * attempts share their samples, as the outcome rests on both. */
static bool attempt_both_ways(Job *job)
{
    Compiler *c = &job->compiler;
    if (!attempt(job, true)) {
        return false;
    }
    if (!c->result->refused || !c->has_rolled) {
        return true;
    }
    char first_reason[REASON_LENGTH];
    memcpy(first_reason, c->result->reason, REASON_LENGTH);
    bool done = attempt(job, false);
    if (c->is_exhausted) {
        memcpy(c->result->reason, first_reason, REASON_LENGTH);
    }
    return done;
}

void compile_function(lua_State *L, Rule *rule, const Group *group, Compiled *compiled)
{
    int function = lua_gettop(L);
    luaL_checkstack(L, STACK_NEEDED, NULL);
    lua_newtable(L);
    lua_newtable(L);
    lua_newtable(L);
    lua_pushvalue(L, function);

    Job job = { .compiler = { .L = L, .rule = rule, .group = group, .result = compiled } };
    Compiler *c = &job.compiler;
    ir_init(&c->ir);
    bool failed = !attempt_both_ways(&job);
    if (!failed) {
        MapSpec spec = { .outputs = job.outputs,
                         .output_count = job.output_count,
                         .masks = job.masks,
                         .mask_count = RULE_MASKS };
        compiled->kernel = kernel_create(&c->ir, compiled->refused ? &(MapSpec){ 0 } : &spec, 1);
    }
    if (compiled->refused) {
        compiled->samples.rest_start = group->world->steps;
        compiled->samples.rest_steps = (uint64_t)(c->instructions / EFFORT_PER_STEP);
    }
    paths_free(c);
    ARRAY_FREE(&c->cells);
    ARRAY_FREE(&c->input_nodes);
    arena_free(&c->arena);
    ir_free(&c->ir);
    if (failed) {
        lua_error(L);
    }
    lua_copy(L, function + STACK_ANCHORS, function);
    lua_settop(L, function);
}
