/* The numbers that describe a particle. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FIELD_X,
    FIELD_Y,
    FIELD_Z,
    FIELD_VX,
    FIELD_VY,
    FIELD_VZ,
    FIELD_MASS,
    FIELD_RADIUS,
    FIELD_SCALE,
    FIELD_LIFETIME,
    FIELD_ROTATION,
    FIELD_SPIN,
    FIELD_FRAME,
    FIELD_RED,
    FIELD_GREEN,
    FIELD_BLUE,
    FIELD_ALPHA,
    FIELD_PINNED, /* 0 or 1 */
    FIELD_ID,
    FIELD_BIRTH,
    /* A group's own fields follow the built-in ones that are stored. */
    FIELD_FIRST_OWN,
    FIELD_STORED_LIMIT = 128,
    /* These are computed on demand. */
    FIELD_AGE = FIELD_STORED_LIMIT,
    FIELD_SPEED,
    FIELD_SIZE,
    FIELD_GROWTH, /* the scale curve's present value */
    FIELD_XU,     /* three, which have names only in a group that unwraps; see contact/unwrap.h */
    FIELD_WRAP_X = FIELD_XU + 3, /* the offsets from the position to those */
    FIELD_AX = FIELD_WRAP_X + 3,
    FIELD_AY,
    FIELD_AZ,
    FIELD_END,
} Field;

/* One bit for each stored field. */
__extension__ typedef unsigned __int128 FieldSet;

typedef struct {
    const char *name; /* NULL if scenes cannot name it */
    bool writable;
    double initial;
    double least, most;  /* the values allowed, ends included */
    const char *allowed; /* the same in words */
} FieldInfo;

/* All own fields share one description. */
const FieldInfo *field_info(Field field);

static inline bool field_info_accepts(const FieldInfo *info, double value)
{
    return value >= info->least && value <= info->most;
}

static inline bool field_accepts(Field field, double value)
{
    return field_info_accepts(field_info(field), value);
}

static inline FieldSet field_bit(Field field)
{
    return (FieldSet)1 << field;
}

/* By halves, since a shift of 128 bits takes many instructions. */
static inline bool fields_have(FieldSet fields, Field field)
{
    return (uint64_t)(field < 64 ? fields : fields >> 64) >> field % 64 & 1;
}

static inline Field position_field(int axis)
{
    return (Field)(FIELD_X + axis);
}

static inline Field velocity_field(int axis)
{
    return (Field)(FIELD_VX + axis);
}

static inline bool field_is_acceleration(Field field)
{
    return field >= FIELD_AX && field <= FIELD_AZ;
}

static inline bool field_is_unwrapped(Field field)
{
    return field >= FIELD_XU && field < FIELD_WRAP_X;
}

static inline bool field_is_wrap_offset(Field field)
{
    return field >= FIELD_WRAP_X && field < FIELD_AX;
}

/* These are always 0 in a 2D scene. */
static inline bool field_is_depth(Field field)
{
    return field == FIELD_Z || field == FIELD_VZ || field == FIELD_AZ;
}
