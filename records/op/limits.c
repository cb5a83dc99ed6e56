/* Whether a device can run a launch, as far as its stated limits tell without a build. */
#include "records/op/image.h"
#include "records/op/launch.h"

#include <string.h>

static uint64_t stated(const json_t *value)
{
    json_int_t number = json_integer_value(value);
    return number > 0 ? (uint64_t)number : 0;
}

clr_limits clr_limits_from_hw(const json_t *hw)
{
    clr_limits limits = {
        .work_group_size = stated(json_object_get(hw, "max_work_group_size")),
        .local_mem_bytes = stated(json_object_get(hw, "local_mem_bytes")),
        .constant_mem_bytes = stated(json_object_get(hw, "max_constant_buffer_bytes")),
        .alloc_bytes = stated(json_object_get(hw, "max_alloc_bytes")),
        .image_width = stated(json_object_get(hw, "image2d_max_width")),
        .image_height = stated(json_object_get(hw, "image2d_max_height")),
        .image_layers = stated(json_object_get(hw, "image_max_array_size")),
        .image_buffer_pixels = stated(json_object_get(hw, "image_max_buffer_pixels")),
        .image3d_sizes = {stated(json_object_get(hw, "image3d_max_width")),
                          stated(json_object_get(hw, "image3d_max_height")),
                          stated(json_object_get(hw, "image3d_max_depth"))},
    };
    limits.fixed_work_group_size = stated(json_object_get(hw, "hardware_max_work_group_size"));
    const json_t *overridden = json_object_get(hw, "overridden");
    for (size_t i = 0; i < json_array_size(overridden); i++) {
        const char *key = json_string_value(json_array_get(overridden, i));
        if (key && strcmp(key, "max_work_group_size") == 0)
            limits.fixed_work_group_size = 0;
    }
    for (size_t d = 0; d < 3; d++)
        limits.work_item_sizes[d] =
            stated(json_array_get(json_object_get(hw, "max_work_item_sizes"), d));
    return limits;
}

uint64_t clr_limits_group_size(const clr_limits *limits, const clr_pipeline *pipeline)
{
    bool raised = limits->work_group_size &&
                  limits->fixed_work_group_size > limits->work_group_size &&
                  strstr(pipeline->source, "reqd_work_group_size");
    return raised ? limits->fixed_work_group_size : limits->work_group_size;
}

#define BROKEN(limit, why, ...) ((why) ? clr_text_printf(why, __VA_ARGS__) : (void)0, limit)

static bool over(uint64_t amount, uint64_t limit)
{
    return limit && amount > limit;
}

uint64_t clr_limits_image_size(const clr_limits *limits, cl_mem_object_type type, size_t axis)
{
    const uint64_t flat[] = {limits->image_width, limits->image_height, limits->image_layers};
    if (!clr_image_axis_key(type, axis))
        return 0;
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return limits->image_buffer_pixels;
    return type == CL_MEM_OBJECT_IMAGE3D ? limits->image3d_sizes[axis] : flat[axis];
}

bool clr_limits_allow_image(const clr_limits *limits, const clr_arg *arg,
                            const clr_launch_arg *size, clr_text *why)
{
    uint64_t max[3];
    for (size_t axis = 0; axis < 3; axis++)
        max[axis] = clr_limits_image_size(limits, arg->image_type, axis);
    if (!over(size->width, max[0]) && !over(size->height, max[1]) && !over(size->depth, max[2]))
        return true;
    char has[CLR_IMAGE_SIZE_TEXT_BYTES], allowed[CLR_IMAGE_SIZE_TEXT_BYTES];
    if (why)
        clr_text_printf(
            why, "the image '%s' is %s, and the device allows %s", arg->name,
            clr_image_size_text(arg->image_type, size->width, size->height, size->depth, has),
            clr_image_size_text(arg->image_type, max[0], max[1], max[2], allowed));
    return false;
}

static clr_limit check_geometry(const clr_launch_step *step, clr_text *why)
{
    const char *kernel = step->step->kernel;
    for (unsigned d = 0; d < step->step->dims; d++) {
        if (!step->global[d] || !step->local[d])
            return BROKEN(CLR_LIMIT_GEOMETRY, why, "%s[%u] of %s is under 1",
                          step->global[d] ? "local" : "global", d, kernel);
        if (step->global[d] % step->local[d])
            return BROKEN(CLR_LIMIT_GEOMETRY, why,
                          "local[%u] of %s is %zu, which does not divide the global size %zu", d,
                          kernel, step->local[d], step->global[d]);
    }
    return CLR_LIMIT_NONE;
}

static clr_limit check_step(const clr_launch *launch, const clr_launch_step *step,
                            const clr_limits *limits, clr_text *why)
{
    const char *kernel = step->step->kernel;
    double items = (double)step->local[0] * (double)step->local[1] * (double)step->local[2];
    uint64_t max_items = limits->work_group_size;
    if (items > (double)max_items)
        max_items = clr_limits_group_size(limits, launch->pipeline);
    if (max_items && items > (double)max_items)
        return BROKEN(CLR_LIMIT_WORK_GROUP, why,
                      "a work-group of %s has %.0f work-items, and the device allows %llu", kernel,
                      items, (unsigned long long)max_items);
    for (unsigned d = 0; d < step->step->dims; d++)
        if (over(step->local[d], limits->work_item_sizes[d]))
            return BROKEN(CLR_LIMIT_WORK_ITEMS, why,
                          "local[%u] of %s is %zu, and the device allows %llu", d, kernel,
                          step->local[d], (unsigned long long)limits->work_item_sizes[d]);
    double local_bytes = 0;
    for (size_t a = 0; a < step->step->arg_count; a++)
        if (launch->op->args[step->step->args[a]].kind == CLR_ARG_LOCAL)
            local_bytes += (double)launch->args[step->step->args[a]].bytes;
    if (limits->local_mem_bytes && local_bytes > (double)limits->local_mem_bytes)
        return BROKEN(CLR_LIMIT_LOCAL_MEM, why,
                      "%s needs %.0f bytes of local memory, and the device has %llu", kernel,
                      local_bytes, (unsigned long long)limits->local_mem_bytes);
    return CLR_LIMIT_NONE;
}

static clr_limit check_arg(const clr_arg *arg, const clr_launch_arg *size, const clr_limits *limits,
                           clr_text *why)
{
    if (arg->constant && over(size->bytes, limits->constant_mem_bytes))
        return BROKEN(CLR_LIMIT_CONSTANT_MEM, why,
                      "%s has %zu bytes, and the device allows %llu in constant memory", arg->name,
                      size->bytes, (unsigned long long)limits->constant_mem_bytes);
    if (!clr_arg_kind_is_memory(arg->kind))
        return CLR_LIMIT_NONE;
    uint64_t max_count = limits->alloc_bytes ? limits->alloc_bytes : CLR_MAX_BUFFER_BYTES;
    if (over(size->bytes, max_count))
        return BROKEN(CLR_LIMIT_ALLOC, why, "%s has %zu bytes, and one buffer may have %llu",
                      arg->name, size->bytes, (unsigned long long)max_count);
    if (arg->kind == CLR_ARG_IMAGE && !clr_limits_allow_image(limits, arg, size, why))
        return CLR_LIMIT_IMAGE;
    return CLR_LIMIT_NONE;
}

clr_limit clr_launch_check(const clr_launch *launch, const clr_limits *limits, clr_text *why)
{
    if (!launch->step_count)
        return BROKEN(CLR_LIMIT_GEOMETRY, why, "every step is turned off");
    clr_limit broken = CLR_LIMIT_NONE;
    for (size_t s = 0; !broken && s < launch->step_count; s++)
        broken = check_geometry(&launch->steps[s], why);
    for (size_t s = 0; !broken && s < launch->step_count; s++)
        broken = check_step(launch, &launch->steps[s], limits, why);
    for (size_t a = 0; !broken && a < launch->op->arg_count; a++)
        broken = check_arg(&launch->op->args[a], &launch->args[a], limits, why);
    return broken;
}
