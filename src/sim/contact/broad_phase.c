#include "sim/contact/broad_phase.h"

/* Fewer surfaces than this are quicker to test one by one. */
enum { FEWEST_SURFACES = 5 };
enum { PARTICLES_PER_CELL = 8, FEWEST_CELLS = 64, MOST_CELLS = 1 << 16 };
/* Covers the rounding of the tests here. */
#define SAFETY (1 + 1e-6)

static const Bounds NOWHERE = { { { INFINITY, INFINITY, INFINITY } },
                                { { -INFINITY, -INFINITY, -INFINITY } } };

static Bounds joined(Bounds a, Bounds b)
{
    for (int axis = 0; axis < 3; axis++) {
        a.min.axis[axis] = fmin(a.min.axis[axis], b.min.axis[axis]);
        a.max.axis[axis] = fmax(a.max.axis[axis], b.max.axis[axis]);
    }
    return a;
}

/* How far from its core a surface may get in the step. */
static double margin_of(const Surface *surface, double dt)
{
    return SAFETY * surface->radius +
           2 * (surface->top_speed * dt + CONTACT_TOLERANCE * surface->extent);
}

/* Of the part of a surface between two of its points. */
static Bounds bounds_of(const Surface *surface, Vec3 from, Vec3 to, double dt)
{
    double margin = margin_of(surface, dt);
    Bounds bounds = joined((Bounds){ from, from }, (Bounds){ to, to });
    Vec3 corner = vec3(margin, margin, surface->dimensions == 3 ? margin : 0);
    return (Bounds){ vec3_sub(bounds.min, corner), vec3_add(bounds.max, corner) };
}

/* Gives the bounds of the bounded surfaces. */
static Bounds fill_tree(BroadPhase *broad)
{
    size_t leaves = broad->tree.count / 2;
    Bounds *tree = broad->tree.items, all = NOWHERE;
    for (size_t i = 0; i < leaves; i++) {
        const Surface *surface = i < broad->surfaces.count ? &broad->surfaces.items[i] : NULL;
        tree[leaves + i] = surface ? (Bounds){ NOWHERE.max, NOWHERE.min } : NOWHERE;
        if (surface && surface_is_bounded(surface)) {
            tree[leaves + i] = bounds_of(surface, surface->from, surface->to, broad->dt);
            all = joined(all, tree[leaves + i]);
        }
    }
    for (size_t i = leaves - 1; i > 0; i--) {
        tree[i] = joined(tree[2 * i], tree[2 * i + 1]);
    }
    return all;
}

static double distance_to_core(const Surface *surface, Vec3 point)
{
    Vec3 away = vec3_sub(point, surface->from);
    if (surface->kind == SURFACE_SEGMENT) {
        double along = clamp(vec3_dot(away, surface->direction), 0, surface->length);
        return vec3_length(vec3_add_scaled(away, surface->direction, -along));
    }
    for (int axis = 0; axis < 3; axis++) {
        away.axis[axis] -=
            clamp(away.axis[axis], 0, surface->to.axis[axis] - surface->from.axis[axis]);
    }
    return vec3_length(away);
}

/* Gives the cells that the bounds meet a 0. With `measures`, it gives them and their neighbours
 * the true distance instead, if that is less than what they have. */
static void mark_cells(BroadPhase *broad, const Surface *surface, Bounds bounds, bool measures)
{
    size_t low[3], high[3], width = (size_t)broad->cells.x, depth = (size_t)broad->cells.y;
    double scale = broad->cells_per_unit, size = 1 / scale, margin = margin_of(surface, broad->dt);
    for (int axis = 0; axis < 3; axis++) {
        double origin = broad->origin.axis[axis], last = broad->cells.axis[axis] - 1;
        low[axis] = (size_t)clamp((bounds.min.axis[axis] - origin) * scale - measures, 0, last);
        high[axis] = (size_t)clamp((bounds.max.axis[axis] - origin) * scale + measures, 0, last);
    }
    for (size_t z = low[2]; z <= high[2]; z++) {
        for (size_t y = low[1]; y <= high[1]; y++) {
            double *row = broad->distances.items + (z * depth + y) * width;
            for (size_t x = low[0]; x <= high[0]; x++) {
                Vec3 cell = vec3((double)x + 0.5, (double)y + 0.5,
                                 surface->dimensions == 3 ? (double)z + 0.5 : 0);
                Vec3 center = vec3_add_scaled(broad->origin, cell, size);
                double distance =
                    measures ? (distance_to_core(surface, center) - margin) * scale : 0;
                row[x] = distance < row[x] ? distance : row[x];
            }
        }
    }
}

/* A segment goes in pieces no longer than a cell, so that a slanting one marks no more than it
 * must. */
static void mark_surfaces(BroadPhase *broad, bool measures)
{
    for (size_t k = 0; k < broad->surfaces.count; k++) {
        const Surface *surface = &broad->surfaces.items[k];
        int pieces = (int)clamp(ceil(surface->length * broad->cells_per_unit), 1, MOST_CELLS);
        Vec3 piece = vec3_scale(vec3_sub(surface->to, surface->from), 1.0 / pieces);
        for (int i = 0; surface_is_bounded(surface) && i < pieces; i++) {
            Vec3 from = vec3_add_scaled(surface->from, piece, i);
            Vec3 to = i + 1 == pieces ? surface->to : vec3_add_scaled(surface->from, piece, i + 1);
            mark_cells(broad, surface, bounds_of(surface, from, to, broad->dt), measures);
        }
    }
}

/* Half of Rosenfeld and Pfaltz's distance transform: each row learns from the rows and cells
 * before it. The other half is the same on the grid turned round, which `way` = -1 gives. */
static void sweep_distances(BroadPhase *broad, ptrdiff_t way)
{
    ptrdiff_t width = (ptrdiff_t)broad->cells.x, depth = (ptrdiff_t)broad->cells.y;
    double *first = broad->distances.items + (way > 0 ? 0 : broad->distances.count - 1);
    for (ptrdiff_t row = 0; row < depth * (ptrdiff_t)broad->cells.z; row++) {
        double *cells = first + way * row * width;
        ptrdiff_t y = row % depth;
        const ptrdiff_t earlier[] = { y > 0 ? row - 1 : -1, y > 0 ? row - depth - 1 : -1,
                                      row - depth, y + 1 < depth ? row - depth + 1 : -1 };
        for (size_t k = 0; k < COUNT_OF(earlier); k++) {
            for (ptrdiff_t x = 0; earlier[k] >= 0 && x < width; x++) {
                const double *other = first + way * (earlier[k] * width + x);
                double left = other[x > 0 ? -way : 0], right = other[x + 1 < width ? way : 0];
                double least = left < right ? left : right;
                least = 1 + (*other < least ? *other : least);
                cells[way * x] = least < cells[way * x] ? least : cells[way * x];
            }
        }
        for (ptrdiff_t x = 1; x < width; x++) {
            double least = cells[way * (x - 1)] + 1;
            cells[way * x] = least < cells[way * x] ? least : cells[way * x];
        }
    }
}

static double count_cells(Vec3 size, double cells_per_unit)
{
    return (size.x * cells_per_unit + 1) * (size.y * cells_per_unit + 1) *
           (size.z * cells_per_unit + 1);
}

static bool fill_grid(BroadPhase *broad, Bounds all)
{
    Vec3 size = vec3_sub(all.max, all.min);
    double side = 1, longest = fmax(fmax(size.x, size.y), size.z);
    while (count_cells(size, ceil(side * 1.05) / longest) <= (double)broad->most_cells) {
        side = ceil(side * 1.05);
    }
    broad->origin = all.min;
    broad->cells_per_unit = isfinite(side / longest) ? side / longest : 1;
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        broad->cells.axis[axis] =
            clamp(floor(size.axis[axis] * broad->cells_per_unit) + 1, 1, side + 1);
        count *= (size_t)broad->cells.axis[axis];
    }
    if (!ARRAY_RESERVE(&broad->distances, count)) {
        return false;
    }
    for (broad->distances.count = 0; broad->distances.count < count;) {
        broad->distances.items[broad->distances.count++] = INFINITY;
    }
    mark_surfaces(broad, false);
    sweep_distances(broad, 1);
    sweep_distances(broad, -1);
    /* From steps between cells to lengths. What is within one step is then measured. */
    for (double *cell = broad->distances.items; cell < broad->distances.items + count; cell++) {
        *cell = (*cell > 2 ? *cell : 2) - 0.5;
    }
    mark_surfaces(broad, true);
    broad->table = shared_address(broad->distances.items);
    return true;
}

bool broad_phase_update(BroadPhase *broad, const SurfaceList *surfaces, double dt, size_t particles)
{
    size_t bounded = 0, most_cells = FEWEST_CELLS, leaves = 1;
    for (size_t i = 0; i < surfaces->count; i++) {
        bounded += surface_is_bounded(&surfaces->items[i]);
    }
    if (bounded < FEWEST_SURFACES) {
        broad->is_used = false;
        return true;
    }
    while (most_cells < MOST_CELLS && most_cells * PARTICLES_PER_CELL < particles) {
        most_cells *= 2;
    }
    size_t size = surfaces->count * sizeof(Surface);
    if (broad->is_used && broad->dt == dt && broad->most_cells == most_cells &&
        broad->surfaces.count == surfaces->count &&
        memcmp(broad->surfaces.items, surfaces->items, size) == 0) {
        return true;
    }
    while (leaves < surfaces->count) {
        leaves *= 2;
    }
    broad->is_used = false;
    if (!ARRAY_RESERVE(&broad->surfaces, surfaces->count) ||
        !ARRAY_RESERVE(&broad->tree, 2 * leaves)) {
        return false;
    }
    memcpy(broad->surfaces.items, surfaces->items, size);
    broad->surfaces.count = surfaces->count;
    broad->tree.count = 2 * leaves;
    broad->dt = dt;
    broad->most_cells = most_cells;
    return broad->is_used = fill_grid(broad, fill_tree(broad));
}

void broad_phase_free(BroadPhase *broad)
{
    ARRAY_FREE(&broad->tree);
    ARRAY_FREE(&broad->distances);
    ARRAY_FREE(&broad->surfaces);
}

static bool is_within(const Bounds *bounds, Vec3 point, double reach)
{
    bool is_near = true;
    for (int axis = 0; axis < 3; axis++) {
        is_near &= !(bounds->min.axis[axis] - point.axis[axis] > reach) &
                   !(point.axis[axis] - bounds->max.axis[axis] > reach);
    }
    return is_near;
}

size_t broad_phase_list(const BroadPhase *broad, const SurfaceList *surfaces, Vec3 point,
                        double reach, const Surface **list)
{
    size_t count = 0;
    if (!broad || !broad->is_used) {
        for (; count < surfaces->count; count++) {
            list[count] = &surfaces->items[count];
        }
        return count;
    }
    size_t leaves = broad->tree.count / 2, node = 1;
    do {
        bool is_near = is_within(&broad->tree.items[node], point, SAFETY * reach);
        if (is_near && node < leaves) {
            node *= 2;
            continue;
        }
        if (is_near && node - leaves < surfaces->count) {
            list[count++] = &surfaces->items[node - leaves];
        }
        /* On to the next subtree, which after the last is the root. */
        node++;
        node >>= __builtin_ctzll(node);
    } while (node > 1);
    return count;
}

/* A point outside the grid is no nearer to anything than the nearest point within it is. */
Node broad_phase_build_test(const BroadPhase *broad, Ir *ir, IrVec point, Node reach,
                            int dimensions)
{
    Node scale = ir_bound(ir, &broad->cells_per_unit), one = ir_constant(ir, 1);
    Node index = IR_ZERO, stride = one, outside = IR_ZERO;
    IrVec off_center = { 0 };
    for (int axis = 0; axis < dimensions; axis++) {
        Node cells = ir_bound(ir, &broad->cells.axis[axis]);
        Node offset = ir_sub(ir, point.axis[axis], ir_bound(ir, &broad->origin.axis[axis]));
        Node at = ir_mul(ir, offset, scale), above = ir_op2(ir, OP_MAX, at, IR_ZERO);
        Node within = ir_op2(ir, OP_MIN, above, ir_scale(ir, cells, 1 - 1e-12));
        Node cell = ir_op1(ir, OP_FLOOR, within),
             beyond = ir_op1(ir, OP_ABS, ir_sub(ir, at, within));
        off_center.axis[axis] = ir_sub(ir, ir_sub(ir, within, ir_constant(ir, 0.5)), cell);
        outside = axis == 0 ? beyond : ir_op2(ir, OP_MAX, outside, beyond);
        index = ir_sum(ir, index, ir_mul(ir, cell, stride));
        stride = ir_mul(ir, stride, cells);
    }
    Node table = ir_bound(ir, &broad->table);
    Node distance = ir_op3(ir, OP_GATHER, index, table, ir_sub(ir, stride, one));
    Node limit =
        ir_add(ir, ir_mul(ir, reach, ir_scale(ir, scale, SAFETY)), ir_constant(ir, SAFETY - 1));
    Node room = ir_op2(ir, OP_MAX, ir_sub(ir, distance, limit), IR_ZERO);
    return ir_and(ir, ir_at_most(ir, ir_mul(ir, room, room), vec_dot(ir, off_center, off_center)),
                  ir_at_most(ir, outside, limit));
}
