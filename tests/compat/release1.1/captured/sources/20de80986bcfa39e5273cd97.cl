kernel void double_it(global float *y, global const float *x)
{ y[get_global_id(0)] = 2 * x[get_global_id(0)]; }
