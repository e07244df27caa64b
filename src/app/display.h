/* The SDL window, which shows finished canvases. */
#pragma once

#include "base/error.h"
#include "view/canvas.h"

#include <SDL.h>

typedef struct {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    int width, height;    /* in pixels */
    double density;       /* pixels in a logical pixel */
    double pointer_scale; /* pixels in a unit of SDL's mouse events */
    double frame_period;
} Display;

/* The display is to be closed after a failure too. */
bool display_open(Display *display, const Stage *stage, Error *error);
void display_close(Display *display);

/* Reads the window's size and density anew. */
void display_measure(Display *display);
bool display_is_visible(const Display *display);
bool display_show(Display *display, const Canvas *canvas, Error *error);
