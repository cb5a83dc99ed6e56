/* The names that a spec has for OpenCL's image formats and sampler modes. */
#ifndef CLR_RECORDS_OP_IMAGE_H
#define CLR_RECORDS_OP_IMAGE_H

#include "records/op/place.h"
#include "records/op/type.h"

#include <CL/cl.h>

extern const clr_word clr_channel_orders[];
extern const clr_word clr_channel_types[];
extern const clr_word clr_addressing_modes[];
extern const clr_word clr_filter_modes[];

/* One pixel as the host stores it. False for a format that OpenCL does not have. */
bool clr_image_pixel(const cl_image_format *format, clr_type *pixel);

/* Whether each channel is an integer of its own that kernels see as a fraction. */
bool clr_image_normalized(const cl_image_format *format);

/* The format that an image argument's keys give. */
CLR_CHECKED clrec_status clr_image_format_at(const clr_place *arg, cl_image_format *format,
                                             clr_type *pixel, clrec_error *error);

#endif
