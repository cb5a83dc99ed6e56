/*
 * c = a b in FP32, row-major: c is m x n, a is m x k and b is k x n.
 *
 *   WX, WY    work-items of a group along n and m
 *   TM, TN    rows and columns of an item's register tile; a block is WY*TM x WX*TN
 *   LANES_N   items of a warp along n, which shapes the warp's tile
 *   SLICES    sets of WX x WY items in a group, which share k; the group is WX x WY*SLICES
 *   BK        a slice's steps of k in a slab of local memory; without staging, the unrolling of k
 *   VEC       floats in a vector along n
 *   STAGES    buffers in local memory: 0 reads global memory directly, 2 is double buffering
 *   PAD       floats of padding in each row of A's buffer
 *   ASYNC     fill the buffers with NVIDIA's cp.async
 *   ZIGZAG    the order of a register tile's products
 *   SWIZZLE   block rows in a band of groups that run together
 *
 * N_ALIGNED promises that VEC divides n, and K_ALIGNED that 4 divides k. GENERAL makes both 0, so
 * that the binary fits any shape.
 *
 * Splitting k among groups only changes the launch: its third dimension counts the shares. SPLIT_K
 * gives their number, or FILL asks for as many as make that many groups for each compute unit.
 */
#include "store.clh"

#if STAGES > 0
typedef struct {
    UNUSED_FIRST;
    const __global float *data;
    int k;
} a_matrix;
typedef const __global float *a_row;
#define B_MATRIX const __global float *

INLINE void find_row(a_row *row, const a_matrix *a, int index)
{
    *row = pinned(a->data + (long)index * a->k);
}

INLINE const __global float *a_pointer(const a_matrix *a, const a_row *row, int depth)
{
    return *row + depth;
}

INLINE bool a_present(const a_matrix *a, const a_row *row, int depth)
{
    return true;
}

#include "staged.clh"
#else
#define LOCAL_SIZE EXCHANGE_SIZE

/* Where an item's rows of A start. */
typedef struct {
    UNUSED_FIRST;
    const __global float *start[TM];
} a_rows;

/* Adds the BK steps of k from `depth` on, straight from global memory. Only `count` exist. */
INLINE void add_steps(tile *sums, const a_rows *rows, const __global float *b, int n, int col,
                      int depth, int count)
{
    UNROLL for (int step = 0; step < BK; step++) {
        /* A missing step reads the first again: with no branch, all loads can be in flight. */
        const bool present = step < count;
        const int offset = present ? step : 0;
        operands from;
        UNROLL for (int i = 0; i < TM; i++) {
            const float value = (rows->start[i] + depth)[offset];
            from.a[i] = present ? value : 0;
        }
        UNROLL for (int j = 0; j < VECTORS; j++) {
            const realv value = load_columns(b + (long)(depth + offset) * n, col + COL(j), n);
            from.b[j] = present ? value : (realv)0;
        }
        accumulate(sums, &from);
    }
}

/* For a few rows, for CPUs, and for GPUs whose local memory is no faster than their cache. */
INLINE void multiply_direct(__global float *c, const __global float *a, const __global float *b,
                            int m, int n, int k, __local float *exchange)
{
    const int2 origin = item_origin(), range = depth_range(k, SLAB);
    a_rows rows;
    UNROLL for (int i = 0; i < TM; i++)
        rows.start[i] = a + (long)min(origin.y + ROW(i), m - 1) * k;
    tile sums;
    clear_tile(&sums);
    int depth = range.x + slice_index() * BK;
    for (; depth + BK <= range.y; depth += SLAB)
        add_steps(&sums, &rows, b, n, origin.x, depth, BK);
    if (depth < range.y)
        add_steps(&sums, &rows, b, n, origin.x, depth, range.y - depth);
    store_tile(c, m, n, &sums, exchange);
}
#endif

__kernel __attribute__((reqd_work_group_size(WX, WY * SLICES, 1))) void
gemm(__global float *restrict c, const __global float *restrict a, const __global float *restrict b,
     int m, int n, int k)
{
    __local float memory[LOCAL_SIZE] __attribute__((aligned(64)));
#if STAGES > 0
    const a_matrix matrix = {0, a, k};
    multiply_staged(c, &matrix, b, m, n, k, memory);
#else
    multiply_direct(c, a, b, m, n, k, memory);
#endif
}
