#include "tuner/measure/reference_output.h"

#include "tuner/measure/bulk.h"
#include "tuner/measure/host_check.h"

#include <string.h>

typedef struct adoption {
    clr_dataset *dataset;
    clr_test_buffers buffers;
    clr_variant *variant;
    bool over_expect;
} adoption;

static bool is_adopted(const adoption *work, const clr_data *data)
{
    return clr_data_is_output(data) && (work->over_expect || !data->arg->has_expect);
}

static bool may_equal_poison(const adoption *work, const clr_data *data)
{
    return is_adopted(work, data) && data->arg->access == CLR_OUT &&
           data->arg->type.kind != CLR_FLOATING;
}

static void invert_poison(adoption *work)
{
    for (size_t i = 0; i < work->buffers.count; i++) {
        clr_data *data = &work->dataset->data[i];
        if (may_equal_poison(work, data))
            clr_bulk_invert(data->initial, data->bytes);
    }
}

static clrec_status run(adoption *work, clrec_error *error)
{
    CLR_TRY(clr_test_buffers_reset(&work->buffers, error));
    return clr_run_once(&work->buffers, work->variant, NULL, error);
}

static clrec_status keep_outputs(adoption *work, clrec_error *error)
{
    for (size_t i = 0; i < work->buffers.count; i++) {
        const clr_guarded_memory *memory = &work->buffers.memories[i];
        const clr_data *data = memory->data;
        const unsigned char *content = NULL;
        if (!memory->object)
            continue;
        CLR_TRY(clr_guarded_memory_map(work->buffers.device_context, memory, &content, error));
        clr_text why = {0};
        bool is_input = data->bytes && !clr_data_is_output(data);
        bool sound = clr_guarded_memory_guards_hold(memory, content, &why);
        if (sound && is_input && !clr_data_is_right(data, content, &why)) {
            clr_text_add(&why, "; if that is meant, give it \"access\": \"out\" or \"inout\"");
            sound = false;
        }
        if (!sound)
            clr_error_set(error, CLREC_BAD_INPUT, "%s", clr_text_string(&why));
        else if (is_adopted(work, data))
            clr_bulk_copy(data->expected, content, data->bytes);
        clr_text_free(&why);
        CLR_TRY(clr_guarded_memory_unmap(work->buffers.device_context, memory, content, error));
        if (!sound)
            return CLREC_BAD_INPUT;
    }
    return CLREC_OK;
}

/*
 * A second run, on inverted poison, tells an integer that equals the poison from an unwritten one.
 */
static clrec_status separate_poison(adoption *work, clrec_error *error)
{
    bool needed = false;
    for (size_t i = 0; i < work->buffers.count; i++)
        needed = needed || may_equal_poison(work, &work->dataset->data[i]);
    if (!needed)
        return CLREC_OK;
    invert_poison(work);
    clrec_status status = run(work, error);
    invert_poison(work);
    CLR_TRY(status);
    for (size_t i = 0; i < work->buffers.count; i++) {
        const clr_guarded_memory *memory = &work->buffers.memories[i];
        const unsigned char *content = NULL;
        if (!may_equal_poison(work, memory->data))
            continue;
        CLR_TRY(clr_guarded_memory_map(work->buffers.device_context, memory, &content, error));
        clr_data_distinguish_poison(&work->dataset->data[i], content);
        CLR_TRY(clr_guarded_memory_unmap(work->buffers.device_context, memory, content, error));
    }
    return CLREC_OK;
}

/* An output left as poison would let any variant pass that makes the same mistake. */
static clrec_status check_written(const adoption *work, clrec_error *error)
{
    for (size_t i = 0; i < work->buffers.count; i++) {
        const clr_data *data = &work->dataset->data[i];
        if (is_adopted(work, data) && data->arg->access == CLR_OUT &&
            memcmp(data->initial, data->expected, data->bytes) == 0)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "it writes nothing to '%s'; if it also reads that, make it \"inout\"",
                            data->arg->name);
    }
    return CLREC_OK;
}

static clrec_status adopt(adoption *work, clrec_error *error)
{
    CLR_TRY(clr_test_buffers_bind(&work->buffers, work->variant, error));
    CLR_TRY(run(work, error));
    CLR_TRY(keep_outputs(work, error));
    CLR_TRY(clr_dataset_fit_tolerances(work->dataset, error));
    CLR_TRY(separate_poison(work, error));
    return check_written(work, error);
}

clrec_status clr_dataset_adopt(clr_dataset *dataset, clr_device_context *device_context,
                               clr_variant *variant, bool over_expect, clrec_error *error)
{
    adoption work = {.dataset = dataset, .variant = variant, .over_expect = over_expect};
    CLR_TRY(clr_test_buffers_init(&work.buffers, device_context, dataset, false, error));
    clrec_status status = adopt(&work, error);
    clr_test_buffers_clear(&work.buffers);
    return status;
}
