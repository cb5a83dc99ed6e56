kernel void square(global int *squares, global const int *src)
{
    squares[get_global_id(0)] = src[get_global_id(0)] * src[get_global_id(0)];
}

kernel void differ(global int *dst, global const int *src, global const int *squares)
{
    size_t i = get_global_id(0);
    dst[i] = FUSED ? src[i + 1] * src[i + 1] - src[i] * src[i] : squares[i + 1] - squares[i];
}
