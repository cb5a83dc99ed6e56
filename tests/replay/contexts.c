/* Contexts, queues and buffers. */
#include "tests/replay/driver.h"

#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *notifier)(const char *, const void *, size_t, void *);

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, notifier notify, void *data,
                                 cl_int *code)
{
    (void)properties, (void)notify, (void)data;
    ENTER("clCreateContext", NULL, NULL);
    if (refusal || !count || count > MAX_DEVICES)
        return replay_created(NULL, refusal ? refusal : CL_INVALID_VALUE, code);
    for (cl_uint i = 0; i < count; i++)
        if (replay_use(devices[i])->owner != replay_use(devices[0])->owner)
            return replay_created(NULL, CL_INVALID_DEVICE, code);
    object *context = replay_new(NULL);
    context->device_count = count;
    memcpy(context->devices, devices, count * sizeof *devices);
    return replay_created(context, CL_SUCCESS, code);
}

static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, notifier notify, void *data,
                                           cl_int *code)
{
    cl_platform_id platform = NULL;
    cl_int found = replay_platforms(1, &platform, NULL);
    for (const cl_context_properties *at = properties; at && *at; at += 2)
        if (*at == CL_CONTEXT_PLATFORM)
            platform = (cl_platform_id)at[1];
    cl_device_id devices[MAX_DEVICES];
    cl_uint count = 0;
    if (found == CL_SUCCESS)
        found = replay_dispatch.clGetDeviceIDs(platform, type, MAX_DEVICES, devices, &count);
    return found ? replay_created(NULL, found, code)
                 : create_context(properties, count, devices, notify, data, code);
}

static cl_int get_context_info(cl_context handle, cl_context_info query, size_t room, void *value,
                               size_t *size)
{
    ENTER("clGetContextInfo", NULL, NULL);
    const object *context = replay_use(handle);
    reply to = {room, value, size};
    switch (refusal ? 0 : query) {
    case CL_CONTEXT_NUM_DEVICES:
        return GIVE(to, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return replay_give(to, context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_REFERENCE_COUNT:
        return GIVE(to, cl_uint, context->references);
    default:
        return refusal ? refusal : CL_INVALID_VALUE;
    }
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *code)
{
    ENTER("clCreateCommandQueue", NULL, NULL);
    if (refusal || !device || replay_place(replay_use(context), device) < 0)
        return replay_created(NULL, refusal ? refusal : CL_INVALID_DEVICE, code);
    object *queue = replay_new(replay_use(context));
    queue->devices[queue->device_count++] = replay_use(device);
    queue->size = (size_t)properties;
    return replay_created(queue, CL_SUCCESS, code);
}

static cl_int get_queue_info(cl_command_queue handle, cl_command_queue_info query, size_t room,
                             void *value, size_t *size)
{
    ENTER("clGetCommandQueueInfo", NULL, NULL);
    const object *queue = replay_use(handle);
    reply to = {room, value, size};
    switch (refusal ? 0 : query) {
    case CL_QUEUE_CONTEXT:
        return GIVE(to, void *, queue->owner);
    case CL_QUEUE_DEVICE:
        return GIVE(to, void *, queue->devices[0]);
    case CL_QUEUE_PROPERTIES:
        return GIVE(to, cl_command_queue_properties, queue->size);
    default:
        return refusal ? refusal : CL_INVALID_VALUE;
    }
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *code)
{
    ENTER("clCreateBuffer", NULL, NULL);
    json_int_t most =
        replay_number(replay_use(context)->devices[0], "CL_DEVICE_MAX_MEM_ALLOC_SIZE", INT32_MAX);
    if (refusal || !size || size > (uint64_t)most)
        return replay_created(NULL, refusal ? refusal : CL_INVALID_BUFFER_SIZE, code);
    object *buffer = replay_new(replay_use(context));
    buffer->bytes = replay_must(calloc(size, 1));
    buffer->size = size;
    if (host && (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)))
        memcpy(buffer->bytes, host, size);
    return replay_created(buffer, CL_SUCCESS, code);
}

static cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *info, cl_int *code)
{
    (void)flags, (void)type;
    ENTER("clCreateSubBuffer", NULL, NULL);
    object *whole = replay_use(handle);
    const cl_buffer_region *region = info;
    if (refusal || whole->is_part)
        return replay_created(NULL, refusal ? refusal : CL_INVALID_MEM_OBJECT, code);
    if (region->origin > whole->size || region->size > whole->size - region->origin)
        return replay_created(NULL, CL_INVALID_VALUE, code);
    object *part = replay_new(whole);
    part->is_part = true;
    part->bytes = whole->bytes + region->origin;
    part->size = region->size;
    return replay_created(part, CL_SUCCESS, code);
}

static cl_int get_buffer_info(cl_mem handle, cl_mem_info query, size_t room, void *value,
                              size_t *size)
{
    ENTER("clGetMemObjectInfo", NULL, NULL);
    const object *buffer = replay_use(handle);
    const object *whole = buffer->is_part ? buffer->owner : buffer;
    reply to = {room, value, size};
    switch (refusal ? 0 : query) {
    case CL_MEM_SIZE:
        return GIVE(to, size_t, buffer->size);
    case CL_MEM_TYPE:
        return GIVE(to, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return GIVE(to, void *, buffer->is_part ? buffer->owner : NULL);
    case CL_MEM_OFFSET:
        return GIVE(to, size_t, (size_t)(buffer->bytes - whole->bytes));
    case CL_MEM_CONTEXT:
        return GIVE(to, void *, whole->owner);
    default:
        return refusal ? refusal : CL_INVALID_VALUE;
    }
}

void replay_add_contexts(cl_icd_dispatch *table)
{
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_context_from_type;
    table->clGetContextInfo = get_context_info;
    table->clCreateCommandQueue = create_queue;
    table->clGetCommandQueueInfo = get_queue_info;
    table->clCreateBuffer = create_buffer;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clGetMemObjectInfo = get_buffer_info;
}
