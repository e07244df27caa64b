#include "app/cli/headless.h"
#include "app/cli/starter.h"
#include "app/console/console.h"
#include "app/share/share.h"
#include "app/window/window.h"
#include "base/platform/interrupt.h"
#include "script/runtime/guard.h"
#include "script/runtime/live.h"

#include <inttypes.h>

static void print_stats(const Stats *stats)
{
    double particle_steps = fmax((double)stats->particle_steps, 1);
    fprintf(stderr,
            "{\"steps\":%" PRIu64 ",\"frames\":%" PRIu64
            ",\"step_seconds\":%.6f,\"draw_seconds\":%.6f,\"native\":%.6g,\"isa\":\"%s\""
            ",\"staged\":%.6g,\"searches\":%" PRIu64 "}\n",
            stats->steps, stats->frames, stats->step_seconds, stats->draw_seconds,
            (double)stats->native_steps / particle_steps, cpu_isa_name(),
            (double)stats->staged_steps / particle_steps, stats->searches);
}

static bool print_translation(Scene *scene, Error *error)
{
    Bytes source = { 0 };
    bool is_translated = scene_translate(scene, &source, error);
    fputs(bytes_text(&source), stdout);
    ARRAY_FREE(&source);
    return is_translated;
}

static bool drive(Session *session, Error *error)
{
    const Options *options = session->options;
    if (options->command == COMMAND_CHECK) {
        return scene_report_functions(session->scene, error);
    }
    if (options->command == COMMAND_IMPORT) {
        return print_translation(session->scene, error);
    }
    interrupt_install(guard_interrupt);
    if (options->command == COMMAND_REPL) {
        repl_run(session);
    } else if (!(options->headless ? headless_run(session, error) : window_run(session, error))) {
        return false;
    }
    return session_finish(session, error);
}

static int run_scene(const Options *options)
{
    Session session;
    Error error;
    int status = STATUS_ERROR;
    interrupt_watch_output();
    if (session_open(&session, options, &error) && drive(&session, &error)) {
        status = session_exit_status(&session);
        error.message[0] = '\0';
    }
    session_close(&session);
    if (error.message[0]) {
        fflush(stdout);
        fprintf(stderr, "%s\n", error.message);
    }
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != STATUS_ERROR &&
        !interrupt_has_lost_output()) {
        fputs("mote: standard output cannot be written\n", stderr);
        status = STATUS_ERROR;
    }
    if (options->stats) {
        print_stats(&session.stats);
    }
    return status;
}

int main(int argc, char **argv)
{
    Options options;
    Error error;
    int status = STATUS_DONE;
    if (!options_parse(&options, argc, argv, &error)) {
        fprintf(stderr, "mote: %s\nTry \"mote --help\".\n", error.message);
        status = STATUS_USAGE;
    } else if (options.command == COMMAND_HELP) {
        options_print_help(stdout);
    } else if (options.command == COMMAND_VERSION) {
        puts("mote " MOTE_VERSION);
    } else if (options.command == COMMAND_NEW) {
        status = starter_create(options.example, options.scene.path);
    } else if (options.command == COMMAND_SHARE) {
        if (!share_write_page(&options, &error)) {
            fprintf(stderr, "%s\n", error.message);
            status = STATUS_ERROR;
        }
    } else {
        status = run_scene(&options);
    }
    options_free(&options);
    return status;
}
