/*
 * The internals of the replay driver, an OpenCL driver for tests that answers queries from a
 * recording of a real device, fails calls on request, and runs next to no kernels (see README.md).
 * Only the files in this folder include this; tests use replay.h.
 *
 * Entry points begin with ENTER, so that each call is logged and can be made to fail. Misuse, such
 * as a released handle, aborts the test.
 */
#ifndef CLR_TESTS_REPLAY_DRIVER_H
#define CLR_TESTS_REPLAY_DRIVER_H

/* The dispatch table must have a type for every entry, whatever version the product targets. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl_icd.h>
#include <jansson.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

enum { MAX_DEVICES = 64 };

/* Every handle points to one of these. Released ones stay, so that a later use is caught. */
typedef struct object {
    cl_icd_dispatch *dispatch;
    struct object *older;
    struct object *owner; /* retained: a kernel's program, another object's context */
    cl_uint references;
    json_t *answers; /* a platform's or a device's */
    struct object *devices[MAX_DEVICES];
    cl_uint device_count;
    char *bytes; /* a program's source, a kernel's name, a buffer's content */
    size_t size;
    bool is_part; /* a sub-buffer, whose bytes are its owner's */
    char *options;
    bool from_binary;
    cl_build_status built[MAX_DEVICES];
    cl_mem inverted; /* the argument of the self-test's kernel, which is the only one that runs */
    cl_ulong start_ns, end_ns;
} object;

extern cl_icd_dispatch replay_dispatch;
void replay_add_queries(cl_icd_dispatch *table);
void replay_add_contexts(cl_icd_dispatch *table);
void replay_add_programs(cl_icd_dispatch *table);
void replay_add_kernels(cl_icd_dispatch *table);
void replay_add_commands(cl_icd_dispatch *table);

/* calls.c */
_Noreturn void replay_die(const char *problem, const char *detail);
void *replay_must(void *pointer);
void replay_lock(void);
void replay_unlock(const cl_int *unused);
/* Locks the driver, logs the call and applies its faults. Returns the code to refuse it with. */
cl_int replay_enter(const char *call, const char *subject, const char *more);
void replay_set_faults(const char *script);
long replay_faults_struck(void);
long replay_calls(const char *name);

/* Starts an entry point: holds the lock until it returns, and declares `refusal`. */
#define ENTER(call, subject, more) \
    __attribute__((cleanup(replay_unlock))) const cl_int refusal = replay_enter(call, subject, more)

/* objects.c */
object *replay_new(object *owner);
/* Aborts if the object has been released. */
object *replay_use(void *handle);
cl_int replay_retain(const char *call, void *handle);
cl_int replay_release(const char *call, void *handle);
long replay_live_objects(void);
/* Ends a clCreate* call. */
void *replay_created(object *made, cl_int code, cl_int *code_out);
/* The device's place in the object's devices, or -1. NULL stands for the only one. */
int replay_place(const object *holder, const void *device);

/* Where a clGet*Info call wants its answer. */
typedef struct reply {
    size_t room;
    void *value;
    size_t *size;
} reply;
cl_int replay_give(reply to, const void *bytes, size_t size);
cl_int replay_give_text(reply to, const char *text);
#define GIVE(to, type, value) replay_give(to, &(type){value}, sizeof(type))

/* queries.c */
cl_int replay_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count);
cl_device_type replay_device_type(const object *device);
json_int_t replay_number(const object *device, const char *key, json_int_t otherwise);
const char *replay_text(const object *holder, const char *key);

#endif
