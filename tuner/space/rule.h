/*
 * A *rule* is one test of a point: a constraint, one term of its `and`, or one device limit on one
 * step or argument. space.c makes the rules and the constraint filter applies them.
 *
 * Applying a rule costs the number of combinations of the parameters that it reads, so rules are
 * cut as small as possible. `reads` must name every parameter that a rule's result depends on, or
 * the count is wrong.
 */
#ifndef CLR_TUNER_SPACE_RULE_H
#define CLR_TUNER_SPACE_RULE_H

#include "records/op/launch.h"
#include "tuner/space/domain.h"

typedef enum clr_rule_result { CLR_ALLOWED, CLR_REJECTED, CLR_UNDEFINED } clr_rule_result;

/* What a rule is evaluated with. The current point's values are in `env`. */
typedef struct clr_rule_evaluator {
    clr_env *env;
    clr_limits limits;
    uint64_t steps; /* of work done */
    bool failed;    /* an expression of the current rule could not be evaluated */
} clr_rule_evaluator;

typedef struct clr_rule {
    /* Its result means nothing if it sets evaluator->failed. */
    bool (*allows)(const struct clr_rule *rule, clr_rule_evaluator *evaluator);
    size_t source; /* the constraint's index; the limits are numbered after the constraints */
    bool *reads;   /* for each parameter */
    double cost;   /* the combinations of those parameters' values */

    const clr_expr *expr;
    /*
     * For a term of an `and`, the rule for the entire constraint. That rule is listed too, and
     * points to itself. NULL for any other rule.
     */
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

/*
 * Orders the rules: constraints as in the spec, then those with over 65,536 combinations, cheapest
 * first, then the limits. A costly rule then has fewer combinations left to evaluate.
 */
void clr_rules_sort(clr_rules *rules);
void clr_rules_free(clr_rules *rules);

clr_rule *clr_rules_add(clr_rules *rules, clr_rule rule);

/* Notes that the rule evaluates `expr`, which may be NULL. */
void clr_rule_read(const clr_rules *rules, clr_rule *rule, const clr_expr *expr);

/*
 * Evaluates `expr`. The value lasts until the next call. On an error it is None, and
 * evaluator->failed is set.
 */
clr_value clr_evaluator_value(clr_rule_evaluator *evaluator, const clr_expr *expr);

static inline clr_rule_result clr_rule_evaluate(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    evaluator->failed = false;
    bool allowed = rule->allows(rule, evaluator);
    return evaluator->failed ? CLR_UNDEFINED : allowed ? CLR_ALLOWED : CLR_REJECTED;
}

/* Picks the axis for each level of the diagram, so that those which a rule joins lie close. */
void clr_rules_order_axes(const clr_rules *rules, uint32_t *axis_of);

#endif
