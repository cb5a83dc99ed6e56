kernel void axpy_in_floats(global half *dst, global const half *x, global const half *y, float a)
{
    size_t i = get_global_id(0);
    vstore_half(a * vload_half(i, x) + vload_half(i, y), i, dst);
}
