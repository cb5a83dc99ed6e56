/*
 * Writes a captured launch as an ordinary spec, for capture.c. Running the spec must repeat the
 * launch bit for bit: a scalar that JSON cannot hold exactly is written as `hex`, and a struct as
 * `bytes`. A buffer that changed is `inout`, never `out`, since the kernel may have read it. The
 * spec is published last, so it never names a missing file.
 */
#ifndef CLR_LAYER_INTERCEPT_SPEC_WRITER_H
#define CLR_LAYER_INTERCEPT_SPEC_WRITER_H

#include "layer/intercept/captured_launch.h"

/* Writes NAME.json with its source and data into the capture's folder. */
CLR_CHECKED clrec_status clr_captured_launch_write(const clr_captured_launch *launch,
                                                   const char *name, clrec_error *error);

/* An array of `dims` work sizes, JSON's null for NULL, or NULL if memory ran out. */
json_t *clr_sizes_json(const size_t *sizes, cl_uint dims);

#endif
