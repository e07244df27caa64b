/* A libFuzzer target. Any text is a formula with a value, or gets a message about formulas. */
#include "harness.h"

enum { MOST_BYTES = 256 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static Scene *scene;
    Error error;
    scene = scene ? scene : load(FUZZ_FOLDER "/formula.lua", &error);
    char line[4 * MOST_BYTES + sizeof "Try ''"];
    int length = sprintf(line, "Try '");
    for (size_t i = 0; i < size_min(count, MOST_BYTES); i++) {
        length += sprintf(line + length, "\\x%02x", bytes[i]);
    }
    sprintf(line + length, "'");
    require(scene && scene_evaluate(scene, line, &error), &error);
    return 0;
}
