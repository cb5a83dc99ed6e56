/*
 * Assembles PTX with the driver's own PTX compiler, libnvidia-ptxjitcompiler.so.1, through NVIDIA's
 * nvPTXCompiler interface. That gives the code which OpenCL makes of the same PTX, and so the code
 * that the search timed. It needs no context. Not every driver exports the interface.
 */
#ifndef CLR_SUPPORT_DRIVER_PTX_LIBRARY_H
#define CLR_SUPPORT_DRIVER_PTX_LIBRARY_H

#include "support/driver/native.h"

bool clr_ptx_library_exists(void);

/* Appends a cubin for the device. False if there is no such library, or it refuses. */
bool clr_ptx_library_assemble(cl_device_id device, const void *ptx, size_t size,
                              const char *options, clr_text *cubin);

#endif
