#include "view/labels.h"

#include "view/pick.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_LABELS = 256 }; /* for each group */

/* In logical pixels. */
#define RIM_WIDTH 3.0
#define SMALLEST_RIM 5.0

/* Without a minus sign on what rounds to 0. */
static double tidy(double value)
{
    return fabs(value) < 0.005 ? 0 : value;
}

static void describe_motion(char *text, size_t size, const Group *group, size_t slot)
{
    Vec3 at = group_vector(group, FIELD_X, slot);
    double speed = vec3_length(group_vector(group, FIELD_VX, slot));
    if (group->world->dimensions == 3) {
        snprintf(text, size, "(%.2f, %.2f, %.2f)\nv = %.2f", tidy(at.x), tidy(at.y), tidy(at.z),
                 speed);
    } else {
        snprintf(text, size, "(%.2f, %.2f)\nv = %.2f", tidy(at.x), tidy(at.y), speed);
    }
}

static void draw_label(const Layers *layers, Group *group, size_t slot)
{
    Pen pen = pen_with(&layers->front, layers->theme->text, 0);
    Vec3 at = drawn_position(group, slot, layers->ahead);
    double clear = M_SQRT1_2 * drawn_size(group, slot) / pen_pixel_size(&pen, at) + 6;
    bool has_details = !group->look.label && group->store.count == 1;
    char text[160];
    if (has_details) {
        Pen quiet = pen_with(&pen, layers->theme->quiet, 0);
        describe_motion(text, sizeof text, group, slot);
        pen_text(&quiet, at, text, (Lettering){ 12, { 0, 1 }, { clear, -clear } });
    } else {
        snprintf(text, sizeof text, "%" PRIu64, store_id(&group->store, slot));
    }
    const char *title = group->look.label ? group->look.label : has_details ? group->name : text;
    pen_text(&pen, at, title,
             (Lettering){ 13, { 0, 1 }, { clear, -clear - (has_details ? 31 : 0) } });
}

void labels_draw(const Layers *layers)
{
    for (size_t i = 0; i < layers->world->groups.count; i++) {
        Group *group = layers->world->groups.items[i];
        size_t slot = group->look.has_label ? store_next_living(&group->store, 0) : NO_SLOT;
        for (int count = 0; slot != NO_SLOT && count < MOST_LABELS; count++) {
            draw_label(layers, group, slot);
            slot = store_next_living(&group->store, slot + 1);
        }
    }
}

void selection_draw(const Layers *layers, size_t group_index, uint64_t id)
{
    Group *group = id != 0 ? layers->world->groups.items[group_index] : NULL;
    size_t slot = group ? store_find(&group->store, id, 0) : NO_SLOT;
    if (slot != NO_SLOT) {
        Pen pen = pen_with(&layers->front, layers->theme->selection, RIM_WIDTH);
        Vec3 at = drawn_position(group, slot, layers->ahead);
        pen_ring(&pen, at, fmax(drawn_size(group, slot), SMALLEST_RIM * pen_pixel_size(&pen, at)));
    }
}
