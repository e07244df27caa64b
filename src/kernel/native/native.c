#include "kernel/native/native.h"

#include "base/platform/code_memory.h"
#include "base/random.h"
#include "kernel/native/plan.h"

enum { BLOCK_BYTES = BLOCK_LANES * sizeof(double), STORED = UINT32_MAX };

struct Native {
    void *code;
    size_t code_size;
    size_t width, block_vectors;
    MapSpec spec; /* its lists are the kernel's */
    InputSet varying;
    bool has_loops;
    uint32_t slot_count;
    uint32_t output_places[]; /* in the pool, or STORED */
};

static const Target *present_target(void)
{
#if defined(__x86_64__)
    static const Target *const targets[] = {
        [ISA_AVX2] = &AVX2_TARGET, [ISA_AVX512] = &AVX512_TARGET
    };
    return targets[cpu_isa()];
#elif defined(__aarch64__)
    return cpu_isa() == ISA_NEON ? &NEON_TARGET : NULL;
#elif defined(__wasm_simd128__)
    return cpu_isa() == ISA_WASM ? &WASM_TARGET : NULL;
#else
    return NULL;
#endif
}

const char *native_target_name(void)
{
    return present_target() ? present_target()->name : NULL;
}

Native *native_create(const Ir *ir, const MapSpec *spec, InputSet varying, bool in_place)
{
    Assembler assembler = { .target = present_target() };
    if (!assembler.target) {
        return NULL;
    }
    Plan plan = { ir, spec, .varying = varying, .in_place = in_place };
    Native *native = memory_new(1, sizeof *native + spec->output_count * sizeof(uint32_t));
    plan_analyze(&plan, assembler.target);
    native->slot_count = plan_generate(&plan, &assembler);
    native->code_size = assembler.code.count;
    native->code = assembler.out_of_memory
                       ? NULL
                       : code_memory_create(assembler.code.items, native->code_size);
    native->width = assembler.target->width;
    native->block_vectors = BLOCK_LANES / native->width;
    native->spec = *spec;
    native->varying = varying;
    native->has_loops = ir->loops.count > 0;
    for (size_t i = 0; i < spec->output_count; i++) {
        native->output_places[i] =
            plan_stores_output(&plan, i) ? STORED : ir_place(ir, spec->outputs[i]);
    }
    plan_free(&plan);
    ARRAY_FREE(&assembler.code);
    if (!native->code) {
        memory_free(native);
        return NULL;
    }
    return native;
}

void native_destroy(Native *native)
{
    if (native) {
        code_memory_destroy(native->code, native->code_size);
        memory_free(native);
    }
}

/* The scratch memory holds the slots, the mask of living lanes, the list of columns, and a column
 * for each input that turns out to be shared. */
static size_t column_list_size(const Native *native)
{
    size_t count = native->spec.input_count + native->spec.output_count + 1;
    return round_up(count * sizeof(double *), CACHE_LINE);
}

size_t native_scratch_size(const Native *native)
{
    return (size_t)native->slot_count * SLOT_BYTES + column_list_size(native) +
           (1 + native->spec.input_count) * BLOCK_BYTES;
}

size_t native_most_blocks(const Native *native)
{
    return native->has_loops ? 1 : MOST_BLOCKS_IN_PLACE;
}

static double *living_lanes(const Native *native, void *scratch)
{
    return (double *)((char *)scratch + (size_t)native->slot_count * SLOT_BYTES);
}

/* From a byte for each vector. A wider load would have to wait for the narrow stores. */
static unsigned read_group_mask(const uint8_t *bytes, size_t width)
{
    unsigned bits = 0;
    for (size_t lane = 0; lane < LANE_GROUP; lane += width) {
        bits |= (*bytes++ & ((1U << width) - 1)) << lane;
    }
    return bits;
}

/* Joins the bits of each two bytes in one. */
static inline void join_bytes(uint8_t *to, const uint8_t *bytes, int width)
{
    typedef uint16_t Couples __attribute__((vector_size(2 * sizeof(LaneMask))));
    typedef uint8_t Joined __attribute__((vector_size(sizeof(LaneMask))));
    Couples couples;
    memcpy(&couples, bytes, sizeof couples);
    couples &= (uint16_t)(0x0101 * ((1 << width) - 1));
    Joined joined = __builtin_convertvector(couples | couples >> (8 - width), Joined);
    memcpy(to, &joined, sizeof joined);
}

/* Bits beyond `lanes` are arbitrary. */
static inline LaneMask read_mask(const uint8_t *bytes, size_t width, size_t lanes)
{
    if (lanes <= LANE_GROUP) {
        return read_group_mask(bytes, width);
    }
    LaneMask mask;
    uint8_t fours[2 * sizeof mask];
    if (width == 2) {
        join_bytes(fours, bytes, 2);
        join_bytes(fours + sizeof mask, bytes + sizeof fours, 2);
        join_bytes((uint8_t *)&mask, fours, 4);
    } else if (width == 4) {
        join_bytes((uint8_t *)&mask, bytes, 4);
    } else {
        memcpy(&mask, bytes, sizeof mask);
    }
    return mask;
}

/* UBSan would look for a type's signature in front of the code. */
#if defined(__clang__)
__attribute__((no_sanitize("function")))
#endif
static inline size_t
call_code(const Native *native, const double *pool, double **columns, size_t lanes, void *scratch)
{
    NativeCode *code;
    memcpy(&code, &native->code, sizeof code);
    return code(columns, pool, scratch, lanes * sizeof(double)) / sizeof(double);
}

size_t native_run_columns(const Native *native, const double *pool, double **columns, size_t lanes,
                          const LaneMask *live, LaneMask *masks, void *scratch)
{
    const MapSpec *spec = &native->spec;
    if (native->has_loops) {
        double *living = living_lanes(native, scratch);
        memset(living, 0xff, lanes * sizeof *living);
        FOR_EACH_LANE (lane, first_lanes(lanes) & ~*live) {
            living[lane] = 0;
        }
        columns[spec->input_count + spec->output_count] = living;
    }
    size_t done = call_code(native, pool, columns, lanes, scratch);
    size_t whole = done / BLOCK_LANES, rest = done % BLOCK_LANES, count = spec->mask_count;
    size_t width = native->width, stride = native->block_vectors;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = (const uint8_t *)scratch + i * MASK_SLOTS * SLOT_BYTES;
        bool is_made = spec->masks[i] != IR_FALSE;
        for (size_t block = 0; block < whole; block++, bytes += stride) {
            masks[block * count + i] =
                is_made ? live[block] & read_mask(bytes, width, BLOCK_LANES) : 0;
        }
        if (whole * BLOCK_LANES < lanes) {
            masks[whole * count + i] =
                is_made ? live[whole] & first_lanes(rest) & read_mask(bytes, width, rest) : 0;
        }
    }
    return done;
}

bool native_run(const Native *native, const MapRun *run, InputSet shared)
{
    size_t inputs = native->spec.input_count, outputs = native->spec.output_count,
           lanes = run->lanes;
    Shared *slot = (Shared *)run->scratch + native->spec.mask_count * MASK_SLOTS;
    double **columns = (double **)(living_lanes(native, run->scratch) + BLOCK_LANES);
    const Lanes *given = run->inputs;
#pragma GCC unroll 4
    for (size_t i = 0; i < inputs; i++) {
        columns[i] = (double *)given[i].at;
    }
    for (size_t i = 0; shared && i < inputs; i++) {
        if (!(native->varying & input_bit(i))) {
            *slot++ = columns[i] ? *(const Shared *)columns[i] : (Shared){ { 0 } };
        } else if (columns[i] && !run->inputs[i].step && lanes > LANE_GROUP) {
            columns[i] = (double *)((char *)columns + column_list_size(native)) + i * BLOCK_LANES;
            lane_loops()->ops[OP_COPY](columns[i], (Lanes[OP_MAX_OPERANDS]){ run->inputs[i] },
                                       lanes);
        }
    }
    double *column = run->results;
    Lanes *results = run->outputs;
    for (size_t i = 0; i < outputs; i++, column += lanes) {
        uint32_t place = native->output_places[i];
        columns[inputs + i] = column;
        results[i] = place == STORED ? lanes_varying(column) : (Lanes){ run->pool + place, 0 };
    }
    /* For a few bodies, the general way with masks costs more than the code. */
    if (lanes == LANE_GROUP && !native->has_loops) {
        call_code(native, run->pool, columns, lanes, run->scratch);
        const uint8_t *bytes = run->scratch;
        for (size_t i = 0; i < native->spec.mask_count; i++, bytes += MASK_SLOTS * SLOT_BYTES) {
            run->masks[i] = native->spec.masks[i] == IR_FALSE
                                ? 0
                                : (unsigned)run->live & read_group_mask(bytes, native->width);
        }
        return true;
    }
    LaneMask all[MOST_BLOCKS_IN_PLACE];
    if (lanes > BLOCK_LANES) {
        memset(all, 0xff, sizeof all);
    }
    return native_run_columns(native, run->pool, columns, lanes,
                              lanes > BLOCK_LANES ? all : &run->live, run->masks,
                              run->scratch) == run->lanes;
}
