/*
 * A 2D convolution as neural networks define it: NHWC input and output, HWIO weights, and zeros
 * around the image.
 *
 * It is a matrix product with one row for each output pixel, one column for each output channel,
 * and a depth of KERNEL_H x KERNEL_W x CHANNELS. The weights are B as they stand; A is never
 * stored. The tiles' knobs are those of gemm.cl but for SLICES, and:
 *
 *   STAGES   0 is a direct convolution from global memory; more, an implicit GEMM in local memory
 *   IMAGE    a first step copies the weights to an image, to be read through the texture cache
 *   FP16     products and sums are halves; the tensors in global memory stay FP32
 *
 * Batch, image and stride come at run time. So do the filter's size and the input channels if
 * KERNEL_H, KERNEL_W and CHANNELS are not defined, which is what GENERAL asks for.
 */
#if FP16
#define HALF_ARITHMETIC
#endif
#if IMAGE
#define B_PACKED
#endif
#include "store.clh"

#ifdef CHANNELS
#define K_ALIGNED (CHANNELS % 4 == 0)
#else
#define K_ALIGNED 0
#endif

typedef struct {
    UNUSED_FIRST;
    const __global float *data;
    int height, width, out_height, out_width, stride, padding, channels, kernel_h, kernel_w;
} a_matrix;

/* An output pixel: the top left corner of its window, which may lie in the padding. */
typedef struct {
    UNUSED_FIRST;
    const __global float *corner;
    int y, x;
} a_row;

INLINE void find_row(a_row *row, const a_matrix *a, int pixel)
{
    const uint line = (uint)pixel / (uint)a->out_width, image = line / (uint)a->out_height;
    row->x = (pixel - (int)line * a->out_width) * a->stride - a->padding;
    row->y = ((int)line - (int)image * a->out_height) * a->stride - a->padding;
    row->corner =
        a->data + (((long)image * a->height + row->y) * a->width + row->x) * a->channels;
}

/* Each line of the window is contiguous in the input. */
INLINE const __global float *a_pointer(const a_matrix *a, const a_row *row, int depth)
{
    const int line = a->kernel_h == 1 ? 0 : (int)((uint)depth / (uint)(a->kernel_w * a->channels));
    return row->corner + (depth + line * (a->width - a->kernel_w) * a->channels);
}

INLINE bool a_present(const a_matrix *a, const a_row *row, int depth)
{
    const uint y = (uint)row->y + (uint)depth / (uint)(a->kernel_w * a->channels);
    const uint x = (uint)row->x + (uint)depth / (uint)a->channels % (uint)a->kernel_w;
    return !PADDED || ((y < (uint)a->height) & (x < (uint)a->width));
}

#if IMAGE
#define B_MATRIX __read_only image2d_t
#define WEIGHTS_ARG B_MATRIX

__constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

INLINE realv load_b(B_MATRIX b, int n, int depth, int col)
{
    return TO_REAL(4)(read_imagef(b, nearest, (int2)(col / 4, depth)));
}

/* A texel holds four output channels. */
__kernel void pack_weights(__write_only image2d_t packed, const __global float *weights, int n)
{
    const int col = (int)get_global_id(0) * 4, depth = (int)get_global_id(1);
    if (col < n)
        write_imagef(packed, (int2)(col / 4, depth),
                     TO_FLOAT(4)(load_columns(weights + (long)depth * n, col, n)));
}
#else
#define B_MATRIX const __global float *
#define WEIGHTS_ARG B_MATRIX restrict

INLINE realv load_b(B_MATRIX b, int n, int depth, int col)
{
    return load_columns(b + (long)depth * n, col, n);
}
#endif

#if STAGES > 0
#include "staged.clh"
#else
#if K_ALIGNED
#define A_VEC 4
#else
#define A_VEC 1
#endif

/* An item's output pixels. */
typedef struct {
    UNUSED_FIRST;
    a_row row[TM];
} a_rows;

/* Adds all input channels of one tap of the filter, which starts at `depth`. */
INLINE void add_tap(tile *sums, const a_matrix *a, const a_rows *rows, B_MATRIX b, int n,
                    int col, int depth)
{
    const __global float *pixels[TM];
    bool present[TM];
    UNROLL for (int i = 0; i < TM; i++) {
        present[i] = a_present(a, &rows->row[i], depth);
        pixels[i] = present[i] ? a_pointer(a, &rows->row[i], depth) : a->data;
    }
    _Pragma("unroll 1") for (int c = 0; c < a->channels; c += A_VEC) {
        VECTOR(float, A_VEC) inputs[TM];
        UNROLL for (int i = 0; i < TM; i++) {
            const VECTOR(float, A_VEC) value = AT(const __global, float, A_VEC, pixels[i] + c);
            inputs[i] = present[i] ? value : (VECTOR(float, A_VEC))0;
        }
        UNROLL for (int v = 0; v < A_VEC; v++) {
            operands from;
            UNROLL for (int i = 0; i < TM; i++) {
                UNPACK(float, A_VEC, channels, inputs[i]);
                from.a[i] = (REAL)LANE(channels, v);
            }
            UNROLL for (int j = 0; j < VECTORS; j++)
                from.b[j] = load_b(b, n, depth + c + v, col + COL(j));
            accumulate(sums, &from);
        }
    }
}

INLINE void convolve_direct(__global float *c, const a_matrix *a, B_MATRIX b, int m, int n)
{
    const int2 origin = item_origin();
    const int2 range = depth_range(a->kernel_h * a->kernel_w * a->channels, a->channels);
    a_rows rows;
    UNROLL for (int i = 0; i < TM; i++)
        find_row(&rows.row[i], a, min(origin.y + ROW(i), m - 1));
    tile sums;
    clear_tile(&sums);
    _Pragma("unroll 1") for (int depth = range.x; depth < range.y; depth += a->channels)
        add_tap(&sums, a, &rows, b, n, origin.x, depth);
    store_tile(c, m, n, &sums, 0);
}
#endif

/* With one share of the depth the result goes to `output`; with several, to `shares`. */
__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
conv2d(__global float *restrict output, __global float *restrict shares,
       const __global float *restrict input, WEIGHTS_ARG weights, int batch, int height, int width,
       int out_channels, int stride, int padding, int channels, int kernel_h, int kernel_w)
{
#ifdef CHANNELS
    channels = CHANNELS;
    kernel_h = KERNEL_H;
    kernel_w = KERNEL_W;
#endif
    const int out_height = (height + 2 * padding - kernel_h) / stride + 1;
    const int out_width = (width + 2 * padding - kernel_w) / stride + 1;
    const a_matrix a = {0, input, height, width, out_height, out_width, stride, padding,
                        channels, kernel_h, kernel_w};
    const int pixels = batch * out_height * out_width;
    __global float *c = get_num_groups(2) > 1 ? shares : output;
#if STAGES > 0
    __local REAL stages[LOCAL_SIZE] __attribute__((aligned(64)));
    multiply_staged(c, &a, weights, pixels, out_channels, kernel_h * kernel_w * channels, stages);
#else
    convolve_direct(c, &a, weights, pixels, out_channels);
#endif
}
