#include "layer/intercept/learn.h"

#include "records/base/clock.h"
#include "records/device/identity.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A server may never exit. A program that has launched nothing new for this long has settled. */
#define SETTLED_NS (30 * CLR_NS_PER_S)

struct clr_pending_binary {
    struct clr_pending_binary *next;
    cl_program program; /* retained; NULL once it is stored */
    clr_digest build_key;
    char *options;
    json_t *facts;
    json_t *launched; /* a key for each kernel and local size */
    cl_event last_launch;
    int64_t last_new_ns; /* when `launched` last grew; 0 before that */
    pid_t process;
    bool ended, first_read_counts;
    size_t device_count;
    cl_device_id devices[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static clr_pending_binary *lessons;
static _Atomic pid_t learner;

static bool platform_says(cl_device_id device, const char *word)
{
    clr_identity identity;
    return clr_identity_of(device, &identity, NULL) == CLREC_OK &&
           strcasestr(identity.platform_version, word);
}

static void store(clr_pending_binary *pending_binary)
{
    if (!pending_binary->program)
        return;
    clrec_error error;
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < pending_binary->device_count && status == CLREC_OK; i++)
        status = clr_keep_binaries(pending_binary->program, pending_binary->devices[i],
                                   &pending_binary->build_key, pending_binary->options,
                                   json_array_get(pending_binary->facts, i), &error);
    clr_layer_log(status == CLREC_OK ? "learned" : "not_learned",
                  json_pack("{ss so*}", "build_key", pending_binary->build_key.hex, "reason",
                            status == CLREC_OK ? NULL : clr_json_text(error.message)));
    if (pending_binary->last_launch)
        clReleaseEvent(pending_binary->last_launch);
    clReleaseProgram(pending_binary->program);
    pending_binary->last_launch = NULL;
    pending_binary->program = NULL;
}

static bool is_busy(const clr_pending_binary *pending_binary)
{
    cl_int status = CL_COMPLETE;
    if (pending_binary->last_launch)
        clGetEventInfo(pending_binary->last_launch, CL_EVENT_COMMAND_EXECUTION_STATUS,
                       sizeof status, &status, NULL);
    return status > CL_COMPLETE;
}

/* Stores those that are due, and frees those that are stored and ended. The lock is held. */
static void sweep(bool everything)
{
    int64_t now_ns = clr_now_ns();
    for (clr_pending_binary **link = &lessons, *pending_binary; (pending_binary = *link) != NULL;) {
        bool settled =
            pending_binary->last_new_ns && now_ns - pending_binary->last_new_ns > SETTLED_NS;
        if (pending_binary->process == learner &&
            (everything || settled || (pending_binary->ended && !is_busy(pending_binary))))
            store(pending_binary);
        if (pending_binary->program || !pending_binary->ended) {
            link = &pending_binary->next;
            continue;
        }
        *link = pending_binary->next;
        json_decref(pending_binary->launched);
        json_decref(pending_binary->facts);
        free(pending_binary->options);
        free(pending_binary);
    }
}

static void store_all(void)
{
    /* A forked child has the handler, but not the driver's threads. */
    if (getpid() != learner)
        return;
    pthread_mutex_lock(&lock);
    sweep(true);
    pthread_mutex_unlock(&lock);
}

/*
 * Exit handlers run last first, and a driver's compiler adds its own as it is used. So ours is
 * added again after each use, to run while the compiler is still whole.
 */
static void CL_CALLBACK store_at_exit(cl_event event, cl_int status, void *context)
{
    (void)event, (void)status, (void)context;
    (void)atexit(store_all);
}

clr_pending_binary *clr_pending_binary_begin(cl_program program, const clr_build *build)
{
    clr_pending_binary *pending_binary =
        calloc(1, sizeof *pending_binary + build->device_count * sizeof(cl_device_id));
    char *options = strdup(build->origin.options);
    if (!pending_binary || !options) {
        free(options);
        free(pending_binary);
        return NULL;
    }
    clRetainProgram(program);
    pending_binary->program = program;
    pending_binary->build_key = build->origin.build_key;
    pending_binary->options = options;
    pending_binary->facts = json_incref(build->facts);
    pending_binary->launched = json_object();
    pending_binary->process = getpid();
    learner = pending_binary->process;
    pending_binary->first_read_counts = platform_says(build->devices[0], "PoCL");
    pending_binary->device_count = build->device_count;
    memcpy(pending_binary->devices, build->devices, build->device_count * sizeof(cl_device_id));
    /*
     * NVIDIA's binary is complete, and its driver may be gone by the time that we exit. PoCL's
     * version lists CUDA too, if it was built with that back end.
     */
    if (!pending_binary->first_read_counts && platform_says(build->devices[0], "CUDA"))
        store(pending_binary);
    else
        store_at_exit(NULL, CL_COMPLETE, NULL);
    pthread_mutex_lock(&lock);
    pending_binary->next = lessons;
    lessons = pending_binary;
    pthread_mutex_unlock(&lock);
    return pending_binary;
}

void clr_pending_binary_end(clr_pending_binary *pending_binary, bool now)
{
    pthread_mutex_lock(&lock);
    pending_binary->ended = true;
    if (now)
        store(pending_binary);
    sweep(false);
    pthread_mutex_unlock(&lock);
}

/* By name, since many programs make a new kernel object for every launch. */
static bool note_launch(clr_pending_binary *pending_binary, const char *kernel, const size_t *local,
                        cl_uint dims)
{
    size_t sizes[3] = {0};
    if (local)
        memcpy(sizes, local, dims * sizeof *local);
    char *key = clr_format("%s %zu %zu %zu", kernel, sizes[0], sizes[1], sizes[2]);
    bool is_new = !key || !json_object_get(pending_binary->launched, key);
    if (is_new)
        json_object_set_new(pending_binary->launched, key, json_null());
    free(key);
    return is_new;
}

void clr_pending_binary_launched(clr_pending_binary *pending_binary, cl_event event,
                                 const char *kernel, const size_t *local, cl_uint dims)
{
    pthread_mutex_lock(&lock);
    if (pending_binary->program) {
        if (pending_binary->last_launch)
            clReleaseEvent(pending_binary->last_launch);
        clRetainEvent(event);
        pending_binary->last_launch = event;
        if (note_launch(pending_binary, kernel, local, dims)) {
            pending_binary->last_new_ns = clr_now_ns();
            clSetEventCallback(event, CL_COMPLETE, store_at_exit, NULL);
        }
    }
    sweep(false);
    pthread_mutex_unlock(&lock);
}

bool clr_pending_binary_needs_first_read(const clr_pending_binary *pending_binary)
{
    return pending_binary->first_read_counts;
}
