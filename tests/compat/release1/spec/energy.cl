#include "square.clh"

#if FUSED && WX == 8
#error this variant stands for one that does not build
#endif

kernel void square(global float *squares, global const float *src, int count)
{
    int i = get_global_id(0);
    if (i < count + TAPS - 1)
        squares[i] = SQUARE(src[i]);
}

kernel void gather(global float *total, global const float *src, global const float *squares,
                   global const float *taps, local float *staged, float gain, int count)
{
    if (get_local_id(0) < TAPS)
        staged[get_local_id(0)] = gain * taps[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int i = get_global_id(0);
    for (int k = 0; k < TAPS && i < count; k++)
        total[i] += staged[k] * (FUSED ? SQUARE(src[i + k]) : squares[i + k]);
}
