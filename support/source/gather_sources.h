/* Replaces the source files that a spec names with their text. */
#ifndef CLR_SUPPORT_SOURCE_GATHER_SOURCES_H
#define CLR_SUPPORT_SOURCE_GATHER_SOURCES_H

#include "support/source/source_root.h"

/* Inlines the sources, and takes `include_dirs` and the -I options out. */
CLR_CHECKED clrec_status clr_gather_sources(const clr_source_root *source_root, json_t *spec,
                                            clrec_error *error);

#endif
