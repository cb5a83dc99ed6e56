/*
 * dst = src * rstd * weight for each row of an FP16 matrix, where the row's rstd is
 * 1 / sqrt(mean(src^2) + epsilon). The arithmetic is FP32.
 *
 *   WX       work-items that share a row
 *   WY       rows in a group
 *   VEC      halves in a vector
 *   HELD     vectors that an item keeps in registers, and so reads once
 *
 * rstd is an output too. A backward pass needs it, and so does the check: one square that is
 * missing from a long row would vanish in the rounding of dst.
 */
#include "stream.clh"

#define STRIDE (WX * VEC)

#if ALIGNED && VEC > 1
#if PACKED
INLINE floatv load_packed(const __global half *from)
{
    const VECTOR(ushort, VEC) bits = AT(const __global, ushort, VEC, from);
    return VECTOR(vloada_half, VEC)(0, (const half *)&bits);
}
INLINE void store_packed(floatv values, __global half *to)
{
    VECTOR(ushort, VEC) bits;
    VECTOR(vstorea_half, VEC)(values, 0, (half *)&bits);
    AT(__global, ushort, VEC, to) = bits;
}
#define LOAD_HALVES(from) load_packed(from)
#define STORE_HALVES(values, to) store_packed(values, to)
#else
#define LOAD_HALVES(from) VECTOR(vloada_half, VEC)(0, from)
#define STORE_HALVES(values, to) VECTOR(vstorea_half, VEC)(values, 0, to)
#endif
#else
#define LOAD_HALVES(from) VECTOR(vload_half, VEC)(0, from)
#define STORE_HALVES(values, to) VECTOR(vstore_half, VEC)(values, 0, to)
#endif

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
rmsnorm(__global half *restrict dst, __global float *restrict rstd,
        const __global half *restrict src, const __global half *restrict weight, int rows, int cols,
        float epsilon)
{
    __local float scratch[WY][WX];
    const int x = (int)get_local_id(0), y = (int)get_local_id(1);
    const int row = (int)get_group_id(0) * WY + y;
    src += (long)min(row, rows - 1) * cols;
    dst += (long)min(row, rows - 1) * cols;

    /* A row past the end is an empty one, since every item must reach the barriers. */
    const int length = row < rows ? cols : 0, whole = length & -VEC;
    const int first = x * VEC, rest = first + HELD * STRIDE;
    floatv held[MAX(HELD, 1)], squares = 0;
    UNROLL for (int i = 0; i < HELD; i++)
        held[i] = first + i * STRIDE < whole ? LOAD_HALVES(src + first + i * STRIDE) : 0;
    for (int at = rest; at < whole; at += STRIDE) {
        const floatv values = LOAD_HALVES(src + at);
        squares += values * values;
    }
    UNROLL for (int i = 0; i < HELD; i++)
        squares += held[i] * held[i];
    float own = reduce_vector(SUM, squares);
    for (int at = whole + x; !ALIGNED && at < length; at += WX)
        own += vload_half(at, src) * vload_half(at, src);

    const float scale = rsqrt(reduce_row(SUM, own, scratch[y]) / cols + epsilon);
    if (x == 0 && row < rows)
        rstd[row] = scale;

    UNROLL for (int i = 0; i < HELD; i++) {
        const int at = first + i * STRIDE;
        if (at < whole)
            STORE_HALVES(held[i] * scale * LOAD_HALVES(weight + at), dst + at);
    }
    for (int at = rest; at < whole; at += STRIDE)
        STORE_HALVES(LOAD_HALVES(src + at) * scale * LOAD_HALVES(weight + at), dst + at);
    for (int at = whole + x; !ALIGNED && at < length; at += WX)
        vstore_half(vload_half(at, src) * scale * vload_half(at, weight), at, dst);
}
