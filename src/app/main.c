#include "app/headless.h"
#include "app/interrupt.h"
#include "app/window.h"

#include <inttypes.h>

static void print_stats(const Stats *stats)
{
    fprintf(stderr,
            "{\"steps\":%" PRIu64 ",\"frames\":%" PRIu64
            ",\"step_seconds\":%.6f,\"draw_seconds\":%.6f}\n",
            stats->steps, stats->frames, stats->step_seconds, stats->draw_seconds);
}

static bool drive(Session *session, Error *error)
{
    const Options *options = session->options;
    if (options->command == COMMAND_CHECK) {
        return scene_report_functions(session->scene, error);
    }
    interrupt_install();
    return (options->headless ? headless_run(session, error) : window_run(session, error)) &&
           session_finish(session, error);
}

static int run_scene(const Options *options)
{
    Session session;
    Error error;
    int status = STATUS_ERROR;
    if (session_open(&session, options, &error) && drive(&session, &error)) {
        status = scene_controls(session.scene)->exit_status;
    } else {
        fflush(stdout);
        fprintf(stderr, "%s\n", error.message);
    }
    if (options->stats) {
        print_stats(&session.stats);
    }
    session_close(&session);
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
    } else {
        status = run_scene(&options);
    }
    options_free(&options);
    return status;
}
