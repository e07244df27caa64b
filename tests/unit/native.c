/* Random IR gives the same bits in native code as in the VM, on each target. */
/* also: MOTE_ISA=avx2 */
#include "unit.h"

#include "base/random.h"
#include "kernel/ir/expand.h"
#include "kernel/kernel.h"
#include "kernel/native/plan.h"

enum { INPUTS = 10, OUTPUTS = 5, MASKS = 2, MOST_VALUES = 1000, ENTRIES = 9, SEEDS = 600 };

typedef struct {
    Ir ir;
    RandomStream random;
    Node numbers[MOST_VALUES], masks[MOST_VALUES];
    size_t number_count, mask_count;
    Node table;
    size_t reach; /* how far back operands are picked: far means many living values, and spills */
} Writer;

static size_t below(Writer *w, size_t count)
{
    return (size_t)(random_next(&w->random) * (double)count);
}

static Node number(Writer *w)
{
    return w->numbers[w->number_count - 1 - below(w, size_min(w->number_count, w->reach))];
}

static Node mask(Writer *w)
{
    return w->masks[w->mask_count - 1 - below(w, size_min(w->mask_count, 4))];
}

/* Mostly of a usual size, so that the results are not all NaN. */
static void add_number(Writer *w, Node node)
{
    Node limit = ir_constant(&w->ir, 50),
         is_usual = ir_less(&w->ir, ir_op1(&w->ir, OP_ABS, node), limit);
    w->numbers[w->number_count++] = ir_select(&w->ir, is_usual, node, w->numbers[below(w, INPUTS)]);
}

static void write_values(Writer *w, size_t count, int depth);

/* What it computes is of no use outside, where it may have been skipped. */
static void write_branch(Writer *w, int depth)
{
    Node rare = ir_less(&w->ir, ir_constant(&w->ir, (double)below(w, 9)), number(w));
    size_t numbers = w->number_count, masks = w->mask_count;
    Node otherwise = number(w);
    write_values(w, 1 + below(w, 8), depth + 1);
    Node first = number(w), second = number(w);
    w->number_count = numbers, w->mask_count = masks;
    add_number(w, ir_select_rare(&w->ir, rare, first, otherwise));
    add_number(w, ir_select_rare(&w->ir, rare, second, otherwise));
}

static void write_loop(Writer *w, int depth)
{
    Ir *ir = &w->ir;
    Node entered = below(w, 2) ? mask(w) : IR_TRUE, four = ir_constant(ir, 4),
         otherwise = number(w);
    Node rounds = below(w, 2) ? ir_op2(ir, OP_MIN, four, number(w)) : four;
    size_t numbers = w->number_count, masks = w->mask_count, count = 1 + below(w, 3);
    Node counter = ir_variable(ir, IR_ZERO), variables[3] = { 0 };
    for (size_t i = 0; i < count; i++) {
        variables[i] = ir_variable(ir, w->numbers[below(w, numbers)]);
        w->numbers[w->number_count++] = variables[i];
    }
    IrMark start = ir_mark(ir);
    add_number(w, ir_op3(ir, OP_GATHER, counter, w->table, ir_constant(ir, ENTRIES - 1)));
    write_values(w, 1 + below(w, 10), depth + 1);
    Node goes_on = ir_and(ir, entered, ir_less(ir, counter, rounds)), last = number(w);
    ir_carry(ir, counter, ir_add(ir, counter, ir_constant(ir, 1)));
    for (size_t i = 0; i < count; i++) {
        ir_carry(ir, variables[i], number(w));
    }
    ir_repeat(ir, start, entered, goes_on);
    w->number_count = numbers, w->mask_count = masks;
    add_number(w, ir_select(ir, entered, ir_add(ir, variables[0], last), otherwise));
}

static void write_value(Writer *w)
{
    static const Op NUMBERS[] = { OP_ADD,   OP_SUB,  OP_MUL, OP_ADD, OP_SUB, OP_MUL,
                                  OP_DIV,   OP_NEG,  OP_ABS, OP_MIN, OP_MAX, OP_SQRT,
                                  OP_FLOOR, OP_CEIL, OP_MOD, OP_SIN };
    static const Op TESTS[] = { OP_LESS, OP_LESS_EQUAL, OP_EQUAL },
                    LOGIC[] = { OP_AND, OP_OR, OP_XOR };
    Ir *ir = &w->ir;
    Node a = number(w), b = number(w), m = mask(w), n = mask(w);
    Op op = NUMBERS[below(w, COUNT_OF(NUMBERS))];
    switch (below(w, 16)) {
    case 0:
        w->masks[w->mask_count++] = ir_op2(ir, TESTS[below(w, 3)], a, b);
        break;
    case 1:
        w->masks[w->mask_count++] = ir_op2(ir, LOGIC[below(w, 3)], ir_not(ir, m), n);
        break;
    case 2:
        w->masks[w->mask_count++] =
            ir_op2(ir, OP_BEYOND, ir_div(ir, a, ir_op1(ir, OP_FLOOR, b)), b);
        break;
    case 3:
        add_number(w, ir_select(ir, m, a, b));
        break;
    case 4:
        add_number(w, ir_op3(ir, OP_GATHER, a, w->table, ir_constant(ir, ENTRIES - 1)));
        break;
    case 5:
        add_number(w, ir_op1(ir, OP_TO_EXPONENT, ir_op1(ir, OP_FROM_EXPONENT, a)));
        break;
    default:
        b = op_operand_count(op) > 1 ? b : IR_ZERO;
        add_number(w, (below(w, 4) ? ir_op3 : ir_expanded_op)(ir, op, a, b, IR_ZERO));
    }
}

static void write_values(Writer *w, size_t count, int depth)
{
    for (size_t i = 0; i < count; i++) {
        size_t choice = depth < 2 ? below(w, 14) : 2;
        if (choice < 2) {
            (choice == 0 ? write_branch : write_loop)(w, depth);
        } else {
            write_value(w);
        }
    }
}

static Kernel *random_kernel(uint64_t seed)
{
    Writer w = { .random = { seed, 0 }, .reach = seed % 3 ? 12 : 100 };
    ir_init(&w.ir);
    for (; w.number_count < INPUTS; w.number_count++) {
        w.numbers[w.number_count] = ir_input(&w.ir);
    }
    w.numbers[w.number_count++] = ir_uniform(&w.ir, 0.3);
    w.masks[w.mask_count++] = ir_less(&w.ir, w.numbers[0], w.numbers[1]);
    w.table = ir_table(&w.ir, ENTRIES);
    for (size_t i = 0; i < ENTRIES; i++) {
        ir_table_entries(&w.ir, w.table)[i] = random_next(&w.random);
    }
    write_values(&w, 10 + below(&w, 150), 0);
    Node outputs[OUTPUTS] = { 0 }, masks[MASKS] = { mask(&w), mask(&w) };
    for (size_t i = INPUTS; i < w.number_count; i++) {
        outputs[i % OUTPUTS] =
            ir_add(&w.ir, outputs[i % OUTPUTS], w.numbers[w.number_count - 1 - i + INPUTS]);
    }
    return kernel_create(
        &w.ir,
        &(MapSpec){
            .outputs = outputs, .output_count = OUTPUTS, .masks = masks, .mask_count = MASKS },
        1);
}

/* The same map, as the step has it: copied into another IR. */
static Kernel *inlined(const Kernel *kernel)
{
    Ir ir;
    ir_init(&ir);
    Node inputs[INPUTS], outputs[OUTPUTS], masks[MASKS];
    for (size_t i = 0; i < INPUTS; i++) {
        inputs[i] = ir_input(&ir);
    }
    kernel_inline(kernel, &ir, inputs, IR_TRUE, outputs, masks);
    return kernel_create(
        &ir,
        &(MapSpec){
            .outputs = outputs, .output_count = OUTPUTS, .masks = masks, .mask_count = MASKS },
        1);
}

typedef struct {
    Lanes outputs[OUTPUTS];
    LaneMask masks[MASKS];
} Results;

static void expect_same(const Results *got, const Results *want, LaneMask live, uint64_t seed)
{
    for (size_t i = 0; i < OUTPUTS; i++) {
        FOR_EACH_LANE (lane, live) {
            double a = lane_value(got->outputs[i], lane), b = lane_value(want->outputs[i], lane);
            if (double_bits(a) != double_bits(b)) {
                fail_msg("seed %d, output %zu, lane %zu: %a, not %a", (int)seed, i, lane, a, b);
            }
        }
    }
    assert_memory_equal(got->masks, want->masks, sizeof got->masks);
}

static void expect_same_in_place(const Kernel *kernel, double values[INPUTS][BLOCK_LANES],
                                 const KernelRun *run, const Results *want, uint64_t seed)
{
    Kernel *copy = inlined(kernel);
    assert_true(kernel_compile_in_place(copy));
    Results got;
    double *columns[INPUTS + OUTPUTS + 1];
    for (size_t i = 0; i < INPUTS + OUTPUTS; i++) {
        columns[i] = values[i % INPUTS];
        got.outputs[i % OUTPUTS] = lanes_varying(values[i % OUTPUTS]);
    }
    void *scratch = arena_take(run->scratch, kernel_in_place_scratch_size(copy));
    assert_int_equal(kernel_run_in_place(copy, columns, run->lanes, &run->live, got.masks, scratch),
                     run->lanes);
    expect_same(&got, want, run->live, seed);
    kernel_destroy(copy);
}

TEST(random_maps_give_the_bits_of_the_vm)
{
    if (!native_target_name()) {
        skip();
    }
    Arena arena = { 0 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Kernel *kernel = random_kernel(seed);
        double values[INPUTS + 1][BLOCK_LANES]; /* one more, to be read ahead */
        Lanes inputs[INPUTS];
        for (size_t i = 0; i < INPUTS; i++) {
            inputs[i] = (Lanes){ values[i], i > 0 && random_unit(seed, i) < 0.3 ? 0 : LANE_GROUP };
            for (size_t lane = 0; lane < BLOCK_LANES; lane++) {
                values[i][lane] = 10 * random_unit(seed * INPUTS + i, lane * inputs[i].step) - 5;
            }
        }
        size_t lanes = LANE_GROUP * (1 + seed % 16);
        Results want, got;
        LaneMask live = first_lanes(lanes) & ~lane_bit(seed % 7);
        KernelRun run = { lanes, live, 60, inputs, want.outputs, want.masks, &arena, &arena };
        assert_int_equal(kernel_run(kernel, 0, &run), RAN_VM);
        assert_int_equal(kernel_run(kernel, 0, &run), RAN_VM);
        kernel_compile_hot(kernel);
        run.outputs = got.outputs, run.masks = got.masks;
        assert_int_equal(kernel_run(kernel, 0, &run), RAN_NATIVE);
        expect_same(&got, &want, live, seed);
        expect_same_in_place(kernel, values, &run, &want, seed);
        kernel_destroy(kernel);
        arena_reset(&arena);
    }
    arena_free(&arena);
}

TEST(an_endless_loop_gives_up_at_its_own_vector)
{
    if (!native_target_name()) {
        skip();
    }
    Ir ir;
    ir_init(&ir);
    Node x = ir_input(&ir), output = ir_variable(&ir, x);
    IrMark start = ir_mark(&ir);
    ir_carry(&ir, output, output);
    ir_repeat(&ir, start, IR_TRUE, ir_less(&ir, IR_ZERO, output));
    Kernel *kernel = kernel_create(&ir, &(MapSpec){ .outputs = &output, .output_count = 1 }, 1);
    assert_true(kernel_compile_in_place(kernel));
    double column[BLOCK_LANES] = { [16] = 1 }, *columns[] = { column, column, NULL };
    void *scratch = memory_aligned(kernel_in_place_scratch_size(kernel), 1);
    assert_int_equal(kernel_run_in_place(kernel, columns, BLOCK_LANES, &(LaneMask){ ~(LaneMask)0 },
                                         NULL, scratch),
                     16);
    assert_int_equal(kernel_run_in_place(kernel, columns, BLOCK_LANES, &(LaneMask){ ~lane_bit(16) },
                                         NULL, scratch),
                     BLOCK_LANES);
    memory_free(scratch);
    kernel_destroy(kernel);
}

/* Runs a kernel of one output in the VM, then in native code, and destroys it. Processors differ
 * in the bits that they give a NaN. */
static void expect_vm_result(Kernel *kernel, const Lanes *inputs, const char *what)
{
    Arena arena = { 0 };
    Lanes want, got;
    KernelRun run = { BLOCK_LANES, ~(LaneMask)0, 60, inputs, &want, NULL, &arena, &arena };
    assert_int_equal(kernel_run(kernel, 0, &run), RAN_VM);
    assert_int_equal(kernel_run(kernel, 0, &run), RAN_VM);
    kernel_compile_hot(kernel);
    run.outputs = &got;
    assert_int_equal(kernel_run(kernel, 0, &run), RAN_NATIVE);
    for (size_t lane = 0; lane < BLOCK_LANES; lane++) {
        double a = lane_value(got, lane), b = lane_value(want, lane);
        if (double_bits(a) != double_bits(b) && !(isnan(a) && isnan(b))) {
            fail_msg("%s, lane %zu: %a, not %a", what, lane, a, b);
        }
    }
    kernel_destroy(kernel);
    arena_free(&arena);
}

TEST(zeros_infinities_and_nan_give_the_results_of_the_vm)
{
    if (!native_target_name()) {
        skip();
    }
    static const double SPECIAL[] = { 0.0,    -0.0,    NAN,   INFINITY,  -INFINITY, -0.5,
                                      0x1p53, -0x1p53, 1e300, 0x1p-1074, 2.5 };
#define NAMED(name)      \
    {                    \
        OP_##name, #name \
    }
    static const struct {
        Op op;
        const char *name;
    } OPS[] = { NAMED(MIN),  NAMED(MAX),   NAMED(NEG),       NAMED(ABS),    NAMED(SQRT),
                NAMED(CEIL), NAMED(FLOOR), NAMED(DIV),       NAMED(BEYOND), NAMED(GATHER),
                NAMED(LESS), NAMED(EQUAL), NAMED(LESS_EQUAL) };
    double first[BLOCK_LANES], second[BLOCK_LANES];
    for (size_t lane = 0; lane < BLOCK_LANES; lane++) {
        first[lane] = SPECIAL[lane % COUNT_OF(SPECIAL)];
        second[lane] = SPECIAL[lane / COUNT_OF(SPECIAL) % COUNT_OF(SPECIAL)];
    }
    for (size_t i = 0; i < COUNT_OF(OPS); i++) {
        Ir ir;
        ir_init(&ir);
        Op op = OPS[i].op;
        Node a = ir_input(&ir), b = ir_input(&ir), table = ir_table(&ir, ENTRIES);
        for (size_t k = 0; k < ENTRIES; k++) {
            ir_table_entries(&ir, table)[k] = (double)k + 1;
        }
        Node output = op == OP_GATHER ? ir_op3(&ir, op, a, table, ir_constant(&ir, ENTRIES - 1))
                                      : ir_op2(&ir, op, a, op_operand_count(op) > 1 ? b : IR_ZERO);
        expect_vm_result(kernel_create(&ir, &(MapSpec){ .outputs = &output, .output_count = 1 }, 1),
                         (Lanes[]){ lanes_varying(first), lanes_varying(second) }, OPS[i].name);
    }
}

TEST(tables_of_every_short_length_give_each_entry)
{
    if (!native_target_name()) {
        skip();
    }
    double indices[BLOCK_LANES];
    for (size_t lane = 0; lane < BLOCK_LANES; lane++) {
        indices[lane] = lane < 120 ? (double)lane - 2.5 : lane % 2 ? NAN : INFINITY;
    }
    for (size_t entries = 1; entries <= 66; entries++) {
        Ir ir;
        ir_init(&ir);
        Node index = ir_input(&ir), table = ir_table(&ir, entries);
        for (size_t k = 0; k < entries; k++) {
            ir_table_entries(&ir, table)[k] = (double)k + 1;
        }
        Node output = ir_op3(&ir, OP_GATHER, index, table, ir_constant(&ir, (double)entries - 1));
        expect_vm_result(kernel_create(&ir, &(MapSpec){ .outputs = &output, .output_count = 1 }, 1),
                         (Lanes[]){ lanes_varying(indices) }, "GATHER");
    }
}

/* The pool and the slots outgrow what an offset in an ARM instruction can reach. */
TEST(a_large_map_reaches_all_its_constants_and_spills)
{
    if (!native_target_name()) {
        skip();
    }
    enum { TERMS = 1500 };
    Ir ir;
    ir_init(&ir);
    Node x = ir_input(&ir), terms[TERMS], output = x;
    for (size_t i = 0; i < TERMS; i++) {
        output = terms[i] = ir_add(&ir, output, ir_constant(&ir, 1 / ((double)i + 2)));
    }
    output = ir_op2(&ir, OP_MOD, output, ir_constant(&ir, 0.77));
    for (size_t i = 0; i < TERMS; i++) {
        output = ir_sub(&ir, terms[i], ir_scale(&ir, output, 0.999));
    }
    Node table = ir_table(&ir, ENTRIES);
    ir_table_entries(&ir, table)[1] = 3;
    output = ir_add(&ir, output, ir_op3(&ir, OP_GATHER, x, table, ir_constant(&ir, ENTRIES - 1)));
    double values[BLOCK_LANES];
    for (size_t lane = 0; lane < BLOCK_LANES; lane++) {
        values[lane] = 2 * random_unit(1, lane);
    }
    expect_vm_result(kernel_create(&ir, &(MapSpec){ .outputs = &output, .output_count = 1 }, 1),
                     (Lanes[]){ lanes_varying(values) }, "the sum");
}

/* How many of `count` long chains have begun when the first ends. */
static size_t chains_side_by_side(size_t count)
{
    Ir ir;
    ir_init(&ir);
    Node x = ir_input(&ir), starts[32], first_end = 0, sum = IR_ZERO;
    for (size_t i = 0; i < count; i++) {
        Node link = starts[i] = ir_scale(&ir, x, 3 + (double)i);
        for (size_t k = 0; k < 20; k++) {
            link = ir_mul(&ir, link, link);
        }
        first_end = i == 0 ? link : first_end;
        sum = i == 0 ? link : ir_add(&ir, sum, link);
    }
    Plan plan = { &ir, &(MapSpec){ &x, 1, &sum, .output_count = 1 }, .varying = input_bit(0) };
    plan_analyze(&plan, &AVX2_TARGET);
    size_t begun = 0;
    for (const Instruction *each = plan.schedule.list.items; each->node != first_end; each++) {
        for (size_t i = 0; i < count; i++) {
            begun += each->node == starts[i];
        }
    }
    plan_free(&plan);
    ir_free(&ir);
    return begun;
}

TEST(long_chains_are_interleaved_as_far_as_the_registers_allow)
{
    assert_int_equal(chains_side_by_side(2), 2);
    assert_in_range(chains_side_by_side(32), 3, 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_maps_give_the_bits_of_the_vm),
        cmocka_unit_test(zeros_infinities_and_nan_give_the_results_of_the_vm),
        cmocka_unit_test(tables_of_every_short_length_give_each_entry),
        cmocka_unit_test(a_large_map_reaches_all_its_constants_and_spills),
        cmocka_unit_test(long_chains_are_interleaved_as_far_as_the_registers_allow),
        cmocka_unit_test(an_endless_loop_gives_up_at_its_own_vector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
