#include "view/camera.h"

#define FARTHEST_ZOOM 1e6

void camera_reset(Camera *camera, const Stage *stage)
{
    camera->home = camera->view = stage->view;
    camera->aspect = (double)stage->width / stage->height;
}

void camera_track_stage(Camera *camera, const Stage *stage)
{
    const View *old = &camera->home, *new = &stage->view;
    if (vec3_extent(vec3_sub(old->center, new->center)) != 0 || old->height != new->height ||
        old->y_up != new->y_up) {
        camera_reset(camera, stage);
    }
}

double camera_scale(const Camera *camera)
{
    return fmin(camera->height, camera->width / camera->aspect) / camera->view.height;
}

static double downward_scale(const Camera *camera)
{
    return camera->view.y_up ? -camera_scale(camera) : camera_scale(camera);
}

Pixel camera_project(const Camera *camera, Vec3 point)
{
    Vec3 offset = vec3_sub(point, camera->view.center);
    return (Pixel){ camera->width / 2.0 + offset.x * camera_scale(camera),
                    camera->height / 2.0 + offset.y * downward_scale(camera) };
}

Vec3 camera_unproject(const Camera *camera, Pixel pixel)
{
    return vec3_add(camera->view.center,
                    vec3((pixel.x - camera->width / 2.0) / camera_scale(camera),
                         (pixel.y - camera->height / 2.0) / downward_scale(camera), 0));
}

void camera_pan(Camera *camera, Pixel by)
{
    camera->view.center.x -= by.x / camera_scale(camera);
    camera->view.center.y -= by.y / downward_scale(camera);
}

void camera_zoom(Camera *camera, Pixel around, double factor)
{
    Vec3 before = camera_unproject(camera, around);
    double home = camera->home.height;
    camera->view.height =
        clamp(camera->view.height / factor, home / FARTHEST_ZOOM, home * FARTHEST_ZOOM);
    camera->view.center =
        vec3_add(camera->view.center, vec3_sub(before, camera_unproject(camera, around)));
}
