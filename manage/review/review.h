/*
 * Brings the records of one name up to date with all that the store knows: the refutations in its
 * journals, and the newest spec of that name. The library reads nothing but the record, so whoever
 * adds such knowledge (a tuning, a build, `run`, an audit, a merge) ends with a review.
 *
 * A review decides nothing itself: records/load/serving.h has the rule. It only sets the members
 * that the rule reads, and rewrites no record that it has not changed.
 */
#ifndef CLR_MANAGE_REVIEW_REVIEW_H
#define CLR_MANAGE_REVIEW_REVIEW_H

#include "records/op/env.h"
#include "records/store/record.h"

/* Every member may be left zero. */
typedef struct clr_review_options {
    /* A spec that the user has just used on `identity`, and which so becomes the newest. */
    const clr_env *spec;
    const clr_identity *identity;
    /* Records of this name that are about to be merged in. They are reviewed along, in memory. */
    clr_record *incoming;
    size_t incoming_count;
    /* Told of each stored record that no longer serves its own shape. */
    void (*withdrawn)(void *context, const clr_record *record);
    void *context;
} clr_review_options;

/* Takes the name's lock, so the caller must not hold it. `options` may be NULL. */
CLR_CHECKED clrec_status clr_review(clr_store *store, const char *name,
                                    const clr_review_options *options, clrec_error *error);

/* The same in memory alone, for a list of any names that is sorted by name. */
CLR_CHECKED clrec_status clr_review_list(clr_store *store, clr_record_list *records,
                                         clrec_error *error);

/* Sets the members that follow from the record's other members and its own operation. */
CLR_CHECKED clrec_status clr_review_conclude(clr_record *record, const clr_op *op,
                                             clrec_error *error);

/* "the record of NAME for SHAPE on DEVICE is not served: WHY", which the caller frees. */
char *clr_describe_withdrawal(const clr_record *record);

#endif
