/*
 * The first half of the compiler `clang`, for the PTX rewriter, which edits the PTX before it is
 * assembled. It starts clang, so only workers and sandboxes call it.
 */
#ifndef CLR_TUNER_COMPILE_CLANG_H
#define CLR_TUNER_COMPILE_CLANG_H

#include "tuner/compile/compiler.h"

/* Appends PTX for one of NVIDIA's targets, and clang's messages. */
CLR_CHECKED clrec_status clr_clang_make_ptx(const clr_target *target, const clr_build_unit *unit,
                                            clr_text *ptx, clr_text *log, clrec_error *error);

#endif
