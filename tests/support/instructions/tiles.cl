/* Two sub-groups each make a tile of a b from each of b's layouts. Nothing is square but a tile. */
#include "matrix.clh"

#define DEPTH 48
#define ITEMS (2 * MATRIX_LANES)

static void stage(__local ushort *to, const __global half *from, int rows, int cols)
{
    for (int i = get_local_id(0); i < rows * cols; i += ITEMS)
        to[i / cols * (cols + 8) + i % cols] = ((const __global ushort *)from)[i];
}

static void store(__global float *tile, const matrix_sums *sums)
{
    /* Only the first column of a run is asked for, so the run's promise is tested too. */
#pragma unroll
    for (int i = 0; i < MATRIX_SUMS; i++) {
        const int run = i / MATRIX_RUN * MATRIX_RUN;
        tile[matrix_row(run) * MATRIX_N + matrix_col(run) + i - run] = sums->at[i];
    }
}

MATRIX_KERNEL(ITEMS)
void tiles(__global float *c, const __global half *a, const __global half *b,
           const __global half *d)
{
    __local ushort left[32 * (DEPTH + 8)] __attribute__((aligned(16)));
    __local ushort columns[16 * (DEPTH + 8)] __attribute__((aligned(16)));
    __local ushort rows[DEPTH * 24] __attribute__((aligned(16)));
    stage(left, a, 32, DEPTH);
    stage(columns, b, 16, DEPTH);
    stage(rows, d, DEPTH, 16);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int top = get_local_id(0) / MATRIX_LANES * MATRIX_M;
    matrix_sums first, second;
    matrix_clear(&first);
    matrix_clear(&second);
    for (int k = 0; k < DEPTH; k += MATRIX_K) {
        const matrix_a part = matrix_load_a(left + top * (DEPTH + 8) + k, DEPTH + 8);
        matrix_mad(&first, part, matrix_load_b(columns + k, DEPTH + 8));
        matrix_mad(&second, part, matrix_load_b_transposed(rows + k * 24, 24));
    }
    store(c + top * MATRIX_N, &first);
    store(c + (32 + top) * MATRIX_N, &second);
}
