/*
 * y = a x, where a is m x n in Q4_0 and x and y are FP32.
 *
 * A block is 32 weights of a row: one FP16 scale, and 16 bytes whose low nibbles are weights 0 to
 * 15 and whose high nibbles are 16 to 31. A weight is scale * (nibble - 8). Each row has whole
 * blocks, and the nibbles past its end are ignored.
 *
 *   WX       work-items that share a row
 *   WY       rows of work-items in a group
 *   ROWS     rows of the matrix that an item works on together, reading x once for all
 *   WORDS    how many of a block's four words an item takes
 *   SPLICE   1 makes floats of nibbles with bit operations, where conversions are slow
 *
 * Every binary serves every shape.
 */
#define VEC 4
#define ALIGNED 1
#include "stream.clh"

#define SHARERS (4 / WORDS) /* items that share a block */

/* The low (`shift` is 0) or high (4) nibbles of a word's bytes, less 8. `zero` is 0 at run time. */
INLINE float4 centred(uint word, int shift, uint zero)
{
#if SPLICE
    /*
     * A nibble stays where it is, under an exponent that makes its lowest bit worth 1. Subtracting
     * the same float with a nibble of 8 is exact. Only two bytes fit below the exponent.
     */
    const uint4 bit = (uint4)(0, 8, 0, 8) + shift, exponent = (150 - bit) << 23;
    const uint4 bytes = (uint4)(word, word, word >> 16, word >> 16);
    return as_float4((bytes & (uint4)15 << bit) | (exponent + zero)) -
           as_float4((uint4)8 << bit | exponent);
#else
    return convert_float4(as_uchar4(word >> shift & 0x0f0f0f0f)) - 8;
#endif
}

/* An item's part of one block in each of its rows. */
typedef struct {
    UNUSED_FIRST;
    uint words[ROWS][WORDS];
    float scales[ROWS];
} weights;

/* Rows after `last` repeat it, since every item must reach the barriers. */
INLINE void load_weights(weights *to, const __global uchar *nibbles, const __global half *scales,
                         uint blocks, int last, uint part)
{
    const __global VECTOR(uint, WORDS) *from = (const __global VECTOR(uint, WORDS) *)nibbles;
    UNROLL for (int r = 0; r < ROWS; r++) {
        const uint row = min(r, last) * blocks;
        UNPACK(uint, WORDS, words, from[row * SHARERS + part]);
        UNROLL for (int w = 0; w < WORDS; w++)
            to->words[r][w] = LANE(words, w);
        to->scales[r] = vload_half(row + part / SHARERS, scales);
    }
}

typedef struct {
    UNUSED_FIRST;
    float at[ROWS];
} row_sums;

INLINE void accumulate(row_sums *sums, const weights *held, const __global float4 *x, uint part,
                       uint zero)
{
    const __global float4 *from = x + part / SHARERS * 8 + part % SHARERS * WORDS;
    float4 low[WORDS], high[WORDS];
    UNROLL for (int w = 0; w < WORDS; w++)
        low[w] = from[w], high[w] = from[w + 4];
    UNROLL for (int r = 0; r < ROWS; r++) {
        float2 products = 0;
        UNROLL for (int w = 0; w < WORDS; w++) {
            const float4 a = centred(held->words[r][w], 0, zero);
            const float4 b = centred(held->words[r][w], 4, zero);
            products += a.lo * low[w].lo;
            products += a.hi * low[w].hi;
            products += b.lo * high[w].lo;
            products += b.hi * high[w].hi;
        }
        sums->at[r] += held->scales[r] * (products.x + products.y);
    }
}

/* Adds up the WX values of each of ROWS rows, and stores the first `count` totals. */
INLINE void store_totals(__global float *y, int count, __local float (*values)[WX + LEADERS])
{
    const int lane = (int)get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int task = lane; task < ROWS * LEADERS; task += WX) {
        __local float *own = values[task / LEADERS] + task % LEADERS;
        float sum = 0;
        UNROLL for (int i = 0; i < WX; i += LEADERS)
            sum += own[i];
        own[WX] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int r = lane; r < count; r += WX) {
        float sum = 0;
        UNROLL for (int i = 0; i < LEADERS; i++)
            sum += values[r][WX + i];
        y[r] = sum;
    }
}

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
gemv_q4(__global float *restrict y, const __global uchar *restrict nibbles,
        const __global half *restrict scales, const __global float *restrict x, int m, int n)
{
    __local float scratch[WY][ROWS][WX + LEADERS];
    const int lane = (int)get_local_id(0), blocks = CEIL_DIV(n, 32);
    const int first = min((int)(get_group_id(0) * WY + get_local_id(1)) * ROWS, m);
    /* NVIDIA masks and splices in one instruction only if the exponent is no constant. */
    const uint zero = (uint)m >> 31;

    const int top = min(first, m - 1), last = m - 1 - top;
    nibbles += (long)top * blocks * 16;
    scales += (long)top * blocks;
    row_sums sums;
    UNROLL for (int r = 0; r < ROWS; r++)
        sums.at[r] = 0;

    /*
     * A turn ends by loading the next one's weights, so that they are all in flight together.
     * Within a turn, a compiler would save registers by loading each row only when it is needed.
     */
    const uint parts = (uint)n / 32 * SHARERS;
    weights held;
    if (lane < parts)
        load_weights(&held, nibbles, scales, blocks, last, lane);
    _Pragma("unroll 1") for (uint part = lane; part < parts; part += WX) {
        accumulate(&sums, &held, (const __global float4 *)x, part, zero);
        if (part + WX < parts)
            load_weights(&held, nibbles, scales, blocks, last, part + WX);
    }

    /* A last block that is not full is taken a weight at a time. */
    _Pragma("unroll 1") for (int i = lane; i < n % 32; i += WX) {
        UNROLL for (int r = 0; r < ROWS; r++) {
            const long block = (long)(min(r, last) + 1) * blocks - 1;
            const int nibble = nibbles[block * 16 + i % 16] >> i / 16 * 4 & 15;
            sums.at[r] += vload_half(block, scales) * (nibble - 8) * x[n / 32 * 32 + i];
        }
    }

    UNROLL for (int r = 0; r < ROWS; r++)
        scratch[get_local_id(1)][r][lane] = sums.at[r];
    store_totals(y + first, min(m - first, ROWS), scratch[get_local_id(1)]);
}
