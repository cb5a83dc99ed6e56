#ifndef CLR_BASE_CLOCK_H
#define CLR_BASE_CLOCK_H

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

#endif
