#include "support/driver/nvidia.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

bool clr_nvidia_function(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
    return address;
}

static bool read_option(const char *options, const char *name, unsigned long *value)
{
    const char *at = options ? strstr(options, name) : NULL;
    if (!at)
        return false;
    at += strlen(name);
    *value = strtoul(at + strspn(at, "= "), NULL, 10);
    return true;
}

clr_ptx_options clr_ptx_options_of(const char *options)
{
    clr_ptx_options found = {.level = 3};
    read_option(options, "-cl-nv-maxrregcount", &found.max_registers);
    found.has_level = read_option(options, "-cl-nv-opt-level", &found.level);
    return found;
}
