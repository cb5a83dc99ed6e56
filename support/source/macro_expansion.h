/*
 * Works out which files a computed include, `#include MACRO`, can name. includes.c calls this.
 *
 * A macro may have several definitions, and only the compiler knows which one holds. Its #if cannot
 * compare texts, so each definition comes with a *tag*: the macro CLR_TAG_<name>, whose value is a
 * checksum of the definition. Each file that the line can name is then inlined under an #if on the
 * tags. Tags end up in build keys, so the checksum must never change.
 */
#ifndef CLR_SUPPORT_SOURCE_MACRO_EXPANSION_H
#define CLR_SUPPORT_SOURCE_MACRO_EXPANSION_H

#include "records/base/text.h"

#include <jansson.h>

#define CLR_TAG_PREFIX "CLR_TAG_"

/* The tag's value. A definition is what follows the name in a #define: " 4", or "(x) #x". */
long long clr_macro_tag(const char *definition);

/*
 * Adds a possible definition to `macros`, an object with an array of them for each name. False if
 * memory ran out.
 */
CLR_CHECKED bool clr_macros_add(json_t *macros, const char *name, const char *definition);

/*
 * Expands `text` under each choice of definitions. *expansions is a new array of {"text", "if"},
 * or NULL if there are too many to try. Each name whose tag an "if" tests becomes a key of
 * `tagged`. False if memory ran out.
 */
CLR_CHECKED bool clr_macros_expand(const json_t *macros, const char *text, json_t *tagged,
                                   json_t **expansions);

#endif
