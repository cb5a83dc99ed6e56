/* The shapes that a plan remembers, by how the caller wrote them. A zeroed struct is empty. */
#ifndef CLR_RECORDS_LOAD_SHAPE_CACHE_H
#define CLR_RECORDS_LOAD_SHAPE_CACHE_H

#include "records/load/shape_plan.h"

typedef struct clr_shape_cache {
    clr_shape_plan *buckets[256];
    size_t count;
    uint64_t clock;
} clr_shape_cache;

/* Allocates nothing. NULL if the shape is new. */
clr_shape_plan *clr_shape_cache_find(clr_shape_cache *memory, const clrec_dim *shape,
                                     size_t dim_count);

/* Takes over `shape_plan`, and destroys the least recently used one if there are more than `most`.
 */
void clr_shape_cache_add(clr_shape_cache *memory, clr_shape_plan *shape_plan, json_t *asked,
                         size_t most);

void clr_shape_cache_clear(clr_shape_cache *memory);

#endif
