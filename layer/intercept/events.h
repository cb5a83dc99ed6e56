/*
 * Hooks on user events and event callbacks, used only when capturing. A capture waits for a launch
 * to finish, which would hang the application if the launch depended on a user event that this
 * thread has yet to complete, or were made inside a callback. This module tells when that may be.
 */
#ifndef CLR_LAYER_INTERCEPT_EVENTS_H
#define CLR_LAYER_INTERCEPT_EVENTS_H

#include "layer/intercept/driver.h"

#include <stdbool.h>

void clr_event_hooks(cl_icd_dispatch *hooks);

/* Whether the application has made a user event that it has not completed yet. */
bool clr_user_events_pending(void);

/* Whether this thread is inside one of the application's event callbacks, where none may block. */
bool clr_in_event_callback(void);

#endif
