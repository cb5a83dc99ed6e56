/*
 * The compiler for kernels with Hopper's own instructions. The driver, or without a device clang,
 * makes PTX of the source; ptx_rewrite.h edits that; and the driver or ptxas assembles the result.
 * With a device the binary is the rewritten PTX, which becomes a cubin as any other PTX does.
 */
#include "records/device/program.h"
#include "support/base/alloc.h"
#include "support/driver/ptx_rewrite.h"
#include "support/driver/rewritten_program.h"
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
static clrec_status compile_on_device(const clr_compile_target *target,
                                      const clr_build_unit *marked, const char *plain_options,
                                      clr_compilation *build, clrec_error *error)
{
    CLR_TRY(clr_driver_compiler.compile(target, marked, build, error));
    json_decref(build->kernels);
    build->kernels = NULL;
    char *options = clr_must(clr_format("%s%s -cl-nv-verbose", plain_options,
                                        marked->wants_signatures ? CLR_SIGNATURES_OPTION : ""));
    clrec_status status = clr_program_rewrite(target->context, target->device, options,
                                              &build->program, &build->binary, &build->log, error);
    free(options);
    if (status != CLREC_OK) {
        bool ptx_was_withheld = !build->binary.size && error->cl_code != CL_SUCCESS;
        build->cause = ptx_was_withheld ? CLR_CAUSE_DRIVER_ERROR : CLR_CAUSE_COMPILE_ERROR;
        clr_text_free(&build->binary);
        return status;
    }
    clr_program_log(build->program, target->device, &build->log);
    build->kernels = clr_kernels_of_ptxas_log(clr_text_string(&build->log));
    return CLREC_OK;
}

static clrec_status compile_offline(const clr_compile_target *target, const clr_build_unit *marked,
                                    const char *plain_options, clr_compilation *build,
                                    clrec_error *error)
{
    clr_text ptx = {0};
    clr_build_unit rewritten = {.options = plain_options};
    clrec_status status =
        clr_clang_make_ptx(&target->architecture, marked, &ptx, &build->log, error);
    if (status == CLREC_OK)
        status = clr_ptx_rewrite(clr_text_string(&ptx), &rewritten.source, error);
    if (status == CLREC_OK)
        status = clr_ptxas_compiler.compile(target, &rewritten, build, error);
    clr_build_unit_clear(&rewritten);
    clr_text_free(&ptx);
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
    clrec_status status = (target->device ? compile_on_device : compile_offline)(
        target, &marked, unit->options, build, error);
    free(options);
    return status;
}

const clr_compiler clr_ptx_rewriter = {.name = CLR_PTX_REWRITER,
                                       .check_target = check_target,
                                       .compile = compile,
                                       .describe = describe};
