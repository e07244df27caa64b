/* The core never exits or raises: it returns false and leaves a message in an Error. */
#pragma once

#include <stdbool.h>

enum { ERROR_LENGTH = 1024 };

typedef struct {
    char message[ERROR_LENGTH];
} Error;

/* Both return false, so that a caller can write `return fail(...)`. */
bool fail(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool fail_memory(Error *error)
{
    fail(error, "out of memory");
    return false;
}

/* For a message that names `path` but no line of it, the rest from ": " on. Otherwise NULL. */
const char *error_after_bare_path(const Error *error, const char *path);
