/* What gemv must compute: one work-item a row, with Kahan's summation, since rows can be long. */
__kernel void gemv_reference(__global float *y, const __global float *a, const __global float *x,
                             int m, int n)
{
    const size_t row = get_global_id(0);
    float sum = 0, lost = 0;
    for (int i = 0; i < n; i++) {
        const float term = a[row * n + i] * x[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    y[row] = sum;
}
