/* A PER_ITEM of 3 leaves the last elements out. */
kernel void shift(global float *moved, global const float *ramp, global const float *steps,
                  float by)
{
    for (int k = 0; k < PER_ITEM; k++) {
        size_t i = get_global_id(0) * PER_ITEM + k;
        moved[i] = ramp[i] + steps[i] + by;
    }
}
