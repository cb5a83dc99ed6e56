/* The OpenCL driver's own compiler: OpenCL C in, a program that can be launched out. */
#include "records/device/program.h"
#include "support/base/alloc.h"
#include "support/driver/half_hint.h"
#include "tuner/compile/compiler.h"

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

static clrec_status compile(const clr_compile_target *target, const clr_build_unit *unit,
                            clr_compilation *build, clrec_error *error)
{
    const char *source = clr_text_string(&unit->source);
    char *options = clr_must(
        clr_format("%s%s", unit->options, unit->wants_signatures ? CLR_SIGNATURES_OPTION : ""));
    clrec_status status = clr_program_from_source(target->context, target->device, source, options,
                                                  &build->program, &build->log, error);
    free(options);
    if (status == CLREC_OK)
        return CLREC_OK;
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

static bool read_resources(const clr_compile_target *target, const clr_variant *variant,
                           size_t step, clr_resource_use *use)
{
    cl_ulong bytes = 0;
    cl_int code = clGetKernelWorkGroupInfo(variant->kernels[step], target->device,
                                           CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    *use = (clr_resource_use){.local_mem_bytes = bytes};
    return code == CL_SUCCESS;
}

const clr_compiler clr_driver_compiler = {.name = CLR_DRIVER_COMPILER,
                                          .compile = compile,
                                          .read_binary = read_binary,
                                          .read_resources = read_resources};
