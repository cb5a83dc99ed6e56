kernel void fill(global float *out)
{
    out[get_global_id(0)] = 1.0f;
}
