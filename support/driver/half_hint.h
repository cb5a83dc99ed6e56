/* TVM's half kernels refuse to compile where cl_khr_fp16 is not listed, as on NVIDIA. */
#ifndef CLR_SUPPORT_DRIVER_HALF_HINT_H
#define CLR_SUPPORT_DRIVER_HALF_HINT_H

#include <stdbool.h>
#include <string.h>

#define CLR_HALF_HINT                                                                             \
    "the source stops because the driver does not list cl_khr_fp16. NVIDIA's runs half "          \
    "arithmetic all the same: add -Dcl_khr_fp16 to the build's options, or define that macro in " \
    "the source"

static inline bool clr_half_hint_applies(const char *source, const char *build_log)
{
    return strstr(source, "cl_khr_fp16") && strcasestr(build_log, "half precision") &&
           strcasestr(build_log, "not supported");
}

#endif
