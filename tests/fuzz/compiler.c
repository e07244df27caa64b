/* A libFuzzer target. The input makes the choices of generate.lua, and the rule that comes of them
 * must do the same compiled and interpreted. */
#include "script/scene.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_BYTES = 2048 };

/* The line always fails, with an account of what the rule did as its message. */
static Error outcome_of(const char *line, bool interpret_only)
{
    Error error = { "no outcome" };
    Settings settings = { 0 };
    SceneOptions options = { .path = FUZZ_FOLDER "/from_bytes.lua",
                             .pool = pool_create(1),
                             .interpret_only = interpret_only,
                             .particle_limit = 1000,
                             .settings = &settings };
    Scene *scene = options.pool ? scene_load(&options, &error) : NULL;
    if (!scene || scene_evaluate(scene, line, &error) || !strstr(error.message, "outcome:")) {
        fprintf(stderr, "%s\n%s\n", line, error.message);
        abort();
    }
    scene_destroy(scene);
    pool_destroy(options.pool);
    return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char line[2 * MOST_BYTES + sizeof "Try ''"];
    int length = sprintf(line, "Try '");
    for (size_t i = 0; i < size_min(count, MOST_BYTES); i++) {
        length += sprintf(line + length, "%02x", bytes[i]);
    }
    sprintf(line + length, "'");
    Error compiled = outcome_of(line, false), interpreted = outcome_of(line, true);
    if (strcmp(compiled.message, interpreted.message) != 0) {
        fprintf(stderr, "%s\ncompiled: %s\ninterpreted: %s\n", line, compiled.message,
                interpreted.message);
        abort();
    }
    return 0;
}
