/*
 * The record of one operation and shape for a target, while rebuild.c makes it. It tries one
 * variant after another: each donor's, the most similar first, and then the spec's own first
 * choice. The first that is valid for the target and builds is stored, with its binary as
 * unverified.
 */
#ifndef CLR_TUNER_OFFLINE_TARGET_RECORD_H
#define CLR_TUNER_OFFLINE_TARGET_RECORD_H

#include "tuner/offline/builder.h"
#include "tuner/offline/donor.h"
#include "tuner/session/problem.h"

/* It points into itself, and must not be moved once it has a variant. */
typedef struct clr_target_record {
    clr_store *store;
    const clr_builder *builder;
    clr_donor *donors; /* owned, sorted, and at least one */
    size_t donor_count;

    size_t tries;
    const clr_donor *donor; /* whose spec this is */
    bool borrowed;          /* the parameters are the donor's too */
    clr_spec spec;
    clr_problem problem;
    clr_launch *launch;
    clrec_error failure; /* the first reason why a variant was passed over */
} clr_target_record;

/* Moves on to the next variant, and makes its task. False if there is none left. */
bool clr_target_record_next(clr_target_record *self, clr_build_task *task);

/* Completes the task with what that version of the compiler has stored, if it has. */
bool clr_target_record_reuse(const clr_target_record *self, const json_t *version,
                             clr_build_task *task);

/* Stores the built task. *result is new, as in rebuild.h, or NULL if the record was up to date. */
CLR_CHECKED clrec_status clr_target_record_publish(const clr_target_record *self,
                                                   const clr_build_task *task, json_t *version,
                                                   json_t **result, clrec_error *error);

/* A new result that tells `failure`. */
json_t *clr_target_record_failure(const clr_target_record *self);
void clr_target_record_clear(clr_target_record *self);

#endif
