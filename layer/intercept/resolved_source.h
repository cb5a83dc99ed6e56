/*
 * An application's source and options in the form that a spec has them: includes inlined, and -I
 * folders taken out. The spec loader's own code makes it, so an application's build and a spec get
 * the same build key, by which the store finds binaries. build.c calls this for every build.
 *
 * The key must cover every file that the compiler reads, or an edited header would get a stale
 * binary. A source whose includes cannot all be followed is therefore refused, and always compiled.
 */
#ifndef CLR_LAYER_INTERCEPT_RESOLVED_SOURCE_H
#define CLR_LAYER_INTERCEPT_RESOLVED_SOURCE_H

#include "records/base/error.h"
#include "records/base/hash.h"

#include <jansson.h>

/* A zeroed struct is empty. */
typedef struct clr_resolved_source {
    char *source;
    char *options;
    clr_digest build_key;
} clr_resolved_source;

/*
 * `headers` has the texts of clCompileProgram's headers by name, and may be NULL. `resolved` must
 * be empty, and is empty again after a failure.
 */
CLR_CHECKED clrec_status clr_resolved_source_make(const char *source, const char *options,
                                                  const json_t *headers,
                                                  clr_resolved_source *resolved,
                                                  clrec_error *error);

/* False, with `to` empty, if memory ran out. */
CLR_CHECKED bool clr_resolved_source_copy(const clr_resolved_source *from, clr_resolved_source *to);
void clr_resolved_source_clear(clr_resolved_source *resolved);

#endif
