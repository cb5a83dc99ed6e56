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

#if ALIGNED && AS_INTEGERS
/*
 * NVIDIA's compiler splits vloada_half8 into eight loads, so the halves travel as integers there.
 * Under Mesa that would put them in scratch memory.
 */
typedef VECTOR(ushort, VEC) loaded;

INLINE loaded load(const __global half *from)
{
    return AT(const __global, ushort, VEC, from);
}

INLINE floatv widen(loaded bits)
{
    return VECTOR(vload_half, VEC)(0, (const half *)&bits);
}

INLINE void store(floatv values, __global half *to)
{
    loaded bits;
    VECTOR(vstore_half, VEC)(values, 0, (half *)&bits);
    AT(__global, ushort, VEC, to) = bits;
}
#else
typedef floatv loaded;
#define widen(values) (values)
#if ALIGNED && VEC > 1
#define load(from) VECTOR(vloada_half, VEC)(0, from)
#define store(values, to) VECTOR(vstorea_half, VEC)(values, 0, to)
#else
#define load(from) VECTOR(vload_half, VEC)(0, from)
#define store(values, to) VECTOR(vstore_half, VEC)(values, 0, to)
#endif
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
    loaded held[MAX(HELD, 1)];
    UNROLL for (int i = 0; i < HELD; i++)
        held[i] = first + i * STRIDE < whole ? load(src + first + i * STRIDE) : (loaded)0;
    floatv squares = 0;
    for (int at = rest; at < whole; at += STRIDE) {
        const floatv values = widen(load(src + at));
        squares += values * values;
    }
    UNROLL for (int i = 0; i < HELD; i++)
        squares += widen(held[i]) * widen(held[i]);
    float own = reduce_vector(SUM, squares);
    for (int at = whole + x; !ALIGNED && at < length; at += WX)
        own += vload_half(at, src) * vload_half(at, src);

    const float scale = rsqrt(reduce_row(SUM, own, scratch[y]) / cols + epsilon);
    if (x == 0 && row < rows)
        rstd[row] = scale;

    UNROLL for (int i = 0; i < HELD; i++) {
        const int at = first + i * STRIDE;
        if (at < whole)
            store(widen(held[i]) * scale * widen(load(weight + at)), dst + at);
    }
    for (int at = rest; at < whole; at += STRIDE)
        store(widen(load(src + at)) * scale * widen(load(weight + at)), dst + at);
    for (int at = whole + x; !ALIGNED && at < length; at += WX)
        vstore_half(vload_half(at, src) * scale * vload_half(at, weight), at, dst);
}
