/* What attention must compute. A work-item makes up to 32 columns of one query's output. */
#define COLUMNS 32

__kernel void attention_reference(__global half *out, const __global half *q,
                                  const __global half *k, const __global half *v, int rows,
                                  int queries, int keys, int head_size, int causal)
{
    const size_t row = get_global_id(1);
    const int first = get_global_id(0) * COLUMNS, columns = min(COLUMNS, head_size - first);
    const int seen = causal ? keys - (queries - 1 - (int)(row % queries)) : keys;
    size_t key_at = row / rows * keys * head_size;
    float largest = -INFINITY, total = 0, sums[COLUMNS] = {0};
    for (int key = 0; key < seen; key++, key_at += head_size) {
        float score = 0;
        for (int i = 0; i < head_size; i++)
            score += vload_half(row * head_size + i, q) * vload_half(key_at + i, k);
        score /= sqrt((float)head_size);

        /* The sums are of exp(score - largest), so they fade when the largest score grows. */
        const float next = fmax(largest, score), fade = exp(largest - next);
        const float weight = exp(score - next);
        largest = next;
        total = total * fade + weight;
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            if (i < columns)
                sums[i] = sums[i] * fade + weight * vload_half(key_at + first + i, v);
    }
#pragma unroll
    for (int i = 0; i < COLUMNS; i++)
        if (i < columns)
            vstore_half(seen > 0 ? sums[i] / total : 0, row * head_size + first + i, out);
}
