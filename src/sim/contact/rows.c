/* A primal-dual active set method (Hintermüller, Ito and Kunisch, 2002) over an LDLᵀ factorization
 * in an envelope (George and Liu, 1981). Each round solves the active rows exactly, with the others
 * at their bounds, and then sorts the rows anew. */
#include "sim/contact/rows.h"

#include <float.h>

/* Added to the diagonal, so that redundant rows can be factored. Later rounds undo its error. */
#define REGULARIZATION 1e-10
/* Shares of the largest rate. */
#define ROUNDING (4 * DBL_EPSILON)
#define NEGLIGIBLE 1e-13
#define GOOD_ENOUGH 1e-9
/* After the first rounds, the set may be going in a cycle, and so changes by one row at a time. */
enum { BLOCK_ROUNDS = 12, SPARE_ROUNDS = 80, RESCUE_SWEEPS = 200 };

void rows_free(Rows *rows)
{
    ARRAY_FREE(&rows->bodies);
    ARRAY_FREE(&rows->rows);
    ARRAY_FREE(&rows->terms);
    ARRAY_FREE(&rows->work);
    ARRAY_FREE(&rows->factor);
    ARRAY_FREE(&rows->solution);
    ARRAY_FREE(&rows->unsolved);
    ARRAY_FREE(&rows->first_rows);
}

/* What a unit impulse of one row does to the rate of another. */
static double coupling(const Rows *rows, const Row *a, const Row *b)
{
    const RowTerm *own = rows->terms.items + a->first_term;
    const RowTerm *other = rows->terms.items + b->first_term;
    double sum = 0;
    for (size_t i = 0; i < a->term_count; i++) {
        for (size_t k = 0; k < b->term_count; k++) {
            if (own[i].body == other[k].body) {
                sum += rows->bodies.items[own[i].body].inverse_mass *
                       vec3_dot(own[i].gradient, other[k].gradient);
            }
        }
    }
    return sum;
}

static void prepare(Rows *rows)
{
    ARRAY_MAKE_ROOM(&rows->work, rows->rows.count);
    ARRAY_MAKE_ROOM(&rows->solution, rows->rows.count);
    ARRAY_MAKE_ROOM(&rows->unsolved, rows->bodies.count);
    ARRAY_MAKE_ROOM(&rows->first_rows, rows->bodies.count);
    for (size_t i = 0; !rows->is_prepared && i < rows->rows.count; i++) {
        rows->work.items[i].diagonal = coupling(rows, &rows->rows.items[i], &rows->rows.items[i]);
    }
    rows->is_factored &= rows->is_prepared;
    rows->is_prepared = true;
    for (size_t i = 0; i < rows->bodies.count; i++) {
        rows->unsolved.items[i] = rows->bodies.items[i].velocity;
    }
}

static void push(Rows *rows, const Row *row, double impulse)
{
    const RowTerm *terms = rows->terms.items + row->first_term;
    for (size_t i = 0; impulse != 0 && i < row->term_count; i++) {
        RowBody *body = &rows->bodies.items[terms[i].body];
        body->velocity =
            vec3_add_scaled(body->velocity, terms[i].gradient, impulse * body->inverse_mass);
    }
}

/* From the start, so that a wild guess leaves no rounding error behind. */
static void apply_impulses(Rows *rows)
{
    for (size_t i = 0; i < rows->bodies.count; i++) {
        rows->bodies.items[i].velocity = rows->unsolved.items[i];
    }
    for (size_t i = 0; i < rows->rows.count; i++) {
        push(rows, &rows->rows.items[i], rows->rows.items[i].impulse);
    }
}

static bool can_act(const Rows *rows, size_t index)
{
    return rows->rows.items[index].kind != ROW_OFF && rows->work.items[index].diagonal > 0;
}

static double shortfall(const Rows *rows, size_t index)
{
    const Row *row = &rows->rows.items[index];
    return row->target - row_rate(rows, row) -
           rows->softness * rows->work.items[index].diagonal * row->impulse;
}

static void lay_out_envelope(Rows *rows)
{
    size_t size = 0;
    for (size_t i = 0; i < rows->bodies.count; i++) {
        rows->first_rows.items[i] = SIZE_MAX;
    }
    for (size_t i = 0; i < rows->rows.count; i++) {
        const Row *row = &rows->rows.items[i];
        RowWork *work = &rows->work.items[i];
        work->first = i;
        for (size_t k = 0; row->is_active && k < row->term_count; k++) {
            uint32_t body = rows->terms.items[row->first_term + k].body;
            if (rows->bodies.items[body].inverse_mass > 0) {
                size_t *first = &rows->first_rows.items[body];
                *first = size_min(*first, i);
                work->first = size_min(work->first, *first);
            }
        }
        work->start = size;
        size += i - work->first;
    }
    ARRAY_MAKE_ROOM(&rows->factor, size + 1);
}

static void factorize(Rows *rows)
{
    lay_out_envelope(rows);
    RowWork *work = rows->work.items;
    for (size_t i = 0; i < rows->rows.count; i++) {
        size_t first = work[i].first;
        double *own = rows->factor.items + work[i].start;
        for (size_t k = first; k < i; k++) {
            const double *other = rows->factor.items + work[k].start;
            double entry =
                work[k].pivot > 0 ? coupling(rows, &rows->rows.items[i], &rows->rows.items[k]) : 0;
            for (size_t m = size_max(first, work[k].first); m < k; m++) {
                entry -= own[m - first] * other[m - work[k].first];
            }
            own[k - first] = entry;
        }
        double least = work[i].diagonal * REGULARIZATION;
        double pivot = work[i].diagonal * (1 + rows->softness) + least;
        for (size_t k = first; k < i; k++) {
            double scaled = own[k - first] * work[k].pivot;
            pivot -= scaled * own[k - first];
            own[k - first] = scaled;
        }
        work[i].pivot = rows->rows.items[i].is_active ? 1 / (pivot > least ? pivot : least) : 0;
    }
    rows->is_factored = true;
}

static void solve_active(Rows *rows)
{
    const RowWork *work = rows->work.items;
    size_t count = rows->rows.count;
    for (size_t i = 0; rows->is_factored && i < count; i++) {
        rows->is_factored = rows->rows.items[i].is_active == (work[i].pivot > 0);
    }
    if (!rows->is_factored) {
        factorize(rows);
    }
    rows->effort += count;
    double *x = rows->solution.items;
    for (size_t i = 0; i < count; i++) {
        const double *own = rows->factor.items + work[i].start;
        double sum = work[i].pivot > 0 ? shortfall(rows, i) : 0;
        for (size_t k = work[i].first; k < i; k++) {
            sum -= own[k - work[i].first] * x[k];
        }
        x[i] = sum;
    }
    for (size_t i = 0; i < count; i++) {
        x[i] *= work[i].pivot;
    }
    for (size_t i = count; i-- > 0;) {
        const double *own = rows->factor.items + work[i].start;
        for (size_t k = work[i].first; k < i; k++) {
            x[k] -= own[k - work[i].first] * x[i];
        }
        rows->rows.items[i].impulse += x[i];
    }
    apply_impulses(rows);
}

static size_t width_of(const Row *row)
{
    return row->kind == ROW_FRICTION && row->width > 1 ? row->width : 1;
}

/* The impulses that a row, or a cone from this row on, would take if all others stayed. Gives
 * whether they lie within the bounds; otherwise they are moved onto those. */
static bool find_alone(const Rows *rows, size_t index, double impulses[3])
{
    const Row *row = &rows->rows.items[index];
    size_t width = width_of(row);
    double diagonal = 0, squared = 0;
    for (size_t k = 0; k < width; k++) {
        double each = rows->work.items[index + k].diagonal * (1 + rows->softness);
        diagonal = each > diagonal ? each : diagonal;
        impulses[k] = 0;
    }
    if (row->kind == ROW_OFF || !(diagonal > 0)) {
        return false;
    }
    for (size_t k = 0; k < width; k++) {
        impulses[k] = row[k].impulse + shortfall(rows, index + k) / diagonal;
        squared += impulses[k] * impulses[k];
    }
    if (row->kind == ROW_AT_LEAST && impulses[0] < row->least) {
        impulses[0] = row->least;
        return false;
    }
    if (row->kind != ROW_FRICTION) {
        return true;
    }
    const Row *normal = &rows->rows.items[row->normal];
    double pressing = normal->kind == ROW_EQUAL ? fabs(normal->impulse) : fmax(normal->impulse, 0);
    double limit = row->friction * pressing, size = sqrt(squared);
    for (size_t k = 0; size > limit && k < width; k++) {
        impulses[k] = impulses[k] / size * limit;
    }
    return size < limit;
}

static void sweep(Rows *rows)
{
    rows->effort += rows->rows.count;
    for (size_t i = 0; i < rows->rows.count; i += width_of(&rows->rows.items[i])) {
        Row *row = &rows->rows.items[i];
        double impulses[3];
        bool is_within = find_alone(rows, i, impulses);
        for (size_t k = 0; k < width_of(row); k++) {
            push(rows, &row[k], impulses[k] - row[k].impulse);
            row[k].impulse = impulses[k];
            row[k].is_active = is_within && can_act(rows, i + k);
        }
    }
}

static double largest_rate(const Rows *rows)
{
    double largest = 0;
    for (size_t i = 0; i < rows->rows.count; i++) {
        const Row *row = &rows->rows.items[i];
        double size = row->kind == ROW_EQUAL ? fabs(row->target) : 0;
        for (size_t k = 0; row->kind != ROW_OFF && k < row->term_count; k++) {
            const RowTerm *term = &rows->terms.items[row->first_term + k];
            size += vec3_extent(term->gradient) *
                    (vec3_extent(rows->unsolved.items[term->body]) +
                     vec3_extent(rows->bodies.items[term->body].velocity));
        }
        largest = size > largest ? size : largest;
    }
    return largest;
}

typedef struct {
    double error; /* the most that any row is off, as a rate */
    size_t changes;
    bool has_moved; /* some impulse */
} Sorting;

/* Puts the rows that have left their bounds onto those, and lets go of those that fall short. */
static Sorting sort_rows(Rows *rows, double negligible, size_t most_changes)
{
    Sorting found = { 0 };
    for (size_t i = 0; i < rows->rows.count; i += width_of(&rows->rows.items[i])) {
        Row *row = &rows->rows.items[i];
        double impulses[3], error = 0;
        bool is_within = find_alone(rows, i, impulses), was_active = false;
        for (size_t k = 0; k < width_of(row); k++) {
            double off = fabs(impulses[k] - row[k].impulse) * rows->work.items[i + k].diagonal;
            error = off < error ? error : off;
            was_active |= row[k].is_active;
        }
        found.error = error < found.error ? found.error : error;
        if (is_within != was_active && (error <= negligible || found.changes++ >= most_changes)) {
            continue;
        }
        for (size_t k = 0; k < width_of(row); k++) {
            found.has_moved |= !is_within && row[k].impulse != impulses[k];
            row[k].impulse = is_within ? row[k].impulse : impulses[k];
            row[k].is_active = is_within && can_act(rows, i + k);
        }
    }
    return found;
}

static void take_guesses(Rows *rows)
{
    prepare(rows);
    for (size_t i = 0; i < rows->rows.count; i++) {
        Row *row = &rows->rows.items[i];
        row->is_active = can_act(rows, i) && (row->is_active || row->kind == ROW_EQUAL);
        if (!can_act(rows, i)) {
            row->impulse = 0;
        } else if (row->kind == ROW_AT_LEAST && !row->is_active) {
            row->impulse = row->least;
        }
    }
    apply_impulses(rows);
}

static bool is_spent(const Rows *rows)
{
    return rows->most_effort > 0 && rows->effort > rows->most_effort;
}

static bool run_rounds(Rows *rows)
{
    double last_error = INFINITY;
    size_t most = rows->most_rounds ? rows->most_rounds : SPARE_ROUNDS + 2 * rows->rows.count;
    for (size_t round = 0; round < most && !is_spent(rows); round++) {
        solve_active(rows);
        double scale = largest_rate(rows);
        bool may_cycle = round >= BLOCK_ROUNDS && round % 4 != 0;
        Sorting sorting = sort_rows(rows, NEGLIGIBLE * scale, may_cycle ? 1 : SIZE_MAX);
        if (sorting.has_moved) {
            apply_impulses(rows);
        }
        bool has_stalled = !(sorting.error < (sorting.has_moved ? 1 : 0.5) * last_error);
        if (sorting.changes == 0 && (sorting.error <= ROUNDING * scale || has_stalled)) {
            return sorting.error <= GOOD_ENOUGH * scale;
        }
        last_error = sorting.changes == 0 ? sorting.error : INFINITY;
    }
    return false;
}

static void sweep_afresh(Rows *rows)
{
    for (size_t i = 0; i < rows->rows.count; i++) {
        rows->rows.items[i].impulse = 0;
    }
    apply_impulses(rows);
    for (size_t i = 0; i < (rows->most_rounds ? rows->most_rounds : RESCUE_SWEEPS); i++) {
        sweep(rows);
    }
}

/* Sweeps are slow but sure. They give a better guess, and if that fails too, the compromise. */
bool rows_solve(Rows *rows)
{
    take_guesses(rows);
    for (int attempt = 0; attempt < 2 && !is_spent(rows); attempt++) {
        if (run_rounds(rows)) {
            return true;
        }
        sweep_afresh(rows);
    }
    return false;
}
