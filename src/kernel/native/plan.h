/* A native program in the making. */
#pragma once

#include "kernel/native/program.h"

typedef struct {
    bool is_needed;
    bool is_listed;
    size_t leg;    /* in which it is computed, or before which it is called */
    uint32_t uses; /* that are still to come in its own leg */
    bool crosses;  /* a call or a later leg reads it */
    Location at;
    uint32_t buffer; /* if it crosses */
    uint32_t reads;  /* from memory, by the present leg */
    bool is_held;    /* in a register throughout the present leg, and in `memory` too */
    Location memory;
} Value;

typedef struct {
    const Ir *ir;
    Native *native;
    Value *values;
    size_t last_leg;
    /* The needed nodes, in the IR's order and in that which computes each as late as it can. */
    Node *orders[2];
    size_t needed_count;
    Assembler assembler;
    uint32_t busy_registers;
    uint32_t used_registers; /* at any time in the present leg */
    const NativeStore *stores;
    size_t store_count;
    const Node *masks;
} Translation;

static inline const IrNode *node_at(const Translation *work, Node node)
{
    return &work->ir->nodes.items[node];
}

static inline bool is_work(const Translation *work, Node node)
{
    return node_at(work, node)->kind == NODE_OP && node_at(work, node)->rate == RATE_LANE;
}

static inline bool is_call(const Translation *work, Node node)
{
    return is_work(work, node) && !x86_has_instruction(node_at(work, node)->op);
}

/* Finds the values that are needed, cuts them into legs, counts their uses, and fills in the
 * orders. */
void native_plan(Translation *work);
