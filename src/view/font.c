#include "view/font.h"

#include "base/memory.h"

#include <SDL_ttf.h>

#if defined(MOTE_HAVE_FONTCONFIG)
#include <fontconfig/fontconfig.h>
#endif

struct Font {
    TTF_Font *face;
};

static TTF_Font *open_by_fontconfig(int size)
{
    TTF_Font *face = NULL;
#if defined(MOTE_HAVE_FONTCONFIG)
    FcConfig *config = FcInitLoadConfigAndFonts();
    FcPattern *wanted = FcNameParse((const FcChar8 *)"DejaVu Sans Mono,monospace:scalable=true");
    if (config && wanted && FcConfigSubstitute(config, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        FcResult result;
        FcPattern *match = FcFontMatch(config, wanted, &result);
        FcChar8 *file;
        if (match && FcPatternGetString(match, FC_FILE, 0, &file) == FcResultMatch) {
            face = TTF_OpenFont((const char *)file, size);
        }
        if (match) {
            FcPatternDestroy(match);
        }
    }
    if (wanted) {
        FcPatternDestroy(wanted);
    }
    if (config) {
        FcConfigDestroy(config);
    }
#else
    (void)size;
#endif
    return face;
}

static TTF_Font *open_face(int size)
{
    static const char *const usual[] = {
        "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf",
        "/usr/share/fonts/dejavu-sans-mono-fonts/DejaVuSansMono.ttf",
        "/usr/share/fonts/TTF/DejaVuSansMono.ttf",
        "/System/Library/Fonts/Menlo.ttc",
    };
    const char *named = getenv("MOTE_FONT");
    if (named && *named) {
        return TTF_OpenFont(named, size);
    }
    TTF_Font *face = open_by_fontconfig(size);
    for (size_t i = 0; !face && i < COUNT_OF(usual); i++) {
        face = TTF_OpenFont(usual[i], size);
    }
    return face;
}

Font *font_open(double pixel_size)
{
    Font *font = memory_zeroed(1, sizeof *font);
    if (!font || TTF_Init() != 0) {
        memory_free(font);
        return NULL;
    }
    font->face = open_face((int)lround(pixel_size));
    if (!font->face) {
        font_close(font);
        return NULL;
    }
    TTF_SetFontHinting(font->face, TTF_HINTING_LIGHT);
    return font;
}

void font_close(Font *font)
{
    if (font) {
        if (font->face) {
            TTF_CloseFont(font->face);
        }
        TTF_Quit();
        memory_free(font);
    }
}

Pixel font_measure(Font *font, const char *text)
{
    int width = 0, height = 0;
    if (font) {
        TTF_SizeUTF8(font->face, text, &width, &height);
    }
    return (Pixel){ width, height };
}

void font_draw(Font *font, Canvas *canvas, Pixel top_left, const char *text, Color color)
{
    SDL_Surface *image =
        font ? TTF_RenderUTF8_Blended(font->face, text, (SDL_Color){ 255, 255, 255, 255 }) : NULL;
    if (!image) {
        return;
    }
    int left = (int)lround(clamp(top_left.x, -image->w, canvas->width)),
        top = (int)lround(clamp(top_left.y, -image->h, canvas->height));
    for (int y = 0; y < image->h; y++) {
        const uint32_t *row =
            (const uint32_t *)((const char *)image->pixels + (ptrdiff_t)y * image->pitch);
        for (int x = 0; x < image->w; x++) {
            canvas_blend(canvas, left + x, top + y, color, (row[x] >> 24) / 255.0);
        }
    }
    SDL_FreeSurface(image);
}
