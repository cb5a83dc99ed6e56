/* Each group adds up its share of `values`. */
kernel void partial_sums(global int *sums, global const int *values, int count, local int *shared)
{
    int me = get_local_id(0), sum = 0;
    for (int i = get_global_id(0); i < count; i += get_global_size(0))
        sum += values[i];
    shared[me] = sum;
    for (int step = WX / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step)
            shared[me] += shared[me + step];
    }
    if (me == 0)
        sums[get_group_id(0)] = shared[0];
}
