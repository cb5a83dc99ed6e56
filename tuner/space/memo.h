/*
 * A cache of computed results with bounded memory, for the diagram's set operations and the
 * constraint filter. It forgets everything when it is full, so a caller must be able to compute any
 * result again.
 */
#ifndef CLR_TUNER_SPACE_MEMO_H
#define CLR_TUNER_SPACE_MEMO_H

#include "records/base/map.h"
#include "support/base/alloc.h"

/* With this many entries the map takes 16 MB, and 24 MB while it grows. */
enum { CLR_MAX_MEMO_ENTRIES = 1 << 19 };

/* A zeroed struct is empty. */
typedef struct clr_memo {
    clr_map results; /* each plus one, since a result may be 0 */
} clr_memo;

/* False, with *result unchanged, if the key was never added or has been forgotten. */
static inline bool clr_memo_find(const clr_memo *memo, uint64_t key, uint32_t *result)
{
    uint64_t found = clr_map_get(&memo->results, key);
    if (found)
        *result = (uint32_t)(found - 1);
    return found != 0;
}

static inline void clr_memo_clear(clr_memo *memo)
{
    clr_map_clear(&memo->results);
}

static inline void clr_memo_add(clr_memo *memo, uint64_t key, uint32_t result)
{
    if (memo->results.count == CLR_MAX_MEMO_ENTRIES)
        clr_memo_clear(memo);
    clr_must(clr_map_put(&memo->results, key, (uint64_t)result + 1));
}

#endif
