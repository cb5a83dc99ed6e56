#include "probe/facts/answers.h"

#include "support/base/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool clr_has_extension(const json_t *device, const char *extension)
{
    const char *all = clr_json_string(device, "CL_DEVICE_EXTENSIONS", "");
    size_t length = strlen(extension);
    for (const char *at = all; (at = strstr(at, extension)); at++)
        if ((at == all || isspace((unsigned char)at[-1])) &&
            (!at[length] || isspace((unsigned char)at[length])))
            return true;
    return false;
}

int clr_opencl_version(const json_t *device)
{
    const char *text = clr_json_string(device, "CL_DEVICE_VERSION", "");
    if (strncmp(text, "OpenCL ", 7) != 0 || !isdigit((unsigned char)text[7]) || text[8] != '.' ||
        !isdigit((unsigned char)text[9]))
        return 0;
    return (text[7] - '0') * 100 + (text[9] - '0') * 10;
}

static bool has_mesa_gpu_name(const json_t *device)
{
    const char *name = clr_json_string(device, "CL_DEVICE_NAME", "");
    return strstr(name, "DRM ") || strstr(name, "Adreno") || strstr(name, "Mali") ||
           strncmp(name, "FD", 2) == 0 || strncmp(name, "Mesa ", 5) == 0;
}

const clr_device_kind *clr_kind_of(const json_t *device)
{
    const char *types = clr_json_string(device, "CL_DEVICE_TYPE", "");
    /* A simulator such as Oclgrind claims every type. It runs on the CPU, and must not hide a GPU.
     */
    const char *wanted = strstr(types, "CPU") ? "CPU" : types;
    /* Rusticl calls a GPU custom if it falls short of a full profile, as Raven and Stoney do. */
    if (strstr(wanted, "CUSTOM") && has_mesa_gpu_name(device))
        wanted = "GPU";
    size_t i = 0;
    while (i + 1 < CLR_DEVICE_KINDS && !strstr(wanted, clr_device_kinds[i].recorded))
        i++;
    return &clr_device_kinds[i];
}

bool clr_pci_parse(const char *text, long parts[4])
{
    static const long most[] = {0x7FFFFFFF, 0xFF, 0x1F, 7};
    bool has_domain = strchr(text, ':') != strrchr(text, ':');
    parts[0] = -1;
    for (size_t i = has_domain ? 0 : 1; i < 4; i++) {
        char *end = NULL;
        if (!isxdigit((unsigned char)*text))
            return false;
        parts[i] = strtol(text, &end, 16);
        if (*end != "::."[i] || parts[i] > most[i])
            return false;
        text = end + 1;
    }
    return true;
}

json_t *clr_pci_address(const json_t *device)
{
    long parts[4];
    if (!clr_pci_parse(clr_json_string(device, "CL_DEVICE_PCI_BUS_INFO_KHR", ""), parts) &&
        !clr_pci_parse(clr_json_string(device, "CL_DEVICE_TOPOLOGY_AMD", ""), parts)) {
        /* NVIDIA's "slot" is the kernel's devfn: five bits of device and three of function. */
        long slot = (long)clr_json_int(device, "CL_DEVICE_PCI_SLOT_ID_NV", -1);
        parts[0] = (long)clr_json_int(device, "CL_DEVICE_PCI_DOMAIN_ID_NV", -1);
        parts[1] = (long)clr_json_int(device, "CL_DEVICE_PCI_BUS_ID_NV", -1);
        if (slot < 0 || parts[1] < 0)
            return json_null();
        parts[2] = slot >> 3;
        parts[3] = slot & 7;
    }
    return clr_must(json_sprintf("%04lx:%02lx:%02lx.%lx", parts[0] < 0 ? 0 : parts[0], parts[1],
                                 parts[2], parts[3]));
}

json_t *clr_answer(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return value ? json_incref(value) : json_null();
}

void clr_put(json_t *object, const char *key, json_t *value)
{
    clr_must(json_object_set_new(object, key, value) == 0 ? object : NULL);
}

void clr_push(json_t *array, json_t *value)
{
    clr_must(json_array_append_new(array, value) == 0 ? array : NULL);
}

bool clr_has_core_sub_groups(const json_t *answers)
{
    return clr_json_int(answers, "CL_DEVICE_MAX_NUM_SUB_GROUPS", 0) > 0;
}

bool clr_has_sub_groups(const json_t *answers)
{
    return clr_has_core_sub_groups(answers) || clr_has_extension(answers, "cl_khr_subgroups") ||
           clr_has_extension(answers, "cl_intel_subgroups");
}
