/* What NVIDIA's assemblers share: finding the driver's functions, and what to tell them. */
#ifndef CLR_SUPPORT_DRIVER_NVIDIA_H
#define CLR_SUPPORT_DRIVER_NVIDIA_H

#include <stdbool.h>

/* From cl_nv_device_attribute_query. */
enum { CL_NV_MAJOR = 0x4000, CL_NV_MINOR = 0x4001, CL_NV_PCI_BUS = 0x4008 };

/* Sets the function pointer at `function` from an open library. False if it has no such name. */
bool clr_nvidia_function(void *library, const char *name, void *function);

/* The build options that act after the PTX stage. */
typedef struct clr_ptx_options {
    unsigned long max_registers; /* or 0 */
    unsigned long level;         /* of optimisation, from 0 to ptxas's usual 3 */
    bool has_level;
} clr_ptx_options;

/* `options` may be NULL. */
clr_ptx_options clr_ptx_options_of(const char *options);

#endif
