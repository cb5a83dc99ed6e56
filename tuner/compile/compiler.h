/*
 * The compiler interface: a build unit goes in, and a binary, a log and the kernels' resource use
 * come out.
 *
 * To add a compiler, write one file that fills in a clr_compiler, and give it a row in compilers.c.
 * Only workers compile, because a compiler may crash or hang.
 */
#ifndef CLR_TUNER_COMPILE_COMPILER_H
#define CLR_TUNER_COMPILE_COMPILER_H

#include "tuner/compile/build_unit.h"
#include "tuner/measure/variant.h"

/* The device to compile for. */
typedef struct clr_compile_target {
    cl_context context;
    cl_device_id device;
} clr_compile_target;

/* What came of compiling a unit. A zeroed struct is empty. */
typedef struct clr_compilation {
    const struct clr_compiler *compiler;
    cl_program program; /* NULL after a failure, or from a compiler that only makes a binary */
    clr_text binary;    /* may be empty until clr_compilation_read_binary */
    clr_text log;
    clr_cause cause; /* of a failure */
} clr_compilation;

/* What one kernel needs of the device. */
typedef struct clr_resource_use {
    uint64_t local_mem_bytes; /* declared in the kernel; `local` arguments come on top */
} clr_resource_use;

/* Every function but `compile` may be NULL. */
typedef struct clr_compiler {
    const char *name;
    /* Pays a slow start ahead of the first build. A failure is left for `compile` to report. */
    void (*prepare)(const clr_compile_target *target);
    /* Sets the program, the binary or both. A failure sets the cause. */
    clrec_status (*compile)(const clr_compile_target *target, const clr_build_unit *unit,
                            clr_compilation *build, clrec_error *error);
    /* For a binary that is costly to get, or that grows with each launch as PoCL's does. */
    clrec_status (*read_binary)(const clr_compile_target *target, clr_compilation *build,
                                clrec_error *error);
    /* For the kernel of one of the variant's steps. False if the compiler does not tell. */
    bool (*read_resources)(const clr_compile_target *target, const clr_variant *variant,
                           size_t step, clr_resource_use *use);
} clr_compiler;

/* Does nothing if no compiler has that name. */
void clr_compiler_prepare(const char *name, const clr_compile_target *target);

/* Runs the unit's compiler. Clear the build afterwards, after a failure too. */
CLR_CHECKED clrec_status clr_compile(const clr_compile_target *target, const clr_build_unit *unit,
                                     clr_compilation *build, clrec_error *error);

/* Makes a build of a stored binary. If the driver refuses it, the build has a log and no program.
 */
void clr_compilation_load(const clr_compile_target *target, const void *binary, size_t size,
                          const char *options, clr_compilation *build);

/* Fills in build->binary, unless that has been done. */
CLR_CHECKED clrec_status clr_compilation_read_binary(const clr_compile_target *target,
                                                     clr_compilation *build, clrec_error *error);

/* For a variant that was made of this build's program. False if the use is unknown. */
bool clr_compilation_resources(const clr_compile_target *target, const clr_compilation *build,
                               const clr_variant *variant, size_t step, clr_resource_use *use);
void clr_compilation_clear(clr_compilation *build);

#endif
