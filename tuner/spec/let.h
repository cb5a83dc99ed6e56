/*
 * A spec's "let" object, which gives names to expressions that the spec repeats. The spec loader
 * calls this before it parses the operation.
 *
 * Each use of a name is replaced with its expression in brackets, and "let" is removed. So keys,
 * stores and the library see only ordinary expressions, and a spec without "let" is not touched.
 */
#ifndef CLR_TUNER_SPEC_LET_H
#define CLR_TUNER_SPEC_LET_H

#include "records/base/error.h"

#include <jansson.h>

/* Rewrites `spec` in place. An error begins with its place in the spec. */
CLR_CHECKED clrec_status clr_expand_let(json_t *spec, clrec_error *error);

#endif
