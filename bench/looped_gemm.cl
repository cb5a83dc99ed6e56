/*
 * A kernel for building.py: c = a b in three nested loops. Every knob changes its code.
 *
 *   WX, WY       work-items of a group
 *   ROWS, COLS   outputs of an item
 *   SKEW         how much further along k each row of groups begins than the one before
 */
float product(__global const float *a, __global const float *b, int n, int k, int row, int col)
{
    float sum = 0;
    int step = (int)get_group_id(1) * SKEW % k;
    for (int i = 0; i < k; i++, step = step + 1 < k ? step + 1 : 0)
        sum += a[row * k + step] * b[step * n + col];
    return sum;
}

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
gemm(__global float *c, __global const float *a, __global const float *b, int m, int n, int k)
{
    const int top = (int)get_global_id(1) * ROWS, left = (int)get_global_id(0) * COLS;
    for (int row = top; row < min(top + ROWS, m); row++)
        for (int col = left; col < min(left + COLS, n); col++)
            c[row * n + col] = product(a, b, n, k, row, col);
}
