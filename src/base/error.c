#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fail(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

const char *error_after_bare_path(const Error *error, const char *path)
{
    size_t length = path ? strlen(path) : 0;
    bool is_bare = length > 0 && strncmp(error->message, path, length) == 0 &&
                   strncmp(error->message + length, ": ", 2) == 0;
    return is_bare ? error->message + length : NULL;
}
