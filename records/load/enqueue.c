#include "records/load/handles.h"

static clrec_status is_out_of_order(cl_command_queue queue, bool *out_of_order, clrec_error *error)
{
    cl_command_queue_properties properties = 0;
    cl_int code =
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    *out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return code == CL_SUCCESS ? CLREC_OK : clr_fail_cl(error, code, "reading CL_QUEUE_PROPERTIES");
}

clrec_status clrec_plan_enqueue(clrec_plan *plan, cl_command_queue queue, cl_uint wait_count,
                                const cl_event *wait_list, cl_event *event, clrec_error *error)
{
    if (!plan || !queue)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "clrec_plan_enqueue: plan and queue cannot be NULL");
    if (plan->current->code->is_wrong)
        return clr_fail(error, CLREC_WRONG_RESULT, "the code of '%s' failed its self-test",
                        plan->name);
    if (!plan->prepared)
        CLR_TRY(clrec_plan_prepare(plan, error));
    size_t count = plan->current->info.step_count;
    bool chained = false;
    if (count > 1)
        CLR_TRY(is_out_of_order(queue, &chained, error));

    cl_event previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const clrec_step *step = &plan->current->steps[i];
        cl_event done = NULL;
        cl_event *wanted = i + 1 == count ? event : chained ? &done : NULL;
        cl_int code =
            clEnqueueNDRangeKernel(queue, step->kernel, step->dims, step->offset, step->global,
                                   step->local, wait_count, wait_list, wanted);
        if (previous)
            clReleaseEvent(previous);
        if (code != CL_SUCCESS)
            return clr_fail_cl(error, code, "launching %s", step->kernel_name);
        previous = done;
        wait_count = previous ? 1 : 0;
        wait_list = previous ? &previous : NULL;
    }
    return CLREC_OK;
}
