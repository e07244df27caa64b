#include "view/outline.h"

#define OUTLINE_WIDTH 1.5

typedef struct {
    const Camera *camera;
    Canvas *canvas;
    Color color;
} Pen;

static void stroke(const Pen *pen, Vec3 from, Vec3 to)
{
    canvas_line(pen->canvas, camera_project(pen->camera, from), camera_project(pen->camera, to),
                OUTLINE_WIDTH * pen->canvas->density, pen->color);
}

static void draw_line(const Pen *pen, const Wall *wall)
{
    const Camera *camera = pen->camera;
    Vec3 along = vec3_unit(vec3(-wall->normal.y, wall->normal.x, 0));
    Vec3 nearest = vec3_add_scaled(wall->point, along,
                                   vec3_dot(vec3_sub(camera->view.center, wall->point), along));
    double reach = (camera->width + camera->height) / camera_scale(camera);
    stroke(pen, vec3_add_scaled(nearest, along, -reach), vec3_add_scaled(nearest, along, reach));
}

static void draw_box(const Pen *pen, const Wall *wall)
{
    Vec3 corners[] = { wall->min, vec3(wall->max.x, wall->min.y, 0), wall->max,
                       vec3(wall->min.x, wall->max.y, 0) };
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        stroke(pen, corners[i], corners[(i + 1) % COUNT_OF(corners)]);
    }
}

void outlines_draw(const World *world, const Stage *stage, const Camera *camera, Canvas *canvas)
{
    Color back = stage->background;
    bool is_light = 0.3F * back.red + 0.6F * back.green + 0.1F * back.blue > 0.5F;
    Pen pen = { camera, canvas,
                is_light ? (Color){ 0.27F, 0.31F, 0.38F, 1 } : (Color){ 0.49F, 0.55F, 0.66F, 1 } };
    const Wall *previous = NULL;
    for (size_t i = 0; i < world->groups.count; i++) {
        const Group *group = world->groups.items[i];
        for (size_t k = 0; k < group->walls.count; k++) {
            const Wall *wall = group->walls.items[k];
            if (wall->visible && wall != previous) {
                (wall->shape == WALL_BOX ? draw_box : draw_line)(&pen, wall);
            }
            previous = wall;
        }
    }
}
