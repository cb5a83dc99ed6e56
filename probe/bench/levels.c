#include "probe/bench/levels.h"

#include <math.h>

/* A plateau rises by at most FLAT while the size grows by WIDE. A new level is STEP slower. */
static const double FLAT = 1.10, WIDE = 1.33, STEP = 1.22;

/* Caches are hashed and not quite LRU, so misses start before one is full, and grow gradually. */
static const double FULL_AT_SHARE_OF_STEP = 0.4;

/* The first point from `from` on that starts a plateau of at least `least_ns`, or `count`. */
static size_t find_plateau(const clr_latency *curve, size_t count, size_t from, double least_ns)
{
    for (size_t start = from; start < count; start++) {
        size_t end = start;
        while (end < count && (double)curve[end].bytes < WIDE * (double)curve[start].bytes)
            end++;
        if (end < count && curve[start].latency_ns >= least_ns &&
            curve[end].latency_ns <= FLAT * curve[start].latency_ns)
            return start;
    }
    return count;
}

size_t clr_cache_levels(const clr_latency *curve, size_t count, clr_latency *levels)
{
    /* Noise only adds time, and a larger set is never faster. */
    clr_latency clean[CLR_MOST_CURVE_POINTS];
    count = count < CLR_MOST_CURVE_POINTS ? count : CLR_MOST_CURVE_POINTS;
    for (size_t i = count; i-- > 0;) {
        clean[i] = curve[i];
        if (i + 1 < count)
            clean[i].latency_ns = fmin(clean[i].latency_ns, clean[i + 1].latency_ns);
    }
    size_t found = 0;
    for (size_t start = find_plateau(clean, count, 0, 0); start < count;) {
        size_t end = start;
        while (end + 1 < count && clean[end + 1].latency_ns <= FLAT * clean[start].latency_ns)
            end++;
        double low_ns = clean[end].latency_ns;
        size_t next = find_plateau(clean, count, end + 1, STEP * low_ns);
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
