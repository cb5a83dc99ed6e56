/* Platforms and devices, which answer from the recording. */
#include "tests/replay/driver.h"

#include "probe/facts/queries.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static object machine; /* its "devices" are the platforms */

static object *add_member(object *holder, json_t *answers)
{
    if (holder->device_count == MAX_DEVICES)
        replay_die("too many platforms or devices", NULL);
    object *member = replay_new(holder);
    member->answers = answers;
    return holder->devices[holder->device_count++] = member;
}

static void load(void)
{
    const char *path = getenv("CLREPLAY_DEVICES");
    json_error_t error;
    machine.answers = path ? json_load_file(path, JSON_ALLOW_NUL, &error) : NULL;
    if (!machine.answers)
        replay_die("CLREPLAY_DEVICES must name a recording. ", path ? error.text : NULL);
    const json_t *platforms = json_object_get(machine.answers, "platforms");
    for (size_t i = 0; i < json_array_size(platforms); i++) {
        object *platform = add_member(&machine, json_array_get(platforms, i));
        const json_t *devices = json_object_get(platform->answers, "devices");
        for (size_t k = 0; k < json_array_size(devices); k++)
            add_member(platform, json_array_get(devices, k));
    }
}

cl_int replay_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    ENTER("clGetPlatformIDs", NULL, NULL);
    if (refusal)
        return refusal;
    for (cl_uint i = 0; platforms && i < room && i < machine.device_count; i++)
        platforms[i] = (void *)machine.devices[i];
    if (count)
        *count = machine.device_count;
    return machine.device_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

json_int_t replay_number(const object *device, const char *key, json_int_t otherwise)
{
    const json_t *value = json_object_get(device->answers, key);
    return json_is_integer(value) ? json_integer_value(value) : otherwise;
}

const char *replay_text(const object *holder, const char *key)
{
    const char *text = json_string_value(json_object_get(holder->answers, key));
    return text ? text : "";
}

cl_device_type replay_device_type(const object *device)
{
    cl_device_type bits = 0;
    for (size_t i = 0; i < CLR_DEVICE_KINDS; i++)
        if (strstr(replay_text(device, "CL_DEVICE_TYPE"), clr_device_kinds[i].recorded))
            bits |= clr_device_kinds[i].bit;
    return bits;
}

static cl_int give_sizes(reply to, const json_t *array)
{
    size_t sizes[64];
    size_t count = 0;
    for (; count < json_array_size(array) && count < 64; count++)
        sizes[count] = (size_t)json_integer_value(json_array_get(array, count));
    return replay_give(to, sizes, count * sizeof *sizes);
}

static cl_int give_address(reply to, const char *text, bool amd)
{
    cl_uint parts[4] = {0};
    for (size_t i = amd ? 1 : 0; i < 4; i++) {
        char *end = NULL;
        parts[i] = (cl_uint)strtoul(text, &end, 16);
        text = *end ? end + 1 : end;
    }
    if (!amd)
        return replay_give(to, parts, sizeof parts);
    /* Written by offset, so that a mistake in the probe's struct shows. */
    cl_uchar topology[24] = {
        [21] = (cl_uchar)parts[1], [22] = (cl_uchar)parts[2], [23] = (cl_uchar)parts[3]};
    memcpy(topology, &(cl_uint){1}, sizeof(cl_uint));
    return replay_give(to, topology, sizeof topology);
}

static cl_int give_answer(reply to, const object *holder, const clr_driver_query *query)
{
    const json_t *value = query->name ? json_object_get(holder->answers, query->name) : NULL;
    if (!value)
        return CL_INVALID_VALUE;
    const char *text = replay_text(holder, query->name);
    switch (query->kind) {
    case CLR_QUERY_TEXT:
        return replay_give(to, text, json_string_length(value) + 1);
    case CLR_QUERY_ULONG:
        return GIVE(to, cl_ulong, (cl_ulong)json_integer_value(value));
    case CLR_QUERY_SIZE:
        return GIVE(to, size_t, (size_t)json_integer_value(value));
    case CLR_QUERY_SIZES:
        return give_sizes(to, value);
    case CLR_QUERY_DEVICE_TYPE:
        return GIVE(to, cl_device_type, replay_device_type(holder));
    case CLR_QUERY_MEMORY_TYPE:
        for (cl_uint i = 0; i < CLR_MEMORY_TYPES; i++)
            if (strcmp(text, clr_memory_types[i]) == 0)
                return GIVE(to, cl_uint, i);
        return CL_INVALID_VALUE;
    case CLR_QUERY_PCI_KHR:
    case CLR_QUERY_PCI_AMD:
        return give_address(to, text, query->kind == CLR_QUERY_PCI_AMD);
    default:
        return GIVE(to, cl_uint, (cl_uint)json_integer_value(value));
    }
}

static const clr_driver_query *find(const clr_driver_query *query, cl_uint code)
{
    while (query->name && query->code != code)
        query++;
    return query;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info code, size_t room,
                                void *value, size_t *size)
{
    reply to = {room, value, size};
    /* The loader drops a platform without these, so they are neither recorded nor refused. */
    if (code == CL_PLATFORM_EXTENSIONS || code == CL_PLATFORM_ICD_SUFFIX_KHR)
        return replay_give_text(to, code == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "REPLAY");
    const clr_driver_query *query = find(clr_platform_queries, code);
    ENTER("clGetPlatformInfo", query->name, NULL);
    return refusal ? refusal : give_answer(to, replay_use(platform), query);
}

static cl_int get_device_info(cl_device_id handle, cl_device_info code, size_t room, void *value,
                              size_t *size)
{
    reply to = {room, value, size};
    const clr_driver_query *query = find(clr_device_queries, code);
    ENTER("clGetDeviceInfo", code == CL_DEVICE_PLATFORM ? "CL_DEVICE_PLATFORM" : query->name, NULL);
    const object *device = replay_use(handle);
    if (refusal)
        return refusal;
    if (code == CL_DEVICE_PLATFORM)
        return GIVE(to, void *, device->owner);
    if (code == CL_DEVICE_AVAILABLE)
        return GIVE(to, cl_bool, CL_TRUE);
    return give_answer(to, device, query);
}

static cl_int get_device_ids(cl_platform_id handle, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    ENTER("clGetDeviceIDs", replay_text(replay_use(handle), "CL_PLATFORM_NAME"), NULL);
    const object *platform = replay_use(handle);
    if (refusal)
        return refusal;
    cl_uint found = 0;
    for (cl_uint i = 0; i < platform->device_count; i++) {
        if (type == CL_DEVICE_TYPE_DEFAULT ? i : !(type & replay_device_type(platform->devices[i])))
            continue;
        if (devices && found < room)
            devices[found] = (void *)platform->devices[i];
        found++;
    }
    if (count)
        *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int keep_device(cl_device_id device)
{
    (void)device;
    return CL_SUCCESS;
}

void replay_add_queries(cl_icd_dispatch *table)
{
    table->clGetPlatformIDs = replay_platforms;
    table->clGetPlatformInfo = get_platform_info;
    table->clGetDeviceIDs = get_device_ids;
    table->clGetDeviceInfo = get_device_info;
    table->clRetainDevice = table->clReleaseDevice = keep_device;
}
