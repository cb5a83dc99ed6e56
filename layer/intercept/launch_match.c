#include "layer/intercept/launch_match.h"

#include <string.h>

/* OpenCL promises 1024 bytes of arguments, which is this many pointers. */
enum { MAX_MEMORY_ARGS = 128 };

#define GET_INFO(function, object, name, place) \
    (clr_driver.function(object, name, sizeof(place), (void *)&(place), NULL) == CL_SUCCESS)

/* The bytes that an argument covers in `root`: a memory object, or an argument of the spec. */
typedef struct span {
    const void *root;
    size_t offset, bytes;
} span;

void *clr_arg_value_handle(const clr_arg_value *value)
{
    void *handle = NULL;
    if (value->value && value->size == sizeof handle)
        memcpy((void *)&handle, value->value, sizeof handle);
    return handle;
}

static bool sizes_match(const clr_launch_step *step, const clr_enqueue_call *call)
{
    if (call->dims != step->step->dims || !call->local != !step->has_local)
        return false;
    for (cl_uint i = 0; i < call->dims; i++)
        if (call->global[i] != step->global[i] ||
            (call->local && call->local[i] != step->local[i]) ||
            (call->offset ? call->offset[i] : 0) != step->offset[i])
            return false;
    return true;
}

static bool sampler_matches(const clr_arg *arg, cl_sampler sampler)
{
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    return sampler &&
           GET_INFO(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS, normalized) &&
           GET_INFO(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE, addressing) &&
           GET_INFO(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE, filter) &&
           normalized == arg->normalized && addressing == arg->addressing && filter == arg->filter;
}

/* The kernel's signature has already fixed the image's type. */
static bool image_matches(const clr_arg *arg, const clr_launch_arg *sized, cl_mem image)
{
    size_t width, height, depth, layers, pixel_bytes;
    cl_image_format format;
    if (!GET_INFO(clGetImageInfo, image, CL_IMAGE_WIDTH, width) ||
        !GET_INFO(clGetImageInfo, image, CL_IMAGE_HEIGHT, height) ||
        !GET_INFO(clGetImageInfo, image, CL_IMAGE_DEPTH, depth) ||
        !GET_INFO(clGetImageInfo, image, CL_IMAGE_ARRAY_SIZE, layers) ||
        !GET_INFO(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE, pixel_bytes) ||
        !GET_INFO(clGetImageInfo, image, CL_IMAGE_FORMAT, format))
        return false;
    size_t pixels = width * (height ? height : 1) * (depth ? depth : 1) * (layers ? layers : 1);
    return width == sized->width && (!height || height == sized->height) &&
           pixels * pixel_bytes == sized->bytes &&
           memcmp(&format, &arg->format, sizeof format) == 0;
}

static bool memory_matches(const clr_arg *arg, const clr_launch_arg *sized, cl_mem memory,
                           span *found)
{
    cl_mem parent = NULL;
    *found = (span){memory, 0, sized->bytes};
    if (!memory || !GET_INFO(clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT, parent))
        return false;
    bool is_image = arg->kind == CLR_ARG_IMAGE;
    if (is_image ? !image_matches(arg, sized, memory)
                 : !GET_INFO(clGetMemObjectInfo, memory, CL_MEM_SIZE, found->bytes))
        return false;
    /* An image can lie on a buffer, and that buffer in another. */
    while (parent) {
        size_t offset = 0;
        if (!GET_INFO(clGetMemObjectInfo, memory, CL_MEM_OFFSET, offset))
            return false;
        found->offset += offset;
        found->root = memory = parent;
        if (!GET_INFO(clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT, parent))
            return false;
    }
    return found->bytes == sized->bytes;
}

static bool overlap(const span *a, const span *b)
{
    return a->root == b->root && a->offset < b->offset + b->bytes &&
           b->offset < a->offset + a->bytes;
}

/* Whether argument `last` overlaps the earlier ones just as it did when it was checked. */
static bool sharing_matches(const span *checked, const span *found, size_t last)
{
    for (size_t i = 0; i < last; i++) {
        bool shared = overlap(&checked[i], &checked[last]);
        if (shared != overlap(&found[i], &found[last]) ||
            (shared &&
             checked[i].offset - checked[last].offset != found[i].offset - found[last].offset))
            return false;
    }
    return true;
}

static bool value_matches(const clr_arg *arg, const clr_launch_arg *sized,
                          const clr_arg_value *value)
{
    switch (arg->kind) {
    case CLR_ARG_SCALAR:
        return value->value && value->size == sized->bytes &&
               memcmp(value->value, sized->value, sized->bytes) == 0;
    case CLR_ARG_LOCAL:
        return !value->value && value->size == sized->bytes;
    case CLR_ARG_SAMPLER:
        return sampler_matches(arg, clr_arg_value_handle(value));
    default:
        return arg->kind == CLR_ARG_NULL && !clr_arg_value_handle(value);
    }
}

bool clr_launch_matches(const clr_launch *checked, const clr_enqueue_call *call,
                        const clr_kernel *kernel)
{
    const clr_step *step = checked->steps->step;
    if (!sizes_match(checked->steps, call) || step->arg_count != kernel->arg_count ||
        kernel->reaches_svm)
        return false;
    span wanted[MAX_MEMORY_ARGS], found[MAX_MEMORY_ARGS];
    size_t count = 0;
    for (size_t i = 0; i < step->arg_count; i++) {
        const clr_arg *arg = &checked->op->args[step->args[i]];
        const clr_launch_arg *sized = &checked->args[step->args[i]];
        const clr_arg_value *value = &kernel->arg_values[i];
        bool is_alias = arg->kind == CLR_ARG_ALIAS;
        if (!value->known)
            return false;
        if (!is_alias && !clr_arg_kind_is_memory(arg->kind)) {
            if (!value_matches(arg, sized, value))
                return false;
            continue;
        }
        if (count == MAX_MEMORY_ARGS ||
            !memory_matches(arg, sized, clr_arg_value_handle(value), &found[count]))
            return false;
        wanted[count] = (span){is_alias ? &checked->op->args[arg->target] : arg,
                               is_alias ? sized->offset_bytes : 0, sized->bytes};
        if (!sharing_matches(wanted, found, count++))
            return false;
    }
    return true;
}
