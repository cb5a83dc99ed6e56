/*
 * Finds cache sizes in a curve of load latency against working-set size: each plateau is a cache,
 * and the rise after it marks its size. The cache benchmark measures the curve and calls this. No
 * driver is involved, so tests can give it synthetic curves.
 */
#ifndef CLR_PROBE_BENCH_LEVELS_H
#define CLR_PROBE_BENCH_LEVELS_H

#include <stdbool.h>
#include <stddef.h>

enum { CLR_MAX_CURVE_POINTS = 96 };

typedef struct clr_latency {
    size_t bytes;
    double latency_ns;
} clr_latency;

/*
 * `curve` has ascending sizes. Writes each cache's size and latency to `levels`, which has as much
 * room, and returns their number. The curve's last level has no known end, and is not among them.
 */
size_t clr_cache_levels(const clr_latency *curve, size_t count, bool cpu, clr_latency *levels);

#endif
