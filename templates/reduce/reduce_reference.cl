/* What reduce must compute. Kahan's summation keeps it far more accurate than any variant. */
__kernel void reduce_reference(__global float *sums, const __global float *values, long n)
{
    float sum = 0, lost = 0;
    for (long i = (long)get_global_id(0); i < n; i += (long)get_global_size(0)) {
        const float term = values[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    sums[get_global_id(0)] = sum;
}
