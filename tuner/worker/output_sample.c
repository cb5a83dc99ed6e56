#include "tuner/worker/output_sample.h"

#include "manage/journal/trial.h"
#include "records/op/output_sample.h"
#include "support/base/alloc.h"
#include "tuner/worker/case.h"

static json_t *take_sample(const clr_dataset *dataset)
{
    /* The same spec gives the same record, so that tuning again changes no bundle needlessly. */
    uint32_t seed = (uint32_t)clr_digest_prefix(&dataset->env->op->key), input_checksum = 0;
    json_t *outputs = clr_must(json_object());
    for (const clr_data *data = dataset->data; data < dataset->data + dataset->count; data++) {
        if (data->bytes && data->arg->access != CLR_OUT)
            input_checksum = clr_input_checksum(input_checksum, data->initial, data->bytes);
        if (!clr_data_is_output(data))
            continue;
        const clr_output right = {data->arg, data->expected, data->bytes};
        const clr_tolerance whole = {data->rtol, data->atol};
        json_object_set_new(
            outputs, data->arg->name,
            clr_must(clr_output_sample_take(
                &right, data->field_tolerances ? data->field_tolerances : &whole, seed)));
    }
    return clr_must(json_pack("{sIsIso}", "seed", (json_int_t)seed, "input_checksum",
                              (json_int_t)input_checksum, "outputs", outputs));
}

void clr_serve_sample(clr_worker *worker, const clr_message *message)
{
    clr_launch *launch = NULL;
    clr_case *test_case = clr_case_of_item(
        worker, json_array_get(json_object_get(message->head, "items"), 0), &launch);
    clr_launch_destroy(launch);
    clr_case_await_data(worker, test_case);
    clr_worker_send(worker,
                    json_pack("{ssssso}", "type", "result", "outcome",
                              clr_outcome_name(CLR_TRIAL_OK), "sample",
                              take_sample(&test_case->dataset)),
                    NULL, 0);
    clr_worker_send(worker, json_pack("{ss}", "type", "done"), NULL, 0);
}
