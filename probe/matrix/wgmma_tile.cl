/*
 * c += a b' for a of 64 x 16 and b of 8 x 16 halves, by one wgmma. Its operands lie in local memory
 * in rows of 128 bytes, from a multiple of 1024, with the 16-byte piece p of row r at p ^ r % 8.
 */
static void store_swizzled(__local uint4 *to, __global const uint4 *from, int rows)
{
    const int i = get_local_id(0), row = i / 2;
    if (row < rows)
        to[8 * row + (i % 2 ^ row % 8)] = from[i];
}

/* The address, the distance between groups of eight rows, and the kind of swizzle. */
static ulong descriptor(__local uint4 *operand)
{
    return ((uint)(size_t)operand & 0x3FFFF) / 16 | 1ul << 16 | 64ul << 32 | 1ul << 62;
}

__kernel __attribute__((reqd_work_group_size(128, 1, 1))) void
multiply_tile(__global float *c, __global const uint4 *a, __global const uint4 *b)
{
    __local uint4 room[8 * (64 + 8) + 64];
    __local uint4 *left = room + (-(uint)(size_t)room & 1023) / 16, *right = left + 8 * 64;
    store_swizzled(left, a, 64);
    store_swizzled(right, b, 8);
    asm volatile("//WGMMA fence.proxy.async.shared::cta;\n" ::: "memory");
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Each warp has 16 rows. A lane has two adjacent sums, and the two eight rows below them. */
    const int warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
    c += (16 * warp + lane / 4) * 8 + lane % 4 * 2;
    float s0 = c[0], s1 = c[1], s2 = c[64], s3 = c[65];
    asm volatile("//WGMMA wgmma.fence.sync.aligned;\n"
                 "//WGMMA wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"
                 " {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;\n"
                 "//WGMMA wgmma.commit_group.sync.aligned;\n"
                 "//WGMMA wgmma.wait_group.sync.aligned 0;\n"
                 : "+f"(s0), "+f"(s1), "+f"(s2), "+f"(s3)
                 : "l"(descriptor(left)), "l"(descriptor(right))
                 : "memory");
    c[0] = s0, c[1] = s1, c[64] = s2, c[65] = s3;
}
