/* Enqueued commands and their events. Each is over when its call returns. */
#include "tests/replay/driver.h"

#include <stdio.h>
#include <string.h>

enum { WAIT_NS = 1000 };

static cl_int complete(cl_command_queue handle, cl_uint count, const cl_event *after,
                       cl_event *event)
{
    object *queue = replay_use(handle);
    for (cl_uint i = 0; i < count; i++)
        replay_use(after[i]);
    queue->start_ns = queue->end_ns + WAIT_NS;
    queue->end_ns =
        queue->start_ns + (cl_ulong)replay_number(queue->devices[0], "launch_ns", 10000);
    if (event) {
        object *made = replay_new(queue->owner);
        made->start_ns = queue->start_ns;
        made->end_ns = queue->end_ns;
        *event = (void *)made;
    }
    return CL_SUCCESS;
}

/* Without this, the product would take every replayed device for one that executes nothing. */
static void run_self_test(const object *kernel)
{
    const object *buffer = kernel->inverted ? replay_use(kernel->inverted) : NULL;
    for (size_t i = 0; buffer && i < buffer->size; i++)
        buffer->bytes[i] = (char)~buffer->bytes[i];
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
                     const cl_event *after, cl_event *event)
{
    (void)offset;
    if (!dimensions || dimensions > 3 || !global)
        return CL_INVALID_WORK_DIMENSION;
    char subject[512];
    int used = snprintf(subject, sizeof subject, "%.256s", ((object *)kernel)->bytes);
    for (cl_uint i = 0; i < dimensions; i++)
        used += snprintf(subject + used, sizeof subject - (size_t)used, " %zu/%zu", global[i],
                         local ? local[i] : 0);
    ENTER("clEnqueueNDRangeKernel", subject, NULL);
    const object *device = replay_use(queue)->devices[0];
    const object *program = replay_use(kernel)->owner;
    int place = replay_place(program, device);
    if (refusal || place < 0 || program->built[place] != CL_BUILD_SUCCESS)
        return refusal ? refusal : CL_INVALID_PROGRAM_EXECUTABLE;
    size_t group = 1;
    for (cl_uint i = 0; local && i < dimensions; group *= local[i++])
        if (!local[i] || global[i] % local[i])
            return CL_INVALID_WORK_GROUP_SIZE;
    if (group > (size_t)replay_number(device, "CL_DEVICE_MAX_WORK_GROUP_SIZE", INT32_MAX))
        return CL_INVALID_WORK_GROUP_SIZE;
    run_self_test(replay_use(kernel));
    return complete(queue, count, after, event);
}

static cl_int marker(cl_command_queue queue, cl_uint count, const cl_event *after, cl_event *event)
{
    ENTER("clEnqueueMarkerWithWaitList", NULL, NULL);
    return refusal ? refusal : complete(queue, count, after, event);
}

/* NULL if the range is outside the buffer. */
static char *range_of(cl_mem handle, size_t offset, size_t size)
{
    const object *buffer = replay_use(handle);
    return offset <= buffer->size && size <= buffer->size - offset ? buffer->bytes + offset : NULL;
}

static cl_int move(cl_int refusal, void *to, const void *from, size_t size)
{
    if (refusal || !to || !from)
        return refusal ? refusal : CL_INVALID_VALUE;
    memmove(to, from, size);
    return CL_SUCCESS;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, cl_uint count, const cl_event *after,
                          cl_event *event)
{
    (void)blocking;
    ENTER("clEnqueueReadBuffer", NULL, NULL);
    cl_int code = move(refusal, to, range_of(buffer, offset, size), size);
    return code ? code : complete(queue, count, after, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *from, cl_uint count, const cl_event *after,
                           cl_event *event)
{
    (void)blocking;
    ENTER("clEnqueueWriteBuffer", NULL, NULL);
    cl_int code = move(refusal, range_of(buffer, offset, size), from, size);
    return code ? code : complete(queue, count, after, event);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, cl_uint count, const cl_event *after,
                          cl_event *event)
{
    ENTER("clEnqueueCopyBuffer", NULL, NULL);
    cl_int code =
        move(refusal, range_of(to, to_offset, size), range_of(from, from_offset, size), size);
    return code ? code : complete(queue, count, after, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, cl_uint count,
                          const cl_event *after, cl_event *event)
{
    ENTER("clEnqueueFillBuffer", NULL, NULL);
    char *to = range_of(buffer, offset, size);
    if (refusal || !to || !pattern_size || size % pattern_size)
        return refusal ? refusal : CL_INVALID_VALUE;
    for (size_t at = 0; at < size; at += pattern_size)
        memcpy(to + at, pattern, pattern_size);
    return complete(queue, count, after, event);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint count, const cl_event *after,
                        cl_event *event, cl_int *code_out)
{
    (void)blocking, (void)flags;
    ENTER("clEnqueueMapBuffer", NULL, NULL);
    char *mapped = refusal ? NULL : range_of(buffer, offset, size);
    cl_int code = refusal ? refusal : CL_INVALID_VALUE;
    if (mapped)
        code = complete(queue, count, after, event);
    if (code_out)
        *code_out = code;
    return mapped;
}

static cl_int unmap(cl_command_queue queue, cl_mem buffer, void *mapped, cl_uint count,
                    const cl_event *after, cl_event *event)
{
    (void)mapped;
    ENTER("clEnqueueUnmapMemObject", NULL, NULL);
    replay_use(buffer);
    return refusal ? refusal : complete(queue, count, after, event);
}

static cl_int finish(cl_command_queue queue)
{
    ENTER("clFinish", NULL, NULL);
    replay_use(queue);
    return refusal;
}

static cl_int flush(cl_command_queue queue)
{
    ENTER("clFlush", NULL, NULL);
    replay_use(queue);
    return refusal;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    ENTER("clWaitForEvents", NULL, NULL);
    for (cl_uint i = 0; i < count; i++)
        replay_use(events[i]);
    return refusal;
}

static cl_int get_event_info(cl_event event, cl_event_info query, size_t room, void *value,
                             size_t *size)
{
    ENTER("clGetEventInfo", NULL, NULL);
    replay_use(event);
    if (refusal || query != CL_EVENT_COMMAND_EXECUTION_STATUS)
        return refusal ? refusal : CL_INVALID_VALUE;
    reply to = {room, value, size};
    return GIVE(to, cl_int, CL_COMPLETE);
}

static cl_int get_profiling_info(cl_event handle, cl_profiling_info query, size_t room, void *value,
                                 size_t *size)
{
    ENTER("clGetEventProfilingInfo", NULL, NULL);
    const object *event = replay_use(handle);
    reply to = {room, value, size};
    cl_ulong time_ns = query >= CL_PROFILING_COMMAND_END ? event->end_ns : event->start_ns;
    if (query < CL_PROFILING_COMMAND_START)
        time_ns -= WAIT_NS;
    return refusal ? refusal : GIVE(to, cl_ulong, time_ns);
}

/* The callback runs outside the lock, since it may call the driver. */
static cl_int set_event_callback(cl_event event, cl_int status,
                                 void(CL_CALLBACK *notify)(cl_event, cl_int, void *), void *data)
{
    {
        ENTER("clSetEventCallback", NULL, NULL);
        replay_use(event);
        if (refusal)
            return refusal;
    }
    notify(event, status, data);
    return CL_SUCCESS;
}

void replay_add_commands(cl_icd_dispatch *table)
{
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueUnmapMemObject = unmap;
    table->clEnqueueMarkerWithWaitList = marker;
    table->clFinish = finish;
    table->clFlush = flush;
    table->clWaitForEvents = wait_for_events;
    table->clGetEventInfo = get_event_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    table->clSetEventCallback = set_event_callback;
}
