kernel void plain(global float *total, global const float *src, global const float *taps, float gain)
{
    size_t i = get_global_id(0);
    for (int k = 0; k < TAPS; k++)
        total[i] += gain * taps[k] * src[i + k] * src[i + k];
}
