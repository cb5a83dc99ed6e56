/* The OpenCL driver's own compiler: OpenCL C in, a program that can be launched out. */
#include "records/device/program.h"
#include "support/base/alloc.h"
#include "support/driver/half_hint.h"
#include "support/driver/ptx_rewrite.h"
#include "tuner/compile/compiler.h"
#include "tuner/compile/kernel_table.h"

#include <stdlib.h>
#include <string.h>

static void add_hint(clr_text *log, const char *source)
{
    const char *text = clr_text_string(log);
    if (!clr_half_hint_applies(source, text))
        return;
    clr_text hinted = {0};
    clr_text_printf(&hinted, "hint: " CLR_HALF_HINT "\n%s", text);
    clr_text_free(log);
    *log = hinted;
}

/* ROCm's binary has each kernel's registers, and so has NVIDIA's log. Neither costs any time. */
static void read_kernel_table(const clr_compile_target *target, clr_compilation *build)
{
    clr_text told = {0};
    if (target->architecture.vendor == CLR_TARGET_NVIDIA) {
        clr_program_log(build->program, target->device, &told);
        build->kernels = clr_kernels_of_ptxas_log(clr_text_string(&told));
    } else if (target->architecture.vendor == CLR_TARGET_AMD &&
               clr_program_binary(build->program, target->device, &told, NULL) == CLREC_OK) {
        build->kernels = clr_kernels_of_code_object(told.data, told.size);
    }
    clr_text_free(&told);
}

/*
 * Refuses a program whose marked instructions stayed comments. The source alone cannot tell,
 * because this variant may leave them out.
 */
static clrec_status refuse_markers(const clr_compile_target *target, const clr_build_unit *unit,
                                   clr_compilation *build, clrec_error *error)
{
    if (strcmp(unit->compiler, CLR_PTX_REWRITER) == 0 ||
        target->architecture.vendor != CLR_TARGET_NVIDIA ||
        !strstr(clr_text_string(&unit->source), CLR_PTX_MARKER))
        return CLREC_OK;
    clr_text ptx = {0};
    clrec_status status = clr_program_binary(build->program, target->device, &ptx, error);
    if (status == CLREC_OK)
        status = clr_ptx_check_unmarked(clr_text_string(&ptx), error);
    clr_text_free(&ptx);
    if (status != CLREC_OK) {
        clReleaseProgram(build->program);
        build->program = NULL;
    }
    return status;
}

static clrec_status compile(const clr_compile_target *target, const clr_build_unit *unit,
                            clr_compilation *build, clrec_error *error)
{
    const char *source = clr_text_string(&unit->source);
    char *options = clr_must(
        clr_format("%s%s%s", unit->options, unit->wants_signatures ? CLR_SIGNATURES_OPTION : "",
                   target->architecture.vendor == CLR_TARGET_NVIDIA ? " -cl-nv-verbose" : ""));
    clrec_status status = clr_program_from_source(target->context, target->device, source, options,
                                                  &build->program, &build->log, error);
    free(options);
    if (status == CLREC_OK) {
        read_kernel_table(target, build);
        return refuse_markers(target, unit, build, error);
    }
    /* A compiler that finds fault with a source says what it is. */
    bool has_log = strspn(clr_text_string(&build->log), " \r\n") < build->log.size;
    bool refused = (error->cl_code == CL_BUILD_PROGRAM_FAILURE && has_log) ||
                   error->cl_code == CL_INVALID_BUILD_OPTIONS;
    build->cause = refused ? CLR_CAUSE_COMPILE_ERROR : CLR_CAUSE_DRIVER_ERROR;
    if (!has_log)
        clr_text_add(&build->log, error->message);
    add_hint(&build->log, source);
    return status;
}

static clrec_status read_binary(const clr_compile_target *target, clr_compilation *build,
                                clrec_error *error)
{
    return clr_program_binary(build->program, target->device, &build->binary, error);
}

const clr_compiler clr_driver_compiler = {
    .name = CLR_DRIVER_COMPILER, .compile = compile, .read_binary = read_binary};
