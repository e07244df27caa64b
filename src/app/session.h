/* A run of the program: the present scene, and what outlives it. Both loops drive one. */
#pragma once

#include "app/options.h"
#include "view/renderer.h"

typedef struct {
    uint64_t steps, frames;
    double step_seconds, draw_seconds;
} Stats;

typedef struct {
    const Options *options;
    Pool *pool;
    Scene *scene;
    Renderer *renderer; /* made on first use */
    Camera camera;
    Canvas canvas;
    Stats stats;
} Session;

/* The session is to be closed after a failure too. */
bool session_open(Session *session, const Options *options, Error *error);
void session_close(Session *session);

/* Does what a script has asked for meanwhile, such as a reset. The scene may be replaced. */
bool session_settle(Session *session, Error *error);
bool session_step(Session *session, Error *error);
/* Whether the scene has quit, or reached --steps or --time. */
bool session_is_over(Session *session);

/* Draws the scene on the session's canvas, at this size in pixels. */
bool session_draw(Session *session, int width, int height, double density, Error *error);

/* Runs the --eval lines, then writes the files that were asked for. */
bool session_finish(Session *session, Error *error);
