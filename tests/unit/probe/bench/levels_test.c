#include "probe/bench/levels.h"

#include "records/base/error.h"

#include <criterion/criterion.h>
#include <math.h>

/* Misses start at `soft` of a cache's size, and are complete as far beyond it. */
typedef struct hierarchy {
    double kib[3], latency_ns[4], soft, noise;
    size_t count;
    bool cpu;
} hierarchy;

static const hierarchy CASES[] = {
    {{32, 1024, 32768}, {1.2, 4, 15, 90}, 1, 0, 3, true},
    {{48, 1280}, {1.2, 4, 90}, 1, 0.8, 2, true},
    /* A GPU whose second level has a near and a far half. */
    {{224, 28672, 57344}, {20, 150, 250, 370}, 0.88, 0, 3, false},
    {{224, 25600, 51200}, {20, 150, 250, 330}, 0.8, 0, 3, false},
    {{0}, {300}, 1, 0.5, 0, false},
};

static size_t make_curve(const hierarchy *caches, clr_latency *curve)
{
    size_t count = 0;
    for (size_t step = 1024; step <= (size_t)1 << 25; step *= 2) {
        for (size_t bytes = 4 * step; bytes < 8 * step; bytes += step) {
            double ns = caches->latency_ns[0];
            for (size_t i = 0; i < caches->count; i++) {
                double fill = (double)bytes / 1024 / caches->kib[i];
                double missed = (fill - caches->soft) / (2 * (1 - caches->soft) + 1e-9);
                ns +=
                    fmin(1, fmax(0, missed)) * (caches->latency_ns[i + 1] - caches->latency_ns[i]);
            }
            curve[count] = (clr_latency){bytes, ns * (count % 7 == 2 ? 1 + caches->noise : 1)};
            count++;
        }
    }
    return count;
}

Test(levels, sizes_are_found_to_one_step_of_the_sweep)
{
    for (size_t i = 0; i < CLR_COUNT(CASES); i++) {
        clr_latency curve[CLR_MAX_CURVE_POINTS];
        clr_latency levels[CLR_MAX_CURVE_POINTS];
        size_t found = clr_cache_levels(curve, make_curve(&CASES[i], curve), CASES[i].cpu, levels);
        cr_assert_eq(found, CASES[i].count, "case %zu has %zu levels", i, found);
        for (size_t k = 0; k < found; k++) {
            double ratio = (double)levels[k].bytes / 1024 / CASES[i].kib[k];
            cr_expect(ratio >= 0.79 && ratio <= 1, "case %zu, level %zu: %g", i, k, ratio);
            cr_expect_float_eq(levels[k].latency_ns / CASES[i].latency_ns[k], 1, 0.05);
        }
    }
}
