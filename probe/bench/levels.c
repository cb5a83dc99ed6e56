#include "probe/bench/levels.h"

#include <math.h>

/* A plateau lasts until latency has risen by FLAT. A new level is STEP slower than its end. */
static const double FLAT = 1.10, STEP = 1.2;

/*
 * The growth in size that a plateau must span. The far half of a GPU's split cache makes only a
 * short shoulder; a CPU's curve is gradual and noisy, and has false ones.
 */
static const double GPU_SPAN = 1.19, CPU_SPAN = 1.49;

/* Caches are hashed and not quite LRU, so misses start before one is full, and grow gradually. */
static const double FULL_AT_SHARE_OF_STEP = 0.4;

/*
 * The first point from `from` on, of at least `min_ns`, after which latency grows no faster than
 * the cube root of the size. `count` if there is none.
 */
static size_t find_plateau(const clr_latency *curve, size_t count, double span, size_t from,
                           double min_ns)
{
    for (size_t start = from; start < count; start++) {
        size_t end = start;
        while (end < count && (double)curve[end].bytes < span * (double)curve[start].bytes)
            end++;
        if (end < count && curve[start].latency_ns >= min_ns &&
            curve[end].latency_ns / curve[start].latency_ns <=
                cbrt((double)curve[end].bytes / (double)curve[start].bytes))
            return start;
    }
    return count;
}

size_t clr_cache_levels(const clr_latency *curve, size_t count, bool cpu, clr_latency *levels)
{
    /* Noise only adds time, and a larger set is never faster. */
    clr_latency clean[CLR_MAX_CURVE_POINTS];
    count = count < CLR_MAX_CURVE_POINTS ? count : CLR_MAX_CURVE_POINTS;
    for (size_t i = count; i-- > 0;) {
        clean[i] = curve[i];
        if (i + 1 < count)
            clean[i].latency_ns = fmin(clean[i].latency_ns, clean[i + 1].latency_ns);
    }
    double span = cpu ? CPU_SPAN : GPU_SPAN;
    size_t found = 0;
    for (size_t start = find_plateau(clean, count, span, 0, 0); start < count;) {
        size_t end = start;
        while (end + 1 < count && clean[end + 1].latency_ns <= FLAT * clean[start].latency_ns)
            end++;
        double low_ns = clean[end].latency_ns;
        size_t next = find_plateau(clean, count, span, end + 1, STEP * low_ns);
        double high_ns = clean[next < count ? next : count - 1].latency_ns;
        /* Without a plateau after it, only a steep rise is the end of a cache. */
        if (next == count && high_ns < STEP * STEP * low_ns)
            break;
        size_t full = end;
        while (full + 1 < count &&
               clean[full + 1].latency_ns <= low_ns + FULL_AT_SHARE_OF_STEP * (high_ns - low_ns))
            full++;
        levels[found++] = (clr_latency){clean[full].bytes, clean[(start + end) / 2].latency_ns};
        start = next;
    }
    return found;
}
