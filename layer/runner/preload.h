/*
 * Makes the application use layer/preload in place of its OpenCL library, for runner.c. LD_PRELOAD
 * reaches a program that is linked with any OpenCL library, and links in a folder on
 * LD_LIBRARY_PATH reach one that opens it by its usual name. Only a program that opens a full path
 * escapes.
 */
#ifndef CLR_LAYER_RUNNER_PRELOAD_H
#define CLR_LAYER_RUNNER_PRELOAD_H

#include "records/base/error.h"

#include <stdbool.h>

/* Does nothing unless `always` is set, or the system's library has no layers. `folder` is ours. */
CLR_CHECKED clrec_status clr_preload_set_up(const char *folder, bool always, clrec_error *error);
void clr_preload_clean_up(const char *folder);

#endif
