#include "layer/intercept/info_reply.h"

#include <string.h>

cl_int clr_info_reply(const void *bytes, size_t size, size_t capacity, void *value,
                      size_t *size_ret)
{
    if (value && capacity < size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, bytes, size);
    if (size_ret)
        *size_ret = size;
    return CL_SUCCESS;
}

cl_int clr_info_reply_string(const char *string, size_t capacity, void *value, size_t *size_ret)
{
    return clr_info_reply(string, strlen(string) + 1, capacity, value, size_ret);
}
