/* What conv2d must compute: one work-item an output. */
__kernel void conv2d_reference(__global float *output, const __global float *input,
                               const __global float *weights, int height, int width,
                               int in_channels, int out_channels, int kernel_h, int kernel_w,
                               int stride, int padding)
{
    const int out_height = (height + 2 * padding - kernel_h) / stride + 1;
    const int out_width = (width + 2 * padding - kernel_w) / stride + 1;
    const long channel = (long)get_global_id(0) % out_channels;
    const long pixel = (long)get_global_id(0) / out_channels;
    const long col = pixel % out_width, row = pixel / out_width % out_height;
    const long image = pixel / out_width / out_height;
    float sum = 0;
    for (long i = 0; i < kernel_h; i++) {
        for (long j = 0; j < kernel_w; j++) {
            const long y = row * stride - padding + i, x = col * stride - padding + j;
            if (y < 0 || y >= height || x < 0 || x >= width)
                continue;
            for (long c = 0; c < in_channels; c++)
                sum += input[((image * height + y) * width + x) * in_channels + c] *
                       weights[((i * kernel_w + j) * in_channels + c) * out_channels + channel];
        }
    }
    output[get_global_id(0)] = sum;
}
