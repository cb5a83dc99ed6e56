/* A first spec for a kernel, from its signature and the macros that it lacks. */
#ifndef CLR_TUNER_SPEC_DRAFT_DRAFT_H
#define CLR_TUNER_SPEC_DRAFT_DRAFT_H

#include "records/base/text.h"

#include <jansson.h>

/*
 * Adds the rest to `spec`, which has "source" and may have "kernel" and "include_dirs". `text` is
 * the source with its includes. `notes` gets a line for each guess that the user should check.
 */
CLR_CHECKED clrec_status clr_draft_spec(const char *text, json_t *spec, clr_text *notes,
                                        clrec_error *error);

#endif
