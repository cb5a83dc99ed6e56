/*
 * Computed includes: `#include MACRO`. Which definition a macro has is known only to the compiler,
 * whose #if cannot compare texts. So each definition comes with a *tag*, the macro CLR_TAG_<name>
 * with a checksum of its text, and each file that the line can name is inlined under an #if on
 * the tags.
 */
#ifndef CLR_SUPPORT_SOURCE_MACRO_EXPANSION_H
#define CLR_SUPPORT_SOURCE_MACRO_EXPANSION_H

#include "records/base/text.h"

#include <jansson.h>

#define CLR_TAG_PREFIX "CLR_TAG_"

/* A definition is what follows the name in a #define, such as " 4" or "(x) #x". */
long long clr_macro_tag(const char *definition);

/* `macros` has for each name an array of the definitions that it may have. */
void clr_macros_note(json_t *macros, const char *name, const char *definition);

/*
 * What `text` expands to under each choice of definitions, as a new array of {"text", "if"}. Sets
 * each name whose tag the conditions test in `tagged`. NULL if there is too much to try.
 */
json_t *clr_macros_expand(const json_t *macros, const char *text, json_t *tagged);

#endif
