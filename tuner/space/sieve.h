/* Applies rules to a set of points, judging each combination of a rule's parameters only once. */
#ifndef CLR_SPACE_SIEVE_H
#define CLR_SPACE_SIEVE_H

#include "tuner/space/diagram.h"
#include "tuner/space/rule.h"

typedef struct clr_sieve {
    clr_diagram *diagram;
    clr_judge *judge;
    const clr_axis *axes;
    const uint32_t *axis_of; /* by level */
    clr_set kept;            /* the points that no rule so far rejects */
    clr_set undefined;       /* those where some rule cannot be evaluated, rejected or not */
} clr_sieve;

typedef enum clr_sifting {
    CLR_SIFTED,
    CLR_SIFTED_WITH_ERRORS, /* it could not be evaluated somewhere, perhaps only at points already
                               gone */
    CLR_TOO_COSTLY          /* for the diagram's budget or its room: nothing has changed */
} clr_sifting;

clr_sifting clr_sieve_apply(clr_sieve *sieve, const clr_rule *rule);

#endif
