/* Stands in for an input method, when preloaded into the program. Typed letters gather as
 * unfinished text, and "1" turns them into a word. */
#include <SDL.h>
#include <dlfcn.h>

int SDL_PollEvent(SDL_Event *event)
{
    static char letters[SDL_TEXTEDITINGEVENT_TEXT_SIZE];
    int (*poll_event)(SDL_Event *);
    *(void **)&poll_event = dlsym(RTLD_NEXT, "SDL_PollEvent");
    int has_event = poll_event(event);
    if (!has_event || event->type != SDL_TEXTINPUT) {
        return has_event;
    }
    if (event->text.text[0] == '1') {
        letters[0] = '\0';
        SDL_strlcpy(event->text.text, "日本", sizeof event->text.text);
    } else if (SDL_isalpha(event->text.text[0])) {
        SDL_strlcat(letters, event->text.text, sizeof letters);
        event->edit = (SDL_TextEditingEvent){ .type = SDL_TEXTEDITING };
        SDL_strlcpy(event->edit.text, letters, sizeof event->edit.text);
    }
    return has_event;
}
