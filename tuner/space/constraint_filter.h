/*
 * Removes the points that a rule rejects from a set in the diagram. space.c applies each rule in
 * turn.
 *
 * A rule is evaluated at most once for each remaining combination of the parameters that it reads,
 * however many points share that combination. Interval pruning can decide many combinations at
 * once. A rule is applied in full or not at all.
 */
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
    CLR_FILTERED_WITH_ERRORS, /* applied, but some point gave an error, perhaps a rejected one */
    CLR_TOO_COSTLY            /* not applied: the diagram's budget or room ran out */
} clr_filter_result;

clr_filter_result clr_constraint_filter_apply(clr_constraint_filter *filter, const clr_rule *rule);

#endif
