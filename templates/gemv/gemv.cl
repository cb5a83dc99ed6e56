/*
 * y = a x in FP32: a is m x n, row-major.
 *
 *   WX       work-items that share a row
 *   WY       rows of work-items in a group
 *   ROWS     rows of the matrix that an item works on together, reading x once for all
 *   VEC      floats in a vector
 *   FLIGHT   vectors of each row that an item loads before it needs the first
 *
 * Splitting the rows among groups only changes the launch: its second dimension counts the shares.
 */
#include "stream.clh"

#define STRIDE (WX * VEC)

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
gemv(__global float *restrict y, const __global float *restrict a, const __global float *restrict x,
     int m, int n)
{
    __local float scratch[ROWS][WY][WX];
    const int first = (int)(get_group_id(0) * WY + get_local_id(1)) * ROWS;
    const int share = CEIL_DIV(CEIL_DIV(n, STRIDE), (int)get_num_groups(1)) * STRIDE;
    const int begin = (int)get_group_id(1) * share, end = min(begin + share, n);

    /* Rows past the end repeat the last, since every item must reach the barriers. */
    const __global float *rows[ROWS];
    floatv sum[ROWS];
    UNROLL for (int r = 0; r < ROWS; r++) {
        rows[r] = a + (long)min(first + r, m - 1) * n;
        sum[r] = 0;
    }

    int at = begin + (int)get_local_id(0) * VEC;
    for (; at + (FLIGHT - 1) * STRIDE + VEC <= end; at += FLIGHT * STRIDE) {
        UNROLL for (int i = 0; i < FLIGHT; i++) {
            const floatv factor = load_whole(x + at + i * STRIDE);
            UNROLL for (int r = 0; r < ROWS; r++)
                sum[r] += load_whole(rows[r] + at + i * STRIDE) * factor;
        }
    }
    for (; at < end; at += STRIDE) {
        const floatv factor = load_upto(x + at, end - at, 0);
        UNROLL for (int r = 0; r < ROWS; r++)
            sum[r] += load_upto(rows[r] + at, end - at, 0) * factor;
    }

    UNROLL for (int r = 0; r < ROWS; r++) {
        const float own = reduce_vector(SUM, sum[r]);
        const float total = reduce_row(SUM, own, scratch[r][get_local_id(1)]);
        if (get_local_id(0) == 0 && first + r < m)
            y[get_group_id(1) * m + first + r] = total;
    }
}

/* The second step of a split. */
__kernel void add_shares(__global float *restrict y, const __global float *restrict shares, int m,
                         int splits)
{
    const int row = (int)get_global_id(0);
    if (row >= m)
        return;
    float sum = 0;
    for (int s = 0; s < splits; s++)
        sum += shares[(long)s * m + row];
    y[row] = sum;
}
