/* Between world units and the pixels of a picture. */
#pragma once

#include "view/stage.h"

typedef struct {
    View home;         /* the scene's own view */
    View view;         /* as the user has moved it */
    double aspect;     /* of the scene's window; a narrower picture still shows that width */
    int width, height; /* of the picture */
} Camera;

typedef struct {
    double x, y;
} Pixel;

void camera_reset(Camera *camera, const Stage *stage);
/* Keeps the user's view unless the scene has changed its own. */
void camera_track_stage(Camera *camera, const Stage *stage);

/* Pixels in one world unit. */
double camera_scale(const Camera *camera);
Pixel camera_project(const Camera *camera, Vec3 point);
Vec3 camera_unproject(const Camera *camera, Pixel pixel);

/* Drags the picture by this many pixels. */
void camera_pan(Camera *camera, Pixel by);
/* Magnifies, keeping what is under the pixel in place. */
void camera_zoom(Camera *camera, Pixel around, double factor);
