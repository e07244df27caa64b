/* Elementary functions of the wide type. They come from SLEEF's "cinz" family, which gives the
 * same bits at every width and whatever the other lanes hold; without SLEEF, from libm. */
#pragma once

#include "base/wide.h"

#if defined(MOTE_HAVE_SLEEF)
#include <sleef.h>

#if defined(WIDE_AVX512)
#define SLEEF_NAME(name, ulp) Sleef_cinz_##name##d8_##ulp##avx512fnofma
#elif defined(WIDE_AVX2)
#define SLEEF_NAME(name, ulp) Sleef_cinz_##name##d4_##ulp##avx
#elif defined(__x86_64__)
#define SLEEF_NAME(name, ulp) Sleef_cinz_##name##d2_##ulp##sse2
#else
#define SLEEF_NAME(name, ulp) Sleef_cinz_##name##d2_##ulp##advsimdnofma
#endif
#endif

static inline Wide wide_each(double (*function)(double), Wide a)
{
    for (int i = 0; i < WIDE; i++) {
        a[i] = function(a[i]);
    }
    return a;
}

static inline Wide wide_each_pair(double (*function)(double, double), Wide a, Wide b)
{
    for (int i = 0; i < WIDE; i++) {
        a[i] = function(a[i], b[i]);
    }
    return a;
}

#if defined(MOTE_HAVE_SLEEF)
#define WIDE_UNARY(name, ulp, a) ((Wide)SLEEF_NAME(name, ulp)(a))
#define WIDE_BINARY(name, ulp, a, b) ((Wide)SLEEF_NAME(name, ulp)(a, b))
#else
#define WIDE_UNARY(name, ulp, a) wide_each(name, a)
#define WIDE_BINARY(name, ulp, a, b) wide_each_pair(name, a, b)
#endif

/* C's fmod, exactly. */
static inline Wide wide_fmod(Wide a, Wide b)
{
#if WIDE > 2
    /* A fused multiply-add leaves the exact remainder. The quotient can only have been rounded
     * up, by one, which shows as a negative remainder. */
    Wide size = wide_abs(a), divisor = wide_abs(b);
    Wide quotient = wide_floor(size / divisor);
    if (!wide_any(~((quotient < 0x1p52) & (divisor < INFINITY)))) {
        Wide rest = WIDE_X86(fnmadd_pd)(quotient, divisor, size);
        return wide_copysign(wide_select(rest < 0, rest + divisor, rest), a);
    }
#endif
    return wide_each_pair(fmod, a, b);
}
