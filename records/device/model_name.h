/*
 * Reduces a device's name to the part that a driver update leaves alone, for identity.c. The result
 * goes into the model key, so changing a rule here hides the records that users have stored.
 */
#ifndef CLR_RECORDS_DEVICE_MODEL_NAME_H
#define CLR_RECORDS_DEVICE_MODEL_NAME_H

#include <stdint.h>

/* Takes the version text out of CL_DEVICE_NAME, in place. */
void clr_model_name_strip(char *name, const char *device_version);

/* 650 for "OpenCL 2.0 Adreno(TM) 650", or 0. */
uint32_t clr_adreno_model(const char *text);

#endif
