/*
 * Assembles PTX with the linker in libcuda.so.1, which every NVIDIA driver has. It makes
 * relocatable code, which can use more registers than OpenCL's own build and run a fifth slower.
 * So native.c, whose functions these stand behind, prefers ptx_library.h.
 */
#ifndef CLR_SUPPORT_DRIVER_PTX_LINKER_H
#define CLR_SUPPORT_DRIVER_PTX_LINKER_H

#include "support/driver/native.h"

CLR_CHECKED clrec_status clr_ptx_linker_open(clr_assembler *assembler, cl_device_id device,
                                             clrec_error *error);

CLR_CHECKED clrec_status clr_ptx_linker_assemble(clr_assembler *assembler, cl_device_id device,
                                                 const void *ptx, size_t size, const char *options,
                                                 clr_text *cubin, clrec_error *error);

#endif
