#include "tuner/session/cubin.h"

#include "support/base/alloc.h"
#include "support/driver/native.h"
#include "tuner/compile/build_unit.h"

#include <stdlib.h>
#include <string.h>

clr_job *clr_cubin_job(const clr_session *session, const clr_binaries *binaries,
                       const clr_digest *program, const char *options)
{
    const clr_text *best = clr_binaries_best(binaries);
    if (!best || !clr_binary_is_ptx(best->data, best->size))
        return NULL;
    clr_job *job = clr_job_create("compile", program);
    json_object_set_new(job->request, "compiler", json_string(CLR_PTX_ASSEMBLER));
    json_object_set_new(job->request, "options", clr_json_text(options));
    clr_binary_cache_attach(session, best, job);
    return job;
}

void clr_cubin_take(clr_binaries *binaries, const clr_job *job)
{
    clr_text *native = &binaries->of_kind[CLR_BINARY_NATIVE];
    if (!job->cancelled && job->binary.size && !native->size)
        clr_text_append(native, job->binary.data, job->binary.size);
    if (job->failure.status != CLREC_OK && !binaries->why_no_cubin)
        binaries->why_no_cubin = clr_must(strdup(job->failure.message));
}

void clr_cubin_drop(clr_binaries *binaries, const char *why)
{
    clr_text_free(&binaries->of_kind[CLR_BINARY_NATIVE]);
    free(binaries->why_no_cubin);
    binaries->why_no_cubin = clr_must(clr_format("the cubin failed its check: %.200s", why));
}
