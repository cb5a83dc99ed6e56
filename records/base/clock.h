/*
 * Time in nanoseconds, for the library and the programs alike. Use the monotonic clock for
 * durations and deadlines, and the wall clock only for timestamps that are stored.
 */
#ifndef CLR_RECORDS_BASE_CLOCK_H
#define CLR_RECORDS_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define CLR_NS_PER_MS INT64_C(1000000)
#define CLR_NS_PER_S INT64_C(1000000000)

/* Monotonic. */
static inline int64_t clr_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * CLR_NS_PER_S + now.tv_nsec;
}

/* Since 1970. */
static inline int64_t clr_wall_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * CLR_NS_PER_S + now.tv_nsec;
}

/*
 * Whether a profiling event's end time comes from a real timer. Some drivers have none, and give
 * every event the same made-up times: Mesa 22's Rusticl says 0, 1, 2 and 3.
 */
static inline bool clr_event_time_is_real(uint64_t end_ns)
{
    return end_ns >= 1000;
}

#endif
