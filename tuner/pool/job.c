#include "tuner/pool/job.h"

#include "support/base/alloc.h"

#include <stdlib.h>

clr_job *clr_job_create(const char *type, const clr_digest *program)
{
    clr_job *job = clr_alloc(1, sizeof *job);
    job->failed_item = SIZE_MAX;
    if (program)
        job->program = *program;
    job->request =
        clr_must(json_pack("{sssss[]}", "type", type, "program", job->program.hex, "items"));
    return job;
}

void clr_job_destroy(clr_job *job)
{
    if (!job)
        return;
    for (size_t i = 0; i < job->result_count; i++)
        json_decref(job->results[i].head);
    free(job->results);
    json_decref(job->request);
    json_decref(job->launched);
    json_decref(job->held.head);
    clr_text_free(&job->payload);
    clr_text_free(&job->binary);
    free(job);
}

void clr_job_flag(clr_job *job, const char *name, bool value)
{
    json_object_set_new(job->request, name, json_boolean(value));
}

static json_t *items_of(const clr_job *job)
{
    return json_object_get(job->request, "items");
}

json_t *clr_job_add_item(clr_job *job, int case_id, const json_t *params)
{
    json_t *item = clr_must(json_pack("{sisO}", "case", case_id, "params", params));
    json_array_append_new(items_of(job), item);
    return item;
}

size_t clr_job_item_count(const clr_job *job)
{
    return json_array_size(items_of(job));
}

bool clr_job_has_all_results(const clr_job *job)
{
    return job->result_count && job->result_count == clr_job_item_count(job);
}

int clr_job_item_case(const clr_job *job, size_t item)
{
    return (int)clr_json_int(json_array_get(items_of(job), item), "case", -1);
}

const json_t *clr_job_item_params(const clr_job *job, size_t item)
{
    return json_object_get(json_array_get(items_of(job), item), "params");
}

bool clr_job_result_refutes(const clr_job_result *result)
{
    return result->outcome == CLR_TRIAL_WRONG_RESULT ||
           (!result->in_build &&
            (result->cause == CLR_CAUSE_CRASH || result->cause == CLR_CAUSE_RUN_ERROR));
}
