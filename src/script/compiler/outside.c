/* Reading from real Lua values, through samples. */
#include "script/compiler/compiler.h"
#include "script/runtime/handle.h"
#include "sim/step/observe.h"

enum { MOST_SAMPLES = 2000000, SPARSEST = 8, MOST_PICKED = 8 };

typedef enum {
    TRAIT_NIL,
    TRAIT_TRUE,
    TRAIT_NUMBER,
    TRAIT_INTEGER,
    TRAIT_OBJECT,
    TRAIT_TROUBLE,
    TRAIT_END
} Trait;

/* Many samples, laid out so that each lane can gather its own. */
struct Lookup {
    SampleKind kind;
    const Object *key; /* NULL for all numbered entries */
    Lookup *next;
    size_t count;
    Node numbers;
    bool is_observed;          /* some of them hold for one instant only */
    double *traits[TRAIT_END]; /* masks */
    ObjectSet objects;
    double *which;
    /* For each holder: its least and greatest key, where key 0 would lie, and Span.is_complete. */
    double *low, *high, *origin, *is_complete;
};

static double mask_of(bool truth)
{
    return double_from_bits(truth ? UINT64_MAX : 0);
}

/* The pointer lasts until the next sample. */
static Sample *record(Compiler *c, Sample sample, Object **object)
{
    Samples *samples = &c->result->samples;
    if (samples->list.count == MOST_SAMPLES) {
        refuse(c, "reads too much from tables");
    }
    sample_take(c->L, STACK_ANCHORS, &sample, &samples->follow_world);
    need_memory(c, ARRAY_PUSH(&samples->list, sample));
    Sample *recorded = &samples->list.items[samples->list.count - 1];
    *object = NULL;
    if (sample.found == FOUND_OBJECT) {
        *object = object_intern_sampled(c);
        recorded->object = (*object)->anchor;
    } else {
        lua_pop(c->L, 1);
    }
    return recorded;
}

typedef struct {
    Found found;
    Value value;
} Known;

static Value value_of(Compiler *c, Sample *sample, Object *object)
{
    switch (sample->found) {
    case FOUND_INTEGER:
    case FOUND_FLOAT: {
        Node number = ir_uniform(&c->ir, sample->number);
        sample->place = ir_place(&c->ir, number);
        return sample->found == FOUND_FLOAT ? value_float(number)
                                            : value_integer(number, EXACT_INTEGER_LIMIT - 1);
    }
    case FOUND_OBJECT:
        return value_object(object);
    case FOUND_TRUE:
    case FOUND_FALSE:
        return value_boolean(sample->found == FOUND_TRUE ? IR_TRUE : IR_FALSE);
    default:
        return value_nil();
    }
}

static const char TROUBLE[] = "reads something that is missing, or an integer beyond 2^53";
static const char METAMETHOD[] = "reads through a metamethod";

bool try_sample(Compiler *c, Sample sample, Value *value)
{
    lua_Integer name = (lua_Integer)sample.holder << 36 | (lua_Integer)sample.kind << 32 |
                       (sample.key + sample.index);
    lua_rawgeti(c->L, STACK_SAMPLED, name);
    Known *known = lua_touserdata(c->L, -1);
    lua_pop(c->L, 1);
    if (!known) {
        Object *object;
        Sample *taken = record(c, sample, &object);
        known = allocate(c, 1, sizeof *known);
        *known = (Known){ taken->found, value_of(c, taken, object) };
        lua_pushlightuserdata(c->L, known);
        lua_rawseti(c->L, STACK_SAMPLED, name);
    }
    trap_to_go_on(c, known->found == FOUND_TROUBLE ? IR_TRUE : IR_FALSE, TROUBLE);
    *value = known->value;
    return known->found != FOUND_METAMETHOD;
}

Value read_sample(Compiler *c, Sample sample)
{
    Value value;
    if (!try_sample(c, sample, &value)) {
        refuse(c, METAMETHOD);
    }
    return value;
}

static Lookup *find_lookup(const ObjectSet *set, SampleKind kind, const Object *key)
{
    Lookup *lookup = set->lookups;
    while (lookup && (lookup->kind != kind || lookup->key != key)) {
        lookup = lookup->next;
    }
    return lookup;
}

static Lookup *new_lookup(Compiler *c, ObjectSet *set, SampleKind kind, const Object *key,
                          size_t count)
{
    Lookup *lookup = allocate(c, 1, sizeof *lookup);
    *lookup = (Lookup){
        .kind = kind, .key = key, .next = set->lookups, .numbers = ir_table(&c->ir, count)
    };
    for (Trait trait = 0; trait < TRAIT_END; trait++) {
        lookup->traits[trait] = allocate(c, count + 1, sizeof(double));
    }
    lookup->which = allocate(c, count + 1, sizeof(double));
    lookup->objects.items = allocate(c, count, sizeof(Object *));
    set->lookups = lookup;
    return lookup;
}

static void add_entry(Compiler *c, Lookup *lookup, Sample request)
{
    Object *object;
    Sample *sample = record(c, request, &object);
    size_t i = lookup->count++;
    Found found = sample->found;
    if (found == FOUND_METAMETHOD) {
        refuse(c, METAMETHOD);
    }
    sample->is_entry = true;
    sample->place = ir_entry_place(&c->ir, lookup->numbers, i);
    ir_table_entries(&c->ir, lookup->numbers)[i] = sample->number;
    lookup->traits[TRAIT_NIL][i] = mask_of(found == FOUND_NIL);
    lookup->traits[TRAIT_TRUE][i] = mask_of(found == FOUND_TRUE);
    lookup->traits[TRAIT_NUMBER][i] = mask_of(found == FOUND_INTEGER || found == FOUND_FLOAT);
    lookup->traits[TRAIT_INTEGER][i] = mask_of(found == FOUND_INTEGER);
    lookup->traits[TRAIT_OBJECT][i] = mask_of(found == FOUND_OBJECT);
    lookup->traits[TRAIT_TROUBLE][i] = mask_of(found == FOUND_TROUBLE);
    /* Each is listed once, so that the many vectors of a list have one class and one method. */
    if (object && object->lookup != lookup) {
        object->lookup = lookup;
        object->place_in_lookup = lookup->objects.count;
        lookup->objects.items[lookup->objects.count++] = object;
    }
    lookup->which[i] = object ? (double)object->place_in_lookup : 0;
}

/* The index counts only in the `valid` lanes. */
static Value gather(Compiler *c, Lookup *lookup, Node index, Node valid)
{
    if (lookup->count == 0) {
        return value_nil();
    }
    Node traits[TRAIT_END];
    for (Trait trait = 0; trait < TRAIT_END; trait++) {
        traits[trait] = gather_constants(c, lookup->traits[trait], lookup->count, index);
    }
    trap_to_go_on(c, both(c, valid, traits[TRAIT_TROUBLE]), TROUBLE);
    Value value = {
        .is_nil = traits[TRAIT_NIL],
        .is_true = traits[TRAIT_TRUE],
        .is_number = traits[TRAIT_NUMBER],
        .is_object = traits[TRAIT_OBJECT],
        .is_integer = traits[TRAIT_INTEGER],
        .bound = EXACT_INTEGER_LIMIT - 1,
        .number = ir_op3(&c->ir, OP_GATHER, index, lookup->numbers,
                         constant(c, (double)lookup->count - 1)),
    };
    if (lookup->objects.count > 0) {
        value.objects = &lookup->objects;
        value.which = lookup->objects.count == lookup->count
                          ? index
                          : gather_constants(c, lookup->which, lookup->count, index);
    }
    return value;
}

/* Whether this is a field of a particle that changes while the rule's step goes on. */
static bool find_observation(Compiler *c, const Object *holder, const Object *key,
                             Observation *found)
{
    if (!holder->handle || !role_observes(c->rule->role)) {
        return false;
    }
    Group *group = c->group->world->groups.items[handle_group(holder->handle)];
    lua_rawgeti(c->L, STACK_ANCHORS, key->anchor);
    int field = handle_find_key(c->L, -1, group);
    lua_pop(c->L, 1);
    *found = (Observation){ group, handle_id(holder->handle), .field = (Field)field,
                            .holder = holder->anchor };
    return field < FIELD_END && field_is_observed(found->field) &&
           !(field_is_depth(found->field) && group->world->dimensions == 2);
}

static Node observed_input(Compiler *c, Observation wanted)
{
    Rule *rule = c->rule;
    size_t index = 0, inputs = 0;
    for (; index < rule->observations.count; index++) {
        const Observation *each = &rule->observations.items[index];
        if (!each->entry_place && each->holder == wanted.holder && each->field == wanted.field) {
            return input(c, INPUT_OBSERVED, (int)index);
        }
        inputs += !each->entry_place;
    }
    if (inputs == RULE_MAX_OBSERVED_INPUTS) {
        refuse(c, "reads too many particles one by one (loop over a list of them)");
    }
    need_memory(c, ARRAY_PUSH(&rule->observations, wanted));
    return input(c, INPUT_OBSERVED, (int)index);
}

static Value read_key(Compiler *c, SampleKind kind, Object *holder, Object *key)
{
    Value value =
        read_sample(c, (Sample){ .kind = kind, .holder = holder->anchor, .key = key->anchor });
    Observation observation;
    if (value.is_number == IR_TRUE && find_observation(c, holder, key, &observation)) {
        return value_float(observed_input(c, observation));
    }
    if (value.objects && !value.objects->items[0]->name) {
        value.objects->items[0]->name = key->text;
    }
    return value;
}

/* A table of other particles holds for one instant only, and so has its readers staged. A few of
 * them are better read one by one, as long as that leaves most inputs for other reads. */
static bool are_few_observed(Compiler *c, const ObjectSet *set, const Object *key)
{
    bool are_few = set->count <= MOST_PICKED &&
                   c->rule->observations.count + set->count <= RULE_MAX_OBSERVED_INPUTS / 2;
    for (size_t i = 0; are_few && i < set->count; i++) {
        Observation each;
        are_few = find_observation(c, set->items[i], key, &each) &&
                  store_find(&each.group->store, each.id, 0) != NO_SLOT;
    }
    return are_few;
}

Value look_up_key(Compiler *c, SampleKind kind, Value holder, Object *key)
{
    ObjectSet *set = holder.objects;
    if (set->count == 1) {
        return read_key(c, kind, set->items[0], key);
    }
    Lookup *lookup = find_lookup(set, kind, key);
    if (!lookup && are_few_observed(c, set, key)) {
        Node picked = read_key(c, kind, set->items[0], key).number;
        for (size_t i = 1; i < set->count; i++) {
            picked = ir_select(&c->ir, ir_equal(&c->ir, holder.which, constant(c, (double)i)),
                               read_key(c, kind, set->items[i], key).number, picked);
        }
        return value_float(picked);
    }
    if (!lookup) {
        lookup = new_lookup(c, set, kind, key, set->count);
        for (size_t i = 0; i < set->count; i++) {
            add_entry(
                c, lookup,
                (Sample){ .kind = kind, .holder = set->items[i]->anchor, .key = key->anchor });
            Observation observation;
            if (find_observation(c, set->items[i], key, &observation)) {
                observation.entry_place = ir_entry_place(&c->ir, lookup->numbers, i);
                need_memory(c, ARRAY_PUSH(&c->rule->observations, observation));
                lookup->is_observed = c->rule->has_table = true;
            }
        }
    }
    if (lookup->is_observed) {
        trap(c, input(c, INPUT_OFF_TABLE, 0), "reads other particles within a step");
    }
    return gather(c, lookup, holder.which, holder.is_object);
}

static Lookup *lay_out_numbered(Compiler *c, ObjectSet *set)
{
    Span *spans = allocate(c, set->count, sizeof *spans);
    size_t total = 0;
    for (size_t i = 0; i < set->count; i++) {
        Object *none;
        Span span =
            record(c, (Sample){ .kind = SAMPLE_SPAN, .holder = set->items[i]->anchor }, &none)
                ->span;
        double width = (double)span.high - (double)span.low + 1;
        if (width > SPARSEST * (double)span.count + 1024 || fabs((double)span.low) > INT32_MAX) {
            refuse(c, "indexes a table whose keys lie far apart");
        }
        spans[i] = span;
        total += (size_t)width;
    }
    if (total > MOST_SAMPLES) {
        refuse(c, "reads too much from tables");
    }
    Lookup *lookup = new_lookup(c, set, SAMPLE_ELEMENT, NULL, total);
    lookup->low = allocate(c, 4 * set->count, sizeof(double));
    lookup->high = lookup->low + set->count;
    lookup->origin = lookup->high + set->count;
    lookup->is_complete = lookup->origin + set->count;
    for (size_t i = 0; i < set->count; i++) {
        lookup->low[i] = (double)spans[i].low;
        lookup->high[i] = (double)spans[i].high;
        lookup->origin[i] = (double)lookup->count - lookup->low[i];
        lookup->is_complete[i] = mask_of(spans[i].is_complete);
        for (lua_Integer key = spans[i].low; key <= spans[i].high; key++) {
            add_entry(
                c, lookup,
                (Sample){ .kind = SAMPLE_ELEMENT, .holder = set->items[i]->anchor, .index = key });
        }
    }
    return lookup;
}

/* The rows of a matrix lie evenly apart, which saves a gather. */
static Node origin_of(Compiler *c, const Lookup *lookup, size_t holders, Node which)
{
    const double *origin = lookup->origin;
    bool is_even = holders > 1;
    for (size_t i = 2; is_even && i < holders; i++) {
        is_even = origin[i] - origin[i - 1] == origin[1] - origin[0];
    }
    return is_even ? op2(c, OP_ADD, op2(c, OP_MUL, which, constant(c, origin[1] - origin[0])),
                         constant(c, origin[0]))
                   : gather_constants(c, origin, holders, which);
}

Value look_up_number(Compiler *c, Value holder, Value key)
{
    ObjectSet *set = holder.objects;
    Lookup *lookup = find_lookup(set, SAMPLE_ELEMENT, NULL);
    lookup = lookup ? lookup : lay_out_numbered(c, set);
    Node low = gather_constants(c, lookup->low, set->count, holder.which);
    Node high = gather_constants(c, lookup->high, set->count, holder.which);
    Node within =
        both(c, op2(c, OP_LESS_EQUAL, low, key.number), op2(c, OP_LESS_EQUAL, key.number, high));
    Node valid = both(c, within, is_whole(c, key));
    Node is_complete = gather_constants(c, lookup->is_complete, set->count, holder.which);
    trap_to_go_on(c, unless(c, either(c, valid, is_complete)),
                  "indexes something that is not a plain list");
    Node index = op2(c, OP_ADD, key.number, origin_of(c, lookup, set->count, holder.which));
    return value_select(c, valid, gather(c, lookup, index, valid), value_nil());
}
