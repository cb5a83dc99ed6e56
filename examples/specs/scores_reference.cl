__kernel void reference(__global float *out, const __global half *queries,
                        const __global half *keys, int n)
{
    const int row = get_global_id(0), col = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < 64; k++)
        sum += vload_half(row * 64 + k, queries) * vload_half(col * 64 + k, keys);
    out[row * n + col] = sum;
}
