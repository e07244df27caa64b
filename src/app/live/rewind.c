/* Putting the scene into another state: a checkpoint's or a snapshot's. */
#include "app/interrupt.h"
#include "app/live/inside.h"
#include "script/guard.h"
#include "sim/state/snapshot.h"

static bool capture(Scene *scene, State *state, Occasion occasion, Error *error)
{
    if (!state_capture(state, scene_world(scene), 0)) {
        return fail_memory(error);
    }
    if (!scene_write_memo(scene, occasion, &state->memo, error)) {
        state_free(state);
        return false;
    }
    return true;
}

/* Changes to options may bring columns with them, so they are applied first if they can be. */
bool rewind_capture(Session *session, State *state, Occasion occasion, Error *error)
{
    Error ignored;
    scene_sync(session->scene, &ignored);
    return capture(session->scene, state, occasion, error);
}

static bool check_fit(const State *state, const World *world, Occasion occasion, Error *error)
{
    if (state->dimensions != world->dimensions) {
        return fail(error, "it is of a %dD scene, and this one is %dD", state->dimensions,
                    world->dimensions);
    }
    for (size_t i = 0; occasion == OCCASION_SNAPSHOT && i < state->groups.count; i++) {
        const GroupState *group = &state->groups.items[i];
        if (group->store.living > 0 && !world_find_group(world, group->name)) {
            return fail(error, "it has particles of a group \"%s\", which this scene lacks",
                        group->name);
        }
    }
    return true;
}

bool rewind_apply(Session *session, State *state, Occasion occasion, Error *error)
{
    bool needs_load;
    Run run = { 0 };
    SceneOptions wishes = { .occasion = occasion, .memo = &state->memo };
    if (!scene_check_memo(session->scene, occasion, &state->memo, &needs_load, error) ||
        (needs_load ? !run_load(session, &run, wishes, error)
                    : !scene_sync(session->scene, error))) {
        return false;
    }
    Scene *scene = needs_load ? run.scene : session->scene;
    bool fits = check_fit(state, scene_world(scene), occasion, error);
    if (fits) {
        state_move_into(state, scene_world(scene));
    }
    if (fits && needs_load) {
        run_swap(session, &run);
    }
    run_free(&run);
    session->inside->holds_output = false;
    return fits && scene_recall(scene, occasion, &state->memo, error);
}

bool rewind_stop_being_lean(Session *session, Error *error)
{
    SessionInside *inside = session->inside;
    if (!inside->is_lean) {
        return true;
    }
    Run run;
    size_t requests = inside->requests.count;
    inside->is_lean = false;
    if (!run_load(session, &run, (SceneOptions){ .settings = &session->options->settings },
                  error)) {
        inside->is_lean = true;
        return false;
    }
    inside->held_output.count = inside->holds_output = 0;
    inside->requests.count = size_min(inside->requests.count, requests);
    Checkpoint first = { 0 };
    Error ignored;
    if (!history_find(&inside->history, 0) &&
        history_has_room(&inside->history, scene_world(run.scene)) &&
        capture(run.scene, &first.state, OCCASION_REWIND, &ignored)) {
        history_add(&inside->history, first);
    }
    inside->run.origin = run.origin;
    inside->keeps_history = true;
    scene_destroy(run.scene);
    return true;
}

static bool is_edited(Session *session)
{
    return scene_controls(session->scene)->edits != session->inside->known_edits;
}

/* What was held when the run passed the present time. */
static Grip recorded_grip(const Session *session)
{
    const Checkpoint *latest =
        history_find(&session->inside->history, world_time(scene_world(session->scene)));
    return latest ? latest->grip : (Grip){ 0 };
}

static void take_checkpoint(Session *session, bool follows_edit)
{
    SessionInside *inside = session->inside;
    Checkpoint checkpoint = { .follows_edit = follows_edit,
                              .grip = scene_controls(session->scene)->grip };
    Error ignored;
    if (history_has_room(&inside->history, scene_world(session->scene)) &&
        rewind_capture(session, &checkpoint.state, OCCASION_REWIND, &ignored)) {
        history_add(&inside->history, checkpoint);
    } else if (follows_edit) {
        history_clear(&inside->history);
    }
    inside->may_be_edited = false;
    inside->known_edits = scene_controls(session->scene)->edits;
}

void rewind_before_step(Session *session)
{
    SessionInside *inside = session->inside;
    if (inside->keeps_history && !inside->is_replaying) {
        const World *world = scene_world(session->scene);
        bool follows_edit = inside->may_be_edited || is_edited(session) ||
                            scene_controls(session->scene)->grip.id != recorded_grip(session).id;
        history_forget_after(&inside->history, world_time(world));
        /* Those that follow no edit only make a seek quicker, and a batch run may never seek. */
        bool is_wanted = !inside->is_lean || inside->history.checkpoints.count == 0;
        if (follows_edit || (is_wanted && history_is_due(&inside->history, world))) {
            take_checkpoint(session, follows_edit);
        }
    }
}

void rewind_after_step(Session *session)
{
    SessionInside *inside = session->inside;
    inside->known_edits = scene_controls(session->scene)->edits;
    inside->history.end = fmax(inside->history.end, world_time(scene_world(session->scene)));
}

void rewind_start_anew(Session *session)
{
    history_clear(&session->inside->history);
    session->inside->history.end = world_time(scene_world(session->scene));
    session->inside->may_be_edited = true;
}

/* The present becomes a checkpoint, so that one can come back to it. A console line that has only
 * looked at the past must not cost the later history. */
static void keep_present(Session *session)
{
    SessionInside *inside = session->inside;
    double now = world_time(scene_world(session->scene));
    const Checkpoint *latest = history_find(&inside->history, now);
    bool is_at_end = now >= inside->history.end;
    if (is_edited(session) ||
        (is_at_end && (inside->may_be_edited || !latest || state_time(&latest->state) < now))) {
        history_forget_after(&inside->history, now);
        take_checkpoint(session, inside->may_be_edited || is_edited(session));
    }
}

static bool go_to_checkpoint(Session *session, double time, Error *error)
{
    const World *world = scene_world(session->scene);
    double now = world_time(world), latest = time + world->dt / 2;
    const Checkpoint *checkpoint = history_find(&session->inside->history, latest);
    if (now <= latest && (!checkpoint || state_time(&checkpoint->state) <= now)) {
        return true;
    }
    if (!checkpoint) {
        return fail(error, "the history starts at t = %g (see --max-history)",
                    session_timeline(session).start);
    }
    State state;
    bool is_done = (state_copy(&state, &checkpoint->state) || fail_memory(error)) &&
                   rewind_apply(session, &state, OCCASION_REWIND, error);
    state_free(&state);
    return is_done;
}

bool rewind_seek(Session *session, double time, Error *error)
{
    SessionInside *inside = session->inside;
    if (!rewind_stop_being_lean(session, error)) {
        return false;
    }
    keep_present(session);
    Error cause;
    if (!go_to_checkpoint(session, time, &cause)) {
        return fail(error, "%s: seek: %s", session->path, cause.message);
    }
    Controls *controls = scene_controls(session->scene), before = *controls;
    const World *world = scene_world(session->scene);
    inside->may_be_edited = false;
    inside->known_edits = controls->edits;
    bool stepped = true;
    while (stepped && world_time(world) + world->dt / 2 <= time && !guard_is_interrupted() &&
           !interrupt_is_pending() && !controls->wants_quit) {
        inside->is_replaying = world_time(world) + world->dt / 2 < inside->history.end;
        controls->grip = inside->is_replaying ? recorded_grip(session) : before.grip;
        stepped = session_take_step(session, error);
        controls->wants_reset &= !inside->is_replaying;
        inside->is_replaying = false;
    }
    controls->paused = before.paused;
    controls->grip = before.grip;
    return stepped;
}

bool rewind_restore(Session *session, const char *path, bool can_undo, Error *error)
{
    State state, former = { 0 };
    if (!rewind_stop_being_lean(session, error) || !snapshot_read(&state, path, error)) {
        return false;
    }
    Error cause;
    bool is_done = (!can_undo || rewind_capture(session, &former, OCCASION_REWIND, &cause)) &&
                   rewind_apply(session, &state, OCCASION_SNAPSHOT, &cause);
    if (is_done && can_undo) {
        undo_push_state(session, &former);
    }
    if (is_done) {
        rewind_start_anew(session);
    }
    state_free(&state);
    state_free(&former);
    return is_done || fail(error, "%s: cannot be restored: %s", path, cause.message);
}

Timeline session_timeline(const Session *session)
{
    const RunHistory *history = &session->inside->history;
    double now = session->scene ? world_time(scene_world(session->scene)) : 0;
    return (Timeline){
        .start =
            history->checkpoints.count > 0 ? state_time(&history->checkpoints.items[0].state) : now,
        .end = fmax(history->end, now),
        .marks = history->marks.items,
        .mark_count = history->marks.count,
    };
}

void session_seek(Session *session, double time)
{
    Error error;
    if (session->scene &&
        !rewind_seek(session, fmax(time, session_timeline(session).start), &error)) {
        session_report(session, &error);
    }
}

void session_note_edit(Session *session)
{
    if (session->scene) {
        scene_controls(session->scene)->edits++;
    }
}

void session_note_drawing(Session *session)
{
    session_note_edit(session);
    session->inside->has_unsaved_drawing = true;
}
