#include "app/session/internal.h"
#include "base/platform/clock.h"
#include "base/platform/file.h"
#include "base/platform/interrupt.h"
#include "base/warning.h"
#include "script/runtime/guard.h"

#include <inttypes.h>

/* In steps: --time ends after n steps if it is n·dt, however that rounds. */
#define TIME_TOLERANCE 1e-9

static void watch_for_scene(void *context, const char *path)
{
    Session *session = context;
    results_note_input(session, path);
    if (!session->options->headless) {
        watch_add(&session->watch, path);
    }
}

/* A held particle is pinned only within a step, so that no checkpoint or file keeps the pin. */
static bool step_holding(Scene *scene, Error *error)
{
    World *world = scene_world(scene);
    if (world->grip.id == 0) {
        return scene_step(scene, error);
    }
    if (!scene_sync(scene, error)) {
        return false;
    }
    grip_place(world, false);
    bool has_pinned = grip_pin(world, true);
    bool stepped = scene_step(scene, error);
    if (has_pinned) {
        grip_pin(world, false);
    }
    return stepped;
}

/* `sign` is -1 before the step, and 1 after it. */
static void count_step(Stats *stats, const World *world, int sign)
{
    stats->particle_steps += (uint64_t)sign * world->particle_steps;
    stats->staged_steps += (uint64_t)sign * world->staged_steps;
    stats->searches += (uint64_t)sign * world->searches;
    stats->native_steps += (uint64_t)sign * world_native_steps(world);
    stats->step_seconds += sign * clock_seconds();
}

static bool take_step(void *context, Error *error)
{
    Session *session = context;
    if (session->is_half_done) {
        return fail(error, "interrupted");
    }
    timeline_before_step(&session->timeline);
    if ((!session->timeline.is_replaying && !results_before_step(session, error)) ||
        !session_keep_light(session, error)) {
        return false;
    }
    const World *world = scene_world(session->scene);
    /* For a few bodies, this would cost a twentieth of the step. */
    if (session->options->stats) {
        count_step(&session->stats, world, -1);
    }
    session->busy++;
    double time = world_time(world);
    bool can_go_back = timeline_can_go_back(&session->timeline);
    interrupt_allow_cancel(!session->is_finishing && (can_go_back || session->may_cancel));
    bool stepped = step_holding(session->scene, error);
    interrupt_allow_cancel(false);
    session->is_half_done = can_go_back && interrupt_has_cancelled();
    session->cancelled_at = time;
    session->busy--;
    session->stats.steps++;
    if (session->options->stats) {
        count_step(&session->stats, world, 1);
    }
    timeline_after_step(&session->timeline);
    return stepped && (session->timeline.is_replaying || (results_after_step(session, error) &&
                                                          requests_write_files(session, error)));
}

static bool is_seek_interrupted(void)
{
    return guard_is_interrupted() || interrupt_is_pending();
}

static bool step_for_scene(void *context, Error *error)
{
    Session *session = context;
    if (!session->scene) {
        return fail(error, "step: no scene is loaded");
    }
    bool stepped = take_step(session, error);
    scene_controls(session->scene)->wants_quit |= interrupt_has_lost_output();
    return stepped;
}

/* What --set says wins over the snapshot. */
static bool resume(Session *session, Error *error)
{
    const Options *options = session->options;
    if (!reload_snapshot(session, options->resume, false, error)) {
        return false;
    }
    for (size_t i = 0; i < options->settings.count; i++) {
        const Setting *setting = &options->settings.items[i];
        char line[PARAM_NAME_LENGTH + 96];
        snprintf(line, sizeof line,
                 setting->is_integer ? "require'mote'.params['%s'] = %.0f"
                                     : "require'mote'.params['%s'] = %a",
                 setting->name, setting->value);
        if (setting->word[0]) {
            snprintf(line, sizeof line,
                     setting->word[0] == '#' ? "require'mote'.params['%s'] = '%s'"
                                             : "require'mote'.params['%s'] = %s",
                     setting->name, setting->word);
        }
        if (!scene_evaluate(session->scene, line, error)) {
            return false;
        }
    }
    uint64_t steps = scene_world(session->scene)->steps;
    return session_settle(session, error) &&
           (scene_world(session->scene)->steps == steps ||
            fail(error, "%s: cannot be resumed with a --set that changes the starting particles",
                 options->resume));
}

bool session_open(Session *session, const Options *options, Error *error)
{
    const char *path = options->scene.path;
    bool opens_gallery = !path && options_open_window(options);
    bool only_loads = options->command == COMMAND_CHECK || options->command == COMMAND_IMPORT;
    bool is_live = options_open_window(options) || options->command == COMMAND_REPL;
    *session = (Session){
        .options = options,
        .pool = pool_create(options->threads),
        .path = opens_gallery ? NULL : memory_new_text(path ? path : "console"),
        .timeline = { .host = { session, &session->scene, take_step, load_state,
                                is_seek_interrupted },
                      .mode = is_live || options->resume ? RECORD_ALL : RECORD_NOTHING,
                      .history.limit = options->history_limit },
        .host = { session, session_print, watch_for_scene, requests_add, step_for_scene },
        .is_blank = !path || options->command == COMMAND_IMPORT,
    };
    if (!session->pool || !guard_start(options->script_timeout)) {
        return fail_memory(error);
    }
    warnings_listen(session_hear_warning, session);
    if (!only_loads && !results_check(options, error)) {
        return false;
    }
    if (opens_gallery) {
        return true;
    }
    if (!reload_first(session, error)) {
        bool can_wait =
            options_open_window(options) && !options->resume && path && file_is_readable(path);
        if (can_wait) {
            session_complain(session, error);
        }
        return can_wait;
    }
    return only_loads ||
           (requests_write_files(session, error) && (!options->resume || resume(session, error)) &&
            results_open(session, error));
}

void session_close(Session *session)
{
    Error ignored;
    keep_unsaved_drawing(session);
    results_close(session, &ignored);
    undo_clear(session);
    history_clear(&session->timeline.history);
    scene_destroy(session->scene);
    watch_free(&session->watch);
    ARRAY_FREE(&session->requests);
    ARRAY_FREE(&session->held_output);
    warnings_listen(NULL, NULL);
    ARRAY_FREE(&session->warnings);
    guard_stop();
    renderer_destroy(session->renderer);
    canvas_free(&session->canvas);
    pool_destroy(session->pool);
    memory_free(session->path);
}

void warn_of_going_back(Session *session)
{
    warn_at("mote", "a slow step was interrupted, so the scene is as it was at step %" PRIu64,
            scene_world(session->scene)->steps);
}

bool session_recover(Session *session, Error *error)
{
    if (!session->is_half_done) {
        return true;
    }
    interrupt_forget_cancel();
    session->is_half_done = false;
    if (!timeline_go_back(&session->timeline, session->cancelled_at, error)) {
        return false;
    }
    warn_of_going_back(session);
    return true;
}

bool session_step(Session *session, Error *error)
{
    bool stepped = take_step(session, error);
    return session->is_half_done ? session_recover(session, error)
                                 : stepped && session_settle(session, error);
}

static const Controls *controls_of(Session *session)
{
    return session->scene ? scene_controls(session->scene) : &session->idle_controls;
}

bool session_is_over(Session *session)
{
    const World *world = session->scene ? scene_world(session->scene) : NULL;
    return controls_of(session)->wants_quit ||
           (world &&
            ((double)world->steps >= session->options->last_step ||
             world_time(world) >= session->options->last_time - TIME_TOLERANCE * world->dt));
}

int session_exit_status(Session *session)
{
    int status = controls_of(session)->exit_status;
    bool has_failed = session->options->command == COMMAND_REPL && session->has_failed_line;
    return status == STATUS_DONE && has_failed ? STATUS_ERROR : status;
}

bool session_finish(Session *session, Error *error)
{
    const Options *options = session->options;
    guard_ignore_lost_output();
    session->is_finishing = true;
    if (!session->scene) {
        return session->idle_controls.wants_quit || !session->path ||
               fail(error, "%s: was never loaded", session->path);
    }
    if (!session_recover(session, error)) {
        return false;
    }
    if (session->timeline.mode == RECORD_NOTHING) {
        session->timeline.mode = RECORD_EDITS;
    }
    /* A failure does not keep the other files from being written. The first is reported. */
    bool is_done = true;
    Error later;
    for (size_t i = 0; is_done && i < options->evals.count; i++) {
        is_done = session_evaluate(session, options->evals.items[i], error) == LINE_DONE;
    }
    is_done &= !options->save || keep_snapshot(session, options->save, is_done ? error : &later);
    is_done &= !options->screenshot ||
               keep_screenshot(session, options->screenshot, is_done ? error : &later);
    return results_close(session, is_done ? error : &later) && is_done;
}
