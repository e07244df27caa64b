#include "sim/forces/pair_law.h"

#include "sim/forces/neighbor_sums.h"
#include "sim/world.h"

static bool sum_law(Coupling *self)
{
    PairLaw *law = self->state;
    double *results[] = { self->force[0].items, self->force[1].items, self->force[2].items };
    PairSum sum = { .kind = SUM_FORCE,
                    .own = &self->own,
                    .other = coupling_sources(self),
                    .range = self->inputs.settings[SETTING_RANGE],
                    .rules = &self->law,
                    .rule_count = 1,
                    .results = results,
                    .program = &law->programs[SUM_FORCE] };
    bool has_memory = pair_sum_run(&sum);
    self->is_timeless = !sum.has_interpreted && pair_sum_is_timeless(self->law);
    return has_memory;
}

static FieldSet law_reads(const Coupling *self, InputSource end, const Group *group)
{
    return pair_sum_reads(self->law, end, group);
}

static void free_programs(Coupling *self)
{
    for (SumKind kind = 0; kind < SUM_KINDS; kind++) {
        pair_program_free(((PairLaw *)self->state)->programs[kind]);
    }
}

const CouplingMethods PAIR_LAW = { "law", sum_law, law_reads, .state_size = sizeof(PairLaw),
                                   .free_state = free_programs };

static NearWalls *near_walls_of(const Group *group)
{
    for (size_t i = 0; i < group->pairs.sums.count; i++) {
        if (group->pairs.sums.items[i]->walls.rule) {
            return &group->pairs.sums.items[i]->near;
        }
    }
    return NULL;
}

typedef struct {
    const Wall *wall;
    double push;
} Load;

typedef ARRAY(Load) Loads;

static bool sum_walls(Coupling *self)
{
    NearWalls *near = near_walls_of(self->group);
    Loads *loads = self->state;
    self->is_timeless = false;
    loads->count = 0;
    if (!near || self->own.living == 0) {
        return true;
    }
    near_walls_evaluate(near, self->group, self->law);
    for (const NearWall *face = near->list.items; face < near->list.items + near->list.count;
         face++) {
        for (int axis = 0; face->slot < self->own.slots && axis < self->group->world->dimensions;
             axis++) {
            self->force[axis].items[face->slot] += face->value * face->normal.axis[axis];
        }
        size_t index = 0;
        while (index < loads->count && loads->items[index].wall != face->wall) {
            index++;
        }
        if (index == loads->count) {
            ARRAY_ADD(loads, (Load){ face->wall, 0 });
        }
        loads->items[index].push += face->value;
    }
    return true;
}

/* The step's last push stands for all of it. */
static void load_walls(Coupling *self)
{
    const Loads *loads = self->state;
    for (size_t i = 0; !self->fault.happened && i < loads->count; i++) {
        for (size_t k = 0; k < self->group->walls.count; k++) {
            if (self->group->walls.items[k] == loads->items[i].wall) {
                self->group->walls.items[k]->state.impulse +=
                    loads->items[i].push * self->inputs.dt;
                break;
            }
        }
    }
}

static void free_loads(Coupling *self)
{
    ARRAY_FREE((Loads *)self->state);
}

static bool always_changed(Coupling *self, int stage, bool *changed)
{
    (void)self, (void)stage;
    return *changed = true;
}

const CouplingMethods WALL_LAW = { "walls",
                                   sum_walls,
                                   .state_size = sizeof(Loads),
                                   .free_state = free_loads,
                                   .capture = always_changed,
                                   .end_step = load_walls };

static bool sum_wall_drag(Coupling *self)
{
    NearWalls *near = near_walls_of(self->group);
    self->is_timeless = false;
    if (!near || self->own.living == 0) {
        return true;
    }
    near_walls_evaluate(near, self->group, self->law);
    for (size_t i = 0; i < near->list.count && near->list.items[i].slot < self->own.slots; i++) {
        const NearWall *face = &near->list.items[i];
        Vec3 velocity = vec3_sub(bodies_vector(&self->own, FIELD_VX, face->slot), face->velocity);
        Vec3 slip = vec3_reject(velocity, face->normal);
        for (int axis = 0; axis < self->group->world->dimensions; axis++) {
            self->force[axis].items[face->slot] -= face->value * slip.axis[axis];
        }
    }
    return true;
}

static FieldSet reads_velocity(const Coupling *self, InputSource end, const Group *group)
{
    (void)self, (void)end, (void)group;
    return VELOCITY_FIELDS;
}

const CouplingMethods WALL_DRAG = { "wall_drag", sum_wall_drag, reads_velocity,
                                    .capture = always_changed };

static bool total_over_pairs(const Coupling *law, SumKind kind, double *total)
{
    Rule *rule = law->law;
    Group *group = law->group, *source = law->source;
    Bodies *ends = memory_new(2, sizeof *ends), *other = source == group ? ends : ends + 1;
    Capture theirs = { .fields = pair_sum_reads(rule, INPUT_OTHER_FIELD, source) };
    Capture own = { .fields = pair_sum_reads(rule, INPUT_FIELD, group) |
                              (source == group ? theirs.fields : 0) };
    Numbers totals = { 0 };
    PairProgram **program = &((PairLaw *)law->state)->programs[kind];
    double range = law->inputs.settings[SETTING_RANGE];
    bool has_memory =
        bodies_capture(ends, group, own, &(bool){ false }) &&
        (source == group || bodies_capture(other, source, theirs, &(bool){ false })) &&
        numbers_clear(&totals, ends->slots) &&
        pair_sum_run(&(PairSum){ kind, ends, other, range, &rule, 1, &totals.items, program, 0 });
    *total = 0;
    for (size_t slot = 0; has_memory && slot < totals.count; slot++) {
        *total += totals.items[slot];
    }
    *total /= source == group ? 2 : 1;
    ARRAY_FREE(&totals);
    bodies_free(&ends[0]);
    bodies_free(&ends[1]);
    memory_free(ends);
    return has_memory;
}

bool pair_law_measure(Coupling *law, SumKind kind, double *total, Error *error)
{
    World *world = law->group->world;
    if (!group_prepare_motion(law->group, error)) {
        return false;
    }
    if (law->is_void) {
        return fail(error, "%s", law->fault.error.message);
    }
    ArenaMark mark = arena_mark(&world->step_memory);
    Fault earlier;
    world_take_fault(world, &earlier);
    bool has_memory = total_over_pairs(law, kind, total);
    arena_release(&world->step_memory, mark);
    return world_restore_fault(world, &earlier, error) && (has_memory || fail_memory(error));
}
