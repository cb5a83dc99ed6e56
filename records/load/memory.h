/* The shapes that a plan remembers, by how the caller wrote them. A zeroed struct is empty. */
#ifndef CLR_LOAD_MEMORY_H
#define CLR_LOAD_MEMORY_H

#include "records/load/shaped.h"

typedef struct clr_memory {
    clr_shaped *buckets[256];
    size_t count;
    uint64_t clock;
} clr_memory;

/* Allocates nothing. NULL if the shape is new. */
clr_shaped *clr_memory_find(clr_memory *memory, const clrec_dim *shape, size_t dim_count);

/* Takes over `shaped`, and destroys the least recently used one if there are more than `most`. */
void clr_memory_add(clr_memory *memory, clr_shaped *shaped, json_t *asked, size_t most);

void clr_memory_clear(clr_memory *memory);

#endif
