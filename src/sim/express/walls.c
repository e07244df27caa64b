#include "sim/express/walls.h"

#include "sim/contact/contacts_wide.h"
#include "sim/world.h"

const Surface *express_floor(const Group *group)
{
    const Surface *floor = NULL;
    double hardest = 0;
    for (size_t i = 0; i < size_min(group->surfaces.count, MAX_FLOORS); i++) {
        const Surface *surface = &group->surfaces.items[i];
        double push = -vec3_dot(surface->normal, group->gravity);
        if (surface->kind == SURFACE_PLANE && vec3_extent(surface->velocity) == 0 &&
            push > hardest) {
            floor = surface;
            hardest = push;
        }
    }
    return group->motion == MOTION_DYNAMIC && curve_is_flat(&group->over_life[CURVE_SCALE]) ? floor
                                                                                            : NULL;
}

static Node op(const Drift *drift, Op operation, Node a, Node b)
{
    return ir_op2(drift->ir, operation, a, b);
}

static Node mirror(const Drift *drift, const double *source)
{
    return mirror_number(drift->ir, drift->mirrors, source);
}

static int dimensions_of(const Drift *drift)
{
    return drift->group->world->dimensions;
}

static void mirror_vector(const Drift *drift, const Vec3 *source, Node out[3])
{
    for (int axis = 0; axis < dimensions_of(drift); axis++) {
        out[axis] = mirror(drift, &source->axis[axis]);
    }
}

/* Most planes lie along the axes. Parts that are 0 or ±1 belong to the signature, and cost less. */
static void mirror_normal(const Drift *drift, const Surface *plane, Node out[3])
{
    for (int axis = 0; axis < dimensions_of(drift); axis++) {
        const double *part = &plane->normal.axis[axis];
        out[axis] = *part == 0         ? IR_ZERO
                    : fabs(*part) == 1 ? ir_constant(drift->ir, *part)
                                       : mirror(drift, part);
    }
}

static Node add_product(Ir *ir, Node sum, Node a, Node b)
{
    if (a == IR_ZERO || b == IR_ZERO) {
        return sum;
    }
    Node product = ir_op2(ir, OP_MUL, a, b);
    return sum == IR_ZERO ? product : ir_op2(ir, OP_ADD, sum, product);
}

static Node dot(const Drift *drift, const Node a[3], const Node b[3])
{
    Node sum = IR_ZERO;
    for (int axis = 0; axis < dimensions_of(drift); axis++) {
        sum = add_product(drift->ir, sum, a[axis], b[axis]);
    }
    return sum;
}

static Node extent(const Drift *drift, const Node a[3])
{
    Node sum = ir_op1(drift->ir, OP_ABS, a[0]);
    for (int axis = 1; axis < dimensions_of(drift); axis++) {
        sum = op(drift, OP_ADD, sum, ir_op1(drift->ir, OP_ABS, a[axis]));
    }
    return sum;
}

static void add_scaled(const Drift *drift, const Node a[3], const Node b[3], Node factor,
                       Node out[3])
{
    for (int axis = 0; axis < dimensions_of(drift); axis++) {
        out[axis] = add_product(drift->ir, a[axis], b[axis], factor);
    }
}

static Node minus(const Drift *drift, Node a)
{
    return ir_op1(drift->ir, OP_NEG, a);
}

static Node tolerance(const Drift *drift, Node size)
{
    return op(drift, OP_MUL, ir_constant(drift->ir, CONTACT_TOLERANCE), size);
}

static Node height_above(const Drift *drift, const Surface *plane)
{
    Node normal[3] = { 0 };
    mirror_normal(drift, plane, normal);
    return op(drift, OP_SUB, dot(drift, drift->position, normal), mirror(drift, &plane->offset));
}

static Node is_near(const Drift *drift, const Surface *surface, Node reach)
{
    if (surface_is_plane(surface)) {
        return op(drift, OP_LESS_EQUAL, height_above(drift, surface), reach);
    }
    Node away[3] = { 0 }, radius = mirror(drift, &surface->radius);
    for (int axis = 0; axis < dimensions_of(drift); axis++) {
        Node at = drift->position[axis], nearest = mirror(drift, &surface->from.axis[axis]);
        if (surface->kind == SURFACE_BOX) {
            nearest = op(drift, OP_MIN, op(drift, OP_MAX, at, nearest),
                         mirror(drift, &surface->to.axis[axis]));
        }
        away[axis] = op(drift, OP_SUB, at, nearest);
    }
    if (surface->kind == SURFACE_HOLLOW) {
        Node room = op(drift, OP_MAX, op(drift, OP_SUB, radius, reach), IR_ZERO);
        return op(drift, OP_LESS_EQUAL, op(drift, OP_MUL, room, room), dot(drift, away, away));
    }
    if (surface->kind == SURFACE_SEGMENT) {
        Node ahead[3] = { 0 };
        mirror_vector(drift, &surface->direction, ahead);
        Node along = op(drift, OP_MAX, IR_ZERO, dot(drift, away, ahead));
        add_scaled(drift, away, ahead,
                   minus(drift, op(drift, OP_MIN, along, mirror(drift, &surface->length))), away);
    }
    reach = op(drift, OP_ADD, reach, radius);
    return op(drift, OP_LESS_EQUAL, dot(drift, away, away), op(drift, OP_MUL, reach, reach));
}

/* Of the lanes that lie on a rough floor, only those that are stuck are taken: the others would
 * cost them all a root and a division. Gives the lanes that the phases too step as vectors. */
static Node grip(const Drift *drift, Node limit, const Node velocity[3], const Node pull[3],
                 Glide *glide)
{
    Ir *ir = drift->ir;
    Node squared = dot(drift, velocity, velocity), lies = glide->sliding;
    Node holds = op(drift, OP_LESS_EQUAL, dot(drift, pull, pull), op(drift, OP_MUL, limit, limit));
    glide->sliding = glide->stuck =
        ir_and(ir, lies, ir_and(ir, op(drift, OP_EQUAL, squared, IR_ZERO), holds));
    memcpy(glide->position, drift->position, sizeof glide->position);
    memcpy(glide->velocity, velocity, sizeof glide->velocity);

    Node ahead =
        op(drift, OP_ADD, squared, op(drift, OP_MUL, dot(drift, pull, velocity), drift->dt));
    Node braked = op(drift, OP_MUL, limit, drift->dt);
    Node goes_on = op(drift, OP_LESS, op(drift, OP_MUL, op(drift, OP_MUL, braked, braked), squared),
                      op(drift, OP_MUL, ahead, ir_op1(ir, OP_ABS, ahead)));
    return ir_or(ir, glide->stuck, ir_and(ir, lies, goes_on));
}

static void slide(const Drift *drift, const Surface *plane, Node alone, Glide *glide)
{
    Ir *ir = drift->ir;
    Node *normal = glide->normal, velocity[3] = { 0 }, pull[3] = { 0 }, mean[3] = { 0 };
    mirror_normal(drift, plane, normal);
    Node radius = plane->touches_centers ? IR_ZERO : drift->radius;
    Node gap = op(drift, OP_SUB, height_above(drift, plane), radius);
    Node outward = dot(drift, drift->velocity, normal);
    Node push = minus(drift, dot(drift, drift->acceleration, normal));
    Node size = op(drift, OP_ADD, op(drift, OP_ADD, extent(drift, drift->position), radius),
                   mirror(drift, &plane->extent));
    Node pace =
        op(drift, OP_ADD, extent(drift, drift->velocity), op(drift, OP_MUL, push, drift->dt));
    Node lies = op(drift, OP_LESS_EQUAL, ir_op1(ir, OP_ABS, gap), tolerance(drift, size));
    Node stays = op(drift, OP_LESS_EQUAL, ir_op1(ir, OP_ABS, outward), tolerance(drift, pace));
    glide->sliding =
        ir_and(ir, ir_and(ir, alone, op(drift, OP_LESS, IR_ZERO, push)), ir_and(ir, lies, stays));

    add_scaled(drift, drift->velocity, normal, minus(drift, outward), velocity);
    add_scaled(drift, drift->acceleration, normal, push, pull);
    Node presses = glide->sliding;
    if (plane->friction > 0) {
        presses = grip(drift, op(drift, OP_MUL, mirror(drift, &plane->friction), push), velocity,
                       pull, glide);
    } else {
        Node span = op(drift, OP_MUL, drift->dt, ir_constant(ir, drift->is_staggered ? 1 : 0.5));
        add_scaled(drift, velocity, pull, span, mean);
        add_scaled(drift, drift->position, normal, minus(drift, gap), glide->position);
        add_scaled(drift, glide->position, mean, drift->dt, glide->position);
        add_scaled(drift, velocity, pull, drift->dt, glide->velocity);
    }
    glide->impulse =
        ir_and(ir, presses, op(drift, OP_MUL, op(drift, OP_MUL, drift->mass, push), drift->dt));
}

/* Lanes that are left get the same bits, so this need only be no less than the phases' reach. It
 * has twice their tolerance, and is summed in the order that takes the fewest dependent steps. */
static Node reach_of(const Drift *drift, const Surface *surface)
{
    Node velocity[3] = { 0 }, slack = ir_constant(drift->ir, 2 * CONTACT_TOLERANCE);
    mirror_vector(drift, &surface->velocity, velocity);
    Node span = add_product(drift->ir, drift->dt, drift->dt, slack);
    Node gain = op(drift, OP_MUL, extent(drift, drift->acceleration), drift->dt);
    Node own = add_product(drift->ir, op(drift, OP_MUL, extent(drift, drift->velocity), span),
                           extent(drift, drift->position), slack);
    Node rest = add_product(drift->ir, op(drift, OP_MUL, gain, span), drift->radius, slack);
    rest = surface->touches_centers ? rest : op(drift, OP_ADD, rest, drift->radius);
    Node margin = add_product(drift->ir, op(drift, OP_MUL, extent(drift, velocity), span),
                              mirror(drift, &surface->extent), slack);
    return ir_rate(drift->ir, rest) == RATE_LANE
               ? op(drift, OP_ADD, op(drift, OP_ADD, own, rest), margin)
               : op(drift, OP_ADD, own, op(drift, OP_ADD, rest, margin));
}

Node express_walls(const Drift *drift, Glide *glide)
{
    Ir *ir = drift->ir;
    const SurfaceList *surfaces = &drift->group->surfaces;
    const Surface *floor = express_floor(drift->group);
    Node near_floor = IR_FALSE, near_others = IR_FALSE;
    for (size_t i = 0; i < surfaces->count; i++) {
        const Surface *surface = &surfaces->items[i];
        Node *near = surface == floor ? &near_floor : &near_others;
        *near = ir_or(ir, *near, is_near(drift, surface, reach_of(drift, surface)));
    }
    *glide = (Glide){ 0 };
    if (floor) {
        slide(drift, floor, ir_not(ir, near_others), glide);
    }
    return ir_or(ir, near_others, ir_and(ir, near_floor, ir_not(ir, glide->sliding)));
}

void express_restrain(Ir *ir, const Glide *glide, int dimensions, Node change[3])
{
    Node part = IR_ZERO;
    for (int axis = 0; axis < dimensions; axis++) {
        part = add_product(ir, part, glide->normal[axis], change[axis]);
    }
    for (int axis = 0; axis < dimensions; axis++) {
        Node along =
            ir_op2(ir, OP_SUB, change[axis], ir_op2(ir, OP_MUL, part, glide->normal[axis]));
        change[axis] = ir_select(ir, glide->sliding, ir_select(ir, glide->stuck, IR_ZERO, along),
                                 change[axis]);
    }
}
