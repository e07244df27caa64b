/* How a group is drawn. The simulation only carries this for the view. */
#pragma once

typedef enum { BLEND_ALPHA, BLEND_ADD } Blend;

typedef struct {
    Blend blend;
} Look;
