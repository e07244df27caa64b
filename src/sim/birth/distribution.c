#include "sim/birth/distribution.h"

#include <math.h>

void draws_begin(Draws *draws, RandomStream births, size_t count, uint64_t salt)
{
    draws->lanes = round_up(count, LANE_GROUP);
    draws->drawn = 0;
    for (size_t i = 0; i < draws->lanes; i++) {
        draws->keys[i] = birth_stream(births, i, salt).key;
    }
}

void draws_between(Draws *draws, double low, double high, Drawn out)
{
    /* In halves, since high - low may overflow. */
    double half_low = low / 2, half_span = high / 2 - low / 2;
    uint64_t counter = draws->drawn++;
    for (size_t i = 0; i < draws->lanes; i++) {
        out[i] = 2 * (half_low + half_span * random_unit(draws->keys[i], counter));
    }
}

void draws_apply(const Draws *draws, Op op, const Drawn in, Drawn out)
{
    lanes_apply(lane_loops(), op, (Lanes[OP_MAX_OPERANDS]){ lanes_varying(in) }, out, draws->lanes);
}

/* By Box and Muller's method. */
static void draw_gaussian(double mean, double deviation, Draws *draws, Drawn out)
{
    Drawn turn;
    draws_between(draws, 1, 0, out);
    draws_between(draws, 0, 2 * M_PI, turn);
    draws_apply(draws, OP_LOG, out, out);
    draws_apply(draws, OP_COS, turn, turn);
    for (size_t i = 0; i < draws->lanes; i++) {
        out[i] = mean + deviation * sqrt(-2 * out[i]) * turn[i];
    }
}

void distribution_draw(const Distribution *distribution, Draws *draws, Drawn out)
{
    switch (distribution->kind) {
    case DRAW_UNIFORM:
        draws_between(draws, distribution->a, distribution->b, out);
        break;
    case DRAW_GAUSSIAN:
        draw_gaussian(distribution->a, distribution->b, draws, out);
        break;
    case DRAW_CHOICE:
        draws_between(draws, 0, (double)distribution->choice_count, out);
        for (size_t i = 0; i < draws->lanes; i++) {
            out[i] = distribution->choices[(size_t)out[i]];
        }
        break;
    default:
        for (size_t i = 0; i < draws->lanes; i++) {
            out[i] = distribution->a;
        }
    }
}
