#include "view/overlay.h"

#include "base/memory.h"

#include <string.h>

typedef struct {
    TextStyle style;
    Font *font; /* NULL if the machine has none */
} Typeface;

struct Overlay {
    double density;
    ARRAY(Piece) pieces;
    ARRAY(char) texts; /* of the pieces, in their order, each with its terminator */
    ARRAY(Typeface) typefaces;
};

Overlay *overlay_create(void)
{
    return memory_zeroed(1, sizeof(Overlay));
}

static void close_fonts(Overlay *overlay)
{
    for (size_t i = 0; i < overlay->typefaces.count; i++) {
        font_close(overlay->typefaces.items[i].font);
    }
    ARRAY_FREE(&overlay->typefaces);
}

void overlay_destroy(Overlay *overlay)
{
    if (overlay) {
        close_fonts(overlay);
        ARRAY_FREE(&overlay->pieces);
        ARRAY_FREE(&overlay->texts);
        memory_free(overlay);
    }
}

void overlay_begin(Overlay *overlay, double density)
{
    if (density != overlay->density) {
        close_fonts(overlay);
    }
    overlay->density = density;
    overlay->pieces.count = overlay->texts.count = 0;
}

bool overlay_add(Overlay *overlay, Piece piece)
{
    size_t size = piece.kind == PIECE_TEXT ? strlen(piece.text) + 1 : 0;
    if (!ARRAY_RESERVE(&overlay->texts, overlay->texts.count + size) ||
        !ARRAY_PUSH(&overlay->pieces, piece)) {
        return false;
    }
    if (size > 0) {
        memcpy(overlay->texts.items + overlay->texts.count, piece.text, size);
        overlay->texts.count += size;
    }
    return true;
}

static Font *font_for(Overlay *overlay, TextStyle style)
{
    for (size_t i = 0; i < overlay->typefaces.count; i++) {
        const Typeface *known = &overlay->typefaces.items[i];
        if (known->style.face == style.face && known->style.size == style.size) {
            return known->font;
        }
    }
    Typeface typeface = { style, font_open_face(style.face, style.size * overlay->density) };
    if (!ARRAY_PUSH(&overlay->typefaces, typeface)) {
        font_close(typeface.font);
        return NULL;
    }
    return typeface.font;
}

double overlay_text_width(Overlay *overlay, TextStyle style, const char *text)
{
    return font_measure(font_for(overlay, style), text).x / overlay->density;
}

/* On whole pixels, so that edges are sharp at any density. */
static Rect snap(Rect rect, double density)
{
    double left = round(rect.x * density), top = round(rect.y * density);
    return (Rect){ left, top, round((rect.x + rect.width) * density) - left,
                   round((rect.y + rect.height) * density) - top };
}

static Clip clip_to(const Canvas *canvas, Rect rect)
{
    return (Clip){ (int)clamp(rect.x, 0, canvas->width), (int)clamp(rect.y, 0, canvas->height),
                   (int)clamp(rect.x + fmax(rect.width, 0), 0, canvas->width),
                   (int)clamp(rect.y + fmax(rect.height, 0), 0, canvas->height) };
}

void overlay_paint(Overlay *overlay, Canvas *canvas)
{
    double density = overlay->density;
    const char *text = overlay->texts.items;
    Clip clip = canvas_clip(canvas);
    Canvas target = *canvas;
    target.clip = &clip;
    for (size_t i = 0; i < overlay->pieces.count; i++) {
        const Piece *piece = &overlay->pieces.items[i];
        Rect rect = snap(piece->rect, density);
        double radius = piece->radius * density, width = piece->width * density;
        Pixel points[3];
        for (int k = 0; k < 3; k++) {
            points[k] = (Pixel){ piece->points[k].x * density, piece->points[k].y * density };
        }
        switch (piece->kind) {
        case PIECE_BOX:
            canvas_fill_rect(&target, rect, radius, piece->color);
            break;
        case PIECE_FRAME:
            canvas_stroke_rect(&target, rect, radius, width, piece->color);
            break;
        case PIECE_LINE:
            canvas_line(&target, points[0], points[1], width, piece->color);
            break;
        case PIECE_TRIANGLE:
            canvas_fill_triangle(&target, points, piece->color);
            break;
        case PIECE_TEXT: {
            Font *font = font_for(overlay, piece->style);
            points[0].y -= font_measure(font, "x").y / 2;
            font_draw(font, &target, points[0], text, piece->color);
            text += strlen(text) + 1;
            break;
        }
        case PIECE_CLIP:
            clip = clip_to(canvas, rect);
            break;
        }
    }
}
