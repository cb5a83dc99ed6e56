/*
 * Makes a spec's sources self-contained, so that a worker or a store on another machine needs none
 * of the user's files. The spec loader calls this, and the layer calls it on an application's
 * source and options. Both must get the same text, because a stored binary is found by its hash.
 */
#ifndef CLR_SUPPORT_SOURCE_GATHER_SOURCES_H
#define CLR_SUPPORT_SOURCE_GATHER_SOURCES_H

#include "support/source/source_root.h"

/*
 * Replaces the path in `source` and `reference.source` with {"text": ...}, with the includes
 * inlined. Removes `include_dirs` and the -I options, and splits the other options into words.
 * After a failure the spec may be partly changed.
 */
CLR_CHECKED clrec_status clr_gather_sources(const clr_source_root *source_root, json_t *spec,
                                            clrec_error *error);

#endif
