/*
 * A build's metadata: what a driver can tell about a program built from source, and may not about
 * one loaded from a binary. The hooks answer an application's queries from it, and a capture learns
 * the arguments' types from it.
 *   {"format": 1, "build_ns", "log", "kernels": {NAME: {"attributes",
 *    "args": [{"name", "type", "address", "access", "qualifiers"}] or null}}}
 * A learned binary has it in its notes, under "program". A capture writes it to sources/<binary
 * key>.facts. Users have stored both, so the format must stay readable.
 */
#ifndef CLR_LAYER_INTERCEPT_METADATA_H
#define CLR_LAYER_INTERCEPT_METADATA_H

#include "layer/intercept/objects.h"

/* Queries the driver. A new reference, or NULL. */
json_t *clr_metadata_query(cl_program program, cl_device_id device, int64_t build_ns);

/* The same without "kernels", for a program that is compiled and not linked. */
json_t *clr_metadata_of_unit(cl_program program, cl_device_id device, int64_t build_ns);

/* Reads what a capture saved in `folder` or below it. A new reference, or NULL. */
json_t *clr_metadata_load(const char *folder, const clr_digest *binary_key);

/* A failure is ignored: without metadata a stored program still loads. */
void clr_metadata_save(const char *folder, const clr_digest *build_key, cl_device_id device,
                       const json_t *metadata);

/* One kernel's member of "kernels", for the build's first device, or NULL. */
const json_t *clr_metadata_kernel(const clr_build *build, const char *name);

/* Answers clGetKernelArgInfo from one member of "kernels". */
cl_int clr_metadata_arg_info(const json_t *kernel, cl_uint index, cl_kernel_arg_info name,
                             size_t capacity, void *value, size_t *size_ret);

/* Single queries. Each returns a new JSON string, or NULL. */
json_t *clr_kernel_name(cl_kernel kernel);
json_t *clr_program_build_log(cl_program program, cl_device_id device);
json_t *clr_program_kernel_names(cl_program program);

#endif
