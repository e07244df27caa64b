#include "script/live.h"

#include "script/bindings.h"
#include "script/convert.h"
#include "script/guard.h"
#include "sim/state/origin.h"

static const char *const OCCASIONS[] = { "start", "reset", "reload", "rewind", "snapshot" };

typedef struct {
    const char *name;
    const char *data;
    size_t size;
    Occasion occasion;
    Bytes *answer; /* for a string */
    bool is_true;
} Question;

static int put_question(lua_State *L)
{
    Question *question = lua_touserdata(L, 1);
    script_push_entry(L, "live");
    lua_getfield(L, -1, question->name);
    lua_pushlstring(L, question->data, question->size);
    lua_pushstring(L, OCCASIONS[question->occasion]);
    lua_call(L, 2, 1);
    question->is_true = lua_toboolean(L, -1);
    if (question->answer && lua_type(L, -1) == LUA_TSTRING) {
        size_t size;
        const char *text = lua_tolstring(L, -1, &size);
        check_memory(L, bytes_add(question->answer, text, size));
    }
    return 0;
}

/* This is our own Lua, and the scene's limits must not keep it from handing a large state over. */
static bool ask(Scene *scene, Question *question, Error *error)
{
    size_t limit = scene->allowance.limit;
    scene->allowance.limit = SIZE_MAX;
    GuardedCall caller = guard_suspend();
    guard_resume((GuardedCall){ .depth = 1, .remaining = INFINITY, .thread = scene->L });
    bool answered = script_protect(scene, put_question, question, error);
    guard_resume(caller);
    scene->allowance.limit = limit;
    return answered;
}

static Question about_text(const char *name, const char *text, Bytes *answer)
{
    return (Question){ .name = name, .data = text, .size = strlen(text), .answer = answer };
}

static Question about_memo(const char *name, Occasion occasion, const Bytes *memo)
{
    return (Question){
        .name = name, .data = bytes_text(memo), .size = memo->count, .occasion = occasion
    };
}

bool scene_write_memo(Scene *scene, Occasion occasion, Bytes *memo, Error *error)
{
    Question question = about_text("write_memo", "", memo);
    question.occasion = occasion;
    return ask(scene, &question, error);
}

bool scene_why_restart(Scene *scene, const Bytes *memo, Bytes *why, Error *error)
{
    Question question = about_memo("why_restart", OCCASION_RELOAD, memo);
    question.answer = why;
    return ask(scene, &question, error);
}

bool scene_complete(Scene *scene, const char *before, Bytes *lines, Error *error)
{
    Question question = about_text("complete", before, lines);
    return ask(scene, &question, error);
}

bool scene_export(Scene *scene, const char *group, Bytes *source, Error *error)
{
    Question question = about_text("export", group, source);
    return ask(scene, &question, error);
}

bool scene_translate(Scene *scene, Bytes *source, Error *error)
{
    Question question = about_text("translate", "", source);
    return ask(scene, &question, error);
}

bool scene_check_memo(Scene *scene, Occasion occasion, const Bytes *memo, bool *needs_load,
                      Error *error)
{
    Question question = about_memo("needs_load", occasion, memo);
    bool answered = ask(scene, &question, error);
    *needs_load = question.is_true;
    return answered;
}

bool scene_recall(Scene *scene, Occasion occasion, const Bytes *memo, Error *error)
{
    Question question = about_memo("recall", occasion, memo);
    bool answered = ask(scene, &question, error);
    scene->epoch++;
    return answered;
}

void scene_untune(Scene *scene)
{
    Question question = about_text("untune", "", NULL);
    Error ignored;
    ask(scene, &question, &ignored);
    scene->epoch++;
}

bool scene_is_unfinished(Scene *scene, const char *code)
{
    Question question = about_text("is_unfinished", code, NULL);
    Error ignored;
    return ask(scene, &question, &ignored) && question.is_true;
}

static int launch(lua_State *L)
{
    const SceneOptions *options = &scene_of(L)->options;
    lua_newtable(L);
    lua_pushstring(L, OCCASIONS[options->occasion]);
    lua_setfield(L, -2, "occasion");
    if (options->memo) {
        lua_pushlstring(L, bytes_text(options->memo), options->memo->count);
        lua_setfield(L, -2, "memo");
    }
    lua_pushboolean(L, options->is_blank);
    lua_setfield(L, -2, "is_blank");
    lua_pushboolean(L, options->is_trusted);
    lua_setfield(L, -2, "is_trusted");
    return 1;
}

static int plan_id(lua_State *L)
{
    const Scene *scene = scene_of(L);
    if (scene->loading && scene->options.id_plan) {
        origin_plan_id(scene->options.id_plan, check_group(L, 1));
    }
    return 0;
}

static int write_output(lua_State *L)
{
    const Host *host = scene_of(L)->options.host;
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    if (host) {
        host->print(host->context, text, size);
    } else {
        fwrite(text, 1, size, stdout);
    }
    return 0;
}

static int write_warning(lua_State *L)
{
    fprintf(stderr, "%s\n", luaL_checkstring(L, 1));
    return 0;
}

static void copy_text(lua_State *L, int index, char *to, size_t size)
{
    const char *text = luaL_optstring(L, index, "");
    if (strlen(text) >= size) {
        script_error(L, "%s: the name is too long", lua_tostring(L, 1));
    }
    snprintf(to, size, "%s", text);
}

static int request(lua_State *L)
{
    static const char *const kinds[] = { "reload", "retune",     "undo",   "seek", "restore",
                                         "save",   "screenshot", "export", NULL };
    const Scene *scene = scene_of(L);
    const Host *host = scene->options.host;
    Request wish = { .kind = (RequestKind)luaL_checkoption(L, 1, NULL, kinds) };
    check_not_watching(L, kinds[wish.kind]);
    if (!host || (scene->loading && wish.kind < REQUEST_SAVE)) {
        script_error(L, "%s: cannot be called while the scene loads", kinds[wish.kind]);
    }
    if (scene->cursor && !scene->stepping && wish.kind >= REQUEST_SAVE) {
        script_error(L, "%s: cannot be called inside a rule", kinds[wish.kind]);
    }
    if (wish.kind == REQUEST_SEEK) {
        wish.time = luaL_checknumber(L, 2);
    } else {
        copy_text(L, 2, wish.path, sizeof wish.path);
        copy_text(L, 3, wish.group, sizeof wish.group);
    }
    script_push_place(L);
    snprintf(wish.place, sizeof wish.place, "%s", lua_tostring(L, -1));
    Error error;
    scene_of(L)->epoch++;
    GuardedCall caller = guard_suspend();
    bool is_taken = host->request(host->context, &wish, &error);
    guard_resume(caller);
    if (!is_taken) {
        script_raise(L, &error);
    }
    return 0;
}

static int note_edit(lua_State *L)
{
    scene_of(L)->controls.edits++;
    return 0;
}

const luaL_Reg LIVE_BINDINGS[] = {
    { "launch", launch },
    { "plan_id", plan_id },
    { "write", write_output },
    { "request", request },
    { "note_edit", note_edit },
    { "warn", write_warning },
    { 0 },
};
