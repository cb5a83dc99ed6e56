#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define WIDTH 4
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#if defined(cl_khr_fp16) || (WIDTH > 2 ? WIDTH << 1 : -1) % 3 == 0
#error no
#elif !defined NARROW
typedef JOIN(float, WIDTH) vector;
#else
#undef WIDTH
#endif
enum { STEPS = 2 };
constant float factors[] = {1e+0f, .5f};
kernel __attribute__((reqd_work_group_size(WIDTH, 1, 1))) void scale(global vector *data)
{
    PRAGMA(unroll STEPS) for (int i = 0; i < STEPS; i++) /* twice */
        data[get_global_id(0)] *= factors[i];
}
