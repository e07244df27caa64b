#include "view/thumbnail.h"

#include <SDL_image.h>

/* The mean of the pixels that a square touches. */
static uint32_t average(const SDL_Surface *image, double left, double top, double side)
{
    int first_x = (int)clamp(left, 0, image->w - 1), first_y = (int)clamp(top, 0, image->h - 1);
    int end_x = (int)clamp(left + side, first_x + 1, image->w),
        end_y = (int)clamp(top + side, first_y + 1, image->h);
    uint64_t sums[3] = { 0 }, count = (uint64_t)(end_x - first_x) * (uint64_t)(end_y - first_y);
    for (int y = first_y; y < end_y; y++) {
        const uint8_t *row = (const uint8_t *)image->pixels + (ptrdiff_t)y * image->pitch;
        for (int i = 3 * first_x; i < 3 * end_x; i++) {
            sums[i % 3] += row[i];
        }
    }
    return 0xff000000 | (uint32_t)(sums[0] / count << 16 | sums[1] / count << 8 | sums[2] / count);
}

bool thumbnail_load(Canvas *canvas, const char *path)
{
    SDL_Surface *loaded = IMG_Load(path);
    SDL_Surface *image = loaded ? SDL_ConvertSurfaceFormat(loaded, SDL_PIXELFORMAT_RGB24, 0) : NULL;
    SDL_FreeSurface(loaded);
    if (!image) {
        return false;
    }
    double side = fmin((double)image->w / canvas->width, (double)image->h / canvas->height);
    double left = (image->w - side * canvas->width) / 2,
           top = (image->h - side * canvas->height) / 2;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            canvas->pixels[y * canvas->width + x] =
                average(image, left + x * side, top + y * side, side);
        }
    }
    SDL_FreeSurface(image);
    return true;
}

void thumbnail_paint(const Canvas *thumbnail, Canvas *target, int left, int top, double radius)
{
    Clip clip = canvas_clip(target);
    int first = SDL_max(clip.left - left, 0), end = SDL_min(clip.right - left, thumbnail->width);
    for (int y = SDL_max(clip.top - top, 0); y < SDL_min(clip.bottom - top, thumbnail->height);
         y++) {
        for (int x = first; x < end; x++) {
            double across = radius - SDL_min(x + 0.5, thumbnail->width - x - 0.5),
                   down = radius - y - 0.5;
            if (across <= 0 || down <= 0 || hypot(across, down) < radius - 0.5) {
                target->pixels[(ptrdiff_t)(top + y) * target->width + left + x] =
                    thumbnail->pixels[y * thumbnail->width + x];
            }
        }
    }
}
