/*
 * Translates T1, the tuning format that KTT and Kernel Tuner share, into a spec of this project's
 * format. spec.c calls it and then loads the result like any other spec.
 *
 * Each translated value records where it came from, so that later errors point into the user's T1
 * file. A file that cannot run here, such as one for CUDA, still translates, so that its space can
 * be counted.
 */
#ifndef CLR_TUNER_SPEC_T1_T1_H
#define CLR_TUNER_SPEC_T1_T1_H

#include "support/source/source_root.h"
#include "support/text/user_json.h"
#include "tuner/spec/t1/result.h"

bool clr_is_t1(const json_t *root);

/*
 * Also sets file->origins, which maps places in the new spec to places in the T1 file.
 * result->not_runnable says why the kernel cannot be tuned here, if so. The caller owns it and
 * result->spec, also after a failure.
 */
CLR_CHECKED clrec_status clr_t1_translate(const clr_source_root *source_root, clr_user_json *file,
                                          clr_t1_result *result, clrec_error *error);

#endif
