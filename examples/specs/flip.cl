kernel void flip(write_only image2d_t dst, read_only image2d_t src, sampler_t plain)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(dst, at, read_imagef(src, plain, (int2)(get_image_width(src) - 1 - at.x, at.y)));
}
