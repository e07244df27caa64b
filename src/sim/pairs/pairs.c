#include "sim/pairs/pairs.h"

void pairs_free(Pairs *pairs)
{
    *pairs = (Pairs){ 0 };
}
