#include "base/random.h"
#include "sim/express/program.h"
#include "sim/express/walls.h"

typedef struct {
    uint64_t digest;
    bool is_possible;
} Signature;

static void mix(Signature *signature, uint64_t value)
{
    signature->digest = random_bits(signature->digest, value);
}

static void mix_rule(Signature *signature, const Rule *rule)
{
    signature->is_possible &= rule && rule->kernel;
    mix(signature, (uintptr_t)rule);
    mix(signature, signature->is_possible ? kernel_serial(rule->kernel) : 0);
}

static void mix_rules(Signature *signature, const Group *group)
{
    for (size_t i = 0; i < group->forces.count; i++) {
        mix_rule(signature, group->forces.items[i].rule);
        mix(signature, group->forces.items[i].is_acceleration);
    }
    for (size_t i = 0; i < group->deflectors.count; i++) {
        mix_rule(signature, group->deflectors.items[i]);
    }
    if (group->update) {
        mix_rule(signature, group->update);
    }
    for (size_t i = 0; i < group->watches.count; i++) {
        const Watch *watch = &group->watches.items[i];
        const Event *event = watch->event;
        mix(signature, (uintptr_t)event ^ (uintptr_t)watch->deflector << 1);
        mix(signature,
            (uint64_t)watch->mark << 8 | event->trigger << 2 | event->once << 1 | event->enabled);
        mix(signature, store_all_are(&group->store, watch->mark, 0));
        if (event->enabled && event->trigger == ON_CONDITION) {
            mix_rule(signature, watch->condition);
        }
    }
}

static void mix_surfaces(Signature *signature, const Group *group)
{
    const Surface *floor = express_floor(group);
    mix(signature, (uintptr_t)floor);
    mix(signature, floor && floor->friction > 0);
    for (size_t i = 0; i < group->surfaces.count; i++) {
        const Surface *surface = &group->surfaces.items[i];
        signature->is_possible &= surface->kind != SURFACE_TRACK;
        mix(signature, (uintptr_t)surface);
        mix(signature, surface->kind << 1 | surface->touches_centers);
        for (int axis = 0; axis < 3; axis++) {
            double part = surface->normal.axis[axis];
            mix(signature, part == 0 ? 0 : part == 1 ? 1 : part == -1 ? 2 : 3);
        }
    }
}

uint64_t express_signature(const Group *group)
{
    const Store *store = &group->store;
    Signature signature = { .is_possible = group->motion != MOTION_KINEMATIC &&
                                           group->surfaces.count <= MOST_EXPRESS_SURFACES &&
                                           group->magnets.count == 0 &&
                                           store_all_are(store, FIELD_PINNED, 0) };
    mix_rules(&signature, group);
    mix_surfaces(&signature, group);
    mix(&signature, (uintptr_t)store->columns.items);
    for (size_t i = 0; i < store->columns.count; i++) {
        mix(&signature, store->columns.items[i].values != NULL);
    }
    const uint64_t traits[] = {
        group->motion,
        group->integrator,
        group->gravity.x == 0,
        group->gravity.y == 0,
        group->gravity.z == 0,
        store_all_are(store, FIELD_MASS, 1),
        store_all_are(store, FIELD_SPIN, 0),
        store_all_are(store, FIELD_LIFETIME, INFINITY),
        curve_is_flat(&group->over_life[CURVE_SCALE]),
    };
    for (size_t i = 0; i < COUNT_OF(traits); i++) {
        mix(&signature, traits[i]);
    }
    return signature.is_possible ? signature.digest | 1 : 0;
}
