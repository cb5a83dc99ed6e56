/* What gemv_q4 must compute: one work-item a row, with Kahan's summation. */
__kernel void gemv_q4_reference(__global float *y, const __global uchar *nibbles,
                                const __global half *scales, const __global float *x, int m, int n)
{
    const size_t row = get_global_id(0);
    float sum = 0, lost = 0;
    for (int i = 0; i < n; i++) {
        const size_t block = row * ((n + 31) / 32) + i / 32;
        const uchar pair = nibbles[block * 16 + i % 16];
        const int nibble = i % 32 < 16 ? pair % 16 : pair / 16;
        const float term = vload_half(block, scales) * (nibble - 8) * x[i] - lost;
        const float next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    y[row] = sum;
}
