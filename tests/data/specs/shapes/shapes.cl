/* WX is only named in this comment, so its values share a binary. */
kernel void twice(global int *dst, global const int *src, int count)
{
    for (int k = 0; k < PER_ITEM; k++) {
        int i = get_global_id(0) * PER_ITEM + k;
        if (i < count)
            dst[i] = 2 * src[i];
    }
}
