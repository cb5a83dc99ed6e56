/*
 * What the layer keeps about one build (clr_build in objects.h): its devices, options, metadata and
 * binaries. build.c, linking.c and own_binaries.c fill it in, and the hooks read it. A zeroed build
 * is valid and is for no device.
 */
#ifndef CLR_LAYER_INTERCEPT_BUILD_STATE_H
#define CLR_LAYER_INTERCEPT_BUILD_STATE_H

#include "layer/intercept/objects.h"

void clr_build_clear(clr_build *build);

/*
 * Empties `build` and gives it the options and devices of a call on `handle`. False if memory ran
 * out, or a device is not the program's, which is an error for the driver to report.
 */
bool clr_build_begin(cl_program handle, cl_uint count, const cl_device_id *devices,
                     const char *options, clr_build *build);

bool clr_build_is_for(const clr_build *build, cl_device_id device);

/* A device's metadata, which is JSON's null if unknown. NULL if the build is not for the device. */
const json_t *clr_build_metadata(const clr_build *build, cl_device_id device);

/* Appends a device's stored binary, or else that of `from`. Nothing if the build is not for it. */
CLR_CHECKED clrec_status clr_build_binary(const clr_build *build, cl_program from,
                                          cl_device_id device, clr_text *out);

/*
 * The device's index in the list, or `count`. A sub-device that is not listed counts as its parent,
 * because PoCL's programs list only root devices.
 */
size_t clr_device_index(cl_device_id device, const cl_device_id *devices, size_t count);

#endif
