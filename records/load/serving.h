/*
 * The one rule that decides whether a variant may serve a shape. The library, `explain`, the
 * tuner's finals, `export` and `merge` all ask here, so none of them can disagree.
 *
 * A variant must meet the constraints and be in the value lists, both of its own spec and of the
 * newest one of its name. Once it has been wrong anywhere, it serves only the shapes where it
 * passed. All of that is read from the record, where manage/review puts it: a look-up opens no
 * other file, and a bundle needs none.
 */
#ifndef CLR_RECORDS_LOAD_SERVING_H
#define CLR_RECORDS_LOAD_SERVING_H

#include "records/op/env.h"
#include "records/store/record.h"

/* The part of the rule that keeps a variant from a shape. */
typedef enum clr_objection {
    CLR_OBJECTION_CONSTRAINT,
    CLR_OBJECTION_VALUE,
    CLR_OBJECTION_REFUTED
} clr_objection;

/*
 * CLREC_OK if the variant in `env` may serve its shape on the device `model_key`. Otherwise `why`
 * says why not, and *objection, if asked for, which part objects. CLREC_NO_MEMORY is no answer.
 * For a variant that has no record, give NULL for the record and the model.
 */
CLR_CHECKED clrec_status clr_may_serve(const clr_record *record, const clr_digest *model_key,
                                       clr_env *env, clr_objection *objection, clrec_error *why);

/*
 * Whether the rule could keep the record from a shape that its own constraints allow, which are all
 * that release 1 looks at. `home` has its shape and parameters. With `newest_spec`, only that is
 * considered, and with NULL only the record's own lists.
 */
CLR_CHECKED clrec_status clr_spec_narrows(const clr_record *record, clr_env *home,
                                          const json_t *newest_spec, bool *narrows,
                                          clrec_error *error);

/* Whether an entry of a record's `refuted` says that the variant is wrong at this very shape. */
bool clr_refutation_covers(const json_t *refutation, const json_t *shape);

#endif
