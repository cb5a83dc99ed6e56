/*
 * Resizes an image of interleaved floats with a bilinear (triangle) filter. When it shrinks, the
 * filter widens with the reduction, so that no input is skipped. Pixel centres lie at halves, and
 * the weights that fall inside the image are scaled to add up to 1.
 *
 * Every size and the channel count come at run time, so one binary serves all images. What must
 * have a constant size is bounded by MAX_CHANS; what grows with the reduction is an argument.
 *
 *   WX, WY    work-items of a group; without these macros, the launch's local size
 *   ROWS      output rows an item makes, with the same horizontal weights
 *   WEIGHTS   0 computes them inline, 1 once a group in local memory, 2 in a kernel of their own
 *
 * A large reduction leaves few outputs with very many inputs each. SEPARATE then launches
 * resize_axis twice instead, through a temporary image. That changes only the launch.
 */
#include "vector.clh"

#ifdef WX
#define GROUP_SIZE __attribute__((reqd_work_group_size(WX, WY, 1)))
#else
#define GROUP_SIZE
#define WX ((int)get_local_size(0))
#define WY ((int)get_local_size(1))
#endif

#define FLIGHT 16 /* loads of resize_axis that are issued together */

/*
 * The inputs under one output's filter, along one axis. Lengths are in units of 1 / (2 * out) of
 * an input pixel, which makes all of them integers: large images lose no precision.
 */
typedef struct {
    UNUSED_FIRST;
    int first, count;
    int distance; /* from the output's centre to the first input's */
    int step;     /* from one input to the next */
    int reach;    /* of the filter, on each side */
} window;

INLINE window find_window(int index, int in, int out)
{
    const long centre = (2L * index + 1) * in;
    window w;
    w.step = 2 * out;
    w.reach = 2 * max(in, out);
    w.first = (int)(max(centre - w.reach + out, 0L) / w.step);
    w.distance = (int)((2L * w.first + 1) * out - centre);
    w.count = min(CEIL_DIV(w.reach - w.distance, w.step), in - w.first);
    return w;
}

INLINE float raw_weight(window w, int tap)
{
    return (float)(w.reach - (int)abs(w.distance + tap * w.step));
}

INLINE float weight_scale(window w)
{
    float sum = 0;
    for (int tap = 0; tap < w.count; tap++)
        sum += raw_weight(w, tap);
    return 1 / sum;
}

#if WEIGHTS == 0
typedef struct {
    UNUSED_FIRST;
    int first, count;
    window w;
    float scale;
} filter;

INLINE filter make_filter(int index, int in, int out)
{
    const window w = find_window(index, in, out);
    const filter f = {0, w.first, w.count, w, weight_scale(w)};
    return f;
}

INLINE float weight(filter f, int tap)
{
    return raw_weight(f.w, tap) * f.scale;
}
#else
#if WEIGHTS == 1
#define TABLE __local
#else
#define TABLE __global
#endif

/*
 * A table has one column an output, so that neighbouring items read adjacent words: the first
 * input, the count, then the weights.
 */
typedef struct {
    UNUSED_FIRST;
    int first, count, pitch;
    const TABLE int *weights;
} filter;

INLINE void write_filter(TABLE int *column, int pitch, int index, int in, int out)
{
    const window w = find_window(index, in, out);
    const float scale = weight_scale(w);
    column[0] = w.first;
    column[pitch] = w.count;
    for (int tap = 0; tap < w.count; tap++)
        column[(2 + tap) * pitch] = as_int(raw_weight(w, tap) * scale);
}

INLINE filter read_filter(const TABLE int *column, int pitch)
{
    const filter f = {0, column[0], column[pitch], pitch, column + 2 * pitch};
    return f;
}

INLINE float weight(filter f, int tap)
{
    return as_float(f.weights[tap * f.pitch]);
}
#endif

INLINE void filter_pixel(__global float *pixel, const __global float *src, int in_cols, int chans,
                         filter across, filter down)
{
    float sum[MAX_CHANS];
    UNROLL for (int c = 0; c < MAX_CHANS; c++)
        sum[c] = 0;
    for (int y = 0; y < down.count; y++) {
        const __global float *from =
            src + ((long)(down.first + y) * in_cols + across.first) * chans;
        float line[MAX_CHANS];
        UNROLL for (int c = 0; c < MAX_CHANS; c++)
            line[c] = 0;
        for (int x = 0; x < across.count; x++, from += chans) {
            const float factor = weight(across, x);
            UNROLL for (int c = 0; c < MAX_CHANS; c++)
                if (c < chans)
                    line[c] += factor * from[c];
        }
        const float factor = weight(down, y);
        UNROLL for (int c = 0; c < MAX_CHANS; c++)
            sum[c] += factor * line[c];
    }
    UNROLL for (int c = 0; c < MAX_CHANS; c++)
        if (c < chans)
            pixel[c] = sum[c];
}

/* Resizes the middle axis of an array of `outer` x `in` x `inner` floats. One item an output. */
__kernel void resize_axis(__global float *restrict dst, const __global float *restrict src,
                          int outer, int in, int out, int inner)
{
    const long at = (long)get_global_id(0), line = at / inner, plane = line / out;
    if (plane >= outer)
        return;
    const window w = find_window((int)(line - plane * out), in, out);
    src += (plane * in + w.first) * inner + (at - line * inner);
    float sum = 0, total = 0;
    int tap = 0;
    /* With few outputs, only loads in flight together hide the memory's latency. */
    for (; tap + FLIGHT <= w.count; tap += FLIGHT) {
        float part = 0, part_total = 0;
        UNROLL for (int i = 0; i < FLIGHT; i++) {
            part += raw_weight(w, tap + i) * src[(long)(tap + i) * inner];
            part_total += raw_weight(w, tap + i);
        }
        sum += part;
        total += part_total;
    }
    for (; tap < w.count; tap++) {
        sum += raw_weight(w, tap) * src[(long)tap * inner];
        total += raw_weight(w, tap);
    }
    dst[at] = sum / total;
}

#if WEIGHTS == 2
__kernel void make_tables(__global int *col_table, __global int *row_table, int in_rows,
                          int in_cols, int out_rows, int out_cols)
{
    const int index = (int)get_global_id(0);
    if (index < out_cols)
        write_filter(col_table + index, out_cols, index, in_cols, out_cols);
    if (index < out_rows)
        write_filter(row_table + index, out_rows, index, in_rows, out_rows);
}
#endif

__kernel GROUP_SIZE void
resize(__global float *restrict dst, const __global float *restrict src, int in_rows, int in_cols,
       int out_rows, int out_cols, int chans
#if WEIGHTS > 0
       , TABLE int *restrict col_table, TABLE int *restrict row_table
#endif
)
{
    const int x = (int)get_local_id(0), left = (int)get_group_id(0) * WX, col = left + x;
    const int y = (int)get_local_id(1), top = (int)get_group_id(1) * WY * ROWS;
#if WEIGHTS == 1
    for (int i = y * WX + x; i < WX + WY * ROWS; i += WX * WY) {
        if (i < WX)
            write_filter(col_table + i, WX, min(left + i, out_cols - 1), in_cols, out_cols);
        else
            write_filter(row_table + i - WX, WY * ROWS, min(top + i - WX, out_rows - 1), in_rows,
                         out_rows);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (col >= out_cols)
        return;

#if WEIGHTS == 0
    const filter across = make_filter(col, in_cols, out_cols);
#elif WEIGHTS == 1
    const filter across = read_filter(col_table + x, WX);
#else
    const filter across = read_filter(col_table + col, out_cols);
#endif
    for (int row = top + y * ROWS; row < min(top + (y + 1) * ROWS, out_rows); row++) {
#if WEIGHTS == 0
        const filter down = make_filter(row, in_rows, out_rows);
#elif WEIGHTS == 1
        const filter down = read_filter(row_table + row - top, WY * ROWS);
#else
        const filter down = read_filter(row_table + row, out_rows);
#endif
        filter_pixel(dst + ((long)row * out_cols + col) * chans, src, in_cols, chans, across, down);
    }
}
