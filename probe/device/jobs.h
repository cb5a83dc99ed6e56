/* The probe's dealings with drivers, as jobs for a sandbox. An entry is a row of clr_listing. */
#ifndef CLR_PROBE_DEVICE_JOBS_H
#define CLR_PROBE_DEVICE_JOBS_H

#include "support/process/sandbox.h"

/* Gives clr_record_machine's recording. */
clrec_status clr_job_survey(json_t *nothing, json_t **recording, clrec_error *error);

/* Gives all of the device's answers. */
clrec_status clr_job_answers(json_t *entry, json_t **answers, clrec_error *error);

/* The same, with the test kernel's. */
clrec_status clr_job_test_kernel(json_t *entry, json_t **answers, clrec_error *error);

/* Gives clr_identity_to_json. */
clrec_status clr_job_identity(json_t *entry, json_t **json, clrec_error *error);

#endif
