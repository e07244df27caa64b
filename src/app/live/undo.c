/* What mote.undo goes back to. */
#include "app/live/inside.h"

#define UNDO_LIMIT ((size_t)256 << 20)
/* What a run counts for beside its particles, so that few Lua states are kept. */
#define RUN_WEIGHT (UNDO_LIMIT / 5)

enum { MOST_UNDOS = 200 };

static void discard(Undo *undo)
{
    run_free(&undo->run);
    state_free(&undo->state);
}

/* The newest stays, however large. */
static void push(Session *session, Undo undo)
{
    __typeof__(session->inside->undos) *undos = &session->inside->undos;
    size_t weight = undo.weight, kept = 0;
    while (kept < size_min(undos->count, MOST_UNDOS - 1) &&
           (weight += undos->items[undos->count - kept - 1].weight) <= UNDO_LIMIT) {
        kept++;
    }
    for (size_t i = 0; i < undos->count; i++) {
        if (i < undos->count - kept) {
            discard(&undos->items[i]);
        } else {
            undos->items[i - (undos->count - kept)] = undos->items[i];
        }
    }
    undos->count = kept;
    if (!ARRAY_PUSH(undos, undo)) {
        discard(&undo);
    }
}

void undo_push_run(Session *session, Run *run)
{
    push(session, (Undo){ .run = *run,
                          .weight = RUN_WEIGHT + state_bytes_of_world(scene_world(run->scene)) });
    *run = (Run){ 0 };
}

void undo_push_state(Session *session, State *state)
{
    push(session, (Undo){ .state = *state, .weight = state_bytes(state) });
    *state = (State){ 0 };
}

static bool can_live_under(const Run *old, const Run *run)
{
    return scene_world(old->scene)->dimensions == scene_world(run->scene)->dimensions &&
           origin_has_same_ids(&old->origin, &run->origin) && !run_would_lose_particles(old, run);
}

/* If the script has been saved since, its rules stay as long as the old particles fit them. */
static void bring_back(Session *session, Run *old)
{
    bool is_stale = old->version != session->inside->run.version;
    Bytes memo = { 0 };
    Run run = { 0 };
    Error ignored;
    scene_untune(old->scene);
    bool is_carried =
        is_stale && can_live_under(old, &session->inside->run) &&
        scene_write_memo(old->scene, OCCASION_RELOAD, &memo, &ignored) &&
        run_load(session, &run, (SceneOptions){ .occasion = OCCASION_RELOAD, .memo = &memo },
                 &ignored) &&
        can_live_under(old, &run) && run_carry(old, &run, &memo, false, &ignored);
    run_swap(session, is_carried ? &run : old);
    session_announce(session, is_stale && !is_carried
                                  ? "Undone. The earlier script runs until the next save."
                                  : "Undone");
    run_free(&run);
    ARRAY_FREE(&memo);
}

bool undo_pop(Session *session, Error *error)
{
    SessionInside *inside = session->inside;
    if (inside->undos.count == 0 || !session->scene) {
        session_announce(session, "Nothing to undo");
        return true;
    }
    Undo undo = inside->undos.items[--inside->undos.count];
    bool is_done = true;
    if (undo.run.scene) {
        bring_back(session, &undo.run);
    } else {
        is_done = rewind_apply(session, &undo.state, OCCASION_REWIND, error);
        session_announce(session, "Undone");
    }
    discard(&undo);
    rewind_start_anew(session);
    return is_done;
}

void undo_clear(Session *session)
{
    for (size_t i = 0; i < session->inside->undos.count; i++) {
        discard(&session->inside->undos.items[i]);
    }
    ARRAY_FREE(&session->inside->undos);
}

void session_mark_undo(Session *session)
{
    State state;
    Error ignored;
    if (session->scene && rewind_capture(session, &state, OCCASION_REWIND, &ignored)) {
        undo_push_state(session, &state);
    }
    session_note_drawing(session);
}
