/*
 * dst = the transpose of src, which is rows x cols floats, row-major.
 *
 *   TILE_X, TILE_Y   columns and rows of src that a group moves
 *   WX               work-items of a group
 *   VEC              floats in a vector
 *   STAGE            1 turns the tile in local memory; 0 turns squares of VEC x VEC in registers
 *   PAD              floats of padding in a row of local memory, so a column spans all its banks
 *   DOWN             groups that run together go down src, so that their writes are adjacent
 */
#include "stream.clh"

/*
 * Without the macro, an offset of 2 in the launch asks for it. The spec's other offset is 1 and not
 * 0, for which PoCL would compile the kernel again.
 */
#ifndef DOWN
#define DOWN (get_global_offset(0) == 2)
#endif

#define ACROSS (TILE_X / VEC) /* vectors in a row of the tile */
#define ALONG (TILE_Y / VEC)  /* and in a column */

#if STAGE
/* Both the reads and the writes of a warp are contiguous in global memory. */
INLINE void move_tile(__global float *dst, const __global float *src, int rows, int cols,
                      int2 left, __local float tile[TILE_Y][TILE_X + PAD])
{
    /* Every load is issued before the first is needed. */
    floatv held[TILE_Y * ACROSS / WX];
    UNROLL for (int i = 0; i < TILE_Y * ACROSS / WX; i++) {
        const int index = i * WX + (int)get_local_id(0);
        const int y = index / ACROSS, x = index % ACROSS * VEC;
        held[i] = load_upto(src + (long)y * cols + x, y < left.y ? left.x - x : 0, 0);
    }
    UNROLL for (int i = 0; i < TILE_Y * ACROSS / WX; i++) {
        const int index = i * WX + (int)get_local_id(0);
        const int y = index / ACROSS, x = index % ACROSS * VEC;
        UNPACK(float, VEC, values, held[i]);
        UNROLL for (int v = 0; v < VEC; v++)
            tile[y][x + v] = LANE(values, v);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < TILE_X * ALONG / WX; i++) {
        const int index = i * WX + (int)get_local_id(0);
        const int x = index / ALONG, y = index % ALONG * VEC;
        DECLARE_LANES(float, VEC, column);
        UNROLL for (int v = 0; v < VEC; v++)
            LANE(column, v) = tile[y + v][x];
        store_upto(dst + (long)x * rows + y, x < left.x ? left.y - y : 0, PACK(float, VEC, column));
    }
}
#else
INLINE void move_squares(__global float *dst, const __global float *src, int rows, int cols,
                         int2 left)
{
    for (int index = (int)get_local_id(0); index < ACROSS * ALONG; index += WX) {
        const int x = index / ALONG * VEC, y = index % ALONG * VEC;
        floatv square[VEC];
        UNROLL for (int v = 0; v < VEC; v++)
            square[v] =
                load_upto(src + (long)(y + v) * cols + x, y + v < left.y ? left.x - x : 0, 0);
        UNROLL for (int u = 0; u < VEC; u++) {
            DECLARE_LANES(float, VEC, column);
            UNROLL for (int v = 0; v < VEC; v++) {
                UNPACK(float, VEC, row, square[v]);
                LANE(column, v) = LANE(row, u);
            }
            store_upto(dst + (long)(x + u) * rows + y, x + u < left.x ? left.y - y : 0,
                       PACK(float, VEC, column));
        }
    }
}
#endif

__kernel __attribute__((reqd_work_group_size(WX, 1, 1))) void
transpose(__global float *restrict dst, const __global float *restrict src, int rows, int cols)
{
    /* One dimension of groups, since some devices allow few in the others. */
    const uint group = (uint)get_group_id(0);
    const uint line = DOWN ? CEIL_DIV((uint)rows, TILE_Y) : CEIL_DIV((uint)cols, TILE_X);
    const int x = (int)(DOWN ? group / line : group % line) * TILE_X;
    const int y = (int)(DOWN ? group % line : group / line) * TILE_Y;
    const int2 left = (int2)(cols - x, rows - y);
    src += (long)y * cols + x;
    dst += (long)x * rows + y;
#if STAGE
    __local float tile[TILE_Y][TILE_X + PAD];
    move_tile(dst, src, rows, cols, left, tile);
#else
    move_squares(dst, src, rows, cols, left);
#endif
}
