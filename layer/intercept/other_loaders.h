/*
 * Brings the layer into every OpenCL loader of a process; entry.c installs these hooks. A loader
 * opens its layers only when it is first asked for platforms, and until then passes calls straight
 * to the driver. So a library such as pyvkfft, which links one loader and is handed its context by
 * another, would build and launch unseen. No loader is opened that the program has not opened.
 */
#ifndef CLR_LAYER_INTERCEPT_OTHER_LOADERS_H
#define CLR_LAYER_INTERCEPT_OTHER_LOADERS_H

#include "layer/intercept/driver.h"

void clr_other_loader_hooks(cl_icd_dispatch *hooks);

#endif
