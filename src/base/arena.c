#include "base/arena.h"

#include "base/memory.h"

#include <stdalign.h>

enum { SMALLEST_CHUNK = 8 << 10, LARGEST_CHUNK = 1 << 20 };

struct ArenaChunk {
    ArenaChunk *next;
    size_t size;
    alignas(CACHE_LINE) char bytes[];
};

void *arena_take_from_next_chunk(Arena *arena, size_t size)
{
    ArenaChunk *current = arena->top.chunk;
    ArenaChunk **link = current ? &current->next : &arena->first;
    while (*link && (*link)->size < size) {
        link = &(*link)->next;
    }
    if (!*link) {
        size_t usual = current ? size_min(2 * current->size, LARGEST_CHUNK) : SMALLEST_CHUNK;
        size_t room = size_max(size, usual);
        *link = memory_aligned(sizeof(ArenaChunk) + room, 1);
        if (!*link) {
            return NULL;
        }
        **link = (ArenaChunk){ .size = room };
    }
    ArenaChunk *chunk = *link;
    arena->top = (ArenaMark){ chunk, chunk->bytes + size, chunk->bytes + chunk->size };
    return chunk->bytes;
}

void arena_open(Arena *arena, size_t size)
{
    char *start = arena_take_from_next_chunk(arena, size);
    if (start) {
        arena->top.next = start;
    }
}

void arena_free(Arena *arena)
{
    while (arena->first) {
        ArenaChunk *next = arena->first->next;
        memory_free(arena->first);
        arena->first = next;
    }
    arena_reset(arena);
}
