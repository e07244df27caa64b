/* Stack-like scratch memory. What it hands out never moves, and its chunks are kept for reuse. */
#pragma once

#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    ArenaChunk *chunk;
    char *next;
    char *end;
} ArenaMark;

/* All zeros is an empty arena. */
typedef struct {
    ArenaChunk *first;
    ArenaMark top;
} Arena;

void *arena_take_from_next_chunk(Arena *arena, size_t size);
/* Starts an empty arena with room for this much, if that can be had. */
void arena_open(Arena *arena, size_t size);
void arena_free(Arena *arena);

/* Not cleared; NULL when out of memory. Sizes that are all multiples of a cache line give
 * addresses that are too; any size gives the alignment of malloc. */
static inline void *arena_take(Arena *arena, size_t size)
{
    size = size == 0 ? 16 : (size + 15) & ~(size_t)15;
    if (size > (size_t)(arena->top.end - arena->top.next)) {
        return arena_take_from_next_chunk(arena, size);
    }
    void *memory = arena->top.next;
    arena->top.next += size;
    return memory;
}

static inline ArenaMark arena_mark(const Arena *arena)
{
    return arena->top;
}

/* Gives back all that was taken since the mark. */
static inline void arena_release(Arena *arena, ArenaMark mark)
{
    arena->top = mark;
}

static inline void arena_reset(Arena *arena)
{
    arena->top = (ArenaMark){ 0 };
}
