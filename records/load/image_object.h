/* Makes the OpenCL image for an image argument, of any type, for plans and for the tuner. */
#ifndef CLR_RECORDS_LOAD_IMAGE_OBJECT_H
#define CLR_RECORDS_LOAD_IMAGE_OBJECT_H

#include "records/op/launch.h"

/*
 * As clCreateImage. `data` has the pixels without padding, or is NULL. An image1d_buffer gets a
 * buffer of its own, which lives as long as it does.
 */
cl_mem clr_image_create(cl_context context, cl_mem_flags flags, const clr_arg *arg,
                        const clr_launch_arg *sized, void *data, cl_int *code);

#endif
