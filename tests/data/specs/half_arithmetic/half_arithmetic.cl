#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void axpy(global half *dst, global const half *x, global const half *y, half a)
{
    for (int k = 0; k < PER_ITEM; k++) {
        size_t i = get_global_id(0) + k * get_global_size(0);
        ((global half2 *)dst)[i] = a * ((global const half2 *)x)[i] + ((global const half2 *)y)[i];
    }
}
