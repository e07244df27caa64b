#include "app/window.h"

#include "app/display.h"
#include "app/interrupt.h"
#include "app/pacer.h"
#include "base/clock.h"
#include "view/font.h"

#define LONGEST_STEPPING                                                                       \
    0.03                   /* seconds of a frame; a slower scene runs slow instead of freezing \
                            */
#define LONGEST_SLEEP 0.25 /* so that a signal is noticed */
#define ZOOM_PER_NOTCH 1.15

typedef struct {
    Session *session;
    Display display;
    Font *font;
    double font_density;
    Pacer pacer;
    bool closed, needs_drawing;
    bool has_error;
    Error error;
    Pixel pointer;
    bool pointer_down;
    double last_frame, frame_rate;
} Window;

static Controls *controls(Window *window)
{
    return scene_controls(window->session->scene);
}

/* Call with the result of anything that has run the scene's code. */
static void note_outcome(Window *window, bool succeeded)
{
    window->needs_drawing = true;
    if (!succeeded || !session_settle(window->session, &window->error)) {
        fprintf(stderr, "%s\n", window->error.message);
        window->has_error = controls(window)->paused = true;
    }
}

static void press_key(Window *window, const SDL_KeyboardEvent *key)
{
    Session *session = window->session;
    switch (key->keysym.sym) {
    case SDLK_SPACE:
        controls(window)->paused = !controls(window)->paused;
        window->has_error = false;
        break;
    case SDLK_PERIOD:
        controls(window)->paused = true;
        window->has_error = false;
        note_outcome(window, session_step(session, &window->error));
        break;
    case SDLK_r:
        controls(window)->wants_reset = true;
        window->has_error = false;
        break;
    case SDLK_HOME:
        camera_reset(&session->camera, scene_stage(session->scene));
        break;
    case SDLK_q:
        window->closed = key->keysym.mod & (KMOD_CTRL | KMOD_GUI);
        break;
    default:
        break;
    }
    char name[64];
    SDL_strlcpy(name, SDL_GetKeyName(key->keysym.sym), sizeof name);
    note_outcome(window, scene_press_key(session->scene, SDL_strlwr(name), &window->error));
}

static Vec3 move_pointer(Window *window, int x, int y)
{
    window->pointer =
        (Pixel){ x * window->display.pointer_scale, y * window->display.pointer_scale };
    Vec3 position = camera_unproject(&window->session->camera, window->pointer);
    note_outcome(window, scene_move_mouse(window->session->scene, position, window->pointer_down,
                                          &window->error));
    return position;
}

static void handle(Window *window, const SDL_Event *event)
{
    Camera *camera = &window->session->camera;
    double scale = window->display.pointer_scale;
    switch (event->type) {
    case SDL_QUIT:
        window->closed = true;
        break;
    case SDL_KEYDOWN:
        press_key(window, &event->key);
        break;
    case SDL_MOUSEMOTION:
        if (event->motion.state) {
            camera_pan(camera, (Pixel){ event->motion.xrel * scale, event->motion.yrel * scale });
        }
        move_pointer(window, event->motion.x, event->motion.y);
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP: {
        window->pointer_down = event->button.state == SDL_PRESSED;
        Vec3 position = move_pointer(window, event->button.x, event->button.y);
        if (window->pointer_down) {
            note_outcome(window, scene_click(window->session->scene, position, event->button.button,
                                             &window->error));
        }
        break;
    }
    case SDL_MOUSEWHEEL:
        camera_zoom(camera, window->pointer, pow(ZOOM_PER_NOTCH, event->wheel.preciseY));
        window->needs_drawing = true;
        break;
    case SDL_WINDOWEVENT:
        window->needs_drawing = true;
        break;
    default:
        break;
    }
}

static double speed(Window *window)
{
    return controls(window)->paused || !display_is_visible(&window->display)
               ? 0
               : controls(window)->speed;
}

static double step_size(Window *window)
{
    return scene_world(window->session->scene)->dt;
}

static void run_due_steps(Window *window)
{
    double start = clock_seconds();
    pacer_advance(&window->pacer, start, speed(window), step_size(window));
    while (speed(window) > 0 && !session_is_over(window->session) &&
           pacer_take_step(&window->pacer, step_size(window))) {
        note_outcome(window, session_step(window->session, &window->error));
        if (clock_seconds() - start > LONGEST_STEPPING) {
            pacer_forgive(&window->pacer, step_size(window));
        }
    }
}

static void draw_status(Window *window)
{
    Canvas *canvas = &window->session->canvas;
    double unit = canvas->density;
    if (window->font_density != unit) {
        font_close(window->font);
        window->font = font_open(13 * unit);
        window->font_density = unit;
    }
    const World *world = scene_world(window->session->scene);
    char text[ERROR_LENGTH], rate[32] = "paused";
    if (!controls(window)->paused) {
        snprintf(rate, sizeof rate, "%.0f fps", window->frame_rate);
    }
    snprintf(text, sizeof text, "t = %.2f s   %zu particles   %s", world_time(world),
             world_living(world), rate);
    const char *shown = window->has_error ? window->error.message : text;
    Pixel size = font_measure(window->font, shown);
    if (window->font) {
        canvas_fill_rect(canvas,
                         (Rect){ 8 * unit, 8 * unit, size.x + 20 * unit, size.y + 10 * unit },
                         6 * unit, (Color){ 0.06F, 0.07F, 0.1F, 0.8F });
    }
    font_draw(window->font, canvas, (Pixel){ 18 * unit, 13 * unit }, shown,
              (Color){ 0.85F, 0.88F, 0.93F, 1 });
}

static bool draw(Window *window, Error *error)
{
    Display *display = &window->display;
    display_measure(display);
    if (!session_draw(window->session, display->width, display->height, display->density, error)) {
        return false;
    }
    double now = clock_seconds(), rate = 1 / (now - window->last_frame);
    window->frame_rate += (rate - window->frame_rate) * 0.1;
    window->last_frame = now;
    window->needs_drawing = false;
    draw_status(window);
    return display_show(display, &window->session->canvas, error);
}

/* Until a step is due, but not more often than the display can show; or until there is input. */
static void wait_and_handle_events(Window *window, double frame_start)
{
    double due = window->pacer.last + pacer_wait(&window->pacer, speed(window), step_size(window));
    double seconds = fmax(due, frame_start + window->display.frame_period) - clock_seconds();
    bool was_still = speed(window) == 0;
    SDL_Event event;
    for (bool has_event =
             SDL_WaitEventTimeout(&event, (int)(1000 * clamp(seconds, 0, LONGEST_SLEEP)));
         has_event; has_event = SDL_PollEvent(&event)) {
        handle(window, &event);
    }
    if (was_still) {
        window->pacer.last = clock_seconds();
    }
}

bool window_run(Session *session, Error *error)
{
    Window window = { .session = session, .needs_drawing = true, .frame_rate = 60 };
    bool running = display_open(&window.display, scene_stage(session->scene), error);
    controls(&window)->paused |= scene_stage(session->scene)->opens_paused;
    window.pacer.last = window.last_frame = clock_seconds();
    while (running && !window.closed && !interrupt_is_pending()) {
        double frame_start = clock_seconds();
        run_due_steps(&window);
        if (window.needs_drawing && display_is_visible(&window.display)) {
            running = draw(&window, error);
        }
        if (session_is_over(session)) {
            break;
        }
        wait_and_handle_events(&window, frame_start);
    }
    font_close(window.font);
    display_close(&window.display);
    return running && (!window.has_error || fail(error, "%s", window.error.message));
}
