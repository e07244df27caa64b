#include "view/pick.h"

#include "view/lens.h"

enum { MOST_PROBES = 1 << 16 };

double drawn_ahead(const Group *group, double ahead)
{
    return group->store.count * group->surfaces.count <= MOST_PROBES ? ahead : 0;
}

Vec3 drawn_position(const Group *group, size_t slot, double ahead)
{
    const Store *store = &group->store;
    Body body = { .position = group_vector(group, FIELD_X, slot) };
    ahead = drawn_ahead(group, ahead);
    if (ahead == 0 || store_get(store, FIELD_PINNED, slot) != 0) {
        return body.position;
    }
    Vec3 move = vec3_scale(group_vector(group, FIELD_VX, slot), ahead);
    body.position = vec3_add(body.position, move);
    body.radius = store_get(store, FIELD_RADIUS, slot) * store_get(store, FIELD_SCALE, slot) *
                  group->contact_scale;
    for (size_t i = 0; i < group->surfaces.count; i++) {
        Probe probe = surface_probe(&group->surfaces.items[i], &body);
        double inward = fmin(-probe.gap, -vec3_dot(move, probe.normal));
        if (inward > 0) {
            body.position = vec3_add_scaled(body.position, probe.normal, inward);
        }
    }
    return body.position;
}

double drawn_size(Group *group, size_t slot)
{
    Worker *worker = group->world->workers;
    ArenaMark mark = arena_mark(&worker->arena);
    Block block;
    block_gather(&block, group, &slot, 1, worker);
    double size = block_field(&block, FIELD_SIZE).at[0];
    arena_release(&worker->arena, mark);
    return size;
}

typedef struct {
    Lens lens;
    Pixel pixel;
    double ahead;
    Pick best;
    double gap, depth; /* of the best; a gap of 0 covers the pixel */
} Search;

static void search_block(Search *search, Block *block)
{
    Lanes sizes = block_field(block, FIELD_SIZE);
    FOR_EACH_LANE (lane, block->live) {
        size_t slot = block_slot(block, lane);
        Vec3 position = drawn_position(block->group, slot, search->ahead);
        double depth = lens_depth(&search->lens, position);
        Pixel at = lens_project(&search->lens, position);
        double gap = vec3_length(vec3(at.x - search->pixel.x, at.y - search->pixel.y, 0)) -
                     lane_value(sizes, lane) * search->lens.scale / depth;
        gap = gap < 0 ? 0 : gap;
        if (depth >= NEAREST_DEPTH &&
            (gap < search->gap || (gap == search->gap && depth <= search->depth))) {
            search->best = (Pick){ block->group, slot };
            search->gap = gap;
            search->depth = depth;
        }
    }
}

Pick pick_particle(World *world, const Camera *camera, Pixel pixel, double slack)
{
    Search search = { camera_lens(camera), pixel, camera->ahead, { 0 }, slack, INFINITY };
    Worker *worker = world->workers;
    ArenaMark mark = arena_mark(&worker->arena);
    for (size_t i = 0; i < world->groups.count; i++) {
        Group *group = world->groups.items[i];
        for (size_t index = 0; index < store_blocks(&group->store); index++) {
            Block block;
            block_open(&block, group, index, worker, &worker->arena);
            search_block(&search, &block);
            arena_release(&worker->arena, mark);
        }
    }
    return search.best;
}
