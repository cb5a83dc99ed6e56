/*
 * Drafts a first spec for a kernel, for `cltuner init`. The kernel's arguments and macros are what
 * the device's compiler makes of the source; study.h has the steps. Sizes and values are guesses.
 * Each guess, and all that could not be found out, must be in the notes.
 */
#ifndef CLR_TUNER_SPEC_DRAFT_DRAFT_H
#define CLR_TUNER_SPEC_DRAFT_DRAFT_H

#include "records/base/text.h"

#include <jansson.h>

/*
 * Completes `spec`, which has "source" and may have "kernel" and "include_dirs". `text` is the
 * source with its includes, and `macros` has the text of each macro that the user defines. `notes`
 * gets a line for each thing to check, and so does the spec's "description".
 *
 * Without a compiler that takes the source, the draft has no arguments. A missing device is an
 * error only if `device` names one.
 */
CLR_CHECKED clrec_status clr_draft_spec(const char *text, const json_t *macros, const char *device,
                                        json_t *spec, clr_text *notes, clrec_error *error);

#endif
