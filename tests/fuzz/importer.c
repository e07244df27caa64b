/* A libFuzzer target. Any file is refused as JSON, or becomes a scene that loads. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    Error error;
    Scene *scene = load(as_file(bytes, count, ".json"), &error);
    require(scene || strncmp(error.message, "input.json:", strlen("input.json:")) == 0, &error);
    require(scene || !strstr(error.message, "attempt to"), &error);
    if (scene) {
        scene_step(scene, &error);
    }
    scene_destroy(scene);
    return 0;
}
