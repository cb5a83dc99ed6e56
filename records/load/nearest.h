/*
 * Lists a model's records in order of distance from a wanted shape, for choose.c. Shapes are read
 * from the names of the files, so that thousands of records cost one folder listing. A record is
 * opened only if its shape is very long or is not all integers.
 */
#ifndef CLR_RECORDS_LOAD_NEAREST_H
#define CLR_RECORDS_LOAD_NEAREST_H

#include "records/store/record.h"

typedef struct clr_neighbour {
    const char *file; /* for clr_store_get_listed_record */
    double distance;
} clr_neighbour;

/* A zeroed struct is empty. */
typedef struct clr_neighbours {
    struct clr_lister *lister;
    clr_text list; /* of clr_neighbour */
    size_t taken;
    clr_arena arena;
} clr_neighbours;

/*
 * Finds the records other than that of `shape` itself. The distance is the product of the ratios
 * between sizes, so 600 is nearer to 1000 than to 200. The store, the name and the key must outlive
 * `neighbours`.
 */
CLR_CHECKED clrec_status clr_neighbours_find(clr_store *store, const char *name,
                                             const clr_digest *model_key, const json_t *shape,
                                             const clr_damage_sink *sink,
                                             clr_neighbours *neighbours, clrec_error *error);

/* Gives the file of the nearest one not yet taken, or NULL. */
CLR_CHECKED clrec_status clr_neighbours_take(clr_neighbours *neighbours, const char **file,
                                             clrec_error *error);

void clr_neighbours_clear(clr_neighbours *neighbours);

#endif
