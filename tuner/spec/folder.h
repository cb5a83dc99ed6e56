/* Every spec under a folder. */
#ifndef CLR_TUNER_SPEC_FOLDER_H
#define CLR_TUNER_SPEC_FOLDER_H

#include "tuner/spec/spec.h"

/*
 * Appends them in the order of their paths, passing over a store's own files and JSON that is no
 * spec. The caller clears each spec and frees the array, also after a failure.
 */
CLR_CHECKED clrec_status clr_spec_load_folder(const char *path, clr_spec **specs, size_t *count,
                                              clrec_error *error);

#endif
