/*
 * The compiler interface: a build unit goes in, and a binary, a log and the kernels' resource use
 * come out. Only workers and sandboxes compile, because a compiler may crash or hang.
 *
 * To add a compiler, write one file that fills in a clr_compiler, and give it a row in compilers.c.
 * A spec can then ask for it by name.
 */
#ifndef CLR_TUNER_COMPILE_COMPILER_H
#define CLR_TUNER_COMPILE_COMPILER_H

#include "records/device/target.h"
#include "tuner/compile/build_unit.h"
#include "tuner/measure/variant.h"

/* What to compile for: a device, which may have an architecture, or an architecture alone. */
typedef struct clr_compile_target {
    cl_context context; /* NULL without a device */
    cl_device_id device;
    clr_target architecture;
} clr_compile_target;

/* What came of compiling a unit. A zeroed struct is empty. */
typedef struct clr_compilation {
    const struct clr_compiler *compiler;
    cl_program program; /* NULL after a failure, and without a device */
    clr_text binary;    /* may be empty until clr_compilation_read_binary */
    clr_text log;
    json_t *kernels; /* as in kernel_table.h, or NULL if the compiler does not tell */
    clr_cause cause; /* of a failure */
} clr_compilation;

/* Every function but `compile` may be NULL. */
typedef struct clr_compiler {
    const char *name;
    /* Pays a slow start ahead of the first build. A failure is left for `compile` to report. */
    void (*prepare)(const clr_compile_target *target);
    /* Refuses what it can never build for, whatever is installed. `compile` then is not called. */
    clrec_status (*check_target)(const clr_target *target, clrec_error *error);
    /* Sets the program, the binary or both. A failure sets the cause. */
    clrec_status (*compile)(const clr_compile_target *target, const clr_build_unit *unit,
                            clr_compilation *build, clrec_error *error);
    /* For a binary that is costly to get, or that grows with each launch as PoCL's does. */
    clrec_status (*read_binary)(const clr_compile_target *target, clr_compilation *build,
                                clrec_error *error);
    /*
     * Only a compiler that needs no device has this. It appends the compiler's version and the
     * names of its targets, or fails with CLREC_NOT_FOUND and names the package to install.
     */
    clrec_status (*describe)(clr_text *version, json_t *targets, clrec_error *error);
} clr_compiler;

CLR_CHECKED clrec_status clr_compile_target_of(cl_context context, cl_device_id device,
                                               clr_compile_target *target, clrec_error *error);

/* The table's rows in order, and then NULL. */
const clr_compiler *clr_compiler_at(size_t index);

/* Does nothing if no compiler has that name. */
void clr_compiler_prepare(const char *name, const clr_compile_target *target);

/* Fails if the compiler can never build for the target. A name of no compiler passes. */
CLR_CHECKED clrec_status clr_compiler_check_target(const char *name, const clr_target *target,
                                                   clrec_error *error);

/* Runs the unit's compiler. Clear the build afterwards, after a failure too. */
CLR_CHECKED clrec_status clr_compile(const clr_compile_target *target, const clr_build_unit *unit,
                                     clr_compilation *build, clrec_error *error);

/* As clr_compile, and then loads the binary on the target's device if there is no program yet. */
CLR_CHECKED clrec_status clr_compile_program(const clr_compile_target *target,
                                             const clr_build_unit *unit, clr_compilation *build,
                                             clrec_error *error);

/* Makes a build of a stored binary. If the driver refuses it, the build has a log and no program.
 */
void clr_compilation_load(const clr_compile_target *target, const void *binary, size_t size,
                          const char *options, clr_compilation *build);

/* Fills in build->binary, unless that has been done. */
CLR_CHECKED clrec_status clr_compilation_read_binary(const clr_compile_target *target,
                                                     clr_compilation *build, clrec_error *error);
void clr_compilation_clear(clr_compilation *build);

#endif
