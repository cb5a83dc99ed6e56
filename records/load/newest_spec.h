/*
 * Evaluates the rules of a later spec for an earlier record, for serving.c. A record's
 * `newest_spec` is an excerpt of that spec: its shape's defaults, value lists and constraints as
 * the user wrote them, and the hw.* values that they read. The later spec may have other parameters
 * than the record, or come from another device, so a rule that reads something unknown is left out.
 */
#ifndef CLR_RECORDS_LOAD_NEWEST_SPEC_H
#define CLR_RECORDS_LOAD_NEWEST_SPEC_H

#include "records/op/env.h"
#include "records/store/record.h"

/* What a value list or a constraint gives. */
typedef struct clr_spec_value {
    bool applies; /* if not, there is no value */
    bool reads_shape;
    clr_value value;
} clr_spec_value;

/* `rule` is an expression's text, a constant, or NULL. The result lives in `arena`. */
CLR_CHECKED clrec_status clr_newest_spec_evaluate(const json_t *newest_spec,
                                                  const clr_record *record, const clr_env *env,
                                                  const json_t *rule, clr_arena *arena,
                                                  clr_spec_value *result, clrec_error *error);

#endif
