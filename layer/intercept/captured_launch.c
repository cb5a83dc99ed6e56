#include "layer/intercept/captured_launch.h"

#include "layer/intercept/build_state.h"
#include "layer/intercept/driver.h"
#include "layer/intercept/metadata.h"
#include "records/op/image.h"

#include <stdlib.h>
#include <string.h>

#define GET_INFO(function, object, name, place) \
    (function(object, name, sizeof(place), &(place), NULL) == CL_SUCCESS)

static clrec_status describe_image(clr_captured_arg *arg, cl_mem_object_type type,
                                   clrec_error *error)
{
    size_t pixel_bytes = 0;
    if (clr_image_region_of(clr_driver.clGetImageInfo, arg->memory, type, arg->region) !=
            CL_SUCCESS ||
        !GET_INFO(clr_driver.clGetImageInfo, arg->memory, CL_IMAGE_FORMAT, arg->format) ||
        !GET_INFO(clr_driver.clGetImageInfo, arg->memory, CL_IMAGE_ELEMENT_SIZE, pixel_bytes))
        return clr_fail(error, CLREC_OPENCL, "is an image that the driver does not describe");
    arg->kind = CLR_ARG_IMAGE;
    arg->image_type = type;
    arg->bytes = arg->region[0] * arg->region[1] * arg->region[2] * pixel_bytes;
    return CLREC_OK;
}

static clrec_status describe_memory(clr_captured_arg *arg, const clr_arg_value *arg_value,
                                    clrec_error *error)
{
    if (arg_value->value && arg_value->size == sizeof arg->memory)
        memcpy(&arg->memory, arg_value->value, sizeof arg->memory);
    arg->kind = arg->memory ? CLR_ARG_BUFFER : CLR_ARG_NULL;
    if (!arg->memory)
        return CLREC_OK;
    cl_mem_object_type type = 0;
    if (!GET_INFO(clr_driver.clGetMemObjectInfo, arg->memory, CL_MEM_TYPE, type))
        return clr_fail(error, CLREC_OPENCL, "is no memory object");
    if (clr_enum_name_of(clr_image_types, type))
        return describe_image(arg, type, error);
    if (type != CL_MEM_OBJECT_BUFFER)
        return clr_fail(error, CLREC_BAD_INPUT, "is of type %s, which a spec cannot describe",
                        type == CL_MEM_OBJECT_PIPE ? "pipe" : arg->type_name);
    if (!GET_INFO(clr_driver.clGetMemObjectInfo, arg->memory, CL_MEM_SIZE, arg->bytes) ||
        !GET_INFO(clr_driver.clGetMemObjectInfo, arg->memory, CL_MEM_ASSOCIATED_MEMOBJECT,
                  arg->root) ||
        !GET_INFO(clr_driver.clGetMemObjectInfo, arg->memory, CL_MEM_OFFSET,
                  arg->root_offset_bytes))
        return clr_fail(error, CLREC_OPENCL, "is a buffer that the driver does not describe");
    if (!arg->root)
        arg->root = arg->memory;
    return CLREC_OK;
}

static clrec_status describe_sampler(clr_captured_arg *arg, const clr_arg_value *arg_value,
                                     clrec_error *error)
{
    cl_sampler sampler = NULL;
    if (arg_value->value && arg_value->size == sizeof sampler)
        memcpy(&sampler, arg_value->value, sizeof sampler);
    arg->kind = CLR_ARG_SAMPLER;
    if (!GET_INFO(clr_driver.clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS,
                  arg->normalized) ||
        !GET_INFO(clr_driver.clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE,
                  arg->addressing) ||
        !GET_INFO(clr_driver.clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE, arg->filter))
        return clr_fail(error, CLREC_OPENCL, "is a sampler that the driver does not describe");
    return CLREC_OK;
}

/* An error's message is written to follow "the argument 'x'". */
static clrec_status describe_arg(clr_captured_arg *arg, const json_t *metadata,
                                 const clr_arg_value *arg_value, clrec_error *error)
{
    int64_t address = clr_json_int(metadata, "address", 0);
    int64_t access = clr_json_int(metadata, "access", CL_KERNEL_ARG_ACCESS_NONE);
    arg->name = clr_json_string(metadata, "name", "");
    arg->type_name = clr_json_string(metadata, "type", "");
    arg->constant = address == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    arg->read_only = arg->constant || access == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
                     clr_json_int(metadata, "qualifiers", 0) & CL_KERNEL_ARG_TYPE_CONST;
    if (!arg_value->known)
        return clr_fail(error, CLREC_BAD_INPUT, "is unset, or a pointer to shared virtual memory");
    if (strcmp(arg->type_name, "queue_t") == 0)
        return clr_fail(error, CLREC_BAD_INPUT, "is a device queue");
    if (strcmp(arg->type_name, "sampler_t") == 0)
        return describe_sampler(arg, arg_value, error);
    if (address == CL_KERNEL_ARG_ADDRESS_GLOBAL || arg->constant ||
        access != CL_KERNEL_ARG_ACCESS_NONE)
        return describe_memory(arg, arg_value, error);
    arg->kind = address == CL_KERNEL_ARG_ADDRESS_LOCAL ? CLR_ARG_LOCAL : CLR_ARG_SCALAR;
    arg->bytes = arg_value->size;
    arg->value = arg_value->value;
    if (arg->kind == CLR_ARG_SCALAR && !arg->value)
        return clr_fail(error, CLREC_BAD_INPUT, "has no value");
    return CLREC_OK;
}

static bool overlaps(const clr_captured_arg *arg, const clr_captured_arg *span)
{
    return arg->kind == CLR_ARG_BUFFER && arg->root == span->root &&
           arg->root_offset_bytes < span->root_offset_bytes + span->bytes &&
           span->root_offset_bytes < arg->root_offset_bytes + arg->bytes;
}

/*
 * The range of the root buffer that `first` covers together with all that overlap it, even
 * indirectly.
 */
static clr_captured_arg span_of(const clr_captured_launch *launch, const clr_captured_arg *first)
{
    clr_captured_arg span = *first;
    for (size_t bytes_before = 0; bytes_before != span.bytes;) {
        bytes_before = span.bytes;
        for (size_t i = 0; i < launch->kernel->arg_count; i++) {
            const clr_captured_arg *arg = &launch->args[i];
            if (!overlaps(arg, &span))
                continue;
            size_t end = span.root_offset_bytes + span.bytes;
            if (arg->root_offset_bytes + arg->bytes > end)
                end = arg->root_offset_bytes + arg->bytes;
            if (arg->root_offset_bytes < span.root_offset_bytes)
                span.root_offset_bytes = arg->root_offset_bytes;
            span.bytes = end - span.root_offset_bytes;
        }
    }
    span.name = NULL;
    span.constant = false;
    span.memory = span.root;
    span.offset_bytes = span.root_offset_bytes;
    return span;
}

/* Turns the buffers that overlap `first` into aliases of the one that covers them all. */
static void join_overlaps(clr_captured_launch *launch, size_t first)
{
    size_t arg_count = launch->kernel->arg_count;
    clr_captured_arg span = span_of(launch, &launch->args[first]);
    size_t parent = 0;
    while (parent < arg_count &&
           !(overlaps(&launch->args[parent], &span) && launch->args[parent].bytes == span.bytes))
        parent++;
    if (parent == arg_count) {
        parent = launch->count++;
        launch->args[parent] = span;
    }
    for (size_t i = 0; i < arg_count; i++) {
        clr_captured_arg *arg = &launch->args[i];
        if (i == parent || !overlaps(arg, &span))
            continue;
        arg->kind = CLR_ARG_ALIAS;
        arg->target = parent;
        arg->offset_bytes = arg->root_offset_bytes - span.root_offset_bytes;
        launch->args[parent].read_only &= arg->read_only;
    }
}

static void join_same_images(clr_captured_launch *launch, size_t first)
{
    for (size_t i = first + 1; i < launch->kernel->arg_count; i++) {
        if (launch->args[i].memory != launch->args[first].memory)
            continue;
        launch->args[i].kind = CLR_ARG_ALIAS;
        launch->args[i].target = first;
        launch->args[first].read_only &= launch->args[i].read_only;
    }
}

static clrec_status find_arg_metadata(const clr_captured_launch *launch, const json_t **args,
                                      clrec_error *error)
{
    const clr_kernel *kernel = launch->kernel;
    const clr_build *build = kernel->program ? &kernel->program->build : NULL;
    if (!build)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "its program was made from a binary or from IL whose source this process "
                        "never had; turn off the application's own kernel cache");
    if (!build->resolved.source)
        return clr_fail(error, CLREC_BAD_INPUT, "%s",
                        build->unresolved_reason ? build->unresolved_reason
                                                 : "its build was not seen");
    if (kernel->program->options_differ && !clr_build_is_for(build, launch->device))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "its program was built again for another device, with other options");
    *args = json_object_get(clr_metadata_kernel(build, kernel->name), "args");
    if (!json_is_array(*args) || json_array_size(*args) != kernel->arg_count)
        return clr_fail(error, CLREC_OPENCL, "the driver does not say what its arguments are");
    return CLREC_OK;
}

/* OpenCL 2.0 allows a smaller last work-group, and 2.1 an empty range. */
static clrec_status check_sizes(const clr_enqueue_call *call, clrec_error *error)
{
    for (cl_uint i = 0; i < call->dims; i++) {
        if (!call->global[i])
            return clr_fail(error, CLREC_BAD_INPUT, "it has no work-items");
        if (call->local && call->local[i] && call->global[i] % call->local[i])
            return clr_fail(error, CLREC_BAD_INPUT,
                            "its local size does not divide its global size, as a spec's must");
    }
    return CLREC_OK;
}

clrec_status clr_captured_launch_describe(clr_captured_launch *launch, clrec_error *error)
{
    const clr_kernel *kernel = launch->kernel;
    const json_t *metadata = NULL;
    CLR_TRY(find_arg_metadata(launch, &metadata, error));
    CLR_TRY(check_sizes(launch->call, error));
    if (kernel->reaches_svm)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "it reaches shared virtual memory through clSetKernelExecInfo");
    launch->args = calloc(2 * (size_t)kernel->arg_count + 1, sizeof *launch->args);
    if (!launch->args)
        return clr_fail_memory(error);
    launch->count = kernel->arg_count;
    for (size_t i = 0; i < kernel->arg_count; i++) {
        clrec_error cause;
        if (describe_arg(&launch->args[i], json_array_get(metadata, i), &kernel->arg_values[i],
                         &cause))
            return clr_fail(error, cause.status, "the argument '%s' %s", launch->args[i].name,
                            cause.message);
    }
    for (size_t i = 0; i < kernel->arg_count; i++) {
        if (launch->args[i].kind == CLR_ARG_BUFFER)
            join_overlaps(launch, i);
        else if (launch->args[i].kind == CLR_ARG_IMAGE)
            join_same_images(launch, i);
    }
    return CLREC_OK;
}

void clr_captured_launch_clear(clr_captured_launch *launch)
{
    for (size_t i = 0; i < launch->count; i++) {
        free(launch->args[i].before);
        free(launch->args[i].after);
    }
    free(launch->args);
    launch->args = NULL;
    launch->count = 0;
}
