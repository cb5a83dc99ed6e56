/* The plain product: one work-item an output. */
__kernel void gemm_f16_reference(__global half *c, const __global half *a, const __global half *b,
                                 const __global half *bias, int m, int n, int k)
{
    const size_t col = get_global_id(0), row = get_global_id(1);
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (size_t i = 0; i < (size_t)k; i++)
        sum += vload_half(row * k + i, a) * vload_half(col * k + i, b);
    if (BIAS)
        sum += vload_half(col, bias);
    if (RELU)
        sum = fmax(sum, 0.0f);
    if (GELU)
        sum *= erfc(-sum / sqrt(2.0f)) / 2;
    vstore_half(sum, row * n + col, c);
}
