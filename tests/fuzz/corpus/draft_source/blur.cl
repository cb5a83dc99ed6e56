#ifndef TAPS
#error "define TAPS"
#elif TAPS == 3 || defined(WIDE) && WIDE > 0x10
#define STEP(i) \
    ((i) * 2) /* two at once */
#endif
inline REAL twice(REAL x) { return x + x; }

__attribute__((reqd_work_group_size(WX, 1, 1))) kernel void
blur(SPACE float *RESTRICT dst, global const half *src, read_only IMAGE mask, write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
#pragma unroll UNROLL
    for (int i = 0; i < TAPS; i++)
        if (FAST)
            dst[at.x] += twice(vload_half(STEP(i), src)) * read_imageui(mask, at).x; // '{'
    write_imagef(out, at, dst[0]);
}
