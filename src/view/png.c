#include "view/png.h"

#include <SDL_image.h>
#include <errno.h>

/* SDL2_image does not notice a failed write, so the file is ours to check. */
bool png_save(const Canvas *canvas, const char *path, Error *error)
{
    FILE *file = fopen(path, "wb");
    if (!file) {
        return fail(error, "%s: cannot be written: %s", path, strerror(errno));
    }
    SDL_Surface *surface =
        SDL_CreateRGBSurfaceWithFormatFrom(canvas->pixels, canvas->width, canvas->height, 32,
                                           4 * canvas->width, SDL_PIXELFORMAT_ARGB8888);
    SDL_RWops *stream = surface ? SDL_RWFromFP(file, SDL_FALSE) : NULL;
    bool encoded = stream && IMG_SavePNG_RW(surface, stream, 1) == 0;
    SDL_FreeSurface(surface);
    bool written = !ferror(file);
    if (fclose(file) != 0 || !written) {
        return fail(error, "%s: cannot be written: %s", path, strerror(errno));
    }
    return encoded || fail(error, "%s: cannot be written: %s", path, SDL_GetError());
}
