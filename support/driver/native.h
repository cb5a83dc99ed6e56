/* Telling device code from a portable binary, and making device code of NVIDIA's PTX. */
#ifndef CLR_SUPPORT_DRIVER_NATIVE_H
#define CLR_SUPPORT_DRIVER_NATIVE_H

#include "records/store/binary.h"

bool clr_binary_is_ptx(const void *bytes, size_t size);
clr_binary_kind clr_binary_kind_of(const void *bytes, size_t size);

/* NVIDIA's driver library with a context on one device. A zeroed struct is not open yet. */
typedef struct clr_assembler {
    struct clr_cuda *cuda;
} clr_assembler;

/* Optional: pays the start-up, about a second, ahead of the first use. */
CLR_CHECKED clrec_status clr_assembler_open(clr_assembler *assembler, cl_device_id device,
                                            clrec_error *error);

/*
 * Appends a cubin for the device. `options` are the program's build options. That OpenCL loads a
 * cubin is undocumented: run it before trusting it, and keep the PTX.
 */
CLR_CHECKED clrec_status clr_assemble_ptx(clr_assembler *assembler, cl_device_id device,
                                          const void *ptx, size_t size, const char *options,
                                          clr_text *cubin, clrec_error *error);
void clr_assembler_close(clr_assembler *assembler);

#endif
