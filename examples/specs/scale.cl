kernel void scale(global float *dst, global const float *src, float gain, int count)
{
    for (int k = 0; k < PER_ITEM; k++) {
        int i = get_global_id(0) + k * get_global_size(0);
        if (i < count)
            dst[i] = gain * src[i];
    }
}

kernel void scale_plain(global float *dst, global const float *src, float gain, int count)
{
    dst[get_global_id(0)] = gain * src[get_global_id(0)];
}
