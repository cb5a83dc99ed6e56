/* The macros that a spec gives its sources, as a computed include needs them: see expand.h. */
#ifndef CLR_SUPPORT_SOURCE_SPEC_MACROS_H
#define CLR_SUPPORT_SOURCE_SPEC_MACROS_H

#include "records/op/place.h"

/* Notes in `macros` the definitions that `params`, `defines` and the -D options can make. */
void clr_given_list(const json_t *spec, json_t *macros);

/* Adds the defines and options that set the tags of the names in `tagged`. */
CLR_CHECKED clrec_status clr_given_tag(const clr_place *spec, const json_t *tagged,
                                       clrec_error *error);

#endif
