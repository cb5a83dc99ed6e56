/*
 * Uses an installable client driver (ICD) with no loader, as in a container that was given only the
 * vendor's library. Such a library exports no OpenCL functions: its platform points to a table of
 * them. opencl_library_posix.c and the preloaded library call this; it needs nothing else of ours.
 */
#ifndef CLR_RECORDS_DEVICE_ICD_DRIVER_H
#define CLR_RECORDS_DEVICE_ICD_DRIVER_H

#include <stdbool.h>

typedef struct clr_icd_driver {
    void *get_platform_ids; /* NULL if the library is no ICD */
    const void *table;      /* NULL if it is none, or has no platform on this machine */
} clr_icd_driver;

/* Starts the driver in `library`, a handle from dlopen. True if it has a platform. */
bool clr_icd_driver_open(void *library, clr_icd_driver *driver);

/* The OpenCL function of this name, or NULL. */
void *clr_icd_driver_find(const clr_icd_driver *driver, const char *name);

#endif
