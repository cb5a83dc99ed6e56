#include "tuner/measure/guarded_memory.h"

#include "records/load/image_object.h"
#include "records/op/image.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/*
 * On a CPU a kernel runs inside the worker. A write that leaps the guards must fault at once, and
 * not spoil the heap for some later variant.
 */
static const size_t FENCE_BYTES = SIZE_MAX > UINT32_MAX ? 1 << 28 : 1 << 20;

static const size_t ORIGIN[3] = {0, 0, 0};

static bool is_image(const clr_guarded_memory *memory)
{
    return memory->data->arg->kind == CLR_ARG_IMAGE;
}

static size_t whole_words(size_t bytes)
{
    return (bytes + 3) / 4 * 4;
}

static void release(cl_mem *object)
{
    if (*object)
        clReleaseMemObject(*object);
    *object = NULL;
}

static void release_block(clr_guarded_memory *memory)
{
    release(&memory->object);
    release(&memory->block);
    if (memory->mapping)
        munmap(memory->mapping, memory->mapping_bytes);
    memory->mapping = NULL;
    memory->bytes = memory->capacity_bytes = 0;
}

void clr_guarded_memory_release(clr_guarded_memory *memory)
{
    release_block(memory);
    release(&memory->initial);
    release(&memory->expected);
}

static void *map_fenced(clr_guarded_memory *memory, size_t bytes)
{
    size_t total = bytes + 2 * FENCE_BYTES;
    char *mapping =
        mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    memory->mapping = mapping;
    memory->mapping_bytes = total;
    bool usable = mprotect(mapping + FENCE_BYTES, bytes, PROT_READ | PROT_WRITE) == 0;
    return usable ? mapping + FENCE_BYTES : NULL;
}

size_t clr_guard_bytes_for(const clr_device_context *device_context, size_t bytes)
{
    cl_ulong limit = 0;
    bool known = clGetDeviceInfo(device_context->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit,
                                 &limit, NULL) == CL_SUCCESS;
    bool fits = !known || !limit || whole_words(bytes) + 2 * device_context->guard_bytes <= limit;
    return fits ? device_context->guard_bytes : 0;
}

static clrec_status allocate_block(clr_device_context *device_context, clr_guarded_memory *memory,
                                   size_t bytes, clrec_error *error)
{
    CLR_TRY_CL(error, clFinish, device_context->queue);
    release_block(memory);
    memory->guard_bytes = is_image(memory) ? 0 : clr_guard_bytes_for(device_context, bytes);
    size_t total = whole_words(bytes) + 2 * memory->guard_bytes;
    void *host = device_context->is_cpu ? map_fenced(memory, total) : NULL;
    cl_int code = CL_SUCCESS;
    memory->block =
        clCreateBuffer(device_context->context,
                       CL_MEM_READ_WRITE | (host ? CL_MEM_USE_HOST_PTR : 0), total, host, &code);
    if (!memory->block)
        return clr_fail_cl(error, code, "allocating %zu bytes for '%s'", total,
                           memory->data->arg->name);
    memory->capacity_bytes = bytes;
    return CLREC_OK;
}

static clrec_status write_guard(clr_device_context *device_context,
                                const clr_guarded_memory *memory, size_t offset_bytes,
                                clrec_error *error)
{
    if (!memory->guard_bytes)
        return CLREC_OK;
    unsigned char *guard = clr_alloc(memory->guard_bytes, 1);
    clr_pattern_fill(guard, memory->guard_bytes, memory->guard_pattern, offset_bytes);
    cl_int code = clEnqueueWriteBuffer(device_context->queue, memory->block, CL_TRUE, offset_bytes,
                                       memory->guard_bytes, guard, 0, NULL, NULL);
    free(guard);
    return code == CL_SUCCESS ? CLREC_OK
                              : clr_fail_cl(error, code, "writing '%s'", memory->data->arg->name);
}

static bool lacks_format(const clr_device_context *device_context, const clr_arg *arg)
{
    cl_image_format formats[512];
    cl_uint count = 0;
    bool lacks =
        clGetSupportedImageFormats(device_context->context, CL_MEM_READ_WRITE, arg->image_type,
                                   CLR_COUNT(formats), formats, &count) == CL_SUCCESS &&
        count <= CLR_COUNT(formats);
    for (cl_uint i = 0; lacks && i < count; i++)
        lacks = memcmp(&formats[i], &arg->format, sizeof arg->format) != 0;
    return lacks;
}

static clrec_status create_image(clr_device_context *device_context, clr_guarded_memory *memory,
                                 const clr_launch_arg *size, clrec_error *error)
{
    const clr_arg *arg = memory->data->arg;
    cl_int code = CL_SUCCESS;
    memory->object =
        clr_image_create(device_context->context, CL_MEM_READ_WRITE, arg, size, NULL, &code);
    if (memory->object)
        return CLREC_OK;
    const char *order = clr_enum_name_of(clr_channel_orders, arg->format.image_channel_order);
    const char *type = clr_enum_name_of(clr_channel_types, arg->format.image_channel_data_type);
    if (lacks_format(device_context, arg))
        return clr_fail(
            error, CLREC_FAILED,
            "the device has no %s images of %s; give '%s' another channel_order or channel_type",
            order, type, arg->name);
    char text[CLR_IMAGE_SIZE_TEXT_BYTES];
    return clr_fail_cl(
        error, code, "making the %s image '%s' (%s, %s)",
        clr_image_size_text(arg->image_type, size->width, size->height, size->depth, text),
        arg->name, order, type);
}

clrec_status clr_guarded_memory_part(const clr_guarded_memory *memory, size_t offset_bytes,
                                     size_t bytes, cl_mem *part, clrec_error *error)
{
    cl_buffer_region region = {memory->guard_bytes + offset_bytes, bytes};
    cl_int code = CL_SUCCESS;
    *part = clCreateSubBuffer(memory->block, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                              &region, &code);
    return *part ? CLREC_OK
                 : clr_fail_cl(error, code, "making a sub-buffer of '%s' at byte %zu",
                               memory->data->arg->name, offset_bytes);
}

clrec_status clr_guarded_memory_resize(clr_device_context *device_context,
                                       clr_guarded_memory *memory, const clr_launch_arg *size,
                                       clrec_error *error)
{
    if (memory->object && memory->bytes == size->bytes && memory->width == size->width &&
        memory->height == size->height)
        return CLREC_OK;
    release(&memory->object);
    if (size->bytes > memory->capacity_bytes)
        CLR_TRY(allocate_block(device_context, memory, size->bytes, error));
    memory->bytes = size->bytes;
    memory->width = size->width;
    memory->height = size->height;
    memory->depth = size->depth;
    if (is_image(memory))
        return create_image(device_context, memory, size, error);
    CLR_TRY(write_guard(device_context, memory, 0, error));
    CLR_TRY(write_guard(device_context, memory, memory->guard_bytes + memory->bytes, error));
    return clr_guarded_memory_part(memory, 0, memory->bytes, &memory->object, error);
}

static clrec_status upload(clr_device_context *device_context, const clr_data *data,
                           const unsigned char *bytes, cl_mem *copy, clrec_error *error)
{
    cl_int code = CL_SUCCESS;
    *copy = clCreateBuffer(device_context->context, CL_MEM_READ_WRITE, data->bytes, NULL, &code);
    if (*copy)
        code = clEnqueueWriteBuffer(device_context->queue, *copy, CL_TRUE, 0, data->bytes, bytes, 0,
                                    NULL, NULL);
    return code == CL_SUCCESS ? CLREC_OK
                              : clr_fail_cl(error, code, "uploading '%s'", data->arg->name);
}

clrec_status clr_guarded_memory_upload_copies(clr_device_context *device_context,
                                              clr_guarded_memory *memory, clrec_error *error)
{
    const clr_data *data = memory->data;
    CLR_TRY(upload(device_context, data, data->initial, &memory->initial, error));
    return clr_data_is_output(data)
               ? upload(device_context, data, data->expected, &memory->expected, error)
               : CLREC_OK;
}

static clrec_status poison(clr_device_context *device_context, const clr_guarded_memory *memory,
                           clrec_error *error)
{
    const cl_uint pattern = CLR_POISON;
    size_t bytes = memory->bytes / sizeof pattern * sizeof pattern;
    if (bytes)
        CLR_TRY_CL(error, clEnqueueFillBuffer, device_context->queue, memory->block, &pattern,
                   sizeof pattern, memory->guard_bytes, bytes, 0, NULL, NULL);
    return CLREC_OK;
}

clrec_status clr_guarded_memory_reset(clr_device_context *device_context,
                                      const clr_guarded_memory *memory, clrec_error *error)
{
    const clr_data *data = memory->data;
    const size_t region[3] = {memory->width, memory->height, memory->depth};
    cl_command_queue queue = device_context->queue;
    if (!data->bytes)
        CLR_TRY(poison(device_context, memory, error));
    if (is_image(memory) && (memory->initial || !data->bytes))
        CLR_TRY_CL(error, clEnqueueCopyBufferToImage, queue,
                   data->bytes ? memory->initial : memory->block, memory->object, 0, ORIGIN, region,
                   0, NULL, NULL);
    else if (is_image(memory))
        CLR_TRY_CL(error, clEnqueueWriteImage, queue, memory->object, CL_FALSE, ORIGIN, region, 0,
                   0, data->initial, 0, NULL, NULL);
    else if (memory->initial)
        CLR_TRY_CL(error, clEnqueueCopyBuffer, queue, memory->initial, memory->object, 0, 0,
                   data->bytes, 0, NULL, NULL);
    else if (data->bytes)
        CLR_TRY_CL(error, clEnqueueWriteBuffer, queue, memory->object, CL_FALSE, 0, data->bytes,
                   data->initial, 0, NULL, NULL);
    return CLREC_OK;
}

static clrec_status fill_block(clr_device_context *device_context, const clr_guarded_memory *memory,
                               cl_uchar byte, size_t offset_bytes, size_t bytes, clrec_error *error)
{
    if (bytes)
        CLR_TRY_CL(error, clEnqueueFillBuffer, device_context->queue, memory->block, &byte, 1,
                   offset_bytes, bytes, 0, NULL, NULL);
    return CLREC_OK;
}

clrec_status clr_guarded_memory_repoison(clr_device_context *device_context,
                                         clr_guarded_memory *memory, cl_uchar byte,
                                         bool content_too, clrec_error *error)
{
    size_t guard_bytes = memory->guard_bytes;
    memory->guard_pattern = byte * 0x01010101U;
    if (!content_too) {
        CLR_TRY(fill_block(device_context, memory, byte, 0, guard_bytes, error));
        return fill_block(device_context, memory, byte, guard_bytes + memory->bytes, guard_bytes,
                          error);
    }
    CLR_TRY(fill_block(device_context, memory, byte, 0, memory->bytes + 2 * guard_bytes, error));
    if (!is_image(memory))
        return CLREC_OK;
    /* A reset copies an image from its `initial` buffer, for which the block now stands. */
    clr_data content = {.arg = memory->data->arg, .bytes = memory->bytes};
    clr_guarded_memory image = *memory;
    image.data = &content;
    image.initial = memory->block;
    return clr_guarded_memory_reset(device_context, &image, error);
}

clrec_status clr_guarded_memory_expose(clr_device_context *device_context,
                                       const clr_guarded_memory *memory, clrec_error *error)
{
    const size_t region[3] = {memory->width, memory->height, memory->depth};
    if (!is_image(memory) || !memory->data->bytes)
        return CLREC_OK;
    /* PoCL 3.1 crashes in a copy from an image1d_buffer, so the buffer behind it is copied. */
    cl_mem pixels = NULL;
    if (memory->data->arg->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        clGetImageInfo(memory->object, CL_IMAGE_BUFFER, sizeof(cl_mem), &pixels, NULL);
    if (pixels)
        CLR_TRY_CL(error, clEnqueueCopyBuffer, device_context->queue, pixels, memory->block, 0, 0,
                   memory->bytes, 0, NULL, NULL);
    else
        CLR_TRY_CL(error, clEnqueueCopyImageToBuffer, device_context->queue, memory->object,
                   memory->block, ORIGIN, region, 0, 0, NULL, NULL);
    return CLREC_OK;
}

clrec_status clr_guarded_memory_map(clr_device_context *device_context,
                                    const clr_guarded_memory *memory, const unsigned char **content,
                                    clrec_error *error)
{
    CLR_TRY(clr_guarded_memory_expose(device_context, memory, error));
    cl_int code = CL_SUCCESS;
    const unsigned char *block =
        clEnqueueMapBuffer(device_context->queue, memory->block, CL_TRUE, CL_MAP_READ, 0,
                           memory->bytes + 2 * memory->guard_bytes, 0, NULL, NULL, &code);
    if (!block || code != CL_SUCCESS)
        return clr_fail_cl(error, code, "reading '%s'", memory->data->arg->name);
    *content = block + memory->guard_bytes;
    return CLREC_OK;
}

clrec_status clr_guarded_memory_unmap(clr_device_context *device_context,
                                      const clr_guarded_memory *memory,
                                      const unsigned char *content, clrec_error *error)
{
    CLR_TRY_CL(error, clEnqueueUnmapMemObject, device_context->queue, memory->block,
               (void *)(content - memory->guard_bytes), 0, NULL, NULL);
    return CLREC_OK;
}

/* A guard repeats after each word, so all but the first can be compared with their neighbours. */
static bool guard_holds(const clr_guarded_memory *memory, const unsigned char *block, size_t at)
{
    const unsigned char *pattern = (const unsigned char *)&memory->guard_pattern;
    const size_t period = sizeof memory->guard_pattern;
    for (size_t i = at; i < at + period; i++)
        if (block[i] != pattern[i % period])
            return false;
    return memcmp(block + at, block + at + period, memory->guard_bytes - period) == 0;
}

bool clr_guarded_memory_guards_hold(const clr_guarded_memory *memory, const unsigned char *content,
                                    clr_text *why)
{
    const clr_arg *arg = memory->data->arg;
    const unsigned char *block = content - memory->guard_bytes;
    const unsigned char *pattern = (const unsigned char *)&memory->guard_pattern;
    if (!memory->guard_bytes || (guard_holds(memory, block, 0) &&
                                 guard_holds(memory, block, memory->guard_bytes + memory->bytes)))
        return true;
    for (size_t i = 0; i < 2 * memory->guard_bytes; i++) {
        size_t at = i < memory->guard_bytes ? i : i + memory->bytes;
        if (block[at] == pattern[at % sizeof memory->guard_pattern])
            continue;
        long long element = (long long)clr_type_bytes(&arg->type);
        long long offset = (long long)at - (long long)memory->guard_bytes;
        clr_text_printf(why, "a write out of bounds: %s[%lld], which has %lld elements", arg->name,
                        (offset < 0 ? offset - element + 1 : offset) / element,
                        (long long)memory->bytes / element);
        return false;
    }
    return true;
}
