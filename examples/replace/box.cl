/*
 * A box blur in two passes, with zeros outside the image. A work-item slides the window over RUN
 * pixels, so a pixel costs a few additions. tinygrad's kernel adds up the whole square for each.
 */
#define RADIUS (WINDOW / 2)

static float pixel(global const float *line, int at, int stride)
{
    return at >= 0 && at < SIDE ? line[at * stride] : 0;
}

static void slide(global float *dst, global const float *src, int first, int stride)
{
    float sum = 0;
    for (int at = first - RADIUS; at < first + RADIUS; at++)
        sum += pixel(src, at, stride);
    for (int at = first; at < min(first + RUN, SIDE); at++) {
        sum += pixel(src, at + RADIUS, stride);
        dst[at * stride] = sum / WINDOW;
        sum -= pixel(src, at - RADIUS, stride);
    }
}

kernel void blur_rows(global float *dst, global const float *src)
{
    int row = get_global_id(1) * SIDE;
    slide(dst + row, src + row, get_global_id(0) * RUN, 1);
}

kernel void blur_columns(global float *dst, global const float *src)
{
    int column = get_global_id(0);
    slide(dst + column, src + column, get_global_id(1) * RUN, SIDE);
}
