/* The table of compilers, and the calls that go through it. */
#include "records/device/program.h"
#include "tuner/compile/compiler.h"
#include "tuner/compile/kernel_table.h"

#include <string.h>

extern const clr_compiler clr_driver_compiler, clr_ptx_assembler, clr_rocm_compiler,
    clr_clang_compiler, clr_ptxas_compiler, clr_ptx_rewriter;

static const clr_compiler *const COMPILERS[] = {
    &clr_driver_compiler, &clr_ptx_assembler,  &clr_rocm_compiler,
    &clr_clang_compiler,  &clr_ptxas_compiler, &clr_ptx_rewriter,
};

clrec_status clr_compile_target_of(cl_context context, cl_device_id device,
                                   clr_compile_target *target, clrec_error *error)
{
    clr_identity identity;
    CLR_TRY(clr_identity_of(device, &identity, error));
    *target = (clr_compile_target){context, device, clr_target_of_device(device, &identity)};
    return CLREC_OK;
}

const clr_compiler *clr_compiler_at(size_t index)
{
    return index < CLR_COUNT(COMPILERS) ? COMPILERS[index] : NULL;
}

static const clr_compiler *find(const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(COMPILERS); i++)
        if (strcmp(COMPILERS[i]->name, name) == 0)
            return COMPILERS[i];
    return NULL;
}

void clr_compiler_prepare(const char *name, const clr_compile_target *target)
{
    const clr_compiler *compiler = find(name);
    if (compiler && compiler->prepare)
        compiler->prepare(target);
}

clrec_status clr_compiler_check_target(const char *name, const clr_target *target,
                                       clrec_error *error)
{
    const clr_compiler *compiler = find(name);
    return compiler && compiler->check_target ? compiler->check_target(target, error) : CLREC_OK;
}

clrec_status clr_compile(const clr_compile_target *target, const clr_build_unit *unit,
                         clr_compilation *build, clrec_error *error)
{
    *build = (clr_compilation){.compiler = find(unit->compiler)};
    clrec_status status;
    if (!build->compiler)
        status = clr_fail(error, CLREC_NOT_FOUND, "there is no compiler '%s'", unit->compiler);
    else if (!target->device && !build->compiler->describe)
        status = clr_fail(error, CLREC_NOT_FOUND, "the compiler '%s' needs the device itself",
                          unit->compiler);
    else
        status = clr_compiler_check_target(unit->compiler, &target->architecture, error);
    if (status == CLREC_OK)
        status = build->compiler->compile(target, unit, build, error);
    if (status != CLREC_OK && build->cause == CLR_CAUSE_NONE)
        build->cause = CLR_CAUSE_COMPILE_ERROR;
    if (status != CLREC_OK && !build->log.size)
        clr_text_add(&build->log, error->message);
    return status;
}

static clrec_status load(const clr_compile_target *target, const void *binary, size_t size,
                         const char *options, clr_compilation *build, clrec_error *error)
{
    clrec_status status = clr_program_from_binary(target->context, target->device, binary, size,
                                                  options, &build->program, error);
    if (status != CLREC_OK) {
        build->cause = CLR_CAUSE_BINARY_REFUSED;
        clr_text_printf(&build->log, "the driver refused the binary: %s", error->message);
    }
    return status;
}

clrec_status clr_compile_program(const clr_compile_target *target, const clr_build_unit *unit,
                                 clr_compilation *build, clrec_error *error)
{
    CLR_TRY(clr_compile(target, unit, build, error));
    if (build->program || !target->device)
        return CLREC_OK;
    return load(target, build->binary.data, build->binary.size, unit->options, build, error);
}

void clr_compilation_load(const clr_compile_target *target, const void *binary, size_t size,
                          const char *options, clr_compilation *build)
{
    clrec_error error;
    *build = (clr_compilation){.compiler = &clr_driver_compiler};
    if (load(target, binary, size, options, build, &error) == CLREC_OK &&
        target->architecture.vendor == CLR_TARGET_AMD)
        build->kernels = clr_kernels_of_code_object(binary, size);
}

clrec_status clr_compilation_read_binary(const clr_compile_target *target, clr_compilation *build,
                                         clrec_error *error)
{
    if (build->binary.size || !build->compiler->read_binary)
        return CLREC_OK;
    return build->compiler->read_binary(target, build, error);
}

void clr_compilation_clear(clr_compilation *build)
{
    if (build->program)
        clReleaseProgram(build->program);
    clr_text_free(&build->binary);
    clr_text_free(&build->log);
    json_decref(build->kernels);
    *build = (clr_compilation){0};
}
