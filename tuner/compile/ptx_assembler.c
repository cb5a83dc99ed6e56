/* NVIDIA's assembler: PTX in, and a cubin out, which loads with no JIT step. */
#include "support/driver/native.h"
#include "tuner/compile/compiler.h"

/* Opening it takes about a second. A worker serves one device, so it stays open until the end. */
static clr_assembler assembler;

static void prepare(const clr_compile_target *target)
{
    if (clr_assembler_open(&assembler, target->device, NULL) != CLREC_OK)
        clr_assembler_close(&assembler);
}

static clrec_status compile(const clr_compile_target *target, const clr_build_unit *unit,
                            clr_compilation *build, clrec_error *error)
{
    clrec_status status =
        clr_assemble_ptx(&assembler, target->device, clr_text_string(&unit->source),
                         unit->source.size, unit->options, &build->binary, error);
    /* The PTX is the driver's own output, so no variant is to blame. */
    if (status != CLREC_OK)
        build->cause = CLR_CAUSE_DRIVER_ERROR;
    return status;
}

const clr_compiler clr_ptx_assembler = {
    .name = CLR_PTX_ASSEMBLER, .prepare = prepare, .compile = compile};
