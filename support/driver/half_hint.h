/*
 * Advice for one common build failure: TVM's half-precision kernels stop with an #error where the
 * driver does not list cl_khr_fp16, as on NVIDIA. The tuner and the layer both check a failed
 * build's log with this, so that they give the same advice.
 */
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
