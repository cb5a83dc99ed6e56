/*
 * Sets suspect_flags[slot] unless an argument and its guards are surely right. The host then reads
 * the argument back and decides.
 */

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/* Strictly less: a device may flush a tiny difference, and a tiny tolerance, to zero. */
#define CLOSE(got, want) (fabs((got) - (want)) < atol + rtol * fabs(want) && isfinite(want))

/* `real_bytes` is the size of a floating-point scalar, or 0 to compare bits alone. */
kernel void check(global const uchar *block, ulong guard_bytes, ulong bytes, uint pattern,
                  global const uchar *expected, ulong checked_bytes, uint real_bytes, float rtol,
                  float atol, global uint *suspect_flags, uint slot)
{
    const ulong first = get_global_id(0), step = get_global_size(0);
    global const uchar *got = block + guard_bytes;
    bool sure = true;

    for (ulong i = first; i < 2 * guard_bytes; i += step) {
        const ulong at = i < guard_bytes ? i : i + bytes;
        sure &= block[at] == (uchar)(pattern >> 8 * (at % 4));
    }
    for (ulong i = first; i < checked_bytes / 8; i += step) {
        const uint2 a = ((global const uint2 *)got)[i], b = ((global const uint2 *)expected)[i];
        if (a.x == b.x && a.y == b.y)
            continue;
        if (real_bytes == 4) {
            sure &= a.x == b.x || CLOSE(as_float(a.x), as_float(b.x));
            sure &= a.y == b.y || CLOSE(as_float(a.y), as_float(b.y));
        } else if (real_bytes == 2) {
            for (ulong k = 4 * i; k < 4 * i + 4; k++)
                sure &= CLOSE(vload_half(k, (global const half *)got),
                              vload_half(k, (global const half *)expected));
#ifdef cl_khr_fp64
        } else if (real_bytes == 8) {
            sure &= CLOSE(as_double(a), as_double(b));
#endif
        } else {
            sure = false;
        }
    }
    const ulong rest = checked_bytes / 8 * 8;
    if (first == 0 && real_bytes == 4 && rest < checked_bytes) {
        const float a = *(global const float *)(got + rest);
        const float b = *(global const float *)(expected + rest);
        sure &= as_uint(a) == as_uint(b) || CLOSE(a, b);
    } else if (first == 0 && real_bytes == 2) {
        for (ulong k = rest / 2; k < checked_bytes / 2; k++)
            sure &= CLOSE(vload_half(k, (global const half *)got),
                          vload_half(k, (global const half *)expected));
    } else if (first == 0) {
        for (ulong i = rest; i < checked_bytes; i++)
            sure &= got[i] == expected[i];
    }
    if (!sure)
        suspect_flags[slot] = 1;
}

/* Reading, unlike filling, leaves no dirty lines for the next kernel to write back. */
kernel void sweep(global const uint4 *data, ulong count, global uint *sink)
{
    uint4 seen = 0;
    for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
        seen |= data[i];
    if (seen.x | seen.y | seen.z | seen.w)
        *sink = 1;
}
