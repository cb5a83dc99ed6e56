/*
 * Hooks on the calls that launch a kernel. They pass a launch on to capture.c or tuned_launch.c, or
 * tell the program's pending binary of it when learning. Any other launch goes to the driver as it
 * was made.
 */
#ifndef CLR_LAYER_INTERCEPT_LAUNCHES_H
#define CLR_LAYER_INTERCEPT_LAUNCHES_H

#include "layer/intercept/driver.h"

void clr_launch_hooks(cl_icd_dispatch *hooks);

#endif
