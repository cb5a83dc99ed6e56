/*
 * Builds an OpenCL program from source or from a binary, and reads its binary back. The library and
 * the tuner both use it. Each call concerns one device, even if the context has several.
 */
#ifndef CLR_RECORDS_DEVICE_PROGRAM_H
#define CLR_RECORDS_DEVICE_PROGRAM_H

#include "records/base/text.h"

#include <CL/cl.h>

/*
 * The tuner adds this to a spec's options, to check the kernels' signatures. OpenCL wants a binary
 * built with the options of its source, so whoever loads one adds it too. The kernels of a TVM
 * module have no known arguments, and go without it.
 */
#define CLR_SIGNATURES_OPTION " -cl-kernel-arg-info"

/* On failure *program is NULL, and the compiler's log is appended to `log` unless that is NULL. */
CLR_CHECKED clrec_status clr_program_from_source(cl_context context, cl_device_id device,
                                                 const char *source, const char *options,
                                                 cl_program *program, clr_text *log,
                                                 clrec_error *error);

/* Appends the log of the program's build, if the driver has one. */
void clr_program_log(cl_program program, cl_device_id device, clr_text *log);

/* Check the bytes first: some drivers abort on a damaged binary. */
CLR_CHECKED clrec_status clr_program_from_binary(cl_context context, cl_device_id device,
                                                 const void *bytes, size_t size,
                                                 const char *options, cl_program *program,
                                                 clrec_error *error);

/* The same for PTX, whose assembler has a log. After a failure, that is appended to `log`. */
CLR_CHECKED clrec_status clr_program_from_binary_with_log(cl_context context, cl_device_id device,
                                                          const void *bytes, size_t size,
                                                          const char *options, cl_program *program,
                                                          clr_text *log, clrec_error *error);

/* Appends the entry of CL_PROGRAM_BINARIES for a device that the program was built for. */
CLR_CHECKED clrec_status clr_program_binary(cl_program program, cl_device_id device, clr_text *out,
                                            clrec_error *error);

/* The kernels' names with ";" between them, which the caller frees. NULL if the query fails. */
char *clr_program_kernel_list(cl_program program);

#endif
