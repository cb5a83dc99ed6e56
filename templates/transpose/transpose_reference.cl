/* What transpose must compute: one work-item an element. */
__kernel void transpose_reference(__global float *dst, const __global float *src, int rows,
                                  int cols)
{
    const size_t row = get_global_id(0) / cols, col = get_global_id(0) % cols;
    dst[col * rows + row] = src[row * cols + col];
}
