/*
 * Adds its column to each element. The variants differ by a delay, so that a test knows which is
 * right for a shape: KIND 0 is quick for narrow rows, and KIND 1 for wide ones.
 */
kernel void ramp(global int *dst, global const int *src, int rows, int cols)
{
    const int col = get_global_id(0), row = get_global_id(1);
    if (!ALIGNED && col >= cols)
        return;
    volatile int delay = col || row || (KIND == 0) == (cols <= 32) ? 0 : 200000;
    while (delay)
        delay--;
    dst[row * cols + col] = src[row * cols + col] + col;
}

kernel void ramp_plain(global int *dst, global const int *src, int rows, int cols)
{
    for (int i = 0; i < rows * cols; i++)
        dst[i] = src[i] + i % cols;
}
