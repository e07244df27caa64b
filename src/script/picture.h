/* A scene's part in its picture. */
#pragma once

#include "script/scene.h"

/* Call before each picture. It runs the draw hooks, and brings the selection and a fitted view up
 * to date. After a failure the picture can still be drawn. */
bool scene_prepare_picture(Scene *scene, Error *error);
