/*
 * Hooks on command queues, used only when capturing. Every queue gets profiling, so that launches
 * can be timed. The application's queries of a queue's properties must not show that.
 */
#ifndef CLR_LAYER_INTERCEPT_QUEUES_H
#define CLR_LAYER_INTERCEPT_QUEUES_H

#include "layer/intercept/driver.h"

void clr_queue_hooks(cl_icd_dispatch *hooks);

/* Flushes all of the application's queues. */
void clr_queues_flush(void);

#endif
