/* Applies rules to a set of points, judging each combination of a rule's parameters only once. */
#ifndef CLR_TUNER_SPACE_CONSTRAINT_FILTER_H
#define CLR_TUNER_SPACE_CONSTRAINT_FILTER_H

#include "tuner/space/diagram.h"
#include "tuner/space/rule.h"

typedef struct clr_constraint_filter {
    clr_diagram *diagram;
    clr_rule_evaluator *evaluator;
    const clr_axis *axes;
    const uint32_t *axis_of; /* by level */
    clr_set kept;            /* the points that no rule so far rejects */
    clr_set undefined;       /* those where some rule cannot be evaluated, rejected or not */
} clr_constraint_filter;

typedef enum clr_filter_result {
    CLR_FILTERED,
    CLR_FILTERED_WITH_ERRORS, /* it could not be evaluated somewhere, perhaps only at points already
                               gone */
    CLR_TOO_COSTLY            /* for the diagram's budget or its room: nothing has changed */
} clr_filter_result;

clr_filter_result clr_constraint_filter_apply(clr_constraint_filter *filter, const clr_rule *rule);

#endif
