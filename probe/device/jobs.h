/*
 * The probe's driver calls, in the form of sandbox jobs. clr_probe passes them to clr_sandbox_call
 * and never calls them itself. OpenCL handles cannot cross processes, so a job is told its device
 * as an `entry`: a row of clr_listing.
 */
#ifndef CLR_PROBE_DEVICE_JOBS_H
#define CLR_PROBE_DEVICE_JOBS_H

#include "support/process/sandbox.h"

/* Returns the recording of all platforms and devices, from clr_record_machine. */
clrec_status clr_job_record_machine(json_t *unused, json_t **recording, clrec_error *error);

/* Returns the device's answers to every query. */
clrec_status clr_job_answers(json_t *entry, json_t **answers, clrec_error *error);

/* Returns the device's answers, and those about a test kernel built on it. */
clrec_status clr_job_test_kernel(json_t *entry, json_t **answers, clrec_error *error);

/* Returns the identity that records are keyed by, as clr_identity_to_json writes it. */
clrec_status clr_job_identity(json_t *entry, json_t **json, clrec_error *error);

#endif
