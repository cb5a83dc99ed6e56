typedef struct {
    int first;
    float second;
} pair;

/* Writes down what each argument arrived as. */
kernel void report(global double *seen, global int *counter, char c, uchar uc, short s, ushort us,
                   int i, uint ui, long l, ulong ul, float f, double d, float3 f3, uchar16 uc16,
                   pair by_value, constant float *table, global const float *raw,
                   global const float *same, global const short4 *ramp, global const short4 *part,
                   global const uint *ranged, global const uchar *bytes, global const int *nothing,
                   local long *shared)
{
    shared[1] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    int in_range = 1, varied = 0;
    for (int k = 0; k < 64; k++) {
        in_range &= ranged[k] >= 10 && ranged[k] < 14;
        varied |= ranged[k] != ranged[0];
    }
    double all[] = {c,        uc,       s,          us,       i,        ui,
                    shared[1], ul,      f,          d,        f3.z,     uc16.sf,
                    by_value.first, by_value.second, table[1], table[3], raw[2], same == raw,
                    ramp[1].y, part[0].x, in_range, varied, bytes[4], nothing == 0};
    for (int k = 0; k < 24; k++)
        seen[k] = all[k];
    counter[0] += get_global_id(0);
}
