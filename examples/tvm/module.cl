// Function: add_one_kernel
// A small stand-in for the source of a TVM module, which starts each kernel with the line above.
__kernel void add_one_kernel(__global float *restrict dst, __global float *restrict src)
{
    dst[get_global_id(0)] = src[get_global_id(0)] + 1.0f;
}

// Function: negate_kernel
__kernel void negate_kernel(__global float *restrict dst, __global float *restrict src)
{
    dst[get_global_id(0)] = -src[get_global_id(0)];
}
