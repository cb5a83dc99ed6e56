#include "records/op/image.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const clr_enum_name clr_image_types[] = {{"image2d", CL_MEM_OBJECT_IMAGE2D},
                                         {"image1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER},
                                         {"image3d", CL_MEM_OBJECT_IMAGE3D},
                                         {"image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY},
                                         {0}};
const clr_enum_name clr_channel_orders[] = {{"R", CL_R},
                                            {"A", CL_A},
                                            {"RG", CL_RG},
                                            {"RA", CL_RA},
                                            {"RGB", CL_RGB},
                                            {"RGBA", CL_RGBA},
                                            {"BGRA", CL_BGRA},
                                            {"ARGB", CL_ARGB},
                                            {"INTENSITY", CL_INTENSITY},
                                            {"LUMINANCE", CL_LUMINANCE},
                                            {0}};

const clr_enum_name clr_channel_types[] = {{"float", CL_FLOAT},
                                           {"half", CL_HALF_FLOAT},
                                           {"half_float", CL_HALF_FLOAT},
                                           {"unorm_int8", CL_UNORM_INT8},
                                           {"unorm_int16", CL_UNORM_INT16},
                                           {"snorm_int8", CL_SNORM_INT8},
                                           {"snorm_int16", CL_SNORM_INT16},
                                           {"unsigned_int8", CL_UNSIGNED_INT8},
                                           {"unsigned_int16", CL_UNSIGNED_INT16},
                                           {"unsigned_int32", CL_UNSIGNED_INT32},
                                           {"signed_int8", CL_SIGNED_INT8},
                                           {"signed_int16", CL_SIGNED_INT16},
                                           {"signed_int32", CL_SIGNED_INT32},
                                           {"unorm_short_565", CL_UNORM_SHORT_565},
                                           {"unorm_short_555", CL_UNORM_SHORT_555},
                                           {"unorm_int_101010", CL_UNORM_INT_101010},
                                           {0}};

const clr_enum_name clr_addressing_modes[] = {{"none", CL_ADDRESS_NONE},
                                              {"clamp", CL_ADDRESS_CLAMP},
                                              {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                              {"repeat", CL_ADDRESS_REPEAT},
                                              {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT},
                                              {0}};

const clr_enum_name clr_filter_modes[] = {
    {"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}, {0}};

typedef enum encoding { PLAIN, NORMALIZED, PACKED } encoding;

static const struct channel {
    cl_channel_type type;
    encoding encoding;
    const char *scalar;
} channels[] = {
    {CL_FLOAT, PLAIN, "float"},
    {CL_HALF_FLOAT, PLAIN, "half"},
    {CL_UNORM_INT8, NORMALIZED, "uchar"},
    {CL_UNORM_INT16, NORMALIZED, "ushort"},
    {CL_SNORM_INT8, NORMALIZED, "char"},
    {CL_SNORM_INT16, NORMALIZED, "short"},
    {CL_UNSIGNED_INT8, PLAIN, "uchar"},
    {CL_UNSIGNED_INT16, PLAIN, "ushort"},
    {CL_UNSIGNED_INT32, PLAIN, "uint"},
    {CL_SIGNED_INT8, PLAIN, "char"},
    {CL_SIGNED_INT16, PLAIN, "short"},
    {CL_SIGNED_INT32, PLAIN, "int"},
    {CL_UNORM_SHORT_565, PACKED, "ushort"},
    {CL_UNORM_SHORT_555, PACKED, "ushort"},
    {CL_UNORM_INT_101010, PACKED, "uint"},
};

static const struct channel *channel_of(const cl_image_format *format)
{
    for (size_t i = 0; i < CLR_COUNT(channels); i++)
        if (channels[i].type == format->image_channel_data_type)
            return &channels[i];
    return NULL;
}

cl_mem_object_type clr_image_type_named(const char *name)
{
    const clr_enum_name *row = clr_image_types;
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    return row->value;
}

const char *clr_image_axis_key(cl_mem_object_type type, size_t axis)
{
    if (axis == 0)
        return "width";
    if (axis == 1)
        return type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? NULL : "height";
    return type == CL_MEM_OBJECT_IMAGE3D         ? "depth"
           : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? "layers"
                                                 : NULL;
}

cl_int clr_image_region_of(cl_int(CL_API_CALL *get_info)(cl_mem, cl_image_info, size_t, void *,
                                                         size_t *),
                           cl_mem image, cl_mem_object_type type, size_t region[3])
{
    const cl_image_info queries[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT,
                                     type == CL_MEM_OBJECT_IMAGE3D ? CL_IMAGE_DEPTH
                                                                   : CL_IMAGE_ARRAY_SIZE};
    cl_int code = CL_SUCCESS;
    for (size_t axis = 0; axis < 3; axis++) {
        region[axis] = 1;
        if (code == CL_SUCCESS && clr_image_axis_key(type, axis))
            code = get_info(image, queries[axis], sizeof(size_t), &region[axis], NULL);
    }
    return code;
}

const char *clr_image_size_text(cl_mem_object_type type, uint64_t width, uint64_t height,
                                uint64_t depth, char text[CLR_IMAGE_SIZE_TEXT_BYTES])
{
    const uint64_t sizes[] = {width, height, depth};
    size_t used = 0;
    for (size_t axis = 0; axis < 3 && clr_image_axis_key(type, axis); axis++)
        used += (size_t)snprintf(text + used, CLR_IMAGE_SIZE_TEXT_BYTES - used, "%s%" PRIu64,
                                 axis ? " x " : "", sizes[axis]);
    return text;
}

bool clr_image_pixel(const cl_image_format *format, clr_type *pixel)
{
    const struct channel *channel = channel_of(format);
    cl_channel_order order = format->image_channel_order;
    if (!channel || (channel->encoding == PACKED) != (order == CL_RGB))
        return false;
    clr_type_parse(channel->scalar, pixel);
    if (order == CL_RGBA || order == CL_BGRA || order == CL_ARGB)
        pixel->lanes = pixel->stored_lanes = 4;
    else if (order == CL_RG || order == CL_RA)
        pixel->lanes = pixel->stored_lanes = 2;
    return true;
}

bool clr_image_normalized(const cl_image_format *format)
{
    const struct channel *channel = channel_of(format);
    return channel && channel->encoding == NORMALIZED;
}

clrec_status clr_image_format_at(const clr_json_node *arg, cl_image_format *format, clr_type *pixel,
                                 clrec_error *error)
{
    clr_json_node order = clr_json_node_member(arg, "channel_order");
    clr_json_node type = clr_json_node_member(arg, "channel_type");
    *format = (cl_image_format){CL_RGBA, CL_FLOAT};
    CLR_TRY(clr_json_node_enum(&order, clr_channel_orders, &format->image_channel_order, error));
    CLR_TRY(clr_json_node_enum(&type, clr_channel_types, &format->image_channel_data_type, error));
    if (!clr_image_pixel(format, pixel))
        return clr_json_node_fail(&order, error,
                                  "OpenCL pairs RGB with the packed channel types, such as "
                                  "unorm_short_565, and with no others");
    return CLREC_OK;
}
