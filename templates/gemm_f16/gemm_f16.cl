/*
 * c = activation(a b' + bias), with FP16 data and FP32 sums. All are row-major: c is m x n, a is
 * m x k, b is n x k as a linear layer keeps its weights, and bias has n values.
 *
 *   MATRIX_VIA  the instructions: ptx_wgmma, or one that matrix.clh knows
 *   BM, BN      rows and columns of a work-group's block
 *   BK          steps of k in a stage of local memory
 *   STAGES      stages that are filled ahead. With ptx_mma, three or more are filled by cp.async.
 *   TM, TN      16 x 16 tiles that a set of lanes holds, down and across (not for ptx_wgmma)
 *   OVERLAP     a stage's products start before the last stage's end (only for ptx_wgmma)
 *   SWIZZLE     block rows in a band of groups that run together; it changes only the launch
 *
 * BIAS, RELU and GELU come from the shape. A binary fits any m, n and k, but cp.async needs k to be
 * a multiple of 8, and ptx_wgmma needs that of n too.
 */
#include "gemm_f16_block_order.clh"
#include "gemm_f16_epilogue.clh"

#if WARPGROUPS
#include "gemm_f16_warpgroups.clh"
#else
#include "gemm_f16_tiles.clh"
#endif
