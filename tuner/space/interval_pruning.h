/*
 * Decides a constraint with interval arithmetic before all of its parameters have values. The
 * constraint filter uses it to accept or reject whole runs of values at once, and to share work
 * between choices that leave the same constraint on the rest, such as equal partial sums. That is
 * how `A * B * C * D == 1024` or a sum of 18 parameters is counted exactly.
 *
 * It covers the integer operators that records/expr/bound.h covers. A prediction must agree with
 * evaluating every point, so anything else is CLR_UNCLEAR.
 */
#ifndef CLR_TUNER_SPACE_INTERVAL_PRUNING_H
#define CLR_TUNER_SPACE_INTERVAL_PRUNING_H

#include "tuner/space/diagram.h"
#include "tuner/space/rule.h"

typedef struct clr_interval_pruner clr_interval_pruner;

typedef enum clr_prediction {
    CLR_UNCLEAR,
    CLR_KEYED, /* undecided, but choices with the same key leave the same constraint */
    CLR_ALL_ALLOWED,
    CLR_ALL_REJECTED
} clr_prediction;

/* Every parameter starts unbound. NULL if intervals are unlikely to decide this rule. */
clr_interval_pruner *clr_interval_pruner_create(const clr_rule *rule, clr_env *env,
                                                const clr_axis *axes);
void clr_interval_pruner_destroy(clr_interval_pruner *pruner);

/* An unbound parameter may have any of its values. A bound one has only the value in `env`. */
void clr_interval_pruner_unbind(clr_interval_pruner *pruner, uint32_t axis);
void clr_interval_pruner_bind(clr_interval_pruner *pruner, uint32_t axis);

/*
 * Limits a parameter to its values from index `first` to `last`. False, with no change, unless its
 * values ascend.
 */
bool clr_interval_pruner_narrow(clr_interval_pruner *pruner, uint32_t axis, uint32_t first,
                                uint32_t last);

/* Evaluates the constraint on the current intervals, at the cost of the diagram's budget. */
clr_prediction clr_interval_pruner_predict(const clr_interval_pruner *pruner, clr_diagram *diagram,
                                           uint64_t *key);

#endif
