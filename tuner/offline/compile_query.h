/*
 * `cltuner compile`: builds a sample of a spec's variants, for a target or on a device, and reports
 * what each needs. Nothing is launched or stored, so it also works on drivers that execute nothing.
 */
#ifndef CLR_TUNER_OFFLINE_COMPILE_QUERY_H
#define CLR_TUNER_OFFLINE_COMPILE_QUERY_H

#include "tuner/offline/builder.h"

/* Every member may be zero. With neither a target nor a hw.json, a device builds. */
typedef struct clr_compile_query {
    clr_builder builder;
    const char
        *hw_path; /* the card to choose variants for; it has the target, unless one is given */
    const json_t *shape, *params;
    size_t budget;
    uint64_t seed;
    json_t *warnings; /* an array to append to */
} clr_compile_query;

/* `name` is a spec's file or a template. *report is new: see schemas/compile.schema.json. */
CLR_CHECKED clrec_status clr_compile_query_run(clr_compile_query *query, const char *name,
                                               json_t **report, clrec_error *error);

#endif
