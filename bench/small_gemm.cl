/*
 * A small kernel for building.py: c = a b where k is 8, with no loop left. Every knob changes its
 * code.
 *
 *   WX, WY   work-items of a group
 *   SKEW     the column of the first item
 */
#define DEPTH 8

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
gemm(__global float *c, const __global float *a, const __global float *b, int m, int n, int k)
{
    const int row = (int)get_global_id(1);
    const int col = ((int)get_global_id(0) + SKEW) % (int)get_global_size(0);
    if (row >= m || col >= n)
        return;
    float sum = 0;
#pragma unroll
    for (int i = 0; i < DEPTH; i++)
        sum += a[row * DEPTH + i] * b[i * n + col];
    c[row * n + col] = sum;
}
