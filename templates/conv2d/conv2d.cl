/*
 * A 2D convolution as neural networks define it: NHWC input and output, HWIO weights, and zeros
 * around the image.
 *
 * It is a matrix product with one row for each output pixel, one column for each output channel,
 * and a depth of KERNEL_H x KERNEL_W x CHANNELS. The weights are B as they stand; A is never
 * stored. The tiles' knobs are those of gemm.cl, and:
 *
 *   STAGES   0 is a direct convolution from global memory; more, an implicit GEMM in local memory
 *   IMAGE    a first step copies the weights to an image, to be read through the texture cache
 *   FP16     products and sums are halves; the tensors in global memory stay FP32
 *
 * The filter's size and the input channels are compiled in. Batch, image and stride are not.
 */
#if FP16
#define HALF_ARITHMETIC
#endif
#include "tile.clh"

#define DEPTH (KERNEL_H * KERNEL_W * CHANNELS)
#define K_ALIGNED (CHANNELS % 4 == 0)

typedef struct {
    const __global float *data;
    int height, width, out_height, out_width, stride, padding;
} a_matrix;

/* An output pixel: the top left corner of its window, which may lie in the padding. */
typedef struct {
    const __global float *corner;
    int y, x;
} a_row;

INLINE a_row find_row(a_matrix a, int pixel)
{
    const uint line = (uint)pixel / (uint)a.out_width, image = line / (uint)a.out_height;
    a_row row;
    row.x = (pixel - (int)line * a.out_width) * a.stride - a.padding;
    row.y = ((int)line - (int)image * a.out_height) * a.stride - a.padding;
    row.corner = a.data + (((long)image * a.height + row.y) * a.width + row.x) * CHANNELS;
    return row;
}

/* Each line of the window is contiguous in the input. */
INLINE const __global float *a_pointer(a_matrix a, a_row row, int depth)
{
    const int line = KERNEL_H == 1 ? 0 : (int)((uint)depth / (KERNEL_W * CHANNELS));
    return row.corner + (depth + line * (a.width - KERNEL_W) * CHANNELS);
}

INLINE bool a_present(a_matrix a, a_row row, int depth)
{
    const uint y = (uint)row.y + (uint)depth / (KERNEL_W * CHANNELS);
    const uint x = (uint)row.x + (uint)depth / CHANNELS % KERNEL_W;
    return !PADDED || ((y < (uint)a.height) & (x < (uint)a.width));
}

#if IMAGE
#define B_MATRIX __read_only image2d_t
#define WEIGHTS_ARG B_MATRIX
#define B_PACKED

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

/* Adds all input channels of one tap of the filter, which starts at `depth`. */
INLINE void add_tap(realv sum[TM][VECTORS], a_matrix a, const a_row rows[TM], B_MATRIX b, int n,
                    int col, int depth)
{
    const __global float *pixels[TM];
    bool present[TM];
    UNROLL for (int i = 0; i < TM; i++) {
        present[i] = a_present(a, rows[i], depth);
        pixels[i] = present[i] ? a_pointer(a, rows[i], depth) : a.data;
    }
    _Pragma("unroll 1") for (int c = 0; c < CHANNELS; c += A_VEC) {
        LANES(float, A_VEC) inputs[TM];
        UNROLL for (int i = 0; i < TM; i++) {
            const VECTOR(float, A_VEC) value = AT(const __global, float, A_VEC, pixels[i] + c);
            inputs[i].all = present[i] ? value : (VECTOR(float, A_VEC))0;
        }
        UNROLL for (int v = 0; v < A_VEC; v++) {
            REAL from_a[TM];
            realv from_b[VECTORS];
            UNROLL for (int i = 0; i < TM; i++)
                from_a[i] = (REAL)inputs[i].lane[v];
            UNROLL for (int j = 0; j < VECTORS; j++)
                from_b[j] = load_b(b, n, depth + c + v, col + COL(j));
            accumulate(sum, from_a, from_b);
        }
    }
}

INLINE void convolve_direct(__global float *c, a_matrix a, B_MATRIX b, int m, int n)
{
    const int2 origin = block_origin() + item_origin(), range = depth_range(DEPTH, CHANNELS);
    a_row rows[TM];
    UNROLL for (int i = 0; i < TM; i++)
        rows[i] = find_row(a, min(origin.y + ROW(i), m - 1));
    realv sum[TM][VECTORS];
    clear_tile(sum);
    _Pragma("unroll 1") for (int depth = range.x; depth < range.y; depth += CHANNELS)
        add_tap(sum, a, rows, b, n, origin.x, depth);
    store_tile(c, m, n, origin, sum);
}
#endif

/* With one share of the depth the result goes to `output`; with several, to `shares`. */
__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
conv2d(__global float *restrict output, __global float *restrict shares,
       const __global float *restrict input, WEIGHTS_ARG weights, int batch, int height, int width,
       int out_channels, int stride, int padding)
{
    const int out_height = (height + 2 * padding - KERNEL_H) / stride + 1;
    const int out_width = (width + 2 * padding - KERNEL_W) / stride + 1;
    const a_matrix a = {input, height, width, out_height, out_width, stride, padding};
    const int pixels = batch * out_height * out_width;
    __global float *c = get_num_groups(2) > 1 ? shares : output;
#if STAGES > 0
    DECLARE_STAGES(stages);
    multiply_staged(c, a, weights, pixels, out_channels, DEPTH, stages);
#else
    convolve_direct(c, a, weights, pixels, out_channels);
#endif
}
