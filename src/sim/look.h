/* How a group is drawn. The simulation only carries this for the view. */
#pragma once

#include <stdbool.h>

typedef struct Sprite Sprite;

typedef enum { LOOK_DISC, LOOK_GLOW, LOOK_SQUARE, LOOK_STREAK, LOOK_NONE } LookShape;
typedef enum { BLEND_ALPHA, BLEND_ADD } Blend;
typedef enum { LINKS_LINES, LINKS_ARROWS, LINKS_NONE } LinkStyle;

enum { ARROWS_VELOCITY = 1, ARROWS_NET = 2, ARROWS_FORCES = 4 };

/* Whoever sets the pointers keeps them alive. */
typedef struct {
    LookShape shape;
    Blend blend;
    const Sprite *sprite; /* in place of the shape */
    bool tints;           /* the particle's colour multiplies the sprite's */
    bool aligns;          /* rotation counts from the direction of motion */
    double streak;        /* seconds of motion that a streak spans */
    float rim[4];         /* red, green, blue, alpha */
    double trail;         /* seconds */
    double trail_width;   /* logical pixels */
    unsigned arrows;
    bool has_label;
    const char *label; /* NULL for the usual text */
    LinkStyle links;
} Look;
