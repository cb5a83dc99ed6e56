/*
 * A plan's cache of the shapes that it has already resolved, keyed by the variables as the caller
 * gave them, in any order. It lets clrec_plan_reshape return to a known shape without allocating or
 * calling the driver, which real-time programs rely on.
 */
#ifndef CLR_RECORDS_LOAD_SHAPE_CACHE_H
#define CLR_RECORDS_LOAD_SHAPE_CACHE_H

#include "records/base/map.h"
#include "records/load/shape_plan.h"

/* A zeroed struct is empty. */
typedef struct clr_shape_cache {
    clr_map by_hash; /* each value heads a list of the clr_shape_plan with that hash */
    size_t count;
    uint64_t clock; /* counts uses, to tell which entry is the oldest */
} clr_shape_cache;

/* Allocates nothing. NULL if the shape is new. */
clr_shape_plan *clr_shape_cache_find(clr_shape_cache *cache, const clrec_dim *shape,
                                     size_t dim_count);

/*
 * Takes ownership of `shape_plan`, and destroys the least recently used entry if there are then
 * more than `max_count`. If memory runs out it returns false, and takes and destroys nothing.
 */
CLR_CHECKED bool clr_shape_cache_add(clr_shape_cache *cache, clr_shape_plan *shape_plan,
                                     json_t *asked, size_t max_count);

void clr_shape_cache_clear(clr_shape_cache *cache);

#endif
