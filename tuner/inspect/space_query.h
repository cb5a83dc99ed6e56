/*
 * Counts a spec's variants for `cltuner space`, without building any. It finds the description of
 * the device, from a file or a quick probe, and summarises the space at each shape. A device's
 * limits remove variants only if the caller names a device; otherwise device 0 is probed only when
 * the spec reads hw.*.
 */
#ifndef CLR_TUNER_INSPECT_SPACE_QUERY_H
#define CLR_TUNER_INSPECT_SPACE_QUERY_H

#include "tuner/space/space.h"
#include "tuner/spec/spec.h"

typedef struct clr_space_query {
    /* Set by the caller, who leaves the rest zeroed. */
    const char *hw_path;  /* a hw.json, or NULL */
    json_t *device;       /* as --device names it, or NULL */
    const json_t *shapes; /* an array of objects, or NULL for the spec's own shape */
    bool exact;           /* count for longer before settling for an estimate */

    clr_spec spec;
    json_t *hw;
    clr_space *space; /* at the first shape */
    json_t *summary;  /* the first shape's, with "shapes" if there are several */
    json_t *warnings; /* an array of strings, also after a failure */
} clr_space_query;

/* `name` is a spec's file or a template. Clear the query afterwards, also after a failure. */
CLR_CHECKED clrec_status clr_space_query_run(clr_space_query *query, const char *name,
                                             clrec_error *error);
void clr_space_query_clear(clr_space_query *query);

#endif
