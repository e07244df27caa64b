#include "sim/state/state.h"

#include <assert.h>

static bool copy_store(Store *copy, const Store *store, FieldSet without)
{
    size_t blocks = store_blocks(store);
    *copy = (Store){ .count = store->count,
                     .living = store->living,
                     .capacity = blocks * BLOCK_LANES,
                     .live = memory_copy(store->live, blocks * sizeof(LaneMask)),
                     .doomed = memory_zeroed(blocks, sizeof(LaneMask)) };
    bool copied = copy->live && copy->doomed;
    for (Field field = 0; copied && field < store->columns.count; field++) {
        Column column = store->columns.items[field];
        const double *values =
            without & field_bit(field) || column_is_scratch(&column) ? NULL : column.values;
        column.name = column.name ? memory_new_text(column.name) : NULL;
        column.values = values ? store_allocate_column(copy->capacity) : NULL;
        ARRAY_ADD(&copy->columns, column);
        if (column.values) {
            memcpy(column.values, values, round_up(store->count, LANE_GROUP) * sizeof(double));
        }
        copied = column.values || !values;
    }
    return copied;
}

static bool copy_links(Links *copy, const Links *links)
{
    *copy = *links;
    copy->list.items = memory_copy(links->list.items, links->list.count * sizeof(Link));
    copy->index.items = memory_copy(links->index.items, links->index.count * sizeof(uint32_t));
    copy->list.capacity = copy->list.count;
    copy->index.capacity = copy->index.count;
    return copy->list.items && copy->index.items;
}

static bool copy_forces(ContactForces *copy, const ContactForces *forces)
{
    *copy = (ContactForces){ memory_copy(forces->items, forces->count * sizeof(ContactForce)),
                             forces->count, forces->count, forces->substeps };
    return copy->items != NULL;
}

State state_borrow(const World *world)
{
    State state = { .dimensions = world->dimensions,
                    .dt = world->dt,
                    .base_time = world->base_time,
                    .steps = world->steps,
                    .base_steps = world->base_steps,
                    .next_id = world->next_id };
    for (size_t i = 0; i < world->groups.count; i++) {
        const Group *group = world->groups.items[i];
        ARRAY_ADD(&state.groups, (GroupState){ group->name, group->store, group->links,
                                               group->spawned, group->touch.forces });
    }
    for (size_t i = 0; i < world->grids.list.count; i++) {
        const ScalarGrid *grid = world->grids.list.items[i];
        ARRAY_ADD(&state.grids, (GridState){ grid->name, grid->cells });
    }
    return state;
}

void state_give_back(State *borrowed)
{
    ARRAY_FREE(&borrowed->groups);
    ARRAY_FREE(&borrowed->grids);
}

static size_t cells_bytes(const Cells *cells)
{
    return cells_count(cells) * sizeof(double);
}

bool state_copy(State *copy, const State *state, FieldSet without)
{
    *copy = *state;
    copy->script_state = (Bytes){ 0 };
    memset(&copy->groups, 0, sizeof copy->groups);
    memset(&copy->grids, 0, sizeof copy->grids);
    bool copied =
        bytes_add(&copy->script_state, state->script_state.items, state->script_state.count);
    for (size_t i = 0; copied && i < state->groups.count; i++) {
        const GroupState *from = &state->groups.items[i];
        GroupState to = { .name = memory_new_text(from->name), .spawned = from->spawned };
        copied = copy_store(&to.store, &from->store, without) &&
                 copy_links(&to.links, &from->links) && copy_forces(&to.forces, &from->forces);
        ARRAY_ADD(&copy->groups, to);
    }
    for (size_t i = 0; copied && i < state->grids.count; i++) {
        GridState grid = state->grids.items[i];
        grid.name = memory_new_text(grid.name);
        grid.cells.values = memory_copy(grid.cells.values, cells_bytes(&grid.cells));
        ARRAY_ADD(&copy->grids, grid);
        copied = grid.cells.values != NULL;
    }
    if (!copied) {
        state_free(copy);
    }
    return copied;
}

bool state_capture(State *state, const World *world, FieldSet without)
{
    State borrowed = state_borrow(world);
    bool copied = state_copy(state, &borrowed, without);
    state_give_back(&borrowed);
    return copied;
}

void state_free(State *state)
{
    for (size_t i = 0; i < state->groups.count; i++) {
        memory_free(state->groups.items[i].name);
        store_free(&state->groups.items[i].store);
        links_free(&state->groups.items[i].links);
        ARRAY_FREE(&state->groups.items[i].forces);
    }
    ARRAY_FREE(&state->groups);
    for (size_t i = 0; i < state->grids.count; i++) {
        memory_free(state->grids.items[i].name);
        memory_free(state->grids.items[i].cells.values);
    }
    ARRAY_FREE(&state->grids);
    ARRAY_FREE(&state->script_state);
}

double state_time(const State *state)
{
    return state->base_time + (double)(state->steps - state->base_steps) * state->dt;
}

static size_t group_bytes(const Store *store, const Links *links, const ContactForces *forces)
{
    size_t bytes = forces->count * sizeof(ContactForce) + store->columns.count * sizeof(Column) +
                   links->list.count * sizeof(Link) + links->index.count * sizeof(uint32_t);
    for (size_t i = 0; i < store->columns.count; i++) {
        const Column *column = &store->columns.items[i];
        bool is_kept = column->values && !column_is_scratch(column);
        bytes += is_kept ? store_blocks(store) * BLOCK_LANES * sizeof(double) : 0;
    }
    return bytes;
}

size_t state_bytes(const State *state)
{
    size_t bytes = state->script_state.count;
    for (size_t i = 0; i < state->groups.count; i++) {
        bytes += group_bytes(&state->groups.items[i].store, &state->groups.items[i].links,
                             &state->groups.items[i].forces);
    }
    for (size_t i = 0; i < state->grids.count; i++) {
        bytes += cells_bytes(&state->grids.items[i].cells);
    }
    return bytes;
}

size_t state_bytes_of_world(const World *world)
{
    size_t bytes = 0;
    for (size_t i = 0; i < world->groups.count; i++) {
        bytes += group_bytes(&world->groups.items[i]->store, &world->groups.items[i]->links,
                             &world->groups.items[i]->touch.forces);
    }
    for (size_t i = 0; i < world->grids.list.count; i++) {
        bytes += cells_bytes(&world->grids.list.items[i]->cells);
    }
    return bytes;
}

/* Both search from the end: a group whose making failed stays behind, under a name that a later
 * one may have taken. */
GroupState *state_find_group(const State *state, const char *name)
{
    for (size_t i = state->groups.count; i-- > 0;) {
        if (strcmp(state->groups.items[i].name, name) == 0) {
            return &state->groups.items[i];
        }
    }
    return NULL;
}

GridState *state_find_grid(const State *state, const char *name)
{
    for (size_t i = state->grids.count; i-- > 0;) {
        if (strcmp(state->grids.items[i].name, name) == 0) {
            return &state->grids.items[i];
        }
    }
    return NULL;
}

Group *world_find_group(const World *world, const char *name)
{
    for (size_t i = world->groups.count; i-- > 0;) {
        if (strcmp(world->groups.items[i]->name, name) == 0) {
            return world->groups.items[i];
        }
    }
    return NULL;
}

Column *store_matching_column(const Store *store, Field field, const Store *other)
{
    const char *name = store->columns.items[field].name;
    Field match = name ? store_find_field(other, name) : field;
    return match == FIELD_END ? NULL : &other->columns.items[match];
}

static void move_store(Store *from, Store *to)
{
    for (Field field = 0; field < to->columns.count; field++) {
        Column *column = &to->columns.items[field];
        Column *source = store_matching_column(to, field, from);
        memory_free(column->values);
        column->values = source ? source->values : NULL;
        column->common = source ? source->common : shared(column->initial);
        if (source) {
            source->values = NULL;
        }
    }
    Store moved = *from;
    moved.columns = to->columns;
    moved.expiries.count = 0;
    from->expiries = to->expiries;
    from->live = to->live;
    from->doomed = to->doomed;
    from->count = from->living = from->capacity = 0;
    *to = moved;
}

static void move_group(GroupState *from, Group *group)
{
    move_store(&from->store, &group->store);
    Links former = group->links;
    group->links = from->links;
    group->links.revision = former.revision + 1;
    group->links.settled = (LinksStamp){ 0 };
    from->links = former;
    group->spawned = from->spawned;
    ContactForces forces = group->touch.forces;
    group->touch.forces = from->forces;
    from->forces = forces;
}

void state_move_into(State *state, World *world, bool keeps_other_groups)
{
    assert(state->dimensions == world->dimensions);
    uint64_t next_id = state->next_id;
    for (size_t i = 0; i < world->groups.count; i++) {
        Group *group = world->groups.items[i];
        Store *store = &group->store;
        GroupState *source = state_find_group(state, group->name);
        if (source && world_find_group(world, group->name) == group) {
            move_group(source, group);
        } else if (keeps_other_groups && store->count > 0) {
            Column *birth = &store->columns.items[FIELD_BIRTH];
            birth->common = shared(birth->common.copies[0] + state_time(state));
            for (size_t slot = 0; birth->values && slot < store->count; slot++) {
                birth->values[slot] += state_time(state);
            }
            next_id = world->next_id > next_id ? world->next_id : next_id;
        } else {
            store_kill_all(store);
            links_clear(&group->links);
            store->count = group->spawned = group->touch.forces.count = 0;
        }
    }
    for (size_t i = 0; i < world->grids.list.count; i++) {
        const GridState *source = state_find_grid(state, world->grids.list.items[i]->name);
        if (source) {
            scalar_grid_load(world->grids.list.items[i], &source->cells);
        }
    }
    double dt = world->dt;
    world->dt = state->dt;
    world->base_time = state->base_time;
    world->base_steps = state->base_steps;
    world->next_id = next_id;
    world_set_steps(world, state->steps);
    world_set_dt(world, dt);
    world_wake_all(world);
}

void world_move_into(World *source, World *world)
{
    State borrowed = state_borrow(source);
    state_move_into(&borrowed, world, false);
    for (size_t i = 0; i < source->groups.count; i++) {
        source->groups.items[i]->store = borrowed.groups.items[i].store;
        source->groups.items[i]->links = borrowed.groups.items[i].links;
        source->groups.items[i]->touch.forces = borrowed.groups.items[i].forces;
    }
    state_give_back(&borrowed);
}
