/* The triangle filter's weight of an input for an output. The distance is exact. */
float triangle(long input, long output, long in, long out)
{
    const long distance = (long)abs((2 * input + 1) * out - (2 * output + 1) * in);
    const long reach = 2 * max(in, out);
    return (float)max(reach - distance, 0L) / (float)reach;
}

/* What resize must compute: one work-item an output value, over a generous window. */
__kernel void resize_reference(__global float *dst, const __global float *src, int in_rows,
                               int in_cols, int out_rows, int out_cols, int chans)
{
    const long col = (long)get_global_id(0) / chans, c = (long)get_global_id(0) % chans;
    const long row = (long)get_global_id(1);
    const long top = max((row - 1) * in_rows / out_rows - 1, 0L);
    const long left = max((col - 1) * in_cols / out_cols - 1, 0L);
    const long bottom = min((row + 2) * in_rows / out_rows + 2, (long)in_rows);
    const long right = min((col + 2) * in_cols / out_cols + 2, (long)in_cols);
    float sum = 0, total = 0;
    for (long y = top; y < bottom; y++) {
        float line = 0, line_total = 0;
        for (long x = left; x < right; x++) {
            line += triangle(x, col, in_cols, out_cols) * src[(y * in_cols + x) * chans + c];
            line_total += triangle(x, col, in_cols, out_cols);
        }
        sum += triangle(y, row, in_rows, out_rows) * line;
        total += triangle(y, row, in_rows, out_rows) * line_total;
    }
    dst[(row * out_cols + col) * chans + c] = sum / total;
}
