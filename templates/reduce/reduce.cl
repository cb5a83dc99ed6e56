/*
 * The sum of n floats, in two launches of one kernel: each group sums a chunk, then one group sums
 * their results. The order is fixed, so the result repeats exactly.
 *
 *   WX       work-items of a group
 *   VEC      floats in a vector
 *   FLIGHT   loads that an item issues before it needs the first
 *
 * The vectors that one item sums only change the launch, through `chunk`.
 */
#define ALIGNED 1 /* chunks are whole vectors; the end of the input is read one float at a time */
#include "stream.clh"

__kernel __attribute__((reqd_work_group_size(WX, 1, 1))) void
reduce(__global float *restrict sums, const __global float *restrict values, long n, int chunk)
{
    __local float scratch[WX];
    const long begin = (long)get_group_id(0) * chunk;
    const int count = (int)min((long)chunk, n - begin), whole = count / VEC * VEC;
    const int x = (int)get_local_id(0);
    values += begin;

    floatv sum = 0;
    int at = x * VEC;
    for (; at + (FLIGHT - 1) * WX * VEC < whole; at += FLIGHT * WX * VEC) {
        floatv batch = load_whole(values + at);
        UNROLL for (int i = 1; i < FLIGHT; i++)
            batch += load_whole(values + at + i * WX * VEC);
        sum += batch;
    }
    for (; at < whole; at += WX * VEC)
        sum += load_whole(values + at);

    float total = reduce_vector(SUM, sum);
    for (at = whole + x; at < count; at += WX)
        total += values[at];
    total = reduce_row(SUM, total, scratch);
    if (x == 0)
        sums[get_group_id(0)] = total;
}
