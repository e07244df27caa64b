#include "app/session.h"

#include "base/clock.h"
#include "view/png.h"

/* In steps: --time ends after n steps if it is n·dt, however that rounds. */
#define TIME_TOLERANCE 1e-9

static Scene *load(const Session *session, const Settings *settings, Error *error)
{
    SceneOptions options = session->options->scene;
    options.path = session->path;
    options.pool = session->pool;
    options.settings = settings;
    return scene_load(&options, error);
}

bool session_open(Session *session, const Options *options, Error *error)
{
    *session = (Session){ .options = options, .pool = pool_create(options->threads) };
    session->path = memory_copy_text(options->scene.path);
    if (!session->pool || !session->path) {
        return fail_memory(error);
    }
    session->scene = load(session, &options->settings, error);
    if (session->scene) {
        camera_reset(&session->camera, scene_stage(session->scene));
    }
    return session->scene != NULL;
}

void session_close(Session *session)
{
    scene_destroy(session->scene);
    renderer_destroy(session->renderer);
    canvas_free(&session->canvas);
    pool_destroy(session->pool);
    memory_free(session->path);
}

/* If the script now fails, the old scene stays. */
static bool reset(Session *session, Error *error)
{
    Settings params = { 0 };
    Scene *fresh =
        scene_read_params(session->scene, &params, error) ? load(session, &params, error) : NULL;
    ARRAY_FREE(&params);
    if (!fresh) {
        return false;
    }
    scene_controls(fresh)->paused |= scene_controls(session->scene)->paused;
    scene_destroy(session->scene);
    session->scene = fresh;
    session->generation++;
    return true;
}

bool session_settle(Session *session, Error *error)
{
    Controls *controls = scene_controls(session->scene);
    if (controls->wants_reset && !controls->wants_quit) {
        controls->wants_reset = false;
        return reset(session, error);
    }
    return true;
}

bool session_step(Session *session, Error *error)
{
    double start = clock_seconds();
    bool stepped = scene_step(session->scene, error);
    session->stats.steps++;
    session->stats.step_seconds += clock_seconds() - start;
    return stepped && session_settle(session, error);
}

bool session_is_over(Session *session)
{
    if (!session->scene) {
        return false;
    }
    const World *world = scene_world(session->scene);
    return scene_controls(session->scene)->wants_quit ||
           (double)world->steps >= session->options->last_step ||
           world_time(world) >= session->options->last_time - TIME_TOLERANCE * world->dt;
}

bool session_draw(Session *session, int width, int height, double density, Error *error)
{
    if (!scene_sync(session->scene, error)) {
        return false;
    }
    double start = clock_seconds();
    session->renderer = session->renderer ? session->renderer : renderer_create();
    if (!session->renderer || !canvas_resize(&session->canvas, width, height)) {
        return fail_memory(error);
    }
    const Stage *stage = scene_stage(session->scene);
    session->canvas.density = density;
    session->camera.width = width;
    session->camera.height = height;
    camera_track_stage(&session->camera, stage);
    bool drawn = renderer_draw(session->renderer, scene_world(session->scene), stage,
                               &session->camera, &session->canvas, error);
    session->stats.frames++;
    session->stats.draw_seconds += clock_seconds() - start;
    return drawn;
}

/* At the window's size if there was one, and without its interface. */
static bool save_screenshot(Session *session, const char *path, Error *error)
{
    if (!scene_sync(session->scene, error)) {
        return false;
    }
    const Stage *stage = scene_stage(session->scene);
    Canvas last = session->canvas;
    bool drawn = last.pixels ? session_draw(session, last.width, last.height, last.density, error)
                             : session_draw(session, stage->width, stage->height, 1, error);
    return drawn && png_save(&session->canvas, path, error);
}

bool session_finish(Session *session, Error *error)
{
    const Options *options = session->options;
    for (size_t i = 0; i < options->evals.count; i++) {
        if (!scene_evaluate(session->scene, options->evals.items[i], error) ||
            !session_settle(session, error)) {
            return false;
        }
    }
    return !options->screenshot || save_screenshot(session, options->screenshot, error);
}

bool session_poll(Session *session)
{
    (void)session;
    return false;
}

void session_report(Session *session, const Error *error)
{
    fprintf(stderr, "%s\n", error->message);
    session->problem = (Problem){ .stands = true, .has_paused = true, .error = *error };
    scene_controls(session->scene)->paused = true;
}

void session_dismiss(Session *session)
{
    session->problem.stands = false;
}

LineOutcome session_evaluate(Session *session, const char *code, Error *error)
{
    return scene_evaluate(session->scene, code, error) && session_settle(session, error)
               ? LINE_DONE
               : LINE_FAILED;
}

size_t session_complete(Session *session, const char *before, Bytes *names)
{
    (void)session, (void)before, (void)names;
    return 0;
}

void session_open_file(Session *session, const char *path)
{
    (void)session, (void)path;
}

void session_reload(Session *session)
{
    session_reset(session);
}

void session_reset(Session *session)
{
    Error error;
    if (!reset(session, &error)) {
        session_report(session, &error);
    }
}

void session_undo(Session *session)
{
    (void)session;
}

void session_mark_undo(Session *session)
{
    (void)session;
}

void session_note_edit(Session *session)
{
    (void)session;
}
