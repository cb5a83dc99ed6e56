/* A three-tap blur along rows, and the same as bytes. With ROWS 2 an item does two rows. */
kernel void blur(write_only image2d_t dst, write_only image2d_t small, read_only image2d_t src,
                 sampler_t edge)
{
    for (int row = 0; row < ROWS; row++) {
        int2 at = (int2)(get_global_id(0), get_global_id(1) * ROWS + row);
        float4 sum = read_imagef(src, edge, at - (int2)(1, 0)) + read_imagef(src, edge, at) +
                     read_imagef(src, edge, at + (int2)(REACH, 0));
        write_imagef(dst, at, sum / 3);
        write_imagef(small, at, sum / 3);
    }
}

kernel void copy(write_only image2d_t dst, read_only image2d_t src, sampler_t edge)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(dst, at, read_imagef(src, edge, at));
}
