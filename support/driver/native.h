/*
 * Tells native device code from a portable binary (PTX, SPIR-V, LLVM bitcode), which the driver
 * must compile again at every load, and assembles NVIDIA's PTX into a native cubin. Workers and the
 * layer call this before they store a binary. It runs in other people's processes, so it never
 * aborts, and it opens NVIDIA's libraries only at run time.
 */
#ifndef CLR_SUPPORT_DRIVER_NATIVE_H
#define CLR_SUPPORT_DRIVER_NATIVE_H

#include "records/store/binary.h"

bool clr_binary_is_ptx(const void *bytes, size_t size);
clr_binary_kind clr_binary_kind_of(const void *bytes, size_t size);

/*
 * The driver's PTX compiler (ptx_library.h) is used where it can be, and otherwise its linker
 * (ptx_linker.h), which needs a context on the device. A zeroed struct has none yet.
 */
typedef struct clr_assembler {
    struct clr_cuda *cuda;
} clr_assembler;

/* Makes that context if it will be needed, which takes about a second. Calling it is optional. */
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
