/*
 * The layer's way to call OpenCL: the dispatch table of the next layer or the driver, which entry.c
 * copies when a loader starts the layer. Calling the loader instead would come back into our own
 * hooks, and the loader that we linked might not be the application's. So the layer never opens a
 * loader, and the code that it shares with the programs is pointed at this table too.
 */
#ifndef CLR_LAYER_INTERCEPT_DRIVER_H
#define CLR_LAYER_INTERCEPT_DRIVER_H

#include <CL/cl_icd.h>

/* Entries of later OpenCL versions than 1.2 may be NULL. */
extern cl_icd_dispatch clr_driver;

/* Sends the calls that records/ and support/ make by name to clr_driver. */
void clr_driver_share(void);

#endif
