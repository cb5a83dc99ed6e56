/*
 * c = a b in FP32, row-major: c is m x n, a is m x k and b is k x n.
 *
 *   WX, WY    work-items of a group along n and m
 *   TM, TN    rows and columns of an item's register tile; a block is WY*TM x WX*TN
 *   LANES_N   items of a warp along n, which shapes the warp's tile
 *   BK        steps of k in a slab of local memory; without staging, the unrolling of k
 *   VEC       floats in a vector along n
 *   STAGES    buffers in local memory: 0 reads global memory directly, 2 is double buffering
 *   PAD       floats of padding in each row of A's buffer
 *   ASYNC     fill the buffers with NVIDIA's cp.async
 *   ZIGZAG    the order of a register tile's products
 *   SWIZZLE   block rows in a band of groups that run together
 *
 * Splitting k only changes the launch: its third dimension counts the shares.
 */
#include "tile.clh"

#if STAGES > 0
typedef struct {
    const __global float *data;
    int k;
} a_matrix;
typedef const __global float *a_row;
#define B_MATRIX const __global float *

INLINE a_row find_row(a_matrix a, int row)
{
    return a.data + (long)row * a.k;
}

INLINE const __global float *a_pointer(a_matrix a, a_row row, int depth)
{
    return row + depth;
}

INLINE bool a_present(a_matrix a, a_row row, int depth)
{
    return true;
}

#include "staged.clh"
#else
/* Adds one step of k, straight from global memory. */
INLINE void add_step(realv sum[TM][VECTORS], const __global float *rows[TM],
                     const __global float *b, int n, int col, int depth)
{
    float from_a[TM];
    realv from_b[VECTORS];
    UNROLL for (int i = 0; i < TM; i++)
        from_a[i] = rows[i][depth];
    UNROLL for (int j = 0; j < VECTORS; j++)
        from_b[j] = load_columns(b + (long)depth * n, col + COL(j), n);
    accumulate(sum, from_a, from_b);
}

/* For CPUs, and for GPUs whose local memory is no faster than their cache. */
INLINE void multiply_direct(__global float *c, const __global float *a, const __global float *b,
                            int m, int n, int k)
{
    const int2 origin = block_origin() + item_origin(), range = depth_range(k, BK);
    const __global float *rows[TM];
    UNROLL for (int i = 0; i < TM; i++)
        rows[i] = a + (long)min(origin.y + ROW(i), m - 1) * k;
    realv sum[TM][VECTORS];
    clear_tile(sum);
    int depth = range.x;
    for (; depth + BK <= range.y; depth += BK)
        UNROLL for (int step = 0; step < BK; step++)
            add_step(sum, rows, b, n, origin.x, depth + step);
    for (; depth < range.y; depth++)
        add_step(sum, rows, b, n, origin.x, depth);
    store_tile(c, m, n, origin, sum);
}
#endif

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
gemm(__global float *restrict c, const __global float *restrict a, const __global float *restrict b,
     int m, int n, int k)
{
#if STAGES > 0
    DECLARE_STAGES(stages);
    const a_matrix matrix = {a, k};
    multiply_staged(c, matrix, b, m, n, k, stages);
#else
    multiply_direct(c, a, b, m, n, k);
#endif
}
