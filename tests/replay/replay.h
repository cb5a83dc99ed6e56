/*
 * Lets a C test control the replay driver in its own process: inject faults, count calls, change a
 * device's answers and look for leaked objects. The loader reads its settings once, so
 * clreplay_start must come before any OpenCL call. README.md describes the fault scripts.
 */
#ifndef CLR_TESTS_REPLAY_REPLAY_H
#define CLR_TESTS_REPLAY_REPLAY_H

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>

typedef struct clreplay_control {
    /* Replaces the faults, and restarts their counts and those of `calls`. "" for none. */
    void (*set_faults)(const char *script);
    /* How often a fault has struck since then. */
    long (*faults_struck)(void);
    /* Calls since then to the function of this name, or to any with "*". */
    long (*calls)(const char *name);
    /* Contexts, queues, programs, kernels, buffers and events that are not yet released. */
    long (*live_objects)(void);
    /* Changes an answer to this JSON text; NULL removes it. CL_PLATFORM_* go to its platform. */
    void (*set_answer)(cl_device_id device, const char *key, const char *json);
} clreplay_control;

#ifdef BUILD_DIR
/* Call it before the process's first OpenCL call. `recording` is a path. */
static inline const clreplay_control *clreplay_start(const char *recording)
{
    static const char library[] = BUILD_DIR "/lib/libclreplay.so";
    setenv("OCL_ICD_VENDORS", library, 1);
    setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
    setenv("CLREPLAY_DEVICES", recording, 1);
    void *handle = dlopen(library, RTLD_NOW);
    return handle ? dlsym(handle, "clreplay") : NULL;
}
#endif

#endif
