/*
 * Makes a program from the store's binaries in place of compiling it, and logs the hit or miss.
 * build.c calls this. Every device of the build must have a binary. Each one's checksum is checked
 * before the driver sees it, and if it is damaged or refused the next stored one is tried.
 */
#ifndef CLR_LAYER_INTERCEPT_STORED_PROGRAM_H
#define CLR_LAYER_INTERCEPT_STORED_PROGRAM_H

#include "layer/intercept/objects.h"

/* Sets `stored`, `binaries` and `metadata` in the locked program's build, or says why it cannot. */
CLR_CHECKED clrec_status clr_stored_program_load(clr_program *program, clrec_error *error);

void clr_log_store_hit(const clr_build *build, int64_t load_ns);

/* `built` is NULL if the driver has yet to build the program. */
void clr_log_store_miss(cl_program built, const clr_build *build, const char *reason);

#endif
