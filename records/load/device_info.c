#include "records/load/device_info.h"

#include "records/base/json.h"

#include <string.h>

enum { MAX_WORK_GROUP_SIZE_AMD = 0x4031 };

/* A limit that the driver does not report stays 0, which is never checked. */
static clrec_status query(cl_device_id device, cl_device_info what, void *value, size_t size,
                          clrec_error *error)
{
    cl_int code = clGetDeviceInfo(device, what, size, value, NULL);
    if (code == CL_SUCCESS || code == CL_INVALID_VALUE)
        return CLREC_OK;
    return clr_fail_cl(error, code, "clGetDeviceInfo(0x%X)", what);
}

static const char *type_name(cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_GPU)
        return "gpu";
    if (type & CL_DEVICE_TYPE_ACCELERATOR)
        return "accelerator";
    return type & CL_DEVICE_TYPE_CPU ? "cpu" : NULL;
}

clrec_status clr_device_info_of(cl_device_id device, clr_device_info *target, clrec_error *error)
{
    *target = (clr_device_info){0};
    CLR_TRY(clr_identity_of(device, &target->identity, error));

    clr_limits *limits = &target->limits;
    cl_device_type type = 0;
    size_t group = 0, items[16] = {0}, width = 0, height = 0, layers = 0, row = 0, volume[3] = {0};
    const struct {
        cl_device_info what;
        void *value;
        size_t size;
    } queries[] = {
        {CL_DEVICE_TYPE, &type, sizeof type},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, &group, sizeof group},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, items, sizeof items},
        {CL_DEVICE_LOCAL_MEM_SIZE, &limits->local_mem_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, &limits->constant_mem_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, &limits->alloc_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, &width, sizeof width},
        {CL_DEVICE_IMAGE2D_MAX_HEIGHT, &height, sizeof height},
        {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, &layers, sizeof layers},
        {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, &row, sizeof row},
        {CL_DEVICE_IMAGE3D_MAX_WIDTH, &volume[0], sizeof *volume},
        {CL_DEVICE_IMAGE3D_MAX_HEIGHT, &volume[1], sizeof *volume},
        {CL_DEVICE_IMAGE3D_MAX_DEPTH, &volume[2], sizeof *volume},
    };
    for (size_t i = 0; i < CLR_COUNT(queries); i++)
        CLR_TRY(query(device, queries[i].what, queries[i].value, queries[i].size, error));

    size_t fixed_group = 0;
    if (strstr(target->identity.vendor, "Advanced Micro Devices"))
        CLR_TRY(query(device, MAX_WORK_GROUP_SIZE_AMD, &fixed_group, sizeof fixed_group, error));

    target->type = type_name(type);
    target->architecture = clr_target_of_device(device, &target->identity);
    limits->fixed_work_group_size = fixed_group;
    limits->work_group_size = group;
    for (size_t i = 0; i < 3; i++) {
        limits->work_item_sizes[i] = items[i];
        limits->image3d_sizes[i] = volume[i];
    }
    limits->image_layers = layers;
    limits->image_buffer_pixels = row;
    limits->image_width = width;
    limits->image_height = height;
    return CLREC_OK;
}

clrec_status clr_device_info_from_hw(const json_t *hw, clr_device_info *target, clrec_error *error)
{
    target->limits = clr_limits_from_hw(hw);
    target->architecture = clr_target_of_hw(hw);
    target->type = clr_json_string(json_object_get(hw, "device"), "type", NULL);
    return clr_identity_from_json(json_object_get(hw, "identity"), &target->identity, error);
}
