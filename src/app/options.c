#include "app/options.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    const char *value; /* its name in the help; NULL if it takes none */
    const char *help;
    /* On failure, gives what the value should have been. */
    const char *(*take)(Options *options, const char *text);
} Flag;

static bool read_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number);
}

static bool read_whole(const char *text, double least, double most, double *number)
{
    return read_number(text, number) && *number == floor(*number) && *number >= least &&
           *number <= most;
}

static const char *take_headless(Options *options, const char *text)
{
    (void)text;
    options->headless = true;
    return NULL;
}

static const char *take_steps(Options *options, const char *text)
{
    return read_whole(text, 0, 0x1p53, &options->last_step) ? NULL : "a whole number, 0 or more";
}

static const char *take_time(Options *options, const char *text)
{
    return read_number(text, &options->last_time) && options->last_time >= 0
               ? NULL
               : "a number of seconds, 0 or more";
}

static const char *take_seed(Options *options, const char *text)
{
    char *end;
    errno = 0;
    options->scene.seed = strtoll(text, &end, 10);
    options->scene.has_seed = true;
    return end != text && *end == '\0' && errno == 0 ? NULL : "a whole number";
}

static const char *take_setting(Options *options, const char *text)
{
    Setting setting = { .must_exist = true };
    size_t length = strcspn(text, "=");
    if (length == 0 || length >= sizeof setting.name || !text[length] ||
        !read_number(text + length + 1, &setting.value)) {
        return "NAME=NUMBER, as in k=2.5";
    }
    memcpy(setting.name, text, length);
    const char *value = text + length + 1;
    setting.is_integer =
        value[strspn(value, "+-0123456789")] == '\0' && fabs(setting.value) < 0x1p53;
    return ARRAY_PUSH(&options->settings, setting) ? NULL : "more memory";
}

static const char *take_threads(Options *options, const char *text)
{
    double threads;
    if (!read_whole(text, 1, POOL_MAX_WORKERS, &threads)) {
        return "a whole number from 1 to 256";
    }
    options->threads = (int)threads;
    return NULL;
}

static const char *take_no_compile(Options *options, const char *text)
{
    (void)text;
    options->scene.interpret_only = true;
    return NULL;
}

static const char *take_eval(Options *options, const char *text)
{
    return ARRAY_PUSH(&options->evals, text) ? NULL : "more memory";
}

static const char *take_screenshot(Options *options, const char *text)
{
    size_t length = strlen(text);
    options->screenshot = text;
    return length > 4 && strcasecmp(text + length - 4, ".png") == 0
               ? NULL
               : "a file name that ends in .png";
}

static const char *take_stats(Options *options, const char *text)
{
    (void)text;
    options->stats = true;
    return NULL;
}

static const char *take_help(Options *options, const char *text)
{
    (void)text;
    options->command = COMMAND_HELP;
    return NULL;
}

static const char *take_version(Options *options, const char *text)
{
    (void)text;
    options->command = COMMAND_VERSION;
    return NULL;
}

static const Flag FLAGS[] = {
    { "--headless", NULL, "no window; run flat out until a pause, mote.quit or a limit",
      take_headless },
    { "--steps", "N", "end when mote.steps gets to N", take_steps },
    { "--time", "T", "end when mote.time gets to T seconds", take_time },
    { "--seed", "N", "use this seed instead of the scene's", take_seed },
    { "--set", "NAME=VALUE", "set one of the scene's params (repeatable)", take_setting },
    { "--threads", "N", "use N threads (default: all cores); results do not change", take_threads },
    { "--no-compile", NULL, "run the scene's functions in the Lua interpreter", take_no_compile },
    { "--eval", "CODE", "run CODE as a console line when the run ends (repeatable)", take_eval },
    { "--screenshot", "FILE.png", "save the last frame", take_screenshot },
    { "--stats", NULL, "end with a line of JSON timings on standard error", take_stats },
    { "--help", NULL, "show this help", take_help },
    { "--version", NULL, "show the version", take_version },
};

static const struct {
    const char *name;
    Command command;
    const char *usage, *help;
} COMMANDS[] = {
    { "run", COMMAND_RUN, "[run] SCENE [options]", "run a scene in a window, or headless" },
    { "check", COMMAND_CHECK, "check SCENE", "load it, and say which functions are compiled" },
};

void options_print_help(FILE *stream)
{
    fputs("Mote simulates particles, scripted in Lua.\n\nUsage:\n", stream);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        fprintf(stream, "  mote %-23s %s\n", COMMANDS[i].usage, COMMANDS[i].help);
    }
    fputs("\nOptions:\n", stream);
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        fprintf(stream, "  %s %-*s %s\n", FLAGS[i].name, 21 - (int)strlen(FLAGS[i].name),
                FLAGS[i].value ? FLAGS[i].value : "", FLAGS[i].help);
    }
    fputs("\nExit status: 0 done, 1 an error in the scene or a file, 2 wrong usage.\n", stream);
}

static const Flag *find_flag(const char *word, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        if (strlen(FLAGS[i].name) == length && strncmp(FLAGS[i].name, word, length) == 0) {
            return &FLAGS[i];
        }
    }
    return NULL;
}

/* Takes "--flag", "--flag VALUE" or "--flag=VALUE", and moves `*words` to the last word used. */
static bool take_flag(Options *options, char ***words, Error *error)
{
    const char *word = strcmp(**words, "-h") == 0 ? "--help" : **words;
    size_t length = strcspn(word, "=");
    const Flag *flag = find_flag(word, length);
    if (!flag) {
        return fail(error, "unknown option %.*s", (int)length, word);
    }
    const char *value = word[length] ? word + length + 1 : NULL;
    if (value && !flag->value) {
        return fail(error, "%s takes no value", flag->name);
    }
    if (!value && flag->value) {
        value = *++*words;
        if (!value) {
            return fail(error, "%s needs a value: %s %s", flag->name, flag->name, flag->value);
        }
    }
    const char *expected = flag->take(options, value);
    return !expected || fail(error, "%s needs %s, got \"%s\"", flag->name, expected, value);
}

bool options_parse(Options *options, int argc, char **argv, Error *error)
{
    *options = (Options){ .scene = { .particle_limit = DEFAULT_PARTICLE_LIMIT },
                          .threads = cpu_count(),
                          .last_step = INFINITY,
                          .last_time = INFINITY };
    char **words = argv + (argc > 0);
    for (size_t i = 0; *words && i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(*words, COMMANDS[i].name) == 0) {
            options->command = COMMANDS[i].command;
            words++;
            break;
        }
    }
    for (bool only_names = false; *words; words++) {
        if (!only_names && strcmp(*words, "--") == 0) {
            only_names = true;
        } else if (!only_names && (*words)[0] == '-') {
            if (!take_flag(options, &words, error)) {
                return false;
            }
        } else if (options->scene.path) {
            return fail(error, "expected one scene, got \"%s\" and \"%s\"", options->scene.path,
                        *words);
        } else {
            options->scene.path = *words;
        }
    }
    bool needs_scene = options->command == COMMAND_RUN || options->command == COMMAND_CHECK;
    return options->scene.path || !needs_scene || fail(error, "no scene was given");
}

void options_free(Options *options)
{
    ARRAY_FREE(&options->settings);
    ARRAY_FREE(&options->evals);
}
