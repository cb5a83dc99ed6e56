/*
 * Where a captured spec's profile lies: the time that the program spent in that launch
 * (schemas/profile.schema.json). `cltuner capture` writes it, and `cltuner tune FOLDER` reads it.
 * It is kept out of the spec, so that capturing again leaves the spec and its records as they are.
 */
#ifndef CLR_SUPPORT_SOURCE_PROFILE_PATH_H
#define CLR_SUPPORT_SOURCE_PROFILE_PATH_H

#include "support/source/source_root.h"

/* The caller frees it. NULL if memory ran out. */
static inline char *clr_profile_path(const char *spec_path)
{
    size_t length = clr_path_folder_length(spec_path);
    return clr_format("%.*ssources/%s.profile", (int)length, spec_path, spec_path + length);
}

#endif
