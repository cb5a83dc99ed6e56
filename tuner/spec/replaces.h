/*
 * Expands a spec's "replaces", for spec.c. The spec gets the captured launch's arguments, with
 * their data and expected outputs, and the captured kernel as its reference. That reference is what
 * `clrecords exec --tuned` matches a program's launches with, so nothing that the spec says may
 * change it, or the captured arguments' types, sizes and values.
 */
#ifndef CLR_TUNER_SPEC_REPLACES_H
#define CLR_TUNER_SPEC_REPLACES_H

#include "support/source/source_root.h"

/* Changes `spec` in place, if "replaces" names a file. Errors begin with the place in the spec. */
CLR_CHECKED clrec_status clr_expand_replaces(const clr_source_root *source_root, json_t *spec,
                                             clrec_error *error);

#endif
