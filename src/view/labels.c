#include "view/labels.h"

#include "view/pick.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_LABELS = 256 }; /* for each group */
enum { MOST_KEPT_APART = 32 };

/* In logical pixels. */
#define RIM_WIDTH 3.0
#define SMALLEST_RIM 5.0
#define DETAILS_WIDTH 130.0
#define DETAILS_HEIGHT 47.0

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

/* The lone particles' labels that have been placed. */
typedef struct {
    Rect areas[MOST_KEPT_APART];
    size_t count;
} Taken;

static bool is_free(const Taken *taken, Rect area)
{
    for (size_t i = 0; i < taken->count; i++) {
        const Rect *other = &taken->areas[i];
        if (fabs(other->x - area.x) < area.width && fabs(other->y - area.y) < area.height) {
            return false;
        }
    }
    return true;
}

/* The top left corner of a label, from its particle: above and to the right unless that is taken.
 * All is in logical pixels. */
static Pixel find_room(Taken *taken, Pixel at, double clear)
{
    Pixel shift = { 0, 0 };
    for (int corner = 0; corner <= 4; corner++) { /* the last is the first again */
        shift = (Pixel){ corner & 2 ? -clear - DETAILS_WIDTH : clear,
                         corner & 1 ? clear : -clear - DETAILS_HEIGHT };
        Rect area = { at.x + shift.x, at.y + shift.y, DETAILS_WIDTH, DETAILS_HEIGHT };
        if (is_free(taken, area)) {
            if (taken->count < MOST_KEPT_APART) {
                taken->areas[taken->count++] = area;
            }
            break;
        }
    }
    return shift;
}

static void draw_label(const Layers *layers, Group *group, size_t slot, Taken *taken)
{
    Pen pen = pen_with(&layers->front, layers->theme->text, 0);
    Vec3 at = drawn_position(group, slot, layers->ahead);
    double clear = M_SQRT1_2 * drawn_size(group, slot) / pen_pixel_size(&pen, at) + 6;
    char text[160];
    if (group->look.label || group->store.count > 1) {
        snprintf(text, sizeof text, "%" PRIu64, store_id(&group->store, slot));
        pen_text(&pen, at, group->look.label ? group->look.label : text,
                 (Lettering){ 13, { 0, 1 }, { clear, -clear } });
        return;
    }
    Pixel seen = lens_project(&pen.lens, at);
    Pixel shift = find_room(taken, (Pixel){ seen.x / pen.density, seen.y / pen.density }, clear);
    Pixel anchor = { shift.x < 0, 0 };
    shift.x += anchor.x * DETAILS_WIDTH;
    pen_text(&pen, at, group->name, (Lettering){ 13, anchor, shift });
    pen.color = layers->theme->quiet;
    describe_motion(text, sizeof text, group, slot);
    pen_text(&pen, at, text, (Lettering){ 12, anchor, { shift.x, shift.y + 17 } });
}

void labels_draw(const Layers *layers)
{
    Taken taken = { .count = 0 };
    for (size_t i = 0; i < layers->world->groups.count; i++) {
        Group *group = layers->world->groups.items[i];
        size_t slot = group->look.has_label ? store_next_living(&group->store, 0) : NO_SLOT;
        for (int count = 0; slot != NO_SLOT && count < MOST_LABELS; count++) {
            draw_label(layers, group, slot, &taken);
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
