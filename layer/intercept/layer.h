/*
 * The OpenCL layer behind `cltuner capture` and `clrecords exec`. It lives in other people's
 * processes: it never prints or exits, and when something of its own fails, the program's call goes
 * to the driver as it was made. Inside the layer, the cl* functions are those of driver.c, which
 * go straight to the next layer or the driver.
 */
#ifndef CLR_LAYER_INTERCEPT_LAYER_H
#define CLR_LAYER_INTERCEPT_LAYER_H

#include "layer/wrap/capture_state.h"
#include "records/base/json.h"

#include <CL/cl_icd.h>

/* Set once, before any hook runs. */
typedef struct clr_layer_settings {
    clr_capture_state *capture_state; /* NULL unless capturing */
    char *store_path;                 /* NULL unless serving */
    bool learn;
    char *log_path; /* may be NULL */
} clr_layer_settings;

extern clr_layer_settings clr_layer;
extern cl_icd_dispatch clr_driver;

/* Each puts its own hooks into the table. */
void clr_program_hooks(cl_icd_dispatch *hooks);
void clr_kernel_hooks(cl_icd_dispatch *hooks);
void clr_queue_hooks(cl_icd_dispatch *hooks);
void clr_event_hooks(cl_icd_dispatch *hooks);
void clr_launch_hooks(cl_icd_dispatch *hooks);

/* Appends one line to the log, with the members of `fields`, which it releases. */
void clr_layer_log(const char *event, json_t *fields);

/* Answers a clGet*Info call with these bytes. */
cl_int clr_answer(const void *bytes, size_t size, size_t room, void *value, size_t *size_ret);
cl_int clr_answer_string(const char *string, size_t room, void *value, size_t *size_ret);

/* Whether the program has made a user event that it has not completed yet. */
bool clr_user_events_pending(void);

/* Whether this thread is inside one of the program's event callbacks, where nothing may block. */
bool clr_in_event_callback(void);

void clr_queues_flush(void);

#endif
