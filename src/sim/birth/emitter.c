#include "sim/birth/emitter.h"

#include "sim/world.h"

/* A birth that rounding would put just after a step's end falls at the end. */
#define BIRTH_TOLERANCE 1e-9

RandomStream emitter_stream(const Emitter *emitter, const Group *group)
{
    return (RandomStream){ random_bits(group_spawn_stream(group).key, emitter->salt),
                           emitter->born };
}

static size_t limit_births(World *world, double wanted)
{
    size_t room = world->particle_limit - size_min(world_living(world), world->particle_limit);
    if (wanted > (double)room) {
        world->dropped_births = true;
        return room;
    }
    return (size_t)wanted;
}

bool emitter_run(Emitter *emitter, Group *group, Error *error)
{
    World *world = group->world;
    double now = world_time(world), end = world_time_at(world, world->steps + 1);
    double from = fmax(now, emitter->start), to = fmin(end, emitter->stop);
    emitter->first_slot = group->store.count;
    emitter->newborn = 0;
    if (to <= from || emitter->rate <= 0) {
        return true;
    }
    double owed =
        emitter->owed + emitter->rate * (from == now && to == end ? world->dt : to - from);
    double due = floor(owed + BIRTH_TOLERANCE);
    if (due >= 1) {
        size_t count = limit_births(world, due);
        double *births = store_spread(&group->store, FIELD_BIRTH);
        if (!births ||
            !spawn(group, &emitter->spec, count, emitter_stream(emitter, group), error)) {
            return births ? false : fail_memory(error);
        }
        births = group->store.columns.items[FIELD_BIRTH].values + emitter->first_slot;
        for (size_t i = 0; i < count; i++) {
            births[i] = fmin(from + ((double)(i + 1) - emitter->owed) / emitter->rate, to);
        }
        emitter->born += count;
        emitter->newborn = count;
    }
    emitter->owed = isfinite(owed) ? owed - due : 0;
    return true;
}
