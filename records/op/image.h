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

extern const clr_enum_name clr_channel_orders[];
extern const clr_enum_name clr_channel_types[];
extern const clr_enum_name clr_addressing_modes[];
extern const clr_enum_name clr_filter_modes[];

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
