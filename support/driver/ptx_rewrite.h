/*
 * The text edit behind the compiler ptx_rewriter and the probe's wgmma tile. NVIDIA's driver
 * assembles for sm_90, which lacks wgmma, so a kernel writes such instructions as marked comments.
 * This makes them live, and retargets the PTX to sm_90a. The other compilers use it to refuse PTX
 * that still has a marker, which would run and give wrong results. The PTX comes from outside, so
 * any text must be safe.
 */
#ifndef CLR_SUPPORT_DRIVER_PTX_REWRITE_H
#define CLR_SUPPORT_DRIVER_PTX_REWRITE_H

#include "records/base/error.h"
#include "records/base/text.h"
#include "records/op/launch.h"

/* Users' kernels have these texts: never change them. */
#define CLR_PTX_MARKER "//WGMMA "
#define CLR_PTX_REWRITER_MACRO "CLR_PTX_REWRITER"

/* Appends the rewritten PTX. Fails if the text has no .version and .target, in that order. */
CLR_CHECKED clrec_status clr_ptx_rewrite(const char *ptx, clr_text *out, clrec_error *error);

/* Fails, and says which compiler to use, if the PTX has a marker. */
CLR_CHECKED clrec_status clr_ptx_check_unmarked(const char *ptx, clrec_error *error);

#endif
