#include "sim/birth/distribution.h"

#include <math.h>

double distribution_draw(const Distribution *distribution, RandomStream *stream)
{
    switch (distribution->kind) {
    case DRAW_UNIFORM: {
        double low = distribution->a, high = distribution->b, share = random_next(stream);
        /* In halves, since high - low may overflow. */
        return 2 * (low / 2 + (high / 2 - low / 2) * share);
    }
    case DRAW_GAUSSIAN: {
        double radius = sqrt(-2 * log(1 - random_next(stream)));
        return distribution->a + distribution->b * radius * cos(2 * M_PI * random_next(stream));
    }
    case DRAW_CHOICE:
        return distribution
            ->choices[(size_t)(random_next(stream) * (double)distribution->choice_count)];
    default:
        return distribution->a;
    }
}
