/* The impulses with which a set of rows holds: a mixed complementarity problem.
 *
 * A row's rate is Σ gradient·velocity over its terms, and its impulse changes the velocity of each
 * term's body by gradient·impulse·inverse_mass. The velocities may stand for accelerations, and
 * then the impulses are forces; or for displacements. */
#pragma once

#include "base/memory.h"
#include "base/vec3.h"

#include <stdint.h>

/* A spin is a body too, with its inverse inertia. */
typedef struct {
    Vec3 velocity;
    double inverse_mass;
} RowBody;

typedef struct {
    uint32_t body;
    Vec3 gradient;
} RowTerm;

typedef enum {
    ROW_OFF,      /* its impulse is 0 */
    ROW_EQUAL,    /* rate = target */
    ROW_AT_LEAST, /* rate ≥ target and impulse ≥ least, and one of them is an equality */
    ROW_FRICTION, /* rate = target, as far as the cone allows */
} RowKind;

typedef struct {
    RowKind kind;
    uint32_t first_term, term_count;
    double target, least;
    /* Up to three rows of friction in a row make a cone: |their impulses| ≤ friction·|normal's|.
     * The first of them has these. */
    uint32_t width, normal;
    double friction;

    double impulse; /* a guess, which the velocities do not include, and then the result */
    bool is_active; /* likewise: its rate is at its target, and its impulse within its bounds */
} Row;

typedef struct {
    double diagonal;
    double pivot;        /* its inverse; 0 for a row that was not active */
    size_t first, start; /* of its part of the envelope: the column, and the place in `factor` */
} RowWork;

/* All zeros is an empty one. Its memory is kept from one use to the next. */
typedef struct {
    ARRAY(RowBody) bodies;
    ARRAY(Row) rows;
    ARRAY(RowTerm) terms;
    /* A row gives way by this share of what its impulse does to its own rate. */
    double softness;
    /* Unless 0, the rounds, and the sweeps, after which to give up. With friction, one that takes
     * long seldom ends well. */
    size_t most_rounds;
    /* Set by rows_solve. Clear it when a gradient, a mass, the softness or the list has changed. */
    bool is_prepared;

    size_t effort;      /* rises by the number of rows with each round and sweep */
    size_t most_effort; /* beyond which it gives up; 0 for no limit */

    bool is_factored;
    ARRAY(RowWork) work;
    ARRAY(double) factor, solution;
    ARRAY(Vec3) unsolved;
    ARRAY(size_t) first_rows;
} Rows;

void rows_free(Rows *rows);

static inline void rows_clear(Rows *rows)
{
    rows->bodies.count = rows->rows.count = rows->terms.count = 0;
    rows->softness = 0;
    rows->most_rounds = 0;
    rows->is_prepared = false;
}

static inline double row_rate(const Rows *rows, const Row *row)
{
    const RowTerm *terms = rows->terms.items + row->first_term;
    double rate = 0;
    for (size_t i = 0; i < row->term_count; i++) {
        rate += vec3_dot(terms[i].gradient, rows->bodies.items[terms[i].body].velocity);
    }
    return rate;
}

/* Solves them to the rounding error, and adds the impulses to the velocities. Redundant rows share
 * their load. The work for each row grows as the square of how far back in the list another row
 * moves one of its bodies. False if they cannot all hold; the result is then a compromise. */
bool rows_solve(Rows *rows);
