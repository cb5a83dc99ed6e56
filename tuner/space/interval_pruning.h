/* What can be told of a constraint before all of its parameters are chosen. */
#ifndef CLR_TUNER_SPACE_INTERVAL_PRUNING_H
#define CLR_TUNER_SPACE_INTERVAL_PRUNING_H

#include "tuner/space/diagram.h"
#include "tuner/space/rule.h"

typedef struct clr_interval_pruner clr_interval_pruner;

typedef enum clr_prediction {
    CLR_UNCLEAR,
    CLR_KEYED, /* earlier choices that give the same key leave the same constraint on the rest */
    CLR_ALL_ALLOWED,
    CLR_ALL_REJECTED
} clr_prediction;

/* Every parameter that the rule reads starts open. NULL if nothing is likely to be told. */
clr_interval_pruner *clr_interval_pruner_create(const clr_rule *rule, clr_env *env,
                                                const clr_axis *axes);
void clr_interval_pruner_destroy(clr_interval_pruner *pruner);

/* The parameter may have any of its values; or only the one in `env`. */
void clr_interval_pruner_unbind(clr_interval_pruner *pruner, uint32_t axis);
void clr_interval_pruner_bind(clr_interval_pruner *pruner, uint32_t axis);

/* It may have those from `first` to `last`. False, with no change, unless its values ascend. */
bool clr_interval_pruner_narrow(clr_interval_pruner *pruner, uint32_t axis, uint32_t first,
                                uint32_t last);

/* Spends the diagram's budget. */
clr_prediction clr_interval_pruner_predict(const clr_interval_pruner *pruner, clr_diagram *diagram,
                                           uint64_t *key);

#endif
