/*
 * The compiler options that let a kernel ignore NaN, infinity and the order of operations. A
 * reference that inherited them would share the tuned kernel's errors, so the parser drops them.
 */
#ifndef CLR_RECORDS_OP_FAST_MATH_H
#define CLR_RECORDS_OP_FAST_MATH_H

#include "records/base/arena.h"

/* One such option among `options`, as a static string; or NULL. */
const char *clr_fast_math_option(const char *options);

/* A copy with spaces in their place. NULL without memory. */
const char *clr_without_fast_math(const char *options, clr_arena *arena);

#endif
