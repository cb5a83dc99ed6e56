/* What the ICD loader and the tests look up by name. */
#include "tests/replay/driver.h"

#include "tests/replay/replay.h"

#include <string.h>

cl_icd_dispatch replay_dispatch;

#define COUNTED(Name, type)                               \
    static cl_int retain_##type(type handle)              \
    {                                                     \
        return replay_retain("clRetain" #Name, handle);   \
    }                                                     \
    static cl_int release_##type(type handle)             \
    {                                                     \
        return replay_release("clRelease" #Name, handle); \
    }
#define ADD_COUNTED(Name, type)                      \
    (replay_dispatch.clRetain##Name = retain_##type, \
     replay_dispatch.clRelease##Name = release_##type)

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)

static void *find_function(cl_platform_id platform, const char *name)
{
    (void)platform;
    void *address = NULL;
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        memcpy(&address, &replay_dispatch.clGetPlatformIDs, sizeof address);
    else if (strcmp(name, "clGetPlatformInfo") == 0)
        memcpy(&address, &replay_dispatch.clGetPlatformInfo, sizeof address);
    else if (strcmp(name, "clGetKernelSubGroupInfoKHR") == 0)
        memcpy(&address, &replay_dispatch.clGetKernelSubGroupInfoKHR, sizeof address);
    return address;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name)
{
    return find_function(NULL, name);
}

__attribute__((constructor)) static void fill_dispatch(void)
{
    replay_add_queries(&replay_dispatch);
    replay_add_contexts(&replay_dispatch);
    replay_add_programs(&replay_dispatch);
    replay_add_kernels(&replay_dispatch);
    replay_add_commands(&replay_dispatch);
    ADD_COUNTED(Context, cl_context);
    ADD_COUNTED(CommandQueue, cl_command_queue);
    ADD_COUNTED(MemObject, cl_mem);
    ADD_COUNTED(Program, cl_program);
    ADD_COUNTED(Kernel, cl_kernel);
    ADD_COUNTED(Event, cl_event);
    replay_dispatch.clGetExtensionFunctionAddressForPlatform = find_function;
}

static void set_answer(cl_device_id handle, const char *key, const char *json)
{
    replay_lock();
    object *device = replay_use(handle);
    json_t *answers =
        strncmp(key, "CL_PLATFORM_", 12) == 0 ? device->owner->answers : device->answers;
    if (!json)
        json_object_del(answers, key);
    else if (json_object_set_new(answers, key, json_loads(json, JSON_DECODE_ANY, NULL)) != 0)
        replay_die("not JSON: ", json);
    replay_unlock(NULL);
}

EXPORTED const clreplay_control clreplay = {replay_set_faults, replay_faults_struck, replay_calls,
                                            replay_live_objects, set_answer};
