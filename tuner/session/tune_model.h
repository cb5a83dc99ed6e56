/*
 * The main loop of a tuning, which tune_job.c runs once for each model of device. It resumes from
 * the journals, keeps the workers supplied with variants until the search ends, and then finalizes
 * each shape under the store's lock. An interrupt or the time limit ends only the search: what was
 * measured still becomes a record.
 */
#ifndef CLR_TUNER_SESSION_TUNE_MODEL_H
#define CLR_TUNER_SESSION_TUNE_MODEL_H

#include "tuner/session/tuning.h"

/* Fills `tuning`, which the caller clears afterwards, also after a failure. */
CLR_CHECKED clrec_status clr_tune_model(clr_tuning *tuning, clr_session *session,
                                        const clr_spec *spec, const clr_tuning_options *options,
                                        clrec_error *error);
void clr_tuning_clear(clr_tuning *tuning);

/* Only prepares and resumes, for a caller with a loop of its own. Clear it as above. */
CLR_CHECKED clrec_status clr_tuning_init(clr_tuning *tuning, clr_session *session,
                                         const clr_spec *spec, const clr_tuning_options *options,
                                         clrec_error *error);

/* Fails if the first trials, or `at_end` all of them, did not match the kernel's signature. */
CLR_CHECKED clrec_status clr_tuning_check_spec(const clr_tuning *tuning, bool at_end,
                                               clrec_error *error);

/*
 * The hw.json that a job tunes the chosen model with, as a new reference. If the spec reads
 * hw.matrix_vias, those are proved first. Call it right after choosing the model.
 */
CLR_CHECKED clrec_status clr_tune_job_hw(clr_pool *pool, const clr_tune_job *job, json_t **hw,
                                         clrec_error *error);

/* clr_session_tune, except that an interrupt stays set for the caller to see. */
CLR_CHECKED clrec_status clr_tune_each_model(clr_session *session, const clr_tune_job *job,
                                             clrec_error *error);

#endif
