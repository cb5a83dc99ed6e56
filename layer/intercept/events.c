#include "layer/intercept/events.h"

#include "layer/intercept/driver.h"

#include <stdlib.h>

typedef void(CL_CALLBACK *event_callback)(cl_event event, cl_int status, void *data);

typedef struct registration {
    event_callback notify;
    void *data;
} registration;

static _Atomic long pending_user_events;
static _Thread_local unsigned callback_depth;

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *code)
{
    cl_event event = clr_driver.clCreateUserEvent(context, code);
    if (event)
        pending_user_events++;
    return event;
}

/* An event set to an error stays pending: PoCL never ends a command enqueued behind it later. */
static cl_int CL_API_CALL set_user_event(cl_event event, cl_int status)
{
    cl_int code = clr_driver.clSetUserEventStatus(event, status);
    if (code == CL_SUCCESS && status == CL_COMPLETE)
        pending_user_events--;
    return code;
}

bool clr_user_events_pending(void)
{
    return pending_user_events > 0;
}

static void CL_CALLBACK call_back(cl_event event, cl_int status, void *context)
{
    registration registered = *(registration *)context;
    free(context);
    callback_depth++;
    registered.notify(event, status, registered.data);
    callback_depth--;
}

static cl_int CL_API_CALL set_callback(cl_event event, cl_int status, event_callback notify,
                                       void *data)
{
    registration *registered = notify ? malloc(sizeof *registered) : NULL;
    if (!registered)
        return clr_driver.clSetEventCallback(event, status, notify, data);
    *registered = (registration){notify, data};
    cl_int code = clr_driver.clSetEventCallback(event, status, call_back, registered);
    if (code != CL_SUCCESS)
        free(registered);
    return code;
}

bool clr_in_event_callback(void)
{
    return callback_depth > 0;
}

void clr_event_hooks(cl_icd_dispatch *hooks)
{
    hooks->clCreateUserEvent = create_user_event;
    hooks->clSetUserEventStatus = set_user_event;
    hooks->clSetEventCallback = set_callback;
}
