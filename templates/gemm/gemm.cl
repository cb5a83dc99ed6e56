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
 *   SWIZZLE   block rows in a band of groups that run together; a macro, or the launch's offset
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

/* The item's element of A at one of `count` steps from `depth`, or zero past them. */
INLINE float load_a(const a_rows *rows, int i, int depth, int step, int count)
{
    /* A missing step reads the first again: with no branch, all loads can be in flight. */
    const float value = (rows->start[i] + depth)[step < count ? step : 0];
    return step < count ? value : 0;
}

#if SLICES == 1 || BK < 16
/* Adds the BK steps of k from `depth` on, straight from global memory. Only `count` exist. */
INLINE void add_steps(tile *sums, const a_rows *rows, const __global float *b, int n, int col,
                      int depth, int count)
{
    UNROLL for (int step = 0; step < BK; step++) {
        const __global float *row = b + (long)(depth + (step < count ? step : 0)) * n;
        operands from;
        UNROLL for (int i = 0; i < TM; i++)
            from.a[i] = load_a(rows, i, depth, step, count);
        UNROLL for (int j = 0; j < VECTORS; j++) {
            const realv value = load_columns(row, col + COL(j), n);
            from.b[j] = step < count ? value : (realv)0;
        }
        accumulate(sums, &from);
    }
}

INLINE void add_range(tile *sums, const a_rows *rows, const __global float *b, int n, int col,
                      int depth, int end)
{
    for (; depth + BK <= end; depth += SLAB)
        add_steps(sums, rows, b, n, col, depth, BK);
    if (depth < end)
        add_steps(sums, rows, b, n, col, depth, end - depth);
}
#else
/* The item's columns of B for BK steps of k. */
typedef struct {
    UNUSED_FIRST;
    realv step[BK][VECTORS];
} b_steps;

/* Loads the steps from `depth` on. Only `count` exist, and the others are zeros. */
INLINE void load_steps(b_steps *to, const __global float *b, int n, int col, int depth, int count)
{
    UNROLL for (int step = 0; step < BK; step++) {
        UNROLL for (int j = 0; j < VECTORS; j++) {
            to->step[step][j] = 0;
            if (step < count)
                to->step[step][j] = load_columns(b + (long)(depth + step) * n, col + COL(j), n);
        }
    }
}

INLINE void add_steps(tile *sums, const a_rows *rows, const b_steps *held, int depth, int count)
{
    UNROLL for (int step = 0; step < BK; step++) {
        operands from;
        UNROLL for (int i = 0; i < TM; i++)
            from.a[i] = load_a(rows, i, depth, step, count);
        UNROLL for (int j = 0; j < VECTORS; j++)
            from.b[j] = held->step[step][j];
        accumulate(sums, &from);
    }
}

/*
 * Slices are for small outputs, where few items wait on memory's latency. With this many steps in
 * a turn of the loop, NVIDIA's compiler saves registers by waiting for each load. So B is loaded
 * one turn before it is used. A needs no such care: a slice's steps lie together in the cache.
 */
INLINE void add_range(tile *sums, const a_rows *rows, const __global float *b, int n, int col,
                      int depth, int end)
{
    b_steps held;
    load_steps(&held, b, n, col, depth, end - depth);
    KEEP_LOOP for (; depth + SLAB + BK <= end; depth += SLAB) {
        add_steps(sums, rows, &held, depth, BK);
        load_steps(&held, b, n, col, depth + SLAB, BK);
    }
    KEEP_LOOP for (; depth < end; depth += SLAB) {
        add_steps(sums, rows, &held, depth, end - depth);
        if (depth + SLAB < end)
            load_steps(&held, b, n, col, depth + SLAB, end - depth - SLAB);
    }
}
#endif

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
    add_range(&sums, &rows, b, n, origin.x, range.x + slice_index() * BK, range.y);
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
