/*
 * Finds the OpenCL library at run time, for opencl.c. The one that the application has loaded comes
 * first, since its handles are the ones that we are given. Next is the one that CLRECORDS_OPENCL
 * names, or else the system's. A library is never closed: drivers do not survive that.
 */
#ifndef CLR_RECORDS_DEVICE_OPENCL_LIBRARY_H
#define CLR_RECORDS_DEVICE_OPENCL_LIBRARY_H

#include "records/base/error.h"
#include "records/device/icd_driver.h"

#include <stdbool.h>

/* Every OpenCL library has this function, and a preloaded library that wraps a few does not. */
#define CLR_OPENCL_TELLTALE "clCreateContextFromType"

typedef struct clr_opencl_library {
    bool is_global; /* look in the whole process first, so that LD_PRELOAD has its usual effect */
    void *handle;   /* NULL if the application is linked with it */
    void *(*load_pointer)(const char *name); /* a Pixel phone's way to give its functions */
    clr_icd_driver icd; /* has a table if the library is a driver that expects a loader */
} clr_opencl_library;

CLR_CHECKED clrec_status clr_opencl_library_open(clr_opencl_library *library, clrec_error *error);

/* NULL if the library lacks the function. */
void *clr_opencl_library_find(const clr_opencl_library *library, const char *name);

/* Whether a loaded file, whose path may be NULL, is named as loaders are. Not on Windows. */
bool clr_is_opencl_path(const char *path);

#endif
