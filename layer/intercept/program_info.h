/*
 * Answers clGetProgramInfo for a tracked program, for programs.c and own_binaries.c. Binaries come
 * in the order of the application's own devices, even when they are the store's.
 */
#ifndef CLR_LAYER_INTERCEPT_PROGRAM_INFO_H
#define CLR_LAYER_INTERCEPT_PROGRAM_INFO_H

#include "layer/intercept/objects.h"

/* Answers clGetProgramInfo for a locked program. */
cl_int clr_program_info(clr_program *program, cl_program_info name, size_t capacity, void *value,
                        size_t *size_ret);

#endif
