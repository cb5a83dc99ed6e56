/*
 * Image formats and sampler modes: their names in a spec, their OpenCL constants, and how a pixel
 * is laid out on the host. The spec readers map names to constants, and the capture layer maps them
 * back.
 */
#ifndef CLR_RECORDS_OP_IMAGE_H
#define CLR_RECORDS_OP_IMAGE_H

#include "records/op/json_node.h"
#include "records/op/type.h"

#include <CL/cl.h>

extern const clr_enum_name clr_image_types[];
extern const clr_enum_name clr_channel_orders[];
extern const clr_enum_name clr_channel_types[];
extern const clr_enum_name clr_addressing_modes[];
extern const clr_enum_name clr_filter_modes[];

/* The CL_MEM_OBJECT_ constant of a spec's "type", or 0 if that is no image. */
cl_mem_object_type clr_image_type_named(const char *name);

/*
 * A spec's key for the size along an axis (0 to 2), or NULL if this type of image lacks the axis.
 * Its size there counts as 1, as in the region of a copy.
 */
const char *clr_image_axis_key(cl_mem_object_type type, size_t axis);

/* Asks for an image's size along each axis. `get_info` is the caller's clGetImageInfo. */
cl_int clr_image_region_of(cl_int(CL_API_CALL *get_info)(cl_mem, cl_image_info, size_t, void *,
                                                         size_t *),
                           cl_mem image, cl_mem_object_type type, size_t region[3]);

/* Writes a size as "64 x 32", with the axes that the type has. Returns `text`. */
enum { CLR_IMAGE_SIZE_TEXT_BYTES = 72 };
const char *clr_image_size_text(cl_mem_object_type type, uint64_t width, uint64_t height,
                                uint64_t depth, char text[CLR_IMAGE_SIZE_TEXT_BYTES]);

/* One pixel as the host stores it. False for a format that OpenCL does not have. */
bool clr_image_pixel(const cl_image_format *format, clr_type *pixel);

/*
 * Whether channels are stored as separate integers that kernels read as fractions (unorm, snorm).
 */
bool clr_image_normalized(const cl_image_format *format);

/* Reads an image argument's `channel_order` and `channel_type`. The default is RGBA of float. */
CLR_CHECKED clrec_status clr_image_format_at(const clr_json_node *arg, cl_image_format *format,
                                             clr_type *pixel, clrec_error *error);

#endif
