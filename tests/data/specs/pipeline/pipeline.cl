kernel void square(global float *squares, global const float *src)
{
    squares[get_global_id(0)] = src[get_global_id(0)] * src[get_global_id(0)];
}

kernel void add_pairs(global float *dst, global const float *src, global const float *squares)
{
    size_t i = get_global_id(0);
    dst[i] = FUSED ? src[i] * src[i] + src[i + 1] * src[i + 1] : squares[i] + squares[i + 1];
}

kernel void plain(global float *dst, global const float *src)
{
    size_t i = get_global_id(0);
    dst[i] = dot(vload2(0, src + i), vload2(0, src + i));
}
