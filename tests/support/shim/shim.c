/*
 * Preloaded, this logs what a real driver is asked to do, and gives it faults and steady times.
 *
 * A build belongs to variant N if its source has "#define V N", and a launch if its kernel has the
 * ulong argument TAG + N. A program that variants share has N if it has `enum { OWN = N }`.
 *   SHIM_PLAN     words such as "3:crash_build" and "4:time_us=250"; see the calls of `planned`
 *   SHIM_LOG      a file that gets "PID EVENT N" for each event
 *   SHIM_DRIVER   the driver's version
 *   SHIM_GPU      if set, the device calls itself a GPU
 *   SHIM_MEMORY   the device's global memory, in bytes
 */
#include <CL/cl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

static const cl_ulong TAG = 0x5EED00000000;
static const long START_NS = 1000000;

static long built = -1; /* -1 for a source of no variant */
static bool from_binary, is_self_test;
static long members[64], member_count; /* of a shared program */
static cl_kernel tagged;
static atomic_long bound = -1;
static long launches; /* of the variants, in this process */
static long launches_since_bound;
static long slowdown = 1;
static bool poisoned, poisoned_at_next_program;

static void note(const char *event, long variant)
{
    const char *path = getenv("SHIM_LOG");
    int fd = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644) : -1;
    if (fd < 0)
        return;
    dprintf(fd, "%d %s %ld\n", getpid(), event, variant);
    close(fd);
}

/* The word's number, 1 if it has none, or 0 if the plan lacks the word. */
static long planned(long variant, const char *what)
{
    char word[64];
    size_t length = (size_t)snprintf(word, sizeof word, "%ld:%s", variant, what);
    const char *plan = getenv("SHIM_PLAN");
    for (const char *at = plan; at && (at = strstr(at, word)); at++)
        if ((at == plan || at[-1] == ' ') && strchr("= ", at[length]))
            return at[length] == '=' ? strtol(at + length + 1, NULL, 10) : 1;
    return 0;
}

static void crash_or_hang(long variant, const char *crash, const char *hang)
{
    if (planned(variant, crash))
        abort();
    if (planned(variant, hang))
        note("hang", variant);
    while (planned(variant, hang))
        pause();
}

static void find_members(const char *source)
{
    member_count = 0;
    for (const char *at = source; member_count < 64 && (at = strstr(at, "{ OWN_clr")); at++)
        members[member_count++] = strtol(strchr(at, '=') + 1, NULL, 10);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names vary
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    const char *queues = getenv("CUDA_DEVICE_MAX_CONNECTIONS");
    note("driver", -1);
    note("queues", queues ? strtol(queues, NULL, 10) : 0);
    return REAL(clGetPlatformIDs)(room, platforms, count);
}

/* With "contexts", the run gets only so many, and a process that asks for another hangs. */
cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *user, cl_int *code)
{
    bool granted = !planned(-1, "contexts");
    for (long i = 0; !granted && i < planned(-1, "contexts"); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s.context%ld", getenv("SHIM_LOG"), i);
        granted = symlink("taken", path) == 0;
    }
    if (!granted)
        pause();
    return REAL(clCreateContext)(properties, count, devices, notify, user, code);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *value,
                       size_t *size)
{
    const char *version = getenv("SHIM_DRIVER");
    if (query == CL_DRIVER_VERSION && version) {
        if (value)
            snprintf(value, room, "%s", version);
        if (size)
            *size = strlen(version) + 1;
        return CL_SUCCESS;
    }
    cl_int code = REAL(clGetDeviceInfo)(device, query, room, value, size);
    if (query == CL_DEVICE_TYPE && value && getenv("SHIM_GPU"))
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    const char *memory = getenv("SHIM_MEMORY");
    if (query == CL_DEVICE_GLOBAL_MEM_SIZE && value && memory)
        *(cl_ulong *)value = strtoull(memory, NULL, 10);
    return code;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *code)
{
    const char *macro = lengths ? NULL : strstr(sources[0], "#define V ");
    built = macro ? strtol(macro + strlen("#define V "), NULL, 10) : -1;
    from_binary = false;
    find_members(lengths ? "" : sources[0]);
    is_self_test = !lengths && strstr(sources[0], "void self_test(");
    poisoned |= poisoned_at_next_program;
    return REAL(clCreateProgramWithSource)(context, count, sources, lengths, code);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *accepted, cl_int *code)
{
    built = -1;
    from_binary = true;
    member_count = 0;
    if (!planned(-1, "refuse_binaries"))
        return REAL(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, accepted,
                                               code);
    if (code)
        *code = CL_INVALID_BINARY;
    return NULL;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *context)
{
    if (member_count)
        note("shared_build", member_count);
    else
        note(from_binary ? "load" : is_self_test ? "self_test_build" : "build", built);
    for (long i = 0; i < member_count; i++)
        note("shared_member", members[i]);
    for (long i = 0; i < member_count; i++)
        crash_or_hang(members[i], "crash_build", "hang_build");
    poll(NULL, 0, from_binary || is_self_test ? 0 : (int)planned(-1, "build_ms"));
    poll(NULL, 0, built < 0 ? 0 : (int)planned(built, "build_ms"));
    if (planned(-1, "note_options") && options && strstr(options, "-cl-kernel-arg-info"))
        note(from_binary ? "load_with_signatures" : "build_with_signatures", built);
    crash_or_hang(built, "crash_build", "hang_build");
    return REAL(clBuildProgram)(program, count, devices, options, notify, context);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    note("buffer", -1);
    return REAL(clCreateBuffer)(context, flags, size, host, code);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code)
{
    tagged = NULL;
    if (!poisoned)
        return REAL(clCreateKernel)(program, name, code);
    if (code)
        *code = CL_OUT_OF_RESOURCES;
    return NULL;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_ulong number = 0;
    if (value && size == sizeof number)
        memcpy(&number, value, size);
    if (number - TAG < 100000) {
        tagged = kernel;
        bound = (long)(number - TAG);
        launches_since_bound = 0;
        /* As in a race, the first run and every Nth after it go wrong: they get another tag. */
        static long runs;
        long period = planned(bound, "wrong_every");
        number += period && runs++ % period == 0;
        value = &number;
    }
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    char name[64] = "";
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
    note(kernel == tagged ? "launch" : name, kernel == tagged ? bound : -1);
    if (kernel == tagged) {
        crash_or_hang(bound, "crash_launch", "hang_launch");
        if (strstr(name, "_clr"))
            crash_or_hang(bound, "crash_shared", "hang_shared");
        if (from_binary)
            crash_or_hang(bound, "crash_from_binary", "hang_from_binary");
        if (planned(bound, "refuse_launch"))
            return CL_OUT_OF_RESOURCES;
        launches++;
        launches_since_bound++;
        if (planned(bound, "heat"))
            slowdown = planned(bound, "heat");
        poll(NULL, 0, (int)planned(bound, "launch_ms"));
        poisoned |= planned(bound, "poison") ||
                    (from_binary && launches > 8 && planned(bound, "poison_in_final"));
        poisoned_at_next_program |= planned(bound, "poison_later") != 0;
    }
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dims, offset, global, local, wait_count,
                                        waits, event);
}

cl_int clFinish(cl_command_queue queue)
{
    cl_int code = REAL(clFinish)(queue);
    return poisoned ? CL_INVALID_COMMAND_QUEUE : code;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code)
{
    if (!properties || !planned(-1, "no_profiling"))
        return REAL(clCreateCommandQueue)(context, device, properties, code);
    *code = CL_INVALID_QUEUE_PROPERTIES;
    return NULL;
}

/* "bad_ns" is how long a launch says that it took, from its "bad_from"th on, "bad_count" times. */
static long launch_ns(void)
{
    long time_us = planned(bound, "time_us") ? planned(bound, "time_us") : 1000 * (bound + 1);
    long place = launches_since_bound - planned(bound, "bad_from");
    if (place >= 0 && place < planned(bound, "bad_count"))
        return planned(bound, "bad_ns");
    return 1000 * slowdown * (time_us + launches % 4 * planned(bound, "jitter_us"));
}

/* Unless the plan says otherwise, each variant takes a millisecond more than the one before. */
cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, size_t room, void *value,
                               size_t *size)
{
    cl_int code = REAL(clGetEventProfilingInfo)(event, query, room, value, size);
    static cl_event started;
    started = query == CL_PROFILING_COMMAND_START ? event : started;
    /* With "steps", a span from one event to another is that many launches long. */
    long steps = event != started && planned(bound, "steps") ? planned(bound, "steps") : 1;
    if (code == CL_SUCCESS && value && bound >= 0)
        *(cl_ulong *)value =
            (cl_ulong)(START_NS + (query == CL_PROFILING_COMMAND_END ? steps * launch_ns() : 0));
    if (code == CL_SUCCESS && value && planned(-1, "no_timer"))
        *(cl_ulong *)value = query - CL_PROFILING_COMMAND_QUEUED;
    return code;
}

/* PoCL starts a linker whenever it has made machine code. */
int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const words[], char *const environment[])
{
    note("link", bound);
    poll(NULL, 0, (int)planned(bound, "link_ms"));
    return REAL(posix_spawn)(child, path, actions, attributes, words, environment);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
