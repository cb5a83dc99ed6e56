/* T1, the exchange format of KTT and Kernel Tuner, translated into a spec. */
#ifndef CLR_TUNER_SPEC_T1_T1_H
#define CLR_TUNER_SPEC_T1_T1_H

#include "support/source/source_root.h"
#include "support/text/user_json.h"
#include "tuner/spec/t1/result.h"

bool clr_is_t1(const json_t *root);

/*
 * Translates spec->file, and sets its origins, the file's own wishes and `not_runnable`. The caller
 * owns *native, even after a failure.
 */
CLR_CHECKED clrec_status clr_t1_translate(const clr_source_root *source_root, clr_user_json *file,
                                          clr_t1_result *result, clrec_error *error);

#endif
