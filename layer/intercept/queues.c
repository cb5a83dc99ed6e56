/* Capture: the program's queues, which are made to record times. */
#include "layer/intercept/handle_table.h"
#include "layer/intercept/layer.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PROPERTIES = 32 };

/* Its references are the application's. */
typedef struct known_queue {
    clr_entry entry;
    bool profiling_added; /* the program did not ask for it, and is not told of it */
    size_t given_bytes;
    cl_queue_properties given[]; /* the program's own list, with its closing 0 */
} known_queue;

typedef struct queue_list {
    cl_command_queue *queues; /* retained */
    size_t count;
} queue_list;

static clr_handle_table queues = CLR_EMPTY_HANDLE_TABLE;

static cl_command_queue note_queue(cl_command_queue queue, bool profiling_added,
                                   const cl_queue_properties *given)
{
    size_t count = 0;
    while (given && given[count])
        count += 2;
    size_t bytes = given ? (count + 1) * sizeof *given : 0;
    known_queue *noted = queue ? malloc(sizeof *noted + bytes) : NULL;
    if (!noted)
        return queue;
    noted->profiling_added = profiling_added;
    noted->given_bytes = bytes;
    if (given)
        memcpy(noted->given, given, bytes);
    clr_handle_table_add(&queues, &noted->entry, queue);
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
    cl_queue_properties list[MAX_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES, 0};
    size_t count = 2;
    for (const cl_queue_properties *at = given; at && *at && count < MAX_PROPERTIES; at += 2) {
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
        return note_queue(queue, true, given);
    return note_queue(clr_driver.clCreateCommandQueueWithProperties(context, device, given, code),
                      false, NULL);
}

static cl_int CL_API_CALL get_info(cl_command_queue queue, cl_command_queue_info name, size_t room,
                                   void *value, size_t *size_ret)
{
    const known_queue *noted = clr_handle_table_find(&queues, queue);
    if (!noted || !noted->profiling_added)
        return clGetCommandQueueInfo(queue, name, room, value, size_ret);
    /* A driver before OpenCL 3.0 refuses this query, and that answer stands. */
    size_t bytes = 0;
    if (name == CL_QUEUE_PROPERTIES_ARRAY &&
        clGetCommandQueueInfo(queue, name, 0, NULL, &bytes) == CL_SUCCESS)
        return clr_answer(noted->given, noted->given_bytes, room, value, size_ret);
    cl_int code = clGetCommandQueueInfo(queue, name, room, value, size_ret);
    if (code == CL_SUCCESS && value && name == CL_QUEUE_PROPERTIES)
        *(cl_command_queue_properties *)value &=
            ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    return code;
}

static cl_int CL_API_CALL retain(cl_command_queue queue)
{
    clr_handle_table_retain(&queues, queue);
    return clRetainCommandQueue(queue);
}

static cl_int CL_API_CALL release(cl_command_queue queue)
{
    free(clr_handle_table_release(&queues, queue));
    return clReleaseCommandQueue(queue);
}

static void hold(const void *handle, void *context)
{
    queue_list *list = context;
    cl_command_queue *more = realloc(list->queues, (list->count + 1) * sizeof *more);
    if (!more)
        return;
    list->queues = more;
    more[list->count] = (cl_command_queue)handle;
    list->count += clRetainCommandQueue(more[list->count]) == CL_SUCCESS;
}

/* A flush can run the program's callbacks, so the table is not locked by then. */
void clr_queues_flush(void)
{
    queue_list list = {0};
    clr_handle_table_visit(&queues, hold, &list);
    for (size_t i = 0; i < list.count; i++) {
        clFlush(list.queues[i]);
        clReleaseCommandQueue(list.queues[i]);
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
