/*
 * Finds and loads every spec under a folder, for commands that take a folder of specs such as the
 * output of a capture. It follows no link to a folder, and skips hidden files.
 */
#ifndef CLR_TUNER_SPEC_FOLDER_H
#define CLR_TUNER_SPEC_FOLDER_H

#include "tuner/spec/spec.h"

/*
 * Appends the specs in the order of their paths. It skips a store's own files and JSON that is not
 * a spec. The caller clears each spec and frees the array, also after a failure.
 */
CLR_CHECKED clrec_status clr_spec_load_folder(const char *path, clr_spec **specs, size_t *count,
                                              clrec_error *error);

#endif
