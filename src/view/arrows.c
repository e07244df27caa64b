#include "view/arrows.h"

#include "view/drawn.h"
#include "view/free_body.h"

#include <stdio.h>

/* For each group: the oldest particles get arrows, and the oldest of those set the scale. */
enum { MOST_WITH_ARROWS = 2048, MOST_MEASURED = BLOCK_LANES, MOST_NAMED = 4 };

/* In logical pixels. */
#define LONGEST_ARROW 110.0
#define LONGEST_IN_A_CROWD 26.0
#define SHORTEST_ARROW 2.0
#define SHORTEST_NAMED 12.0

static void raise_scale(void *context, const Vector *vector)
{
    ArrowScales *scales = context;
    double *scale = vector->kind == VECTOR_VELOCITY ? &scales->speed : &scales->force;
    double length = vec3_length(vector->value);
    *scale = length > *scale && isfinite(length) ? length : *scale;
}

void arrows_measure(ArrowScales *scales, World *world)
{
    for (size_t i = 0; i < world->groups.count; i++) {
        Group *group = world->groups.items[i];
        if (group->look.arrows) {
            free_body_visit(group, MOST_MEASURED, raise_scale, scales);
        }
    }
}

typedef struct {
    const Layers *layers;
    Group *group;
    ArrowScales scales;
    double longest; /* in logical pixels */
    bool has_names;
} Quiver;

static void write_name(const Pen *pen, const Vector *vector, Vec3 from, Vec3 tip)
{
    static const char *const names[] = { "v", "net", "mg", "N", "f", "F" };
    char name[24];
    snprintf(name, sizeof name, vector->number ? "%s%zu" : "%s", names[vector->kind],
             vector->number);
    Pixel a = lens_project(&pen->lens, from), b = lens_project(&pen->lens, tip);
    Vec3 way = vec3_unit(vec3(b.x - a.x, b.y - a.y, 0));
    /* Beside the tip for the two that often lie along another arrow, and beyond it for the rest. */
    double turn = vector->kind == VECTOR_VELOCITY ? -1 : vector->kind == VECTOR_NET ? 1 : 0;
    way = turn == 0 ? way : vec3(-turn * way.y, turn * way.x, 0);
    double gap = turn == 0 ? 4 : 7;
    pen_text(
        pen, tip, name,
        (Lettering){ 13, { 0.5 - 0.5 * way.x, 0.5 - 0.5 * way.y }, { gap * way.x, gap * way.y } });
}

static void draw_arrow(void *context, const Vector *vector)
{
    const Quiver *quiver = context;
    const Layers *layers = quiver->layers;
    const Theme *theme = layers->theme;
    const Color colors[] = { theme->velocity, theme->net,      theme->weight,
                             theme->normal,   theme->friction, theme->applied };
    double scale = vector->kind == VECTOR_VELOCITY ? quiver->scales.speed : quiver->scales.force;
    double length = quiver->longest * vec3_length(vector->value) / scale;
    if (!(length >= SHORTEST_ARROW)) {
        return;
    }
    Pen pen = pen_with(&layers->front, colors[vector->kind], quiver->has_names ? 2 : 1.25);
    Vec3 way = vec3_unit(vector->value);
    Vec3 center = drawn_position(quiver->group, vector->slot, layers->ahead);
    Vec3 from = vec3_add_scaled(center, way, vector->size);
    length = fmin(length, 4 * quiver->longest);
    Vec3 tip = vec3_add_scaled(from, way, length * pen_pixel_size(&pen, center));
    pen_arrow(&pen, from, tip, quiver->has_names ? 11 : 6);
    if (quiver->has_names && length >= SHORTEST_NAMED) {
        write_name(&pen, vector, from, tip);
    }
}

void arrows_draw(const Layers *layers, ArrowScales scales)
{
    World *world = layers->world;
    size_t count = 0;
    for (size_t i = 0; i < world->groups.count; i++) {
        count += world->groups.items[i]->look.arrows ? world->groups.items[i]->store.living : 0;
    }
    if (count == 0) {
        return;
    }
    arrows_measure(&scales, world);
    Quiver quiver = { .layers = layers,
                      .scales = scales,
                      .longest = clamp(LONGEST_ARROW * sqrt((double)MOST_NAMED / (double)count),
                                       LONGEST_IN_A_CROWD, LONGEST_ARROW),
                      .has_names = count <= MOST_NAMED };
    for (size_t i = 0; i < world->groups.count; i++) {
        quiver.group = world->groups.items[i];
        if (quiver.group->look.arrows) {
            free_body_visit(quiver.group, MOST_WITH_ARROWS, draw_arrow, &quiver);
        }
    }
}
