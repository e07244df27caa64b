#include "view/png.h"

#include <SDL_image.h>
#include <errno.h>
#include <sys/stat.h>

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

static uint32_t big_endian(const unsigned char *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* The size is checked before the decoder can ask for the memory that a file claims to need. */
static bool check_header(FILE *file, const char *path, Error *error)
{
    static const char start[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    unsigned char header[24];
    if (fread(header, sizeof header, 1, file) != 1 ||
        memcmp(header, start, sizeof start - 1) != 0) {
        return fail(error, "%s: is not a PNG image", path);
    }
    uint32_t width = big_endian(header + 16), height = big_endian(header + 20);
    if (width > LARGEST_IMAGE_SIDE || height > LARGEST_IMAGE_SIDE ||
        width * height > LARGEST_IMAGE_AREA) {
        return fail(error, "%s: is too large at %u by %u pixels (at most %d a side and %d in all)",
                    path, width, height, LARGEST_IMAGE_SIDE, LARGEST_IMAGE_AREA);
    }
    return fseek(file, 0, SEEK_SET) == 0 ||
           fail(error, "%s: cannot be read: %s", path, strerror(errno));
}

static bool decode(Canvas *image, FILE *file, const char *path, Error *error)
{
    SDL_RWops *stream = SDL_RWFromFP(file, SDL_FALSE);
    SDL_Surface *stored = stream ? IMG_LoadTyped_RW(stream, 1, "PNG") : NULL;
    if (!stored) {
        return fail(error, "%s: is a damaged PNG image", path);
    }
    SDL_Surface *surface = SDL_ConvertSurfaceFormat(stored, SDL_PIXELFORMAT_ARGB8888, 0);
    SDL_FreeSurface(stored);
    bool copied = surface && canvas_resize(image, surface->w, surface->h);
    for (ptrdiff_t y = 0; copied && y < surface->h; y++) {
        memcpy(image->pixels + y * surface->w, (const char *)surface->pixels + y * surface->pitch,
               (size_t)surface->w * sizeof *image->pixels);
    }
    SDL_FreeSurface(surface);
    return copied || fail(error, "%s: cannot be read: out of memory", path);
}

bool png_load(Canvas *image, const char *path, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return fail(error, "%s: cannot be read: it is not a file", path);
    }
    FILE *file = fopen(path, "rb");
    if (!file) {
        return fail(error, "%s: cannot be read: %s", path, strerror(errno));
    }
    bool loaded = check_header(file, path, error) && decode(image, file, path, error);
    fclose(file);
    return loaded;
}
