/* The block VM: one dispatch for each instruction and block. */
#include "base/random.h"
#include "kernel/program.h"

void kernel_set(Kernel *kernel, uint32_t place, double value)
{
    if (double_bits(kernel->pool[place]) != double_bits(value)) {
        *(Shared *)(kernel->pool + place) = shared(value);
        kernel->stale = true;
    }
}

void kernel_set_entry(Kernel *kernel, uint32_t place, double value)
{
    kernel->stale |= double_bits(kernel->pool[place]) != double_bits(value);
    kernel->pool[place] = value;
}

static inline Lanes resolve(const Lanes *slots, Operand operand)
{
    return (Lanes){ slots[operand.slot].at + operand.offset, slots[operand.slot].step };
}

static inline Lanes execute(const Instruction *instruction, const Lanes *slots,
                            const LaneLoops *loops, double *out, size_t lanes)
{
    const Operand *from = instruction->operands;
    Lanes operands[OP_MAX_OPERANDS] = { resolve(slots, from[0]), resolve(slots, from[1]),
                                        resolve(slots, from[2]), resolve(slots, from[3]) };
    return lanes_apply(loops, instruction->op, operands, out, lanes);
}

bool kernel_refresh(Kernel *kernel)
{
    if (!kernel->stale) {
        return true;
    }
    const LaneLoops *loops = lane_loops();
    Lanes pool = { kernel->pool, 0 };
    for (size_t i = 0; i < kernel->prologue.count; i++) {
        const Instruction *instruction = &kernel->prologue.items[i];
        execute(instruction, &pool, loops, kernel->pool + instruction->target, LANE_GROUP);
    }
    for (size_t i = 0; i < kernel->guards.count; i++) {
        const Guard *guard = &kernel->guards.items[i];
        if (double_bits(kernel->pool[guard->place]) != guard->bits) {
            return false;
        }
    }
    kernel->stale = false;
    return true;
}

bool kernel_reads_input(const Kernel *kernel, size_t input)
{
    return kernel->reads_input[input];
}

size_t kernel_length(const Kernel *kernel)
{
    return kernel->body.count;
}

static size_t first_result_slot(const Kernel *kernel)
{
    return FIRST_INPUT_SLOT + kernel->input_count;
}

static size_t slot_table_size(const Kernel *kernel)
{
    return round_up(kernel->slot_count * sizeof(Lanes), CACHE_LINE);
}

size_t kernel_scratch_size(const Kernel *kernel, size_t lanes)
{
    size_t registers = kernel->slot_count - first_result_slot(kernel) - kernel->result_count;
    return slot_table_size(kernel) + registers * lanes * sizeof(double);
}

size_t kernel_result_size(const Kernel *kernel, size_t lanes)
{
    return kernel->result_count * lanes * sizeof(double);
}

void kernel_run(const Kernel *kernel, const KernelRun *run, Lanes *outputs)
{
    Lanes *slots = run->scratch;
    double *registers = (double *)((char *)run->scratch + slot_table_size(kernel));
    size_t first_result = first_result_slot(kernel), lanes = run->lanes;

    slots[POOL_SLOT] = (Lanes){ kernel->pool, 0 };
    for (size_t i = 0; i < kernel->input_count; i++) {
        slots[FIRST_INPUT_SLOT + i] = run->inputs[i];
    }
    for (size_t i = 0; i < kernel->body.count; i++) {
        const Instruction *instruction = &kernel->body.items[i];
        size_t index = instruction->target - first_result;
        double *out = index < kernel->result_count
                          ? run->results + index * lanes
                          : registers + (index - kernel->result_count) * lanes;
        slots[instruction->target] = execute(instruction, slots, run->loops, out, lanes);
    }
    for (size_t i = 0; i < kernel->outputs.count; i++) {
        outputs[i] = resolve(slots, kernel->outputs.items[i]);
    }
}
