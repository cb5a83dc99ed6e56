#include "tuner/layer/learn.h"

#include "records/base/clock.h"
#include "records/device/identity.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A server may never exit. A program that has launched nothing new for this long has settled. */
#define SETTLED_NS (30 * CLR_NS_PER_S)

struct clr_lesson {
    struct clr_lesson *next;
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
static clr_lesson *lessons;
static _Atomic pid_t learner;

static bool platform_says(cl_device_id device, const char *word)
{
    clr_identity identity;
    return clr_identity_of(device, &identity, NULL) == CLREC_OK &&
           strcasestr(identity.platform_version, word);
}

static void store(clr_lesson *lesson)
{
    if (!lesson->program)
        return;
    clrec_error error;
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < lesson->device_count && status == CLREC_OK; i++)
        status = clr_keep_binaries(lesson->program, lesson->devices[i], &lesson->build_key,
                                   lesson->options, json_array_get(lesson->facts, i), &error);
    clr_layer_log(status == CLREC_OK ? "learned" : "not_learned",
                  json_pack("{ss so*}", "build_key", lesson->build_key.hex, "reason",
                            status == CLREC_OK ? NULL : clr_json_text(error.message)));
    if (lesson->last_launch)
        clReleaseEvent(lesson->last_launch);
    clReleaseProgram(lesson->program);
    lesson->last_launch = NULL;
    lesson->program = NULL;
}

static bool is_busy(const clr_lesson *lesson)
{
    cl_int status = CL_COMPLETE;
    if (lesson->last_launch)
        clGetEventInfo(lesson->last_launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                       &status, NULL);
    return status > CL_COMPLETE;
}

/* Stores those that are due, and frees those that are stored and ended. The lock is held. */
static void sweep(bool everything)
{
    int64_t now_ns = clr_now_ns();
    for (clr_lesson **link = &lessons, *lesson; (lesson = *link) != NULL;) {
        bool settled = lesson->last_new_ns && now_ns - lesson->last_new_ns > SETTLED_NS;
        if (lesson->process == learner &&
            (everything || settled || (lesson->ended && !is_busy(lesson))))
            store(lesson);
        if (lesson->program || !lesson->ended) {
            link = &lesson->next;
            continue;
        }
        *link = lesson->next;
        json_decref(lesson->launched);
        json_decref(lesson->facts);
        free(lesson->options);
        free(lesson);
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

clr_lesson *clr_lesson_begin(cl_program program, const clr_build *build)
{
    clr_lesson *lesson = calloc(1, sizeof *lesson + build->device_count * sizeof(cl_device_id));
    char *options = strdup(build->origin.options);
    if (!lesson || !options) {
        free(options);
        free(lesson);
        return NULL;
    }
    clRetainProgram(program);
    lesson->program = program;
    lesson->build_key = build->origin.build_key;
    lesson->options = options;
    lesson->facts = json_incref(build->facts);
    lesson->launched = json_object();
    lesson->process = getpid();
    learner = lesson->process;
    lesson->first_read_counts = platform_says(build->devices[0], "PoCL");
    lesson->device_count = build->device_count;
    memcpy(lesson->devices, build->devices, build->device_count * sizeof(cl_device_id));
    /*
     * NVIDIA's binary is complete, and its driver may be gone by the time that we exit. PoCL's
     * version lists CUDA too, if it was built with that back end.
     */
    if (!lesson->first_read_counts && platform_says(build->devices[0], "CUDA"))
        store(lesson);
    else
        store_at_exit(NULL, CL_COMPLETE, NULL);
    pthread_mutex_lock(&lock);
    lesson->next = lessons;
    lessons = lesson;
    pthread_mutex_unlock(&lock);
    return lesson;
}

void clr_lesson_end(clr_lesson *lesson, bool now)
{
    pthread_mutex_lock(&lock);
    lesson->ended = true;
    if (now)
        store(lesson);
    sweep(false);
    pthread_mutex_unlock(&lock);
}

/* By name, since many programs make a new kernel object for every launch. */
static bool note_launch(clr_lesson *lesson, const char *kernel, const size_t *local, cl_uint dims)
{
    size_t sizes[3] = {0};
    if (local)
        memcpy(sizes, local, dims * sizeof *local);
    char *key = clr_format("%s %zu %zu %zu", kernel, sizes[0], sizes[1], sizes[2]);
    bool is_new = !key || !json_object_get(lesson->launched, key);
    if (is_new)
        json_object_set_new(lesson->launched, key, json_null());
    free(key);
    return is_new;
}

void clr_lesson_launched(clr_lesson *lesson, cl_event event, const char *kernel,
                         const size_t *local, cl_uint dims)
{
    pthread_mutex_lock(&lock);
    if (lesson->program) {
        if (lesson->last_launch)
            clReleaseEvent(lesson->last_launch);
        clRetainEvent(event);
        lesson->last_launch = event;
        if (note_launch(lesson, kernel, local, dims)) {
            lesson->last_new_ns = clr_now_ns();
            clSetEventCallback(event, CL_COMPLETE, store_at_exit, NULL);
        }
    }
    sweep(false);
    pthread_mutex_unlock(&lock);
}

bool clr_lesson_needs_first_read(const clr_lesson *lesson)
{
    return lesson->first_read_counts;
}
