/*
 * What `clrecords exec --tuned` may change, read from the store for tuned_launch.c. A rule comes
 * from one record: a captured kernel with a tuned local size, or a spec that `replaces` one. It
 * holds the launch that the record was checked against, and applies to no other.
 *
 * A model's rules are read once and never freed, so any thread may keep pointers to them.
 */
#ifndef CLR_LAYER_INTERCEPT_TUNED_RULES_H
#define CLR_LAYER_INTERCEPT_TUNED_RULES_H

#include "layer/intercept/driver.h"
#include "records/op/launch.h"
#include "records/store/record.h"

#include <stdatomic.h>

typedef struct clr_tuned_rule {
    struct clr_tuned_rule *next; /* of the same model, the fastest first */
    clr_record record;
    clr_op *op;
    clr_digest build_key; /* of the application's program */
    clr_launch *original; /* the application's launch, which has one step */
    clr_launch *tuned;
    _Atomic uint64_t launches;  /* that were changed */
    _Atomic uint64_t unchanged; /* of this kernel, to which no rule applied */
    _Atomic bool has_failed;    /* and has logged why */
} clr_tuned_rule;

/* The first rule for the device's card, under any of its names, or NULL. */
clr_tuned_rule *clr_tuned_rules_of(cl_device_id device);

/* Counts a launch for the summary. */
void clr_tuned_rule_count(clr_tuned_rule *rule, bool changed);

/* Logs why a launch that matched was left as it was. Only a rule's first reason is kept. */
void clr_tuned_rule_fail(clr_tuned_rule *rule, const char *reason);

#endif
