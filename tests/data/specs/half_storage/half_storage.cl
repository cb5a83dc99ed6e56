kernel void scale(global half *dst, global const half *src)
{
    size_t i = get_global_id(0);
    vstore_half(GAIN * vload_half(i, src), i, dst);
}
