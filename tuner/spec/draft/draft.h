/*
 * Drafts a first spec for a kernel, for `cltuner init`. Arguments come from the kernel's signature,
 * and parameters from the macros that the source uses but does not define. No compiler or device is
 * needed. Sizes and values are guesses, and the notes must tell the user so.
 */
#ifndef CLR_TUNER_SPEC_DRAFT_DRAFT_H
#define CLR_TUNER_SPEC_DRAFT_DRAFT_H

#include "records/base/text.h"

#include <jansson.h>

/*
 * Completes `spec`, which has "source" and may have "kernel" and "include_dirs". `text` is the
 * source with its includes. `notes` gets a line for each guess that the user should check.
 */
CLR_CHECKED clrec_status clr_draft_spec(const char *text, json_t *spec, clr_text *notes,
                                        clrec_error *error);

#endif
