#include "view/canvas.h"

#include "base/memory.h"

bool canvas_resize(Canvas *canvas, int width, int height)
{
    if (canvas->pixels && canvas->width == width && canvas->height == height) {
        return true;
    }
    uint32_t *pixels = memory_aligned((size_t)width * (size_t)height, sizeof *pixels);
    if (pixels) {
        memory_free(canvas->pixels);
        canvas->pixels = pixels;
        canvas->width = width;
        canvas->height = height;
    }
    return pixels != NULL;
}

void canvas_free(Canvas *canvas)
{
    memory_free(canvas->pixels);
    *canvas = (Canvas){ 0 };
}

static uint32_t mix(uint32_t pixel, int shift, float channel, float alpha)
{
    float below = (float)(pixel >> shift & 0xff);
    return (uint32_t)(below + (255 * channel - below) * alpha + 0.5F) << shift;
}

void canvas_blend(Canvas *canvas, int x, int y, Color color, double coverage)
{
    if (coverage > 0 && x >= 0 && y >= 0 && x < canvas->width && y < canvas->height) {
        uint32_t *pixel = &canvas->pixels[(size_t)y * (size_t)canvas->width + (size_t)x];
        float alpha = color.alpha * (coverage < 1 ? (float)coverage : 1);
        *pixel = 0xff000000 | mix(*pixel, 16, color.red, alpha) |
                 mix(*pixel, 8, color.green, alpha) | mix(*pixel, 0, color.blue, alpha);
    }
}

/* The pixel that holds a coordinate, kept between 0 and `limit`. */
static int pixel_at(double coordinate, int limit)
{
    return (int)clamp(coordinate, 0, limit);
}

void canvas_line(Canvas *canvas, Pixel from, Pixel to, double width, Color color)
{
    double dx = to.x - from.x, dy = to.y - from.y, squared = dx * dx + dy * dy;
    double reach = fmax(width, 1) / 2 + 0.5, strength = fmin(width, 1);
    int last_row = pixel_at(fmax(from.y, to.y) + reach + 1, canvas->height);
    for (int y = pixel_at(fmin(from.y, to.y) - reach, canvas->height); y < last_row; y++) {
        /* Only the stretch of the line that comes within reach of this row. */
        double down = y + 0.5 - from.y;
        double enters = dy == 0 ? 0 : dx * clamp((down - reach) / dy, 0, 1);
        double leaves = dy == 0 ? dx : dx * clamp((down + reach) / dy, 0, 1);
        int last = pixel_at(from.x + fmax(enters, leaves) + reach + 1, canvas->width);
        for (int x = pixel_at(from.x + fmin(enters, leaves) - reach, canvas->width); x < last;
             x++) {
            double across = x + 0.5 - from.x,
                   share = clamp((across * dx + down * dy) / squared, 0, 1);
            double distance = vec3_length(vec3(across - share * dx, down - share * dy, 0));
            canvas_blend(canvas, x, y, color, strength * clamp(reach - distance, 0, 1));
        }
    }
}

void canvas_fill_rect(Canvas *canvas, Rect rect, double corner_radius, Color color)
{
    double half_width = rect.width / 2, half_height = rect.height / 2;
    double radius = fmin(corner_radius, fmin(half_width, half_height));
    int last_row = pixel_at(rect.y + rect.height + 1, canvas->height),
        last = pixel_at(rect.x + rect.width + 1, canvas->width);
    for (int y = pixel_at(rect.y, canvas->height); y < last_row; y++) {
        double down = fabs(y + 0.5 - rect.y - half_height) - half_height + radius;
        for (int x = pixel_at(rect.x, canvas->width); x < last; x++) {
            double across = fabs(x + 0.5 - rect.x - half_width) - half_width + radius;
            double outside = across > 0 && down > 0 ? sqrt(across * across + down * down)
                             : across > down        ? across
                                                    : down;
            canvas_blend(canvas, x, y, color, radius + 0.5 - outside);
        }
    }
}
