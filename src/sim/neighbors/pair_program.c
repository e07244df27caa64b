#include "sim/neighbors/pair_program.h"

#include "sim/world.h"

size_t pair_sum_width(const PairSum *sum)
{
    return sum->kind == SUM_FORCE ? (size_t)sum->own->group->world->dimensions : sum->rule_count;
}

void pair_program_free(PairProgram *program)
{
    if (program) {
        kernel_destroy(program->kernel);
        kernel_destroy(program->conditions.tests[END_A]);
        kernel_destroy(program->conditions.tests[END_B]);
        ARRAY_FREE(&program->signature);
        memory_free(program);
    }
}

typedef struct {
    Ir ir;
    PairProgram *program;
    Node numbers[RULE_MAX_ARGUMENTS];
    Node fields[2][FIELD_END];
    Node in_range, trapped;
} Writing;

static void read_fields(Writing *w, const PairEnd ends[2], int end)
{
    for (size_t i = 0; i < ends[end].varying_count; i++) {
        w->fields[end][ends[end].varying[i]] = ir_input(&w->ir);
    }
    for (size_t field = 0; field < FIELD_END; field++) {
        if (ends[end].values[field].at && !ends[end].values[field].step) {
            w->fields[end][field] = ir_bound(&w->ir, &w->program->shared[end][field]);
        }
    }
}

static IrVec inline_rule(Writing *w, const PairSum *sum, size_t number)
{
    const Rule *rule = sum->rules[number];
    PairConditions *conditions = &w->program->conditions;
    size_t first = 0, end = 0;
    for (size_t i = 0; i < conditions->count; i++) {
        first += conditions->rules[i] < number;
        end += conditions->rules[i] <= number;
    }
    Node inputs[RULE_MAX_INPUTS] = { 0 }, outputs[RULE_MAX_OUTPUTS] = { 0 }, masks[RULE_MASKS];
    for (size_t i = 0; i < rule->inputs.count; i++) {
        RuleInput input = rule->inputs.items[i];
        inputs[i] = input.source == INPUT_NUMBER ? w->numbers[input.index]
                    : input.source == INPUT_RANDOM_KEY
                        ? ir_bound(&w->ir, &rule->random_key)
                        : w->fields[input.source == INPUT_OTHER_FIELD][input.index];
    }
    kernel_inline_knowing(rule->kernel, &w->ir, inputs, w->in_range, outputs, masks,
                          conditions->list + first, end - first);
    w->trapped = ir_or(&w->ir, w->trapped, masks[RULE_TRAPPED]);
    return (IrVec){ { outputs[0], outputs[1], outputs[2] } };
}

/* These round as pair_sum.c's set_terms does. */
static void write_terms(Writing *w, const PairSum *sum, Node *terms)
{
    Ir *ir = &w->ir;
    Node distance = w->numbers[0];
    IrVec apart = { { w->numbers[1], w->numbers[2], w->numbers[3] } };
    for (size_t i = 0; i < sum->rule_count; i++) {
        IrVec value = inline_rule(w, sum, i);
        bool is_vector = sum->rules[i]->role == ROLE_PAIR_VECTOR;
        if (sum->kind >= SUM_ENERGY) {
            terms[i] = value.axis[sum->kind == SUM_ENERGY];
        } else if (sum->kind == SUM_VIRIAL) {
            terms[0] = is_vector ? ir_negative(ir, vec_dot(ir, value, apart))
                                 : ir_mul(ir, value.axis[0], distance);
        } else {
            Node factor = ir_div(ir, value.axis[0], ir_negative(ir, distance));
            memcpy(terms, (is_vector ? value : vec_scale(ir, apart, factor)).axis, sizeof value);
        }
    }
}

static void write_program(PairProgram *program, const PairSum *sum, const PairEnd ends[2])
{
    Writing w = { .program = program };
    Ir *ir = &w.ir;
    ir_init(ir);
    for (int i = 0; i <= sum->own->group->world->dimensions; i++) {
        w.numbers[i] = ir_input(ir);
    }
    read_fields(&w, ends, END_A);
    read_fields(&w, ends, END_B);
    w.in_range = ir_less(ir, w.numbers[0], ir_bound(ir, &program->range));
    if (sum->kind < SUM_ENERGY) {
        w.in_range = ir_and(ir, w.in_range, ir_less(ir, IR_ZERO, w.numbers[0]));
    }
    Node terms[FIELD_STORED_LIMIT];
    write_terms(&w, sum, terms);
    terms[0] = ir_or(ir, terms[0], w.trapped);
    for (size_t i = 0; i < pair_sum_width(sum); i++) {
        terms[i] = ir_and(ir, w.in_range, terms[i]);
    }
    kernel_destroy(program->kernel);
    MapSpec spec = { .outputs = terms, .output_count = pair_sum_width(sum), .is_cached = true };
    program->kernel = kernel_create(ir, &spec, 1);
    kernel_compile_in_place(program->kernel);
}

static void list_conditions(PairConditions *conditions, const Rule *rule, size_t number, int end)
{
    bool given[RULE_MAX_INPUTS];
    for (size_t i = 0; i < rule->inputs.count; i++) {
        given[i] = rule->inputs.items[i].source == (end == END_A ? INPUT_FIELD : INPUT_OTHER_FIELD);
    }
    size_t count = kernel_find_conditions(rule->kernel, given, conditions->list + conditions->count,
                                          MOST_CONDITIONS - conditions->count);
    memset(conditions->rules + conditions->count, (int)number, count);
    memset(conditions->ends + conditions->count, end, count);
    conditions->count += count;
}

static void write_tests(PairProgram *program, const PairSum *sum, const PairEnd ends[2])
{
    PairConditions *conditions = &program->conditions;
    kernel_destroy(conditions->tests[END_A]);
    kernel_destroy(conditions->tests[END_B]);
    *conditions = (PairConditions){ 0 };
    for (size_t i = 0; i < 2 * sum->rule_count; i++) {
        list_conditions(conditions, sum->rules[i / 2], i / 2, (int)(i % 2));
    }
    for (int end = 0; end < 2; end++) {
        if (!memchr(conditions->ends, end, conditions->count)) {
            continue;
        }
        Writing w = { .program = program };
        ir_init(&w.ir);
        read_fields(&w, ends, end);
        for (size_t i = 0; i < sum->rule_count; i++) {
            inline_rule(&w, sum, i);
        }
        Node masks[MOST_CONDITIONS];
        for (size_t i = 0; i < conditions->count; i++) {
            masks[i] = conditions->ends[i] == end ? conditions->list[i].copy : IR_FALSE;
        }
        conditions->tests[end] =
            kernel_create(&w.ir, &(MapSpec){ .masks = masks, .mask_count = conditions->count }, 1);
    }
}

/* What a test that cannot run would have said is not known. */
static void test_end(PairConditions *conditions, const Bodies *bodies, const PairEnd ends[2],
                     int end)
{
    Kernel *test = conditions->tests[end];
    Arena *arena = &bodies->group->world->workers->arena;
    kernel_refresh(test);
    kernel_compile_hot(test);
    for (size_t first = 0; first < bodies->slots; first += BLOCK_LANES) {
        size_t count = size_min(bodies->slots - first, BLOCK_LANES);
        Lanes inputs[FIELD_END];
        for (size_t i = 0; i < ends[end].varying_count; i++) {
            inputs[i] = lanes_varying(ends[end].values[ends[end].varying[i]].at + first);
        }
        LaneMask masks[MOST_CONDITIONS],
            live = bodies->live.items[first / BLOCK_LANES] & first_lanes(count);
        ArenaMark mark = arena_mark(arena);
        bool has_run = kernel_run(test, 0,
                                  &(KernelRun){ round_up(count, LANE_GROUP), live, INFINITY, inputs,
                                                NULL, masks, arena, arena }) <= RAN_VM;
        arena_release(arena, mark);
        for (size_t i = 0; i < conditions->count; i++) {
            if (conditions->ends[i] == end) {
                conditions->has_been[i][false] |= !has_run || (live & ~masks[i]);
                conditions->has_been[i][true] |= !has_run || (live & masks[i]);
            }
        }
    }
}

/* Gives whether all is as the map has it. One that has had both values is never known again, so the
 * map is written anew only a few times. */
static bool test_conditions(PairConditions *conditions, const PairSum *sum, const PairEnd ends[2])
{
    bool holds = true, is_due[2] = { false, false };
    for (size_t i = 0; i < conditions->count; i++) {
        is_due[conditions->ends[i]] |=
            !(conditions->has_been[i][false] && conditions->has_been[i][true]);
    }
    for (int end = 0; end < 2; end++) {
        if (is_due[end]) {
            test_end(conditions, end == END_A ? sum->own : sum->other, ends, end);
        }
    }
    for (size_t i = 0; i < conditions->count; i++) {
        bool is_known = conditions->has_been[i][false] != conditions->has_been[i][true];
        holds &= conditions->list[i].is_known == is_known;
        conditions->list[i].is_known = is_known;
        conditions->list[i].value = conditions->has_been[i][true];
    }
    return holds;
}

/* Sets one word of the signature, and gives whether it was so already. */
static bool sign(PairProgram *program, size_t *index, uint64_t word)
{
    bool is_new = *index == program->signature.count;
    if (is_new) {
        ARRAY_ADD(&program->signature, word);
    }
    bool holds = !is_new && program->signature.items[*index] == word;
    program->signature.items[(*index)++] = word;
    return holds;
}

const Kernel *pair_program_ready(const PairSum *sum, const PairEnd ends[2])
{
    PairProgram *program = *sum->program ? *sum->program : memory_new(1, sizeof *program);
    *sum->program = program;
    program->range = sum->range;
    size_t length = 0;
    bool holds = sign(program, &length, sum->kind);
    holds &= sign(program, &length, sum->rule_count);
    for (size_t i = 0; i < sum->rule_count; i++) {
        holds &= sign(program, &length, *kernel_serial(sum->rules[i]->kernel));
    }
    for (int end = 0; end < 2; end++) {
        for (size_t field = 0; field < FIELD_END; field++) {
            Lanes values = ends[end].values[field];
            if (values.at) {
                holds &= sign(program, &length, values.step);
                program->shared[end][field] = values.at[0];
            }
        }
    }
    if (!holds) {
        write_tests(program, sum, ends);
    }
    if (!test_conditions(&program->conditions, sum, ends) || !holds) {
        write_program(program, sum, ends);
    }
    kernel_refresh(program->kernel);
    return program->kernel;
}
