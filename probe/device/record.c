#include "probe/device/record.h"

#include "probe/facts/answers.h"
#include "records/device/info.h"
#include "records/device/opencl.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { PLATFORM_NOT_FOUND_KHR = -1001, MAX_SIZES = 32 };

typedef union raw_answer {
    cl_uint uint;
    cl_ulong ulong;
    size_t sizes[MAX_SIZES];
    cl_uint pci[4];
    clr_amd_topology topology;
} raw_answer;

/* Some drivers refuse a buffer that is larger than the answer, so each gets the exact size. */
static size_t answer_size(cl_device_id device, const clr_driver_query *query)
{
    size_t size = 0;
    switch (query->kind) {
    case CLR_QUERY_ULONG:
    case CLR_QUERY_DEVICE_TYPE:
        return sizeof(cl_ulong);
    case CLR_QUERY_SIZE:
        return sizeof(size_t);
    case CLR_QUERY_SIZES:
        return clGetDeviceInfo(device, query->code, 0, NULL, &size) == CL_SUCCESS ? size : 0;
    case CLR_QUERY_PCI_KHR:
        return 4 * sizeof(cl_uint);
    case CLR_QUERY_PCI_AMD:
        return sizeof(clr_amd_topology);
    default:
        return sizeof(cl_uint);
    }
}

static json_t *count_to_json(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : NULL;
}

static json_t *types_to_json(cl_device_type bits)
{
    clr_text text = {0};
    for (size_t i = 0; i < CLR_DEVICE_KINDS; i++)
        if (bits & clr_device_kinds[i].bit)
            clr_text_printf(&text, "%s%s", text.size ? "|" : "", clr_device_kinds[i].recorded);
    json_t *types = json_string(clr_text_string(&text));
    clr_text_free(&text);
    return types;
}

static json_t *sizes_to_json(const size_t *sizes, size_t count)
{
    json_t *array = clr_must(json_array());
    for (size_t i = 0; i < count; i++)
        clr_push(array, json_integer((json_int_t)(sizes[i] & INT64_MAX)));
    return array;
}

static json_t *ask_value(cl_device_id device, const clr_driver_query *query)
{
    raw_answer raw;
    memset(&raw, 0, sizeof raw);
    size_t size = answer_size(device, query);
    if (!size || size > sizeof raw ||
        clGetDeviceInfo(device, query->code, size, &raw, NULL) != CL_SUCCESS)
        return NULL;
    switch (query->kind) {
    case CLR_QUERY_ULONG:
        return count_to_json(raw.ulong);
    case CLR_QUERY_SIZE:
        return count_to_json(raw.sizes[0]);
    case CLR_QUERY_SIZES:
        return sizes_to_json(raw.sizes, size / sizeof(size_t));
    case CLR_QUERY_DEVICE_TYPE:
        return types_to_json(raw.ulong);
    case CLR_QUERY_MEMORY_TYPE:
        return raw.uint < CLR_MEMORY_TYPES ? json_string(clr_memory_types[raw.uint]) : NULL;
    case CLR_QUERY_PCI_KHR:
        return json_sprintf("%04x:%02x:%02x.%x", raw.pci[0], raw.pci[1], raw.pci[2], raw.pci[3]);
    case CLR_QUERY_PCI_AMD:
        return raw.topology.type != 1 ? NULL
                                      : json_sprintf("%02x:%02x.%x", raw.topology.bus,
                                                     raw.topology.device, raw.topology.function);
    default:
        return json_integer(raw.uint);
    }
}

static json_t *ask_text(cl_platform_id platform, cl_device_id device, const clr_driver_query *query)
{
    clr_text text = {0};
    bool answered = clr_info_text(platform, device, query->code, &text) == CL_SUCCESS;
    json_t *answer = answered ? json_string(clr_text_string(&text)) : NULL;
    clr_text_free(&text);
    return answer;
}

/* Asks the device, or the platform if `device` is NULL. */
static json_t *ask_all(cl_platform_id platform, cl_device_id device, bool listed_only)
{
    json_t *answers = clr_must(json_object());
    for (const clr_driver_query *query = device ? clr_device_queries : clr_platform_queries;
         query->name; query++) {
        if ((listed_only && !query->listed) || clr_opencl_version(answers) < query->since ||
            (query->extension && !clr_has_extension(answers, query->extension)))
            continue;
        json_t *answer = query->kind == CLR_QUERY_TEXT ? ask_text(platform, device, query)
                                                       : ask_value(device, query);
        if (answer)
            clr_put(answers, query->name, answer);
    }
    return answers;
}

json_t *clr_record_device(cl_device_id device)
{
    return ask_all(NULL, device, false);
}

/* The caller frees the array. */
static cl_platform_id *all_platforms(cl_uint *count, cl_int *code)
{
    *count = 0;
    *code = clGetPlatformIDs(0, NULL, count);
    cl_platform_id *platforms = clr_alloc(*code == CL_SUCCESS ? *count : 0, sizeof *platforms);
    if (*code == CL_SUCCESS && *count)
        *code = clGetPlatformIDs(*count, platforms, NULL);
    if (*code != CL_SUCCESS)
        *count = 0;
    return platforms;
}

static cl_device_id *all_devices(cl_platform_id platform, cl_uint *count, cl_int *code)
{
    *count = 0;
    *code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, count);
    cl_device_id *devices = clr_alloc(*code == CL_SUCCESS ? *count : 0, sizeof *devices);
    if (*code == CL_SUCCESS && *count)
        *code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, *count, devices, NULL);
    if (*code != CL_SUCCESS)
        *count = 0;
    return devices;
}

static json_t *record_platform(cl_platform_id platform)
{
    json_t *answers = ask_all(platform, NULL, true);
    json_t *recorded = clr_must(json_array());
    cl_uint count;
    cl_int code;
    cl_device_id *devices = all_devices(platform, &count, &code);
    for (cl_uint i = 0; i < count; i++)
        clr_push(recorded, ask_all(platform, devices[i], true));
    free(devices);
    if (code != CL_SUCCESS && code != CL_DEVICE_NOT_FOUND)
        clr_put(answers, "error", json_sprintf("%s (%d)", clr_cl_error_name(code), code));
    clr_put(answers, "devices", recorded);
    return answers;
}

static clrec_status fail_no_driver(clrec_error *error)
{
    const char *vendors = getenv("OCL_ICD_VENDORS");
    return clr_fail(
        error, CLREC_NOT_FOUND,
        "no OpenCL driver was found%s. Install your GPU vendor's driver, or PoCL to use "
        "the CPU (on Debian and Ubuntu: apt install pocl-opencl-icd)",
        vendors && *vendors ? " where OCL_ICD_VENDORS points" : "");
}

clrec_status clr_record_machine(json_t **recording, clrec_error *error)
{
    *recording = NULL;
    CLR_TRY(clr_opencl_open(error));
    cl_uint count;
    cl_int code;
    cl_platform_id *platforms = all_platforms(&count, &code);
    json_t *recorded = clr_must(json_array());
    for (cl_uint i = 0; i < count; i++)
        clr_push(recorded, record_platform(platforms[i]));
    free(platforms);
    *recording =
        count ? clr_must(json_pack("{s:i, s:O}", "format", 1, "platforms", recorded)) : NULL;
    json_decref(recorded);
    if (code != CL_SUCCESS && code != PLATFORM_NOT_FOUND_KHR)
        return clr_fail_cl(error, code, "clGetPlatformIDs");
    return count ? CLREC_OK : fail_no_driver(error);
}

clrec_status clr_device_at(const json_t *entry, clr_device *device, clrec_error *error)
{
    *device = (clr_device){.index = (unsigned)clr_json_int(entry, "index", 0),
                           .platform_index = (unsigned)clr_json_int(entry, "platform_index", 0),
                           .device_index = (unsigned)clr_json_int(entry, "device_index", 0)};
    for (size_t i = 0; i < CLR_DEVICE_KINDS; i++)
        if (strcmp(clr_json_string(entry, "type", ""), clr_device_kinds[i].name) == 0)
            device->type = clr_device_kinds[i].bit;
    cl_uint count;
    cl_int code;
    cl_platform_id *platforms = all_platforms(&count, &code);
    if (device->platform_index < count) {
        device->platform = platforms[device->platform_index];
        cl_device_id *devices = all_devices(device->platform, &count, &code);
        device->id = device->device_index < count ? devices[device->device_index] : NULL;
        free(devices);
    }
    free(platforms);
    if (!device->id)
        return clr_fail_cl(error, code, "the driver no longer lists device %u", device->index);
    return CLREC_OK;
}
