/*
 * Proves an entry of hw.json's "matrix" by multiplying one tile on the device. The tile goes
 * through the header that the templates use, or for wgmma through the same rewriting. A driver may
 * crash here, or be left unusable by a failure, so only sandboxes and workers call this.
 */
#ifndef CLR_PROBE_MATRIX_PROOF_H
#define CLR_PROBE_MATRIX_PROOF_H

#include "probe/device/device.h"

#include <jansson.h>

/* Fails unless every element of the product is exactly right. */
CLR_CHECKED clrec_status clr_matrix_prove(cl_context context, cl_device_id device,
                                          cl_command_queue queue, const json_t *entry,
                                          clrec_error *error);

#endif
