#include "records/load/image_object.h"

cl_mem clr_image_create(cl_context context, cl_mem_flags flags, const clr_arg *arg,
                        const clr_launch_arg *sized, void *data, cl_int *code)
{
    cl_mem_object_type type = arg->image_type;
    cl_image_desc image = {.image_type = type,
                           .image_width = sized->width,
                           .image_height = arg->height ? sized->height : 0,
                           .image_depth = type == CL_MEM_OBJECT_IMAGE3D ? sized->depth : 0,
                           .image_array_size =
                               type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? sized->depth : 0};
    if (type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return clCreateImage(context, flags, &arg->format, &image, data, code);
    image.buffer = clCreateBuffer(context, flags, sized->bytes, data, code);
    if (!image.buffer)
        return NULL;
    cl_mem made = clCreateImage(context, flags & ~(cl_mem_flags)CL_MEM_COPY_HOST_PTR, &arg->format,
                                &image, NULL, code);
    clReleaseMemObject(image.buffer);
    return made;
}
