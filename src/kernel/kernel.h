/* A kernel is an IR made ready to run: one or more maps that share their uniforms. The block VM
 * can run any map, and machine code takes over where the processor has a target, with the same
 * bits. Any number of threads may run a kernel at once, while none changes it. */
#pragma once

#include "base/arena.h"
#include "kernel/ir/schedule.h"

typedef struct Kernel Kernel;

/* Takes the IR over, and leaves it empty. Loops belong to every map, so an IR that has any makes
 * only one. */
Kernel *kernel_create(Ir *ir, const MapSpec *maps, size_t map_count);
void kernel_destroy(Kernel *kernel);

/* Replace a uniform, or one entry of a table, by its place in the IR. */
void kernel_set(Kernel *kernel, uint32_t place, double value);
void kernel_set_entry(Kernel *kernel, uint32_t place, double value);
/* Reads the bound uniforms, and brings up to date what follows from all. False if a pinned node
 * has changed, which leaves the kernel fit only to be destroyed. */
bool kernel_refresh(Kernel *kernel);
/* Rises with each refresh that found a change. */
uint64_t kernel_revision(const Kernel *kernel);
/* No two kernels of a process have the same, though they may have had one address. */
const uint64_t *kernel_serial(const Kernel *kernel);

/* These two are about its first map. */
bool kernel_reads_input(const Kernel *kernel, size_t input);
/* The number of the VM's passes over a block in one run. */
size_t kernel_length(const Kernel *kernel);

/* Copies the first map into another IR, whose uniforms are then bound to this kernel's. Only the
 * `active` lanes keep its loops going. */
void kernel_inline(const Kernel *kernel, Ir *into, const Node *inputs, Node active, Node *outputs,
                   Node *masks);

/* One of a kernel's masks, which the caller may know to be the same in all lanes. */
typedef struct {
    Node node;
    bool is_known, value;
    Node copy; /* as it was last inlined */
} Condition;

/* Lists the first map's masks that follow from the `given` inputs alone, and that the rest reads.
 * Gives their number. */
size_t kernel_find_conditions(const Kernel *kernel, const bool *given, Condition *found,
                              size_t most);
/* As kernel_inline, with those that are known put in. */
void kernel_inline_knowing(const Kernel *kernel, Ir *into, const Node *inputs, Node active,
                           Node *outputs, Node *masks, Condition *conditions, size_t count);

/* Compiles the maps that have run more than once, for the inputs that have always been shared. A
 * failure only leaves them to the VM. */
void kernel_compile_hot(Kernel *kernel);

typedef struct {
    size_t lanes;   /* a multiple of LANE_GROUP */
    LaneMask live;  /* other lanes keep no loop going, and may get any results */
    double seconds; /* that loops may take */
    const Lanes *inputs;
    Lanes *outputs; /* they point into `results`, or into the kernel */
    LaneMask *masks;
    Arena *results, *scratch; /* they may be the same */
} KernelRun;

/* A compiled map counts as native too where it had nothing to do for each lane. */
typedef enum { RAN_NATIVE, RAN_VM, RAN_OUT_OF_TIME, RAN_OUT_OF_MEMORY } RunResult;

RunResult kernel_run(const Kernel *kernel, size_t map, const KernelRun *run);
/* Whether a run of the first map with these inputs may take up to MOST_BLOCKS_IN_PLACE whole
 * blocks. All its lanes then count as live, and it gives the masks of each block in turn. */
bool kernel_takes_blocks(const Kernel *kernel, const Lanes *inputs);

/* Readies the first map for kernel_run_in_place. Gives whether that will run native code. */
bool kernel_compile_in_place(Kernel *kernel);
size_t kernel_in_place_scratch_size(const Kernel *kernel);
size_t kernel_most_blocks_in_place(const Kernel *kernel);
/* `columns` has one for each input, then one for each output, which may be an input's, and room
 * for one more. Inputs may be read LANE_GROUP beyond the lanes. `live` has a mask for each block,
 * and `masks` gets all of the map's for each. Gives the number of lanes done, which is short if
 * loops take very long. */
size_t kernel_run_in_place(const Kernel *kernel, double **columns, size_t lanes,
                           const LaneMask *live, LaneMask *masks, void *scratch);
