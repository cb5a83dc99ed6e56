/*
 * Finds which parameters a source can refer to. A parameter that it cannot refer to needs no macro,
 * so variants that differ only in it share one build.
 *
 * Normally the whole name must occur as a token. If the source uses ##, any run of tokens and
 * digits that spells the name counts. When in doubt the answer must be yes, which only costs a
 * compilation; a wrong no would time the wrong code.
 */
#ifndef CLR_RECORDS_OP_PARAM_USES_H
#define CLR_RECORDS_OP_PARAM_USES_H

#include "records/op/op.h"

typedef struct clr_param_uses clr_param_uses;

/* Both return NULL without memory. */
clr_param_uses *clr_param_uses_create(const clr_param *params, size_t count, clr_arena *arena);
clr_param_uses *clr_param_uses_copy(const clr_param_uses *uses, clr_arena *arena);

/* Scans source text, skipping comments and literals. False if memory ran out. */
CLR_CHECKED bool clr_param_uses_add_source(clr_param_uses *uses, const char *source);

/* Scans every word, quoted or not. For build options and the values of macros. */
void clr_param_uses_add_words(clr_param_uses *uses, const char *text);

/* Makes it as if the text scanned so far did not name this parameter. */
void clr_param_uses_forget(clr_param_uses *uses, size_t param);

/* Whether the text scanned so far can refer to the parameter with this index. */
bool clr_param_is_used(const clr_param_uses *uses, size_t param);

/* Whether the source gives the parameter a default with a #define of its own. */
bool clr_param_has_default(const clr_param_uses *uses, size_t param);

#endif
