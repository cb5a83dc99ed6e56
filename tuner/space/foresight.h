/* What can be told of a constraint before all of its parameters are chosen. */
#ifndef CLR_SPACE_FORESIGHT_H
#define CLR_SPACE_FORESIGHT_H

#include "tuner/space/diagram.h"
#include "tuner/space/rule.h"

typedef struct clr_foresight clr_foresight;

typedef enum clr_outlook {
    CLR_UNCLEAR,
    CLR_KEYED, /* earlier choices that give the same key leave the same constraint on the rest */
    CLR_ALL_ALLOWED,
    CLR_ALL_REJECTED
} clr_outlook;

/* Every parameter that the rule reads starts open. NULL if nothing is likely to be told. */
clr_foresight *clr_foresight_create(const clr_rule *rule, clr_env *env, const clr_axis *axes);
void clr_foresight_destroy(clr_foresight *foresight);

/* The parameter may have any of its values; or only the one in `env`. */
void clr_foresight_open(clr_foresight *foresight, uint32_t axis);
void clr_foresight_close(clr_foresight *foresight, uint32_t axis);

/* It may have those from `first` to `last`. False, with no change, unless its values ascend. */
bool clr_foresight_narrow(clr_foresight *foresight, uint32_t axis, uint32_t first, uint32_t last);

/* Spends the diagram's budget. */
clr_outlook clr_foresee(const clr_foresight *foresight, clr_diagram *diagram, uint64_t *key);

#endif
