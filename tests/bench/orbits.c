/* The step of orbits.lua as one C loop for the compiler to vectorise. Prints the nanoseconds for
 * one particle and step. */
#include <math.h>
#include <stdio.h>
#include <time.h>

enum { COUNT = 1000000, STEPS = 200 };
static double xs[COUNT], ys[COUNT], vxs[COUNT], vys[COUNT];

static void step(double dt)
{
    for (int i = 0; i < COUNT; i++) {
        double squared = xs[i] * xs[i] + ys[i] * ys[i] + 400,
               inward = 9000 / (squared * sqrt(squared));
        double vx = vxs[i] + (-inward * xs[i] - 0.02 * vxs[i]) * dt;
        vys[i] += (-inward * ys[i] - 0.02 * vys[i]) * dt;
        xs[i] += vx * dt;
        ys[i] += vys[i] * dt;
        vxs[i] = ((fabs(xs[i]) > 300) & (xs[i] * vx > 0)) ? -vx : vx;
    }
}

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        xs[i] = 300 * sin(i), ys[i] = 300 * cos(1.7 * i);
        vxs[i] = 40 * cos(2.3 * i), vys[i] = 40 * sin(2.3 * i);
    }
    clock_t start = clock();
    for (int i = 0; i < STEPS; i++) {
        step(1.0 / 60);
    }
    printf("%f\n", 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / STEPS / COUNT);
    return !isfinite(xs[0] + ys[0]);
}
