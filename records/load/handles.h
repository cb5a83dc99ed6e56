/*
 * The structs behind the public handles clrec_store and clrec_plan. Private to this folder, whose
 * files each implement a part of the public API. A plan holds a reference to its store, so the
 * application may close the store first.
 */
#ifndef CLR_RECORDS_LOAD_HANDLES_H
#define CLR_RECORDS_LOAD_HANDLES_H

#include "records/load/binding.h"
#include "records/load/ranges.h"
#include "records/load/shape_cache.h"

#include <stdatomic.h>

struct clrec_store {
    clr_store *files;
    atomic_size_t owners; /* the caller and each plan */
};

struct clrec_plan {
    clrec_store *store;
    char *name, *cache_path;
    size_t remembered_shapes;
    json_t *base_shape; /* may be NULL */
    clr_device_info target;
    clr_loader loader; /* its context is retained */

    clr_kindred kindred;
    clr_op_cache ops;
    clr_tuned_ranges ranges;
    clr_code *codes;
    clr_binding *bindings;
    clr_shape_cache shapes;
    clr_shape_plan *current;
    bool prepared; /* the kernels' arguments are those of `current` and the bindings */
};

/* Chooses a record for the shape and loads its code, unless the plan has that already. */
CLR_CHECKED clrec_status clr_plan_resolve(clrec_plan *plan, const json_t *shape,
                                          clr_shape_plan **shape_plan, clrec_error *error);

/* Resolves the shape, remembers it and makes it the current one. A failure changes nothing. */
CLR_CHECKED clrec_status clr_plan_switch_to_new_shape(clrec_plan *plan, json_t *shape,
                                                      clrec_error *error);

/* Points the shape's arguments at the plan's bindings. False if memory ran out. */
CLR_CHECKED bool clr_plan_attach_bindings(clrec_plan *plan, clr_shape_plan *shape_plan);

#endif
