/* A growing run of bytes. Once it holds any, a zero follows them, so it serves as text too. */
#pragma once

#include "base/memory.h"

#include <string.h>

typedef ARRAY(char) Bytes;

static inline bool bytes_add(Bytes *bytes, const void *more, size_t size)
{
    if (!ARRAY_RESERVE(bytes, bytes->count + size + 1) || !bytes->items) {
        return false;
    }
    if (size > 0) {
        memcpy(bytes->items + bytes->count, more, size);
    }
    bytes->count += size;
    bytes->items[bytes->count] = '\0';
    return true;
}

static inline bool bytes_add_text(Bytes *bytes, const char *text)
{
    return bytes_add(bytes, text, strlen(text));
}

static inline const char *bytes_text(const Bytes *bytes)
{
    return bytes->count > 0 ? bytes->items : "";
}
