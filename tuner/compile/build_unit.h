/*
 * A build unit: one program's source and options, as a compiler takes them.
 *
 * A unit serves every variant whose launch has its build key, so variants that differ only in
 * launch parameters share one build. It is plain data that refers to no spec: a candidate with a
 * source of its own, or PTX from an earlier build, is a unit too. Workers make units and pass them
 * to compiler.h.
 */
#ifndef CLR_TUNER_COMPILE_BUILD_UNIT_H
#define CLR_TUNER_COMPILE_BUILD_UNIT_H

#include "records/op/launch.h"

#define CLR_PTX_ASSEMBLER "ptx_assembler"
#define CLR_ROCM_COMPILER "rocm"
#define CLR_CLANG_COMPILER "clang"
#define CLR_PTXAS_COMPILER "ptxas"

typedef struct clr_build_unit {
    clr_digest key;       /* the build key of the variants that it serves; zero if it serves none */
    const char *compiler; /* the name of the compiler that reads this source */
    clr_text source;      /* owned */
    const char *options;  /* the caller's */
    bool wants_signatures; /* the kernels must tell their arguments' names and types */
} clr_build_unit;

/* The unit that serves this launch. The launch must outlive it. */
clr_build_unit clr_build_unit_of(const clr_launch *launch, bool wants_signatures);
void clr_build_unit_clear(clr_build_unit *unit);

#endif
