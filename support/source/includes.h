/*
 * Turns a kernel's source file and all that it includes into one text. gather_sources.c and
 * `cltuner init` call this.
 *
 * The compiler must make the same of the text as of the files, under any macros. So conditions are
 * left to it: a header is inlined wherever it might be needed, and one that is missing under an #if
 * becomes an #error. #line marks keep its messages right. The text is hashed into build keys, so
 * any change to the output makes stored binaries unreachable.
 */
#ifndef CLR_SUPPORT_SOURCE_INCLUDES_H
#define CLR_SUPPORT_SOURCE_INCLUDES_H

#include "support/source/source_root.h"

typedef struct clr_includes {
    const clr_source_root *source_root;
    const json_t *folders;  /* an array of paths, searched in order; may be NULL */
    const char *predefined; /* any text that names the macros that exist before the first line */
    /* For computed includes; see macro_expansion.h. Either may be NULL. */
    const json_t *spec; /* whose macros they may use */
    json_t *tagged;     /* gets the names whose tags the spec must then define */
} clr_includes;

/* Writes the text of the file `name` into `out`, which must be empty. */
CLR_CHECKED clrec_status clr_includes_inline(const clr_includes *includes, const char *name,
                                             clr_text *out, clrec_error *error);

#endif
