/*
 * The softmax of each row of a row-major matrix. Inputs of -INFINITY (a mask) give 0.
 *
 *   WX       work-items that share a row
 *   WY       rows in a group
 *   VEC      floats in a vector
 *   HELD     vectors that an item keeps in registers, and so reads once
 *   PASSES   how the rest of a row is read: 1 and 2 rescale a running sum whenever the maximum
 *            grows; 3 finds the maximum first. Only 1 holds vectors.
 *
 * Every binary serves every shape. A row is cut where memory is aligned, into whole vectors and
 * the few floats at its two edges.
 */
#undef ALIGNED
#define ALIGNED 1
#include "stream.clh"

#define EDGES CEIL_DIV(2 * (VEC - 1), WX) /* floats of the edges that an item may get */

typedef struct {
    UNUSED_FIRST;
    int head;    /* floats before the first vector */
    int vectors; /* whole ones */
    int edges;   /* floats before and after them */
} row_parts;

INLINE row_parts cut_row(long start, int cols)
{
    row_parts row;
    row.head = min((int)(-start & (VEC - 1)), cols);
    row.vectors = (int)((uint)(cols - row.head) / VEC);
    row.edges = cols - row.vectors * VEC;
    return row;
}

INLINE int edge_col(row_parts row, int edge)
{
    return edge < row.head ? edge : edge + row.vectors * VEC;
}

/* The largest of the vectors from `first` on that are the item's. */
INLINE floatv stream_largest(const __global floatv *from, int first, int count, floatv *sum)
{
    floatv largest = -FLT_MAX;
    for (int at = first; at < count; at += WX) {
        const floatv value = from[at];
#if PASSES < 3
        /* The sum is of exp(value - largest). One of its two factors is exp(0), so one serves. */
        const floatv factor = exp(-fabs(value - largest));
        *sum = value > largest ? *sum * factor + 1 : *sum + factor;
#endif
        largest = fmax(largest, value);
    }
    return largest;
}

INLINE void softmax_row(__global float *dst, const __global float *src, row_parts row,
                        __local float *maxima, __local float *sums)
{
    const int x = (int)get_local_id(0), rest = HELD * WX + x;
    const __global floatv *from = (const __global floatv *)(src + row.head);
    __global floatv *to = (__global floatv *)(dst + row.head);

    floatv held[MAX(HELD, 1)], sum = 0;
    float edges[MAX(EDGES, 1)];
    UNROLL for (int i = 0; i < HELD; i++)
        held[i] = i * WX + x < row.vectors ? from[i * WX + x] : (floatv)(-INFINITY);
    UNROLL for (int i = 0; i < EDGES; i++)
        edges[i] = i * WX + x < row.edges ? src[edge_col(row, i * WX + x)] : -INFINITY;
    const floatv streamed = stream_largest(from, rest, row.vectors, &sum);
    floatv largest = streamed;
    UNROLL for (int i = 0; i < HELD; i++)
        largest = fmax(largest, held[i]);
    float own = reduce_vector(LARGEST, largest);
    UNROLL for (int i = 0; i < EDGES; i++)
        own = fmax(own, edges[i]);
    const float shift = reduce_row(LARGEST, own, maxima);

#if PASSES < 3
    if (rest < row.vectors)
        sum *= exp(streamed - shift);
#else
    for (int at = rest; at < row.vectors; at += WX)
        sum += exp(from[at] - shift);
#endif
    UNROLL for (int i = 0; i < HELD; i++) {
        if (i * WX + x < row.vectors) {
            held[i] = exp(held[i] - shift);
            sum += held[i];
        }
    }
    own = reduce_vector(SUM, sum);
    UNROLL for (int i = 0; i < EDGES; i++) {
        if (i * WX + x < row.edges) {
            edges[i] = exp(edges[i] - shift);
            own += edges[i];
        }
    }
    const float scale = 1 / reduce_row(SUM, own, sums);

    UNROLL for (int i = 0; i < HELD; i++)
        if (i * WX + x < row.vectors)
            to[i * WX + x] = held[i] * scale;
    UNROLL for (int i = 0; i < EDGES; i++)
        if (i * WX + x < row.edges)
            dst[edge_col(row, i * WX + x)] = edges[i] * scale;
    for (int at = rest; at < row.vectors; at += WX)
        to[at] = exp(from[at] - shift) * scale;
}

__kernel __attribute__((reqd_work_group_size(WX, WY, 1))) void
softmax(__global float *restrict dst, const __global float *restrict src, int rows, int cols)
{
    __local float maxima[WY][WX], sums[WY][WX];
    const int y = (int)get_local_id(1), row = (int)get_group_id(0) * WY + y;
    const long start = (long)min(row, rows - 1) * cols;

    /* A row past the end is an empty one, since every item must reach the barriers. */
    softmax_row(dst + start, src + start, cut_row(start, row < rows ? cols : 0), maxima[y],
                sums[y]);
}
