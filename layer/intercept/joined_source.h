/*
 * Joins the units of a linked program into the one source and options that a spec has, for
 * linking.c. The result is also the program's key in the store, so it must differ whenever a
 * unit, a unit's options or the link's options do. A single unit is left as it is.
 */
#ifndef CLR_LAYER_INTERCEPT_JOINED_SOURCE_H
#define CLR_LAYER_INTERCEPT_JOINED_SOURCE_H

#include "layer/intercept/resolved_source.h"

/* `units` is an array of {"source", "options"}, each resolved. `resolved` must be empty. */
CLR_CHECKED clrec_status clr_joined_source_make(const json_t *units, const char *link_options,
                                                clr_resolved_source *resolved, clrec_error *error);

#endif
