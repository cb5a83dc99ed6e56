#include "support/driver/rewritten_program.h"

#include "support/driver/ptx_rewrite.h"

clrec_status clr_program_rewrite(cl_context context, cl_device_id device, const char *options,
                                 cl_program *program, clr_text *ptx, clr_text *log,
                                 clrec_error *error)
{
    clr_text marked = {0};
    clrec_status status = clr_program_binary(*program, device, &marked, error);
    clReleaseProgram(*program);
    *program = NULL;
    if (status == CLREC_OK)
        status = clr_ptx_rewrite(clr_text_string(&marked), ptx, error);
    clr_text_free(&marked);
    CLR_TRY(status);
    /* The driver's own PTX ends in a NUL that it counts, and it expects that back. */
    clr_text_append(ptx, "", 1);
    if (ptx->failed)
        return clr_fail_memory(error);
    return clr_program_from_binary_with_log(context, device, ptx->data, ptx->size, options, program,
                                            log, error);
}
