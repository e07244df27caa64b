/* A scene: one run of a script, with a Lua state and a world of its own. This is all that the
 * layers above see of Lua. No function here raises; messages start with the user's file and line.
 */
#pragma once

#include "sim/world.h"
#include "view/stage.h"

typedef struct Scene Scene;

enum { PARAM_NAME_LENGTH = 64 };

/* A value for one of the scene's params, in place of its default. */
typedef struct {
    char name[PARAM_NAME_LENGTH];
    double value;
    bool is_integer;
    bool must_exist;
} Setting;

typedef ARRAY(Setting) Settings;

typedef struct {
    const char *path;
    Pool *pool;
    bool interpret_only;
    bool has_seed;
    int64_t seed;
    size_t particle_limit;
    const Settings *settings; /* read only while loading; later ones win */
} SceneOptions;

/* The event that last paused the scene. It explains the present pause if the counts agree. */
typedef struct {
    uint64_t pauses;
    char event[EVENT_NAME_SIZE];
    Hit hit;
} PauseCause;

/* What a script asks of whoever runs it. */
typedef struct {
    bool paused;
    uint64_t pauses; /* how often mote.pause was called */
    PauseCause pause;
    double speed;
    bool wants_reset;
    bool wants_quit;
    int exit_status;
} Controls;

/* Runs the script. NULL if that fails. */
Scene *scene_load(const SceneOptions *options, Error *error);
void scene_destroy(Scene *scene);

World *scene_world(Scene *scene);
const Stage *scene_stage(const Scene *scene);
Controls *scene_controls(Scene *scene);

typedef struct {
    void (*notify)(void *context, const Firing *firing);
    void *context;
} FiringObserver;

/* It is told of each firing, in order, before the event's actions run. */
void scene_observe(Scene *scene, FiringObserver observer);

/* Passes on to the world and the stage what scripts have changed. Stepping does so itself. */
bool scene_sync(Scene *scene, Error *error);
bool scene_step(Scene *scene, Error *error);

/* Runs a console line, printing its values. */
bool scene_evaluate(Scene *scene, const char *code, Error *error);
/* Prints, for each of the scene's functions, whether it compiles. */
bool scene_report_functions(Scene *scene, Error *error);
/* Appends the present value of each param. */
bool scene_read_params(Scene *scene, Settings *settings, Error *error);

/* Input for the scene's hooks. Positions are in world units. */
bool scene_press_key(Scene *scene, const char *name, Error *error);
bool scene_move_mouse(Scene *scene, Vec3 position, bool down, Error *error);
bool scene_click(Scene *scene, Vec3 position, int button, Error *error);
