/*
 * The table through which every OpenCL call of this tree goes (see opencl_calls.h). It is filled at
 * the first call, from the library that opencl_library.h finds, and never changes afterwards. The
 * layer fills it itself. A call whose entry is missing fails with CL_INVALID_OPERATION.
 */
#ifndef CLR_RECORDS_DEVICE_OPENCL_H
#define CLR_RECORDS_DEVICE_OPENCL_H

#include "records/base/error.h"
#include "records/device/opencl_calls.h"

#include <CL/cl.h>

/* The rows of opencl_calls.h name these. */
typedef void(CL_CALLBACK *clr_build_callback)(cl_program, void *);
typedef void(CL_CALLBACK *clr_context_callback)(const char *, const void *, size_t, void *);

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define CLR_OPENCL_ENTRY(name, ...) __typeof__(name) *name;
typedef struct clr_opencl_table {
    CLR_EACH_OPENCL_CALL(CLR_OPENCL_ENTRY, CLR_OPENCL_ENTRY)
} clr_opencl_table;

/* Fails with CLREC_NOT_FOUND, and says what to install, if there is no OpenCL library. */
CLR_CHECKED clrec_status clr_opencl_open(clrec_error *error);

/* A function that only some libraries have, or NULL. */
void *clr_opencl_find(const char *name);

/* Uses a copy of `entries`, and no library. It must come before any other call. */
void clr_opencl_use(const clr_opencl_table *entries);

#endif
