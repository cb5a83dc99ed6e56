/* What gemm must compute: one work-item an output. */
__kernel void gemm_reference(__global float *c, const __global float *a, const __global float *b,
                             int m, int n, int k)
{
    const size_t col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (size_t i = 0; i < (size_t)k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}
