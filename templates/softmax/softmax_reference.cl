/* What softmax must compute: one work-item a row, with Kahan's summation. */
__kernel void softmax_reference(__global float *dst, const __global float *src, int rows, int cols)
{
    src += get_global_id(0) * cols;
    dst += get_global_id(0) * cols;
    float largest = src[0], sum = 0, lost = 0;
    for (int i = 1; i < cols; i++)
        largest = fmax(largest, src[i]);
    for (int i = 0; i < cols; i++) {
        const float term = exp(src[i] - largest) - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    for (int i = 0; i < cols; i++)
        dst[i] = exp(src[i] - largest) / sum;
}
