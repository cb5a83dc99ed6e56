#if !kernel_tuner
#error Kernel Tuner defines this macro
#endif

kernel void window(global float *sums, global const float *signal, int cols)
{
    int row = get_global_id(1);
    for (int k = 0; k < tile_size_x; k++) {
        int col = get_global_id(0) * tile_size_x + k;
        if (col < cols)
            for (int tap = 0; tap < taps; tap++)
                sums[row * cols + col] += signal[row * (cols + taps - 1) + col + tap];
    }
}
