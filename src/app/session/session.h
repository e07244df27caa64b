/* A run of the program: the present scene, and what outlives it. Every loop drives one.
 *
 * Any call that takes the session may replace `scene`, so hold no pointer into it across one. */
#pragma once

#include "app/cli/options.h"
#include "app/results/results.h"
#include "app/timeline/timeline.h"
#include "base/platform/terminal.h"
#include "base/platform/watch.h"
#include "view/renderer.h"

typedef struct {
    uint64_t steps, frames, particle_steps, native_steps, staged_steps, searches;
    double step_seconds, draw_seconds;
} Stats;

/* An error that stands until a good save or an edit clears it, or the user dismisses it. */
typedef struct {
    bool stands;
    bool has_paused; /* it came from the running scene, not from a load */
    Error error;
    char file[512];
    int line;          /* 0 if the message names none */
    char source[8192]; /* the file from that line on */
} Problem;

typedef enum { LINE_DONE, LINE_FAILED, LINE_UNFINISHED } LineOutcome;

typedef struct Undo Undo;

/* It differs whenever the scene may look different. */
typedef struct {
    uint64_t generation, steps, edits;
} Revision;

struct Session {
    const Options *options;
    Pool *pool;
    char *path;          /* of the scene's file; NULL for a window that was given none */
    Scene *scene;        /* NULL while a window or a console waits for a broken file to be saved */
    uint64_t generation; /* rises when the scene is replaced */
    Problem problem;
    Bytes warnings;   /* a line each, since the last save or dismissal */
    char notice[512]; /* the latest news, such as "Restarted: the seed changed" */
    bool notice_warns;
    uint64_t notices; /* rises with each */
    /* If set, all that the scene and the console print is also added here, for a reader to take. */
    Bytes *transcript;
    /* If set, it is asked now and then while a console line runs. True stops the line. */
    bool (*is_interrupted)(void);
    Renderer *renderer; /* made on first use */
    Camera camera;
    Canvas canvas;
    Revision drawn; /* of the latest picture */
    Stats stats;
    Timeline timeline;
    Results results;

    /* The rest is for the files that include internal.h. */
    Host host;
    bool is_blank; /* there is no file to run */
    FileWatch watch;
    double retry_time;   /* for a file that may be half written; 0 if there is none */
    bool is_saved_again; /* during the latest load */
    double last_param_reload;
    bool may_cancel;   /* a slow step, even if the timeline has no checkpoint to go back to */
    bool is_finishing; /* the interrupt has been heeded */
    bool is_half_done; /* by a cancelled step, which began at... */
    double cancelled_at;
    ARRAY(Request) requests;
    int busy;          /* loads, steps and writes under way, whose end a file has to wait for */
    bool holds_output; /* of a load, until it is known whether that counts */
    Bytes held_output;
    ARRAY(Undo) undos;
    bool has_unsaved_drawing;
    Bytes export_path;  /* of Ctrl+S */
    Terminal *terminal; /* while the console has a prompt there */
    bool has_failed_line;
    Controls idle_controls; /* for console lines while there is no scene */
};

/* For a window, a broken script is no failure: it leaves no scene, and a standing problem. The
 * session is to be closed after a failure too. */
bool session_open(Session *session, const Options *options, Error *error);
void session_close(Session *session);

/* Does what a script has asked for meanwhile, such as a reset. */
bool session_settle(Session *session, Error *error);
/* Needs a scene, as does session_draw. */
bool session_step(Session *session, Error *error);
/* Whether the scene has quit, or reached --steps or --time. */
bool session_is_over(Session *session);

/* Draws the scene on the session's canvas, at this size in pixels. */
bool session_draw(Session *session, int width, int height, double density, Error *error);

/* Runs the --eval lines, then writes the files that were asked for. */
bool session_finish(Session *session, Error *error);

int session_exit_status(Session *session);

/* The longest that a loop may wait between two calls of session_follow_files. */
#define SESSION_POLL_SECONDS 0.025

/* Reloads if a file was saved. True if the picture may have changed. */
bool session_follow_files(Session *session);

/* Makes an error of the running scene the standing problem, prints it, and pauses. */
void session_report(Session *session, const Error *error);
void session_dismiss(Session *session);
void session_dismiss_warnings(Session *session);

/* Runs console input, which may have several lines. Values go to standard output and the
 * transcript; an error goes only to `error`. Unfinished input is not run. */
LineOutcome session_evaluate(Session *session, const char *code, Error *error);
/* Adds the names that could end `before`, the text left of the cursor: sorted, each followed by
 * a newline. They replace its last word, whose length in bytes is returned. */
size_t session_complete(Session *session, const char *before, Bytes *names);
/* Adds what help(word) would print, or nothing if it does not know the word. */
void session_help(Session *session, const char *word, Bytes *text);

/* These say how they went through `notice` and `problem`. */
void session_open_file(Session *session, const char *path);
void session_reload(Session *session);
void session_reset(Session *session);
void session_undo(Session *session);
void session_seek(Session *session, double time);

/* Call before a tool or a drag changes the scene, so that session_undo can take the change back. */
void session_mark_undo(Session *session);
/* Call after the user has changed the scene by hand, so that rewinding keeps the change. */
void session_note_edit(Session *session);
/* The same, for work that would be missed: if it is not exported, it goes to a recovery file when
 * the run ends. */
void session_note_drawing(Session *session);
/* Call after a hook has had a key or a click. What it did is kept, though it may have done nothing.
 */
void session_note_input(Session *session);

/* F12 and Ctrl+S. Each writes beside the scene, unless that is an example, and names the file in
 * the notice. */
void session_screenshot(Session *session);
void session_export(Session *session);
