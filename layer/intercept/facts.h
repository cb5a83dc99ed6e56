/*
 * Facts: what a program built from source can tell, and one built from a binary may not.
 *   {"format": 1, "build_ns", "log", "kernels": {NAME: {"attributes",
 *    "args": [{"name", "type", "address", "access", "qualifiers"}] or null}}}
 * A learned binary has them in its notes. A capture leaves them in a file beside its specs.
 */
#ifndef CLR_LAYER_INTERCEPT_FACTS_H
#define CLR_LAYER_INTERCEPT_FACTS_H

#include "layer/intercept/objects.h"

/* These give new references, or NULL. */
json_t *clr_facts_gather(cl_program program, cl_device_id device, int64_t build_ns);
/* It looks in subfolders too, as `cltuner build` does for specs. */
json_t *clr_facts_load(const char *folder, const clr_digest *binary_key);

/* Facts only spare work, so a failure to save them is passed over. */
void clr_facts_save(const char *folder, const clr_digest *build_key, cl_device_id device,
                    const json_t *facts);

/* The member of "kernels", or NULL. */
const json_t *clr_facts_kernel(const clr_build *build, const char *name);

/* Answers clGetKernelArgInfo from one member of "kernels". */
cl_int clr_facts_arg_info(const json_t *kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                          void *value, size_t *size_ret);

/* New strings, or NULL. */
json_t *clr_kernel_name(cl_kernel kernel);
json_t *clr_program_build_log(cl_program program, cl_device_id device);
json_t *clr_program_kernel_names(cl_program program);

#endif
