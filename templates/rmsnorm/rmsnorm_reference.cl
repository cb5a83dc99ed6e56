/* What rmsnorm must compute: one work-item a row, with Kahan's summation. */
__kernel void rmsnorm_reference(__global half *dst, __global float *rstd, const __global half *src,
                                const __global half *weight, int rows, int cols, float epsilon)
{
    const size_t row = get_global_id(0), start = row * cols;
    float sum = 0, lost = 0;
    for (int i = 0; i < cols; i++) {
        const float value = vload_half(start + i, src);
        const float term = value * value - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    const float scale = 1 / sqrt(sum / cols + epsilon);
    rstd[row] = scale;
    for (int i = 0; i < cols; i++)
        vstore_half(vload_half(start + i, src) * scale * vload_half(i, weight), start + i, dst);
}
