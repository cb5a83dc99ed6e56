/* c += a b' for 16 x 16 matrices. proof.c puts matrix.clh before this. */
MATRIX_KERNEL(MATRIX_LANES)
void multiply_tile(__global float *c, __global const ushort *a, __global const ushort *b)
{
    __local ushort left[16 * 16] __attribute__((aligned(32)));
    __local ushort right[16 * 16] __attribute__((aligned(32)));
    for (int i = get_local_id(0); i < 16 * 16; i += MATRIX_LANES) {
        left[i] = a[i];
        right[i] = b[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    matrix_sums sums;
#pragma unroll
    for (int i = 0; i < MATRIX_SUMS; i++)
        sums.at[i] = c[matrix_row(i) * 16 + matrix_col(i)];
    for (int k = 0; k < 16; k += MATRIX_K)
        matrix_mad(&sums, matrix_load_a(left + k, 16), matrix_load_b(right + k, 16));
#pragma unroll
    for (int i = 0; i < MATRIX_SUMS; i++)
        c[matrix_row(i) * 16 + matrix_col(i)] = sums.at[i];
}
