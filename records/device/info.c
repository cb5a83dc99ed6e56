#include "records/device/info.h"

#include <stdlib.h>
#include <string.h>

static cl_int ask(cl_platform_id platform, cl_device_id device, cl_uint query, size_t size,
                  char *value, size_t *needed)
{
    return device ? clGetDeviceInfo(device, query, size, value, needed)
                  : clGetPlatformInfo(platform, query, size, value, needed);
}

cl_int clr_info_text(cl_platform_id platform, cl_device_id device, cl_uint query, clr_text *out)
{
    size_t size = 0;
    cl_int code = ask(platform, device, query, 0, NULL, &size);
    if (code != CL_SUCCESS || !size)
        return code;
    char *raw = size < SIZE_MAX ? calloc(size + 1, 1) : NULL;
    if (!raw)
        return CL_OUT_OF_HOST_MEMORY;
    code = ask(platform, device, query, size, raw, NULL);
    size_t length = code == CL_SUCCESS ? strlen(raw) : 0;
    while (length && strchr(" \t\r\n", raw[length - 1]))
        length--;
    clr_text_append_utf8(out, raw, length);
    free(raw);
    return out->failed ? CL_OUT_OF_HOST_MEMORY : code;
}
