#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)
#include QUOTE(METHOD.h)

kernel void twice(global int *dst) { dst[get_global_id(0)] = TWICE(get_global_id(0)); }
