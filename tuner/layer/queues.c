/* Capture: queues that record times, and the user events that can hold a queue up. */
#include "tuner/layer/layer.h"
#include "tuner/layer/table.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PROPERTIES = 32 };

/* One whose profiling the program did not ask for, and is not told of. */
typedef struct profiled_queue {
    clr_entry entry;
    size_t given_bytes;
    cl_queue_properties given[]; /* the program's own list, with its closing 0 */
} profiled_queue;

static clr_table profiled_queues = CLR_EMPTY_TABLE;
static _Atomic long pending_user_events;

static cl_command_queue note_queue(cl_command_queue queue, bool profiling_added,
                                   const cl_queue_properties *given)
{
    /* A new queue can have the address of one that is gone. */
    free(clr_table_release(&profiled_queues, queue));
    if (!queue || !profiling_added)
        return queue;
    size_t count = 0;
    while (given && given[count])
        count += 2;
    size_t bytes = given ? (count + 1) * sizeof *given : 0;
    profiled_queue *noted = malloc(sizeof *noted + bytes);
    if (!noted)
        return queue;
    noted->given_bytes = bytes;
    if (given)
        memcpy(noted->given, given, bytes);
    clr_table_add(&profiled_queues, &noted->entry, queue);
    return queue;
}

static cl_command_queue CL_API_CALL create(cl_context context, cl_device_id device,
                                           cl_command_queue_properties properties, cl_int *code)
{
    cl_command_queue queue = clr_driver.clCreateCommandQueue(
        context, device, properties | CL_QUEUE_PROFILING_ENABLE, code);
    if (queue)
        return note_queue(queue, !(properties & CL_QUEUE_PROFILING_ENABLE), NULL);
    return note_queue(clr_driver.clCreateCommandQueue(context, device, properties, code), false,
                      NULL);
}

static cl_command_queue CL_API_CALL create_with_properties(cl_context context, cl_device_id device,
                                                           const cl_queue_properties *given,
                                                           cl_int *code)
{
    cl_queue_properties list[MOST_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES, 0};
    size_t count = 2;
    for (const cl_queue_properties *at = given; at && *at && count < MOST_PROPERTIES; at += 2) {
        if (at[0] == CL_QUEUE_PROPERTIES) {
            list[1] = at[1];
        } else {
            list[count++] = at[0];
            list[count++] = at[1];
        }
    }
    cl_command_queue queue = NULL;
    if (count < MOST_PROPERTIES && !(list[1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE))) {
        list[1] |= CL_QUEUE_PROFILING_ENABLE;
        queue = clr_driver.clCreateCommandQueueWithProperties(context, device, list, code);
    }
    if (queue)
        return note_queue(queue, true, given);
    return note_queue(clr_driver.clCreateCommandQueueWithProperties(context, device, given, code),
                      false, NULL);
}

static cl_int CL_API_CALL get_info(cl_command_queue queue, cl_command_queue_info name, size_t room,
                                   void *value, size_t *size_ret)
{
    const profiled_queue *noted = clr_table_find(&profiled_queues, queue);
    /* A driver before OpenCL 3.0 refuses this query, and that answer stands. */
    size_t bytes = 0;
    if (noted && name == CL_QUEUE_PROPERTIES_ARRAY &&
        clGetCommandQueueInfo(queue, name, 0, NULL, &bytes) == CL_SUCCESS)
        return clr_answer(noted->given, noted->given_bytes, room, value, size_ret);
    cl_int code = clGetCommandQueueInfo(queue, name, room, value, size_ret);
    if (code == CL_SUCCESS && value && name == CL_QUEUE_PROPERTIES && noted)
        *(cl_command_queue_properties *)value &=
            ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    return code;
}

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *code)
{
    cl_event event = clr_driver.clCreateUserEvent(context, code);
    if (event)
        pending_user_events++;
    return event;
}

static cl_int CL_API_CALL set_user_event(cl_event event, cl_int status)
{
    cl_int code = clr_driver.clSetUserEventStatus(event, status);
    if (code == CL_SUCCESS)
        pending_user_events--;
    return code;
}

bool clr_user_events_pending(void)
{
    return pending_user_events > 0;
}

void clr_queue_hooks(cl_icd_dispatch *hooks)
{
    hooks->clCreateCommandQueue = create;
    if (clr_driver.clCreateCommandQueueWithProperties)
        hooks->clCreateCommandQueueWithProperties = create_with_properties;
    hooks->clGetCommandQueueInfo = get_info;
    hooks->clCreateUserEvent = create_user_event;
    hooks->clSetUserEventStatus = set_user_event;
}
