/* Each body's weighted pull, and their ids in no particular order. */
typedef struct {
    float mass;
    int id;
} body;

#define PULL(i) \
    (bodies[i].mass * taps[(i) % 4] + read_imagef(field, (int)(i)).x)

kernel void pull(global float *pulls, global int *ids, global const body *bodies,
                 global const float *taps, read_only image1d_buffer_t field, int count)
{
    for (int k = 0; k < PER_ITEM; k++) {
        int i = get_global_id(0) * PER_ITEM + k;
        if (i < count) {
            pulls[i] = PULL(i);
            ids[count - 1 - i] = bodies[i].id;
        }
    }
}

kernel void pull_plain(global float *pulls, global int *ids, global const body *bodies,
                       global const float *taps, read_only image1d_buffer_t field, int count)
{
    int i = get_global_id(0);
    pulls[i] = PULL(i);
    ids[i] = bodies[i].id;
}
