#include "sim/birth/spawn.h"

#include "sim/world.h"

enum { POSITION_SALT = 1, VELOCITY_SALT, SPEED_SALT, MAX_REDRAWS = 64 };

static Vec3 draw_vector(const VectorSource *source, RandomStream *stream)
{
    if (source->zone.shape != ZONE_NONE) {
        return zone_draw(&source->zone, stream);
    }
    Vec3 vector;
    for (int axis = 0; axis < 3; axis++) {
        vector.axis[axis] = distribution_draw(&source->axes[axis], stream);
    }
    return vector;
}

static Vec3 draw_aim(const SpawnSpec *spec, int dimensions, RandomStream *stream)
{
    if (spec->aim == AIM_BY_ANGLE) {
        double angle = distribution_draw(&spec->angle, stream);
        return vec3(cos(angle), sin(angle), 0);
    }
    return spec->aim == AIM_BY_VECTOR ? vec3_unit(draw_vector(&spec->direction, stream))
                                      : draw_direction(dimensions, stream);
}

static bool draw_motion(Group *group, const SpawnSpec *spec, size_t first, RandomStream births)
{
    Store *store = &group->store;
    int dimensions = group->world->dimensions;
    bool finite = true;
    for (size_t i = 0; first + i < store->count; i++) {
        RandomStream stream = birth_stream(births, i, random_bits(0, POSITION_SALT));
        Vec3 position = draw_vector(&spec->position, &stream);
        stream = birth_stream(births, i, random_bits(0, VELOCITY_SALT));
        Vec3 velocity = draw_vector(&spec->velocity, &stream);
        if (spec->aim != AIM_NOWHERE) {
            stream = birth_stream(births, i, random_bits(0, SPEED_SALT));
            double speed = distribution_draw(&spec->speed, &stream);
            velocity = vec3_add_scaled(velocity, draw_aim(spec, dimensions, &stream), speed);
        }
        for (int axis = 0; axis < dimensions; axis++) {
            store->columns.items[position_field(axis)].values[first + i] = position.axis[axis];
            store->columns.items[velocity_field(axis)].values[first + i] = velocity.axis[axis];
            finite &= isfinite(position.axis[axis]) && isfinite(velocity.axis[axis]);
        }
    }
    return finite;
}

/* A Gaussian's tail may leave the field's range, as with a mass below 0; it is cut off. */
static bool draw_field(Store *store, const FieldSource *source, size_t first, RandomStream births)
{
    if (source->value.kind == DRAW_FIXED) {
        return store_fill(store, source->field, first, store->count - first, source->value.a);
    }
    double *values = store_spread(store, source->field);
    const FieldInfo *info = field_info(source->field);
    for (size_t i = 0; values && first + i < store->count; i++) {
        RandomStream stream = birth_stream(births, i, source->salt);
        double value = distribution_draw(&source->value, &stream);
        for (int again = 0; again < MAX_REDRAWS && !(value >= info->least && value <= info->most);
             again++) {
            value = distribution_draw(&source->value, &stream);
        }
        values[first + i] = clamp(value, info->least, info->most);
    }
    return values != NULL;
}

static bool draw_fields(Group *group, const SpawnSpec *spec, size_t first, RandomStream births)
{
    Store *store = &group->store;
    FieldSet done = field_bit(FIELD_ID) | (field_bit(FIELD_VZ + 1) - 1);
    for (size_t i = 0; i < spec->field_count; i++) {
        done |= field_bit(spec->fields[i].field);
        if (!draw_field(store, &spec->fields[i], first, births)) {
            return false;
        }
    }
    for (Field field = 0; field < store->columns.count; field++) {
        double value = field == FIELD_BIRTH ? world_time(group->world) : field_info(field)->initial;
        if (!(done & field_bit(field)) &&
            !store_fill(store, field, first, store->count - first, value)) {
            return false;
        }
    }
    return true;
}

bool spawn(Group *group, const SpawnSpec *spec, size_t count, RandomStream stream, Error *error)
{
    World *world = group->world;
    Store *store = &group->store;
    size_t first = store->count;
    if (count > world->particle_limit - size_min(world_living(world), world->particle_limit)) {
        return fail(error, "%zu more would pass the limit of %zu particles", count,
                    world->particle_limit);
    }
    if (!store_append(store, count, world->next_id)) {
        return fail_memory(error);
    }
    bool finite = draw_motion(group, spec, first, stream);
    if (!finite || !draw_fields(group, spec, first, stream)) {
        store_retract(store, count);
        return finite ? fail_memory(error)
                      : fail(error, "a position or velocity is too large to hold");
    }
    for (int axis = 0; axis < world->dimensions; axis++) {
        for (size_t slot = first; slot < store->count; slot++) {
            store->columns.items[position_field(axis)].values[slot] += spec->origin.axis[axis];
            store->columns.items[velocity_field(axis)].values[slot] += spec->inherited.axis[axis];
        }
    }
    world->next_id += count;
    return true;
}
