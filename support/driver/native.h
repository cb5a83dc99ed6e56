/*
 * Tells native device code from a portable binary (PTX, SPIR-V, LLVM bitcode), which the driver
 * must compile again at every load, and assembles NVIDIA's PTX into a native cubin. Workers and the
 * layer call this before they store a binary. It runs in other people's processes, so it never
 * aborts, and it opens libcuda only at run time.
 */
#ifndef CLR_SUPPORT_DRIVER_NATIVE_H
#define CLR_SUPPORT_DRIVER_NATIVE_H

#include "records/store/binary.h"

bool clr_binary_is_ptx(const void *bytes, size_t size);
clr_binary_kind clr_binary_kind_of(const void *bytes, size_t size);

/* NVIDIA's driver library with a context on one device. A zeroed struct is not open yet. */
typedef struct clr_assembler {
    struct clr_cuda *cuda;
} clr_assembler;

/*
 * Opens the library, which takes about a second. Optional: clr_assemble_ptx does so if need be.
 */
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
