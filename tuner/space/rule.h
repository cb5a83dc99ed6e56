/* Constraints and device limits, cut into tests that each read as few parameters as possible. */
#ifndef CLR_TUNER_SPACE_RULE_H
#define CLR_TUNER_SPACE_RULE_H

#include "records/op/launch.h"
#include "tuner/space/domain.h"

typedef enum clr_rule_result { CLR_ALLOWED, CLR_REJECTED, CLR_UNDEFINED } clr_rule_result;

/* Judges the variant in `env`. */
typedef struct clr_rule_evaluator {
    clr_env *env;
    clr_limits limits;
    uint64_t steps; /* of work done */
    bool failed;    /* an expression of the current rule could not be evaluated */
} clr_rule_evaluator;

typedef struct clr_rule {
    /* Its result means nothing if it sets judge->failed. */
    bool (*allows)(const struct clr_rule *rule, clr_rule_evaluator *evaluator);
    size_t source; /* a constraint's number; the limits follow those, from CLR_LIMIT_GEOMETRY */
    bool *reads;   /* for each parameter */
    double cost;   /* the combinations of those parameters' values */

    const clr_expr *expr;
    /* For a term of an `and`, the constraint in one piece. That is listed too, as its own whole. */
    struct clr_rule *whole;
    const clr_step *step;
    size_t item; /* a dimension or an argument */
} clr_rule;

typedef struct clr_rules {
    const clr_op *op;
    const clr_axis *axes;
    clr_rule **list;
    size_t count;
    clr_arena arena;
} clr_rules;

/* Adds the operation's constraints. The terms of an `and` stay in order. */
CLR_CHECKED clrec_status clr_rules_add_constraints(clr_rules *rules, clrec_error *error);

/* Adds rules that together allow what clr_launch_check allows. */
void clr_rules_add_limits(clr_rules *rules);

/* Moves the costly constraints after the others, which may leave them little to judge. */
void clr_rules_sort(clr_rules *rules);
void clr_rules_free(clr_rules *rules);

clr_rule *clr_rules_add(clr_rules *rules, clr_rule rule);

/* Notes that the rule evaluates `expr`, which may be NULL. */
void clr_rule_read(const clr_rules *rules, clr_rule *rule, const clr_expr *expr);

/* The value, good until the next one; or None, with judge->failed set. */
clr_value clr_evaluator_value(clr_rule_evaluator *evaluator, const clr_expr *expr);

static inline clr_rule_result clr_rule_evaluate(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    evaluator->failed = false;
    bool allowed = rule->allows(rule, evaluator);
    return evaluator->failed ? CLR_UNDEFINED : allowed ? CLR_ALLOWED : CLR_REJECTED;
}

/* An order of the parameters in which those that a rule joins lie close together. */
void clr_rules_order_axes(const clr_rules *rules, uint32_t *axis_of);

#endif
