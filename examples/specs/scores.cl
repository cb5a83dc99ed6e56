/*
 * scores = queries keys^T, on the matrix cores if the device has any. Both inputs have rows of 64
 * halves, and a work-group makes one tile.
 */
#include <clprobe/matrix.clh>

#define DEPTH 64
#define PITCH (DEPTH + 8)

MATRIX_KERNEL(MATRIX_LANES)
void scores(__global float *out, const __global half *queries, const __global half *keys, int n)
{
    __local ushort a[MATRIX_M * PITCH] __attribute__((aligned(16)));
    __local ushort b[MATRIX_N * PITCH] __attribute__((aligned(16)));
    const int top = get_group_id(0) * MATRIX_M, left = get_group_id(1) * MATRIX_N;
    for (int i = get_local_id(0); i < MATRIX_M * DEPTH; i += MATRIX_LANES) {
        a[i / DEPTH * PITCH + i % DEPTH] = ((const __global ushort *)queries)[top * DEPTH + i];
        b[i / DEPTH * PITCH + i % DEPTH] = ((const __global ushort *)keys)[left * DEPTH + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    matrix_sums sums;
    matrix_clear(&sums);
    for (int k = 0; k < DEPTH; k += MATRIX_K)
        matrix_mad(&sums, matrix_load_a(a + k, PITCH), matrix_load_b(b + k, PITCH));
#pragma unroll
    for (int i = 0; i < MATRIX_SUMS; i++)
        out[(top + matrix_row(i)) * n + left + matrix_col(i)] = sums.at[i];
}
