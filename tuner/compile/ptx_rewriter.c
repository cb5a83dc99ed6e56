/*
 * The compiler for kernels with Hopper's own instructions. The driver, or without a device clang,
 * makes PTX of the source; ptx_rewrite.h edits that; and the driver or ptxas assembles the result.
 * With a device the binary is the rewritten PTX, which becomes a cubin as any other PTX does.
 */
#include "records/device/program.h"
#include "support/base/alloc.h"
#include "support/driver/ptx_rewrite.h"
#include "tuner/compile/clang.h"
#include "tuner/compile/kernel_table.h"

#include <stdlib.h>
#include <string.h>

extern const clr_compiler clr_clang_compiler, clr_driver_compiler, clr_ptxas_compiler;

static const char ONLY_TARGET[] = "sm_90";

static clrec_status describe(clr_text *version, json_t *targets, clrec_error *error)
{
    CLR_TRY(clr_clang_compiler.describe(version, targets, error));
    for (size_t i = json_array_size(targets); i--;)
        if (strcmp(json_string_value(json_array_get(targets, i)), ONLY_TARGET) != 0)
            json_array_remove(targets, i);
    return CLREC_OK;
}

/* The driver's own program has comments for instructions, so it never leaves this function. */
static clrec_status ptx_from_driver(const clr_compile_target *target, const clr_build_unit *unit,
                                    clr_text *ptx, clr_compilation *build, clrec_error *error)
{
    clrec_status status = clr_driver_compiler.compile(target, unit, build, error);
    if (status != CLREC_OK)
        return status;
    status = clr_program_binary(build->program, target->device, ptx, error);
    clReleaseProgram(build->program);
    build->program = NULL;
    json_decref(build->kernels);
    build->kernels = NULL;
    if (status != CLREC_OK)
        build->cause = CLR_CAUSE_DRIVER_ERROR;
    return status;
}

static clrec_status load_on_device(const clr_compile_target *target, const clr_build_unit *unit,
                                   clr_compilation *build, clrec_error *error)
{
    char *options = clr_must(clr_format("%s%s -cl-nv-verbose", unit->options,
                                        unit->wants_signatures ? CLR_SIGNATURES_OPTION : ""));
    /* The driver's own PTX ends in a NUL that it counts, and it expects that back. */
    clr_text_append(&build->binary, "", 1);
    clrec_status status = clr_program_from_binary_with_log(
        target->context, target->device, build->binary.data, build->binary.size, options,
        &build->program, &build->log, error);
    free(options);
    if (status != CLREC_OK) {
        clr_text_free(&build->binary);
        return status;
    }
    clr_program_log(build->program, target->device, &build->log);
    build->kernels = clr_kernels_of_ptxas_log(clr_text_string(&build->log));
    return CLREC_OK;
}

static clrec_status assemble(const clr_compile_target *target, const clr_build_unit *unit,
                             const char *ptx, clr_compilation *build, clrec_error *error)
{
    if (target->device) {
        CLR_TRY(clr_ptx_rewrite(ptx, &build->binary, error));
        return load_on_device(target, unit, build, error);
    }
    clr_build_unit rewritten = {.options = unit->options};
    clrec_status status = clr_ptx_rewrite(ptx, &rewritten.source, error);
    if (status == CLREC_OK)
        status = clr_ptxas_compiler.compile(target, &rewritten, build, error);
    clr_build_unit_clear(&rewritten);
    return status;
}

static clrec_status check_target(const clr_target *target, clrec_error *error)
{
    if (strcmp(target->name, ONLY_TARGET) != 0)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "the compiler '" CLR_PTX_REWRITER "' builds only for NVIDIA's sm_90; "
                        "constrain its variants with \"'ptx_wgmma' in hw.matrix_vias\"");
    return CLREC_OK;
}

static clrec_status compile(const clr_compile_target *target, const clr_build_unit *unit,
                            clr_compilation *build, clrec_error *error)
{
    char *options = clr_must(clr_format("%s -D" CLR_PTX_REWRITER_MACRO, unit->options));
    clr_build_unit marked = *unit;
    marked.options = options;
    clr_text ptx = {0};
    clrec_status status = target->device ? ptx_from_driver(target, &marked, &ptx, build, error)
                                         : clr_clang_make_ptx(&target->architecture, &marked, &ptx,
                                                              &build->log, error);
    if (status == CLREC_OK)
        status = assemble(target, unit, clr_text_string(&ptx), build, error);
    clr_text_free(&ptx);
    free(options);
    return status;
}

const clr_compiler clr_ptx_rewriter = {.name = CLR_PTX_REWRITER,
                                       .check_target = check_target,
                                       .compile = compile,
                                       .describe = describe};
