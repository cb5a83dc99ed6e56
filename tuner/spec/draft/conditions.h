/*
 * The two rewritings of a source that `cltuner init` hands to the compiler, and the list of the
 * names that its #if lines test. Nothing here decides which branch is live: the compiler does.
 */
#ifndef CLR_TUNER_SPEC_DRAFT_CONDITIONS_H
#define CLR_TUNER_SPEC_DRAFT_CONDITIONS_H

#include "records/base/text.h"

#include <jansson.h>

/* Followed by a name, this macro is defined if that name was undefined when a live #if tested it.
 */
#define CLR_UNSET_PREFIX "CLR_UNSET_"

/*
 * Returns a new object with this for each name that is tested, and is not the compiler's own:
 * {"by_value": whether more is asked than if it is defined, "values": the integers that it is
 * compared with, "demanded": whether an #error hangs on it}. `traced` gets the source with the
 * lines that define the CLR_UNSET_ macros.
 */
json_t *clr_conditions_list(const char *source, clr_text *traced);

/*
 * Appends the source with empty functions, and with stand-ins for the half types on a device that
 * has none. That often compiles where the source does not, and has the same signatures.
 */
void clr_source_without_bodies(const char *source, clr_text *out);

#endif
