/*
 * Replies to an application's clGet*Info call, for hooks that answer one themselves. It follows
 * OpenCL's rules: `value` and `size_ret` may each be NULL, and a buffer that is too small gives
 * CL_INVALID_VALUE.
 */
#ifndef CLR_LAYER_INTERCEPT_INFO_REPLY_H
#define CLR_LAYER_INTERCEPT_INFO_REPLY_H

#include <CL/cl.h>

cl_int clr_info_reply(const void *bytes, size_t size, size_t capacity, void *value,
                      size_t *size_ret);
cl_int clr_info_reply_string(const char *string, size_t capacity, void *value, size_t *size_ret);

#endif
