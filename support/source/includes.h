/* One source text from a file and all that it includes. */
#ifndef CLR_SUPPORT_SOURCE_INCLUDES_H
#define CLR_SUPPORT_SOURCE_INCLUDES_H

#include "support/source/source_root.h"

typedef struct clr_includes {
    const clr_source_root *source_root;
    const json_t *folders;  /* an array of paths, searched in order; may be NULL */
    const char *predefined; /* any text that names the macros that exist before the first line */
    /* For computed includes; see computed/expand.h. Either may be NULL. */
    const json_t *spec; /* whose macros they may use */
    json_t *tagged;     /* gets the names whose tags the spec must then define */
} clr_includes;

/*
 * Conditions are left to the compiler, so a header is inlined wherever it might be needed, and one
 * that is missing under an #if becomes an #error. #line marks keep the compiler's messages right.
 */
CLR_CHECKED clrec_status clr_includes_inline(const clr_includes *includes, const char *name,
                                             clr_text *out, clrec_error *error);

#endif
