#include "layer/intercept/queues.h"

#include "layer/intercept/driver.h"
#include "layer/intercept/handle_table.h"
#include "layer/intercept/info_reply.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PROPERTIES = 32 };

/* One queue. Its entry counts only the references that the application holds. */
typedef struct tracked_queue {
    clr_handle_entry entry;
    bool profiling_added; /* the application did not ask for it, and is not told of it */
    size_t requested_bytes;
    cl_queue_properties requested[]; /* the application's own list, with its closing 0 */
} tracked_queue;

typedef struct queue_list {
    cl_command_queue *queues; /* retained */
    size_t count;
} queue_list;

static clr_handle_table queues = CLR_EMPTY_HANDLE_TABLE;

static cl_command_queue track_queue(cl_command_queue queue, bool profiling_added,
                                    const cl_queue_properties *requested)
{
    size_t count = 0;
    while (requested && requested[count])
        count += 2;
    size_t bytes = requested ? (count + 1) * sizeof *requested : 0;
    tracked_queue *tracked = queue ? malloc(sizeof *tracked + bytes) : NULL;
    if (!tracked)
        return queue;
    tracked->profiling_added = profiling_added;
    tracked->requested_bytes = bytes;
    if (requested)
        memcpy(tracked->requested, requested, bytes);
    if (!clr_handle_table_add(&queues, &tracked->entry, queue))
        free(tracked);
    return queue;
}

static cl_command_queue CL_API_CALL create(cl_context context, cl_device_id device,
                                           cl_command_queue_properties properties, cl_int *code)
{
    cl_command_queue queue = clr_driver.clCreateCommandQueue(
        context, device, properties | CL_QUEUE_PROFILING_ENABLE, code);
    if (queue)
        return track_queue(queue, !(properties & CL_QUEUE_PROFILING_ENABLE), NULL);
    return track_queue(clr_driver.clCreateCommandQueue(context, device, properties, code), false,
                       NULL);
}

static cl_command_queue CL_API_CALL create_with_properties(cl_context context, cl_device_id device,
                                                           const cl_queue_properties *requested,
                                                           cl_int *code)
{
    cl_queue_properties list[MAX_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES, 0};
    size_t count = 2;
    for (const cl_queue_properties *at = requested; at && *at && count < MAX_PROPERTIES; at += 2) {
        if (at[0] == CL_QUEUE_PROPERTIES) {
            list[1] = at[1];
        } else {
            list[count++] = at[0];
            list[count++] = at[1];
        }
    }
    cl_command_queue queue = NULL;
    if (count < MAX_PROPERTIES && !(list[1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE))) {
        list[1] |= CL_QUEUE_PROFILING_ENABLE;
        queue = clr_driver.clCreateCommandQueueWithProperties(context, device, list, code);
    }
    if (queue)
        return track_queue(queue, true, requested);
    return track_queue(
        clr_driver.clCreateCommandQueueWithProperties(context, device, requested, code), false,
        NULL);
}

static cl_int CL_API_CALL get_info(cl_command_queue queue, cl_command_queue_info name,
                                   size_t capacity, void *value, size_t *size_ret)
{
    const tracked_queue *tracked = clr_handle_table_find(&queues, queue);
    if (!tracked || !tracked->profiling_added)
        return clr_driver.clGetCommandQueueInfo(queue, name, capacity, value, size_ret);
    /* A driver before OpenCL 3.0 refuses this query, and that answer stands. */
    size_t bytes = 0;
    if (name == CL_QUEUE_PROPERTIES_ARRAY &&
        clr_driver.clGetCommandQueueInfo(queue, name, 0, NULL, &bytes) == CL_SUCCESS)
        return clr_info_reply(tracked->requested, tracked->requested_bytes, capacity, value,
                              size_ret);
    cl_int code = clr_driver.clGetCommandQueueInfo(queue, name, capacity, value, size_ret);
    if (code == CL_SUCCESS && value && name == CL_QUEUE_PROPERTIES)
        *(cl_command_queue_properties *)value &=
            ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    return code;
}

static cl_int CL_API_CALL retain(cl_command_queue queue)
{
    clr_handle_table_retain(&queues, queue);
    return clr_driver.clRetainCommandQueue(queue);
}

static cl_int CL_API_CALL release(cl_command_queue queue)
{
    free(clr_handle_table_release(&queues, queue));
    return clr_driver.clReleaseCommandQueue(queue);
}

static void retain_into_list(const void *handle, void *context)
{
    queue_list *list = context;
    cl_command_queue *more = realloc(list->queues, (list->count + 1) * sizeof *more);
    if (!more)
        return;
    list->queues = more;
    more[list->count] = (cl_command_queue)handle;
    list->count += clr_driver.clRetainCommandQueue(more[list->count]) == CL_SUCCESS;
}

/* A flush can run the application's callbacks, so it must not happen with the table locked. */
void clr_queues_flush(void)
{
    queue_list list = {0};
    clr_handle_table_visit(&queues, retain_into_list, &list);
    for (size_t i = 0; i < list.count; i++) {
        clr_driver.clFlush(list.queues[i]);
        clr_driver.clReleaseCommandQueue(list.queues[i]);
    }
    free(list.queues);
}

void clr_queue_hooks(cl_icd_dispatch *hooks)
{
    hooks->clCreateCommandQueue = create;
    if (clr_driver.clCreateCommandQueueWithProperties)
        hooks->clCreateCommandQueueWithProperties = create_with_properties;
    hooks->clGetCommandQueueInfo = get_info;
    hooks->clRetainCommandQueue = retain;
    hooks->clReleaseCommandQueue = release;
}
