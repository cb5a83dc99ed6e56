/* The table of compilers, and the calls that go through it. */
#include "records/device/program.h"
#include "tuner/compile/compiler.h"

#include <string.h>

extern const clr_compiler clr_driver_compiler, clr_ptx_assembler;

static const clr_compiler *const COMPILERS[] = {
    &clr_driver_compiler,
    &clr_ptx_assembler,
};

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

clrec_status clr_compile(const clr_compile_target *target, const clr_build_unit *unit,
                         clr_compilation *build, clrec_error *error)
{
    *build = (clr_compilation){.compiler = find(unit->compiler)};
    if (build->compiler)
        return build->compiler->compile(target, unit, build, error);
    build->cause = CLR_CAUSE_COMPILE_ERROR;
    return clr_fail(error, CLREC_NOT_FOUND, "there is no compiler '%s'", unit->compiler);
}

void clr_compilation_load(const clr_compile_target *target, const void *binary, size_t size,
                          const char *options, clr_compilation *build)
{
    clrec_error error;
    *build = (clr_compilation){.compiler = &clr_driver_compiler};
    if (clr_program_from_binary(target->context, target->device, binary, size, options,
                                &build->program, &error) != CLREC_OK) {
        build->cause = CLR_CAUSE_BINARY_REFUSED;
        clr_text_printf(&build->log, "the driver refused the binary: %s", error.message);
    }
}

clrec_status clr_compilation_read_binary(const clr_compile_target *target, clr_compilation *build,
                                         clrec_error *error)
{
    if (build->binary.size || !build->compiler->read_binary)
        return CLREC_OK;
    return build->compiler->read_binary(target, build, error);
}

bool clr_compilation_resources(const clr_compile_target *target, const clr_compilation *build,
                               const clr_variant *variant, size_t step, clr_resource_use *use)
{
    return build->compiler->read_resources &&
           build->compiler->read_resources(target, variant, step, use);
}

void clr_compilation_clear(clr_compilation *build)
{
    if (build->program)
        clReleaseProgram(build->program);
    clr_text_free(&build->binary);
    clr_text_free(&build->log);
    *build = (clr_compilation){0};
}
