/*
 * Takes in the results of a tuning's trials. Each is appended to the journal before it is ranked,
 * so a run that is killed loses nothing that it had counted. The binaries of variants that may
 * reach the finals are stored as they arrive.
 */
#ifndef CLR_TUNER_SESSION_COLLECT_H
#define CLR_TUNER_SESSION_COLLECT_H

#include "tuner/session/tuning.h"

/* A job for this program. Once submitted it records its own results and destroys itself. */
clr_job *clr_tuning_create_job(clr_tuning *tuning, const clr_digest *program);

/* Takes in one result of such a job. A failure is left in tuning->failure. */
void clr_tuning_collect(clr_tuning *tuning, const clr_job *job, size_t item);

/* Journals and ranks one result. */
CLR_CHECKED clrec_status clr_tuning_record_result(clr_tuning *tuning,
                                                  clr_shape_search *shape_search,
                                                  const json_t *params,
                                                  const clr_job_result *result, clrec_error *error);

/* Only journals it. `remark` becomes the message of a trial that works, and may be NULL. */
CLR_CHECKED clrec_status clr_tuning_journal(clr_tuning *tuning,
                                            const clr_shape_search *shape_search,
                                            const json_t *params, const clr_job_result *result,
                                            const char *remark, clrec_error *error);

/* Tells the workers the shape's best time and cutoff, scaled to the device's present speed. */
void clr_tuning_announce_best(clr_tuning *tuning, const clr_shape_search *shape_search);

#endif
