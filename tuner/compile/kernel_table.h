/*
 * Reads what compilers say about the kernels that they built. Each function returns a new object
 * that maps a kernel's name to its resources (manage/journal/resources.h), or NULL if the input has
 * no kernel. The input comes from outside programs, so any bytes must be safe to read.
 */
#ifndef CLR_TUNER_COMPILE_KERNEL_TABLE_H
#define CLR_TUNER_COMPILE_KERNEL_TABLE_H

#include <jansson.h>

/* From the metadata in one of ROCm's ELF code objects. */
json_t *clr_kernels_of_code_object(const void *bytes, size_t size);

/* From the output of `ptxas -v`, which is also the log of NVIDIA's driver with -cl-nv-verbose. */
json_t *clr_kernels_of_ptxas_log(const char *log);

#endif
