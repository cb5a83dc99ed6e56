/*
 * The softmax of each row of a row-major matrix. Inputs of -INFINITY (a mask) give 0.
 *
 *   WX       work-items that share a row
 *   WY       rows in a group
 *   VEC      floats in a vector
 *   PASSES   how often a row is read: 1 keeps it in registers, HELD vectors an item; 2 rescales a
 *            running sum whenever the maximum grows; 3 finds the maximum first
 */
#include "stream.clh"

#define STRIDE (WX * VEC)

#if PASSES == 1
INLINE void softmax_row(__global float *dst, const __global float *src, int cols, int first,
                        __local float *maxima, __local float *sums)
{
    floatv held[HELD], largest = -FLT_MAX, sum = 0;
    UNROLL for (int i = 0; i < HELD; i++)
        held[i] = load_upto(src + first + i * STRIDE, cols - first - i * STRIDE, -INFINITY);
    UNROLL for (int i = 0; i < HELD; i++)
        largest = fmax(largest, held[i]);
    const float shift = reduce_row(LARGEST, reduce_vector(LARGEST, largest), maxima);
    UNROLL for (int i = 0; i < HELD; i++) {
        held[i] = exp(held[i] - shift);
        sum += held[i];
    }
    const float scale = 1 / reduce_row(SUM, reduce_vector(SUM, sum), sums);
    UNROLL for (int i = 0; i < HELD; i++)
        store_upto(dst + first + i * STRIDE, cols - first - i * STRIDE, held[i] * scale);
}
#else
INLINE void softmax_row(__global float *dst, const __global float *src, int cols, int first,
                        __local float *maxima, __local float *sums)
{
    floatv largest = -FLT_MAX, sum = 0;
    for (int at = first; at < cols; at += STRIDE) {
        const floatv value = load_upto(src + at, cols - at, -INFINITY);
        const floatv larger = fmax(largest, value);
#if PASSES == 2
        /* One of the two factors is exp(0), so one exponential serves. */
        const floatv factor = exp(-fabs(value - largest));
        sum = value > largest ? sum * factor + 1 : sum + factor;
#endif
        largest = larger;
    }
    const float shift = reduce_row(LARGEST, reduce_vector(LARGEST, largest), maxima);
#if PASSES == 2
    sum *= exp(largest - shift);
#else
    for (int at = first; at < cols; at += STRIDE)
        sum += exp(load_upto(src + at, cols - at, -INFINITY) - shift);
#endif
    const float scale = 1 / reduce_row(SUM, reduce_vector(SUM, sum), sums);
    for (int at = first; at < cols; at += STRIDE)
        store_upto(dst + at, cols - at, exp(load_upto(src + at, cols - at, 0) - shift) * scale);
}
#endif

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
softmax(__global float *restrict dst, const __global float *restrict src, int rows, int cols)
{
    __local float maxima[WY][WX], sums[WY][WX];
    const int y = (int)get_local_id(1), row = (int)get_group_id(0) * WY + y;
    const long start = (long)min(row, rows - 1) * cols;

    /* A row past the end is an empty one, since every item must reach the barriers. */
    softmax_row(dst + start, src + start, row < rows ? cols : 0, (int)get_local_id(0) * VEC,
                maxima[y], sums[y]);
}
