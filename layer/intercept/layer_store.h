/*
 * The store that `clrecords exec` names, as the layer uses it: opened once for the process, and
 * added to when learning. On NVIDIA a cubin is stored with the PTX. It is loaded as a check but
 * cannot be run, as `cltuner build` would, because the layer has no arguments for it.
 */
#ifndef CLR_LAYER_INTERCEPT_LAYER_STORE_H
#define CLR_LAYER_INTERCEPT_LAYER_STORE_H

#include "layer/intercept/driver.h"
#include "layer/intercept/resolved_source.h"
#include "records/store/binary.h"

/* The store is opened at the first call and never closed. */
CLR_CHECKED clrec_status clr_layer_store(clr_store **store, clrec_error *error);

/* Whether `cltuner build` made this program from a TVM module. The records are read only once. */
bool clr_layer_store_has_module(const clr_digest *build_key);

/* Stores what the driver compiled for one device, and its record. `metadata` may be NULL. */
CLR_CHECKED clrec_status clr_layer_store_binaries(cl_program program, cl_device_id device,
                                                  const clr_resolved_source *resolved,
                                                  json_t *metadata, clrec_error *error);

#endif
