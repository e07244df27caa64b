/* Copies a kernel's work into another IR, so that several can become one program. */
#pragma once

#include "kernel/kernel.h"

/* Uniforms of the new IR that mirror numbers kept elsewhere. */
typedef struct {
    const void *source;
    uint32_t place;
    uint32_t entries; /* of a table; 0 for a single number */
    Node node;
} Mirror;

typedef ARRAY(Mirror) Mirrors;

/* A uniform that follows the double at this address. */
Node mirror_number(Ir *ir, Mirrors *mirrors, const void *source);
/* Passes the present values on, and refreshes the kernel. */
void mirrors_apply(const Mirrors *mirrors, Kernel *kernel);

/* The mirrors refer to the kernel, which must outlive them. False if it has loops or is long. */
bool splice_kernel(Ir *ir, Mirrors *mirrors, const Kernel *kernel, const Node *inputs,
                   Node *outputs);
