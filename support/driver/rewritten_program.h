/*
 * Turns the driver's program of a kernel with marked instructions into the one that may run: it
 * reads the PTX, edits it as ptx_rewrite.h says, and loads the result. The compiler ptx_rewriter
 * and the probe's wgmma tile both go this way, so the tile proves what a tuning will do.
 */
#ifndef CLR_SUPPORT_DRIVER_REWRITTEN_PROGRAM_H
#define CLR_SUPPORT_DRIVER_REWRITTEN_PROGRAM_H

#include "records/device/program.h"

/*
 * Releases *program and sets it to the new one, or to NULL on failure. `ptx` must be empty, and
 * gets the bytes that the driver is given to load. If it refuses them, its log is appended to
 * `log`.
 */
CLR_CHECKED clrec_status clr_program_rewrite(cl_context context, cl_device_id device,
                                             const char *options, cl_program *program,
                                             clr_text *ptx, clr_text *log, clrec_error *error);

#endif
