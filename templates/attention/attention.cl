/*
 * out = softmax(q k' / sqrt(head_size)) v, in one pass over the keys that never stores the scores.
 * Data is FP16 and sums are FP32. q and out are [batch, heads, queries, head_size]; k and v are
 * [batch, kv_heads, keys, head_size], and each of their heads serves heads / kv_heads adjacent ones.
 *
 *   MATRIX_VIA   the matrix instructions: ptx_wgmma, or any that matrix.clh has
 *   BQ, BK       queries in a block, and keys in a step
 *   HEAD         columns of a head that are held at once
 *   FILL         splits the keys until there are about this many jobs for each compute unit
 *
 * Only for ptx_wgmma:
 *
 *   STAGES       steps of k or of v that local memory holds
 *   TURNS        warpgroups take turns, so that one multiplies while another does its softmax
 *
 * No binary fixes anything about the shape. FILL changes only the launch.
 */
#include "attention_jobs.clh"

#if WARPGROUPS
#include "attention_warpgroups.clh"
#else
#include "attention_tiles.clh"
#endif

/* Joins the splits' outputs, each weighted by its part of the softmax's denominator. */
__kernel void merge_splits(__global half *out, const __global float *shares,
                           const __global float *log_totals, int matrices, int rows, int head_size,
                           int splits)
{
    const size_t at = get_global_id(0), all_rows = (size_t)matrices * rows, row = at / head_size;
    if (row >= all_rows)
        return;
    float shift = NO_SCORE, total = 0, sum = 0;
    for (int split = 0; split < splits; split++) {
        const float log_total = log_totals[split * all_rows + row], next = fmax(shift, log_total);
        const float fade = exp2(shift - next), weight = exp2(log_total - next);
        total = total * fade + weight;
        sum = sum * fade + weight * shares[split * all_rows * head_size + at];
        shift = next;
    }
    vstore_half(sum * inverse_total(total), at, out);
}
