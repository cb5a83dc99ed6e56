/* Answering builds from the store. */
#ifndef CLR_LAYER_INTERCEPT_SERVE_H
#define CLR_LAYER_INTERCEPT_SERVE_H

#include "layer/intercept/objects.h"
#include "records/store/binary.h"

/* The process's store, which is opened at first need and never closed. */
CLR_CHECKED clrec_status clr_layer_store(clr_store **store, clrec_error *error);

/* Sets `stored`, `binaries` and `facts` in the locked program's build, or says why it cannot. */
CLR_CHECKED clrec_status clr_serve(clr_program *program, clrec_error *error);

void clr_serve_log_hit(const clr_build *build, int64_t load_ns);

/* `built` is NULL if the driver has yet to build it. */
void clr_serve_log_miss(cl_program built, const clr_build *build, const char *reason);

#endif
