/*
 * Helpers for reading a device's answers in a recording: a JSON object keyed by query name, such as
 * "CL_DEVICE_NAME" (see probe/device/record.h). Any key may be missing, since drivers refuse
 * queries.
 *
 * Nothing in probe/facts calls a driver, so all of it can be tested on recordings of devices that
 * are not at hand.
 */
#ifndef CLR_PROBE_FACTS_ANSWERS_H
#define CLR_PROBE_FACTS_ANSWERS_H

#include "probe/facts/queries.h"
#include "records/base/json.h"

/* Whole words only: cl_khr_subgroups is not in "cl_khr_subgroups_x". */
bool clr_has_extension(const json_t *device, const char *extension);

/* Whether a built kernel can be asked for its sub-group size. */
bool clr_has_sub_groups(const json_t *answers);

/* Whether sub-groups are a core feature of the device, not an extension. */
bool clr_has_core_sub_groups(const json_t *answers);

/* 210 for an OpenCL 2.1 device, or 0. */
int clr_opencl_version(const json_t *device);

const clr_device_kind *clr_kind_of(const json_t *device);

/* Reads "[dddd:]bb:dd.f" as domain, bus, device and function. A missing domain is -1. */
bool clr_pci_parse(const char *text, long parts[4]);

/* A new "dddd:bb:dd.f", or null. */
json_t *clr_pci_address(const json_t *device);

/* A new reference to the member, or null if it is missing. */
json_t *clr_answer(const json_t *object, const char *key);

/* Takes the reference to `value`. Ends the program if memory has run out. */
void clr_put(json_t *object, const char *key, json_t *value);
void clr_push(json_t *array, json_t *value);

#endif
