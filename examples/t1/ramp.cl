kernel void ramp(global float *dst, int count)
{
    if (get_global_id(0) < count)
        dst[get_global_id(0)] = 2 * get_global_id(0);
}
