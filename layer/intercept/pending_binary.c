#include "layer/intercept/pending_binary.h"

#include "layer/intercept/driver.h"
#include "layer/intercept/layer_store.h"
#include "layer/intercept/log.h"
#include "records/base/clock.h"
#include "records/device/identity.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How long a program must launch nothing new before it is stored. */
#define IDLE_NS (30 * CLR_NS_PER_S)

struct clr_pending_binary {
    struct clr_pending_binary *next;
    cl_program program; /* retained; NULL once it is stored */
    clr_resolved_source resolved;
    json_t *metadata;
    json_t *launched; /* a key for each kernel and local size */
    cl_event last_launch;
    int64_t last_new_ns; /* when `launched` last grew; 0 before that */
    pid_t process;
    cl_context context;
    size_t users; /* the builds that have not ended it */
    bool repeats_first_read;
    bool may_be_shared; /* the application has read a binary, and may yet load it */
    size_t device_count;
    cl_device_id devices[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static clr_pending_binary *pending_list;
static _Atomic pid_t learning_process;

static bool platform_version_has(cl_device_id device, const char *word)
{
    clr_identity identity;
    return clr_identity_of(device, &identity, NULL) == CLREC_OK &&
           strcasestr(identity.platform_version, word);
}

static void store(clr_pending_binary *pending)
{
    if (!pending->program)
        return;
    clrec_error error;
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < pending->device_count && status == CLREC_OK; i++)
        status = clr_layer_store_binaries(pending->program, pending->devices[i], &pending->resolved,
                                          json_array_get(pending->metadata, i), &error);
    clr_layer_log(status == CLREC_OK ? "learned" : "not_learned",
                  json_pack("{ss so*}", "build_key", pending->resolved.build_key.hex, "reason",
                            status == CLREC_OK ? NULL : clr_json_text(error.message)));
    if (pending->last_launch)
        clr_driver.clReleaseEvent(pending->last_launch);
    clr_driver.clReleaseProgram(pending->program);
    pending->last_launch = NULL;
    pending->program = NULL;
}

static bool is_busy(const clr_pending_binary *pending)
{
    cl_int status = CL_COMPLETE;
    if (pending->last_launch)
        clr_driver.clGetEventInfo(pending->last_launch, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                  sizeof status, &status, NULL);
    return status > CL_COMPLETE;
}

/* Stores the binaries that are due, and frees those that are stored and ended. Needs the lock. */
static void sweep(bool everything)
{
    int64_t now_ns = clr_now_ns();
    for (clr_pending_binary **link = &pending_list, *pending; (pending = *link) != NULL;) {
        bool idle = pending->last_new_ns && now_ns - pending->last_new_ns > IDLE_NS;
        bool is_done = !pending->users && (pending->last_new_ns || !pending->may_be_shared);
        if (pending->process == learning_process &&
            (everything || idle || (is_done && !is_busy(pending))))
            store(pending);
        if (pending->program || pending->users) {
            link = &pending->next;
            continue;
        }
        *link = pending->next;
        json_decref(pending->launched);
        json_decref(pending->metadata);
        clr_resolved_source_clear(&pending->resolved);
        free(pending);
    }
}

static void *store_remaining(void *unused)
{
    pthread_mutex_lock(&lock);
    sweep(true);
    pthread_mutex_unlock(&lock);
    return unused;
}

/*
 * The exiting thread's thread-local objects are already destroyed, and Oclgrind uses one in every
 * call. So a new thread calls the driver.
 */
static void store_all(void)
{
    /* A forked child has the handler, but not the driver's threads. */
    if (getpid() != learning_process)
        return;
    pthread_t thread;
    if (pthread_create(&thread, NULL, store_remaining, NULL) == 0)
        pthread_join(thread, NULL);
}

/*
 * Exit handlers run in reverse order, and a driver's compiler adds its own as it is used. So ours
 * is added again after each use, to run before the compiler is torn down.
 */
static void CL_CALLBACK store_at_exit(cl_event event, cl_int status, void *context)
{
    (void)event, (void)status, (void)context;
    (void)atexit(store_all);
}

clr_pending_binary *clr_pending_binary_begin(cl_program program, const clr_build *build)
{
    clr_pending_binary *pending =
        calloc(1, sizeof *pending + build->device_count * sizeof(cl_device_id));
    if (!pending || !clr_resolved_source_copy(&build->resolved, &pending->resolved)) {
        free(pending);
        return NULL;
    }
    clr_driver.clRetainProgram(program);
    pending->program = program;
    pending->users = 1;
    clr_driver.clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof pending->context,
                                &pending->context, NULL);
    pending->metadata = json_incref(build->metadata);
    pending->launched = json_object();
    pending->process = getpid();
    learning_process = pending->process;
    pending->repeats_first_read = platform_version_has(build->devices[0], "PoCL");
    pending->device_count = build->device_count;
    memcpy(pending->devices, build->devices, build->device_count * sizeof(cl_device_id));
    /*
     * NVIDIA's binary is complete, and its driver may be gone by the time that we exit. PoCL's
     * version lists CUDA too, if it was built with that back end.
     */
    if (!pending->repeats_first_read && platform_version_has(build->devices[0], "CUDA"))
        store(pending);
    else
        store_at_exit(NULL, CL_COMPLETE, NULL);
    pthread_mutex_lock(&lock);
    pending->next = pending_list;
    pending_list = pending;
    pthread_mutex_unlock(&lock);
    return pending;
}

void clr_pending_binary_end(clr_pending_binary *pending, bool now)
{
    pthread_mutex_lock(&lock);
    pending->users--;
    if (now)
        store(pending);
    sweep(false);
    pthread_mutex_unlock(&lock);
}

/*
 * Whether this kernel and local size are new. Kernels are told apart by name, since many
 * applications make a new kernel object for every launch.
 */
static bool note_launch(clr_pending_binary *pending, const char *kernel, const size_t *local,
                        cl_uint dims)
{
    size_t sizes[3] = {0};
    if (local)
        memcpy(sizes, local, dims * sizeof *local);
    char *key = clr_format("%s %zu %zu %zu", kernel, sizes[0], sizes[1], sizes[2]);
    bool is_new = !key || !json_object_get(pending->launched, key);
    if (is_new)
        json_object_set_new(pending->launched, key, json_null());
    free(key);
    return is_new;
}

void clr_pending_binary_launched(clr_pending_binary *pending, cl_event event, const char *kernel,
                                 const size_t *local, cl_uint dims)
{
    pthread_mutex_lock(&lock);
    if (pending->program) {
        if (pending->last_launch)
            clr_driver.clReleaseEvent(pending->last_launch);
        clr_driver.clRetainEvent(event);
        pending->last_launch = event;
        if (note_launch(pending, kernel, local, dims)) {
            pending->last_new_ns = clr_now_ns();
            clr_driver.clSetEventCallback(event, CL_COMPLETE, store_at_exit, NULL);
        }
    }
    sweep(false);
    pthread_mutex_unlock(&lock);
}

bool clr_pending_binary_note_read(clr_pending_binary *pending)
{
    pthread_mutex_lock(&lock);
    pending->may_be_shared = pending->repeats_first_read;
    pthread_mutex_unlock(&lock);
    return pending->repeats_first_read;
}

static bool can_serve(const clr_pending_binary *pending, cl_context context, const clr_build *build)
{
    return pending->program && pending->may_be_shared && pending->context == context &&
           clr_digest_equal(&pending->resolved.build_key, &build->resolved.build_key) &&
           pending->device_count == build->device_count &&
           memcmp(pending->devices, build->devices, build->device_count * sizeof(cl_device_id)) ==
               0;
}

clr_pending_binary *clr_pending_binary_share(cl_context context, const clr_build *build,
                                             cl_program *program)
{
    pthread_mutex_lock(&lock);
    clr_pending_binary *pending = pending_list;
    while (pending && !can_serve(pending, context, build))
        pending = pending->next;
    if (pending) {
        pending->users++;
        *program = pending->program;
        clr_driver.clRetainProgram(*program);
    }
    pthread_mutex_unlock(&lock);
    return pending;
}
