/*
 * Hooks on kernel objects. When capturing or applying tuned launches, they record each argument as
 * it is set, since OpenCL cannot be asked for it later. With a store, they create kernels from the
 * stored program, and answer queries as if those came from the application's own. Argument info
 * comes from the metadata, else from the driver, and only as a last resort from compiling the
 * source.
 */
#ifndef CLR_LAYER_INTERCEPT_KERNELS_H
#define CLR_LAYER_INTERCEPT_KERNELS_H

#include "layer/intercept/objects.h"

void clr_kernel_hooks(cl_icd_dispatch *hooks);

/* NULL if the kernel is not tracked. */
clr_kernel *clr_kernel_find(cl_kernel handle);

#endif
