#include "tuner/space/rule.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* Rules with no more combinations than this take a millisecond or two wherever they come. */
#define CHEAP_COST 65536.0

clr_rule *clr_rules_add(clr_rules *rules, clr_rule rule)
{
    clr_rule *copy = clr_alloc(1, sizeof *copy);
    *copy = rule;
    copy->reads = clr_alloc(rules->op->param_count, sizeof *copy->reads);
    copy->cost = 1;
    clr_rule_read(rules, copy, rule.expr);
    rules->list = clr_grow(rules->list, rules->count, sizeof *rules->list);
    return rules->list[rules->count++] = copy;
}

void clr_rule_read(const clr_rules *rules, clr_rule *rule, const clr_expr *expr)
{
    const size_t *slots;
    for (size_t i = expr ? clr_expr_slots(expr, &slots) : 0; i--;) {
        size_t param = slots[i] - rules->op->shape_count;
        if (param < rules->op->param_count && !rule->reads[param]) {
            rule->reads[param] = true;
            rule->cost *= rules->axes[param].count;
        }
    }
}

clr_value clr_evaluator_value(clr_rule_evaluator *evaluator, const clr_expr *expr)
{
    clr_env *env = evaluator->env;
    if (env->scratch.used_bytes)
        clr_arena_reset(&env->scratch);
    clr_value value;
    if (clr_expr_eval_counted(expr, env->slots, &env->scratch, &value, &evaluator->steps) ==
        CLREC_OK)
        return value;
    evaluator->failed = true;
    return (clr_value){.kind = CLR_VALUE_NONE};
}

static bool constraint_holds(const clr_rule *rule, clr_rule_evaluator *evaluator)
{
    clr_value value = clr_evaluator_value(evaluator, rule->expr);
    return clr_value_truth(&value);
}

clrec_status clr_rules_add_constraints(clr_rules *rules, clrec_error *error)
{
    /* A constraint with more terms than this is cut into runs of terms, to bound the rules. */
    enum { MAX_PARTS = 64 };
    for (size_t c = 0; c < rules->op->constraint_count; c++) {
        clr_rule rule = {
            .allows = constraint_holds, .source = c, .expr = rules->op->constraints[c]};
        size_t terms = clr_expr_term_count(rule.expr), run = (terms - 1) / MAX_PARTS + 1;
        if (terms > 1) {
            rule.whole = clr_rules_add(rules, rule);
            rule.whole->whole = rule.whole;
        }
        double cost = 0;
        for (size_t first = 0; first < terms; first += run) {
            CLR_TRY(clr_expr_terms(rules->op->constraints[c], first,
                                   run < terms - first ? run : terms - first, &rules->arena,
                                   &rule.expr, error));
            clr_rule *part = clr_rules_add(rules, rule);
            part->cost = cost = fmax(cost, part->cost);
        }
    }
    return CLREC_OK;
}

static double rank(const clr_rules *rules, const clr_rule *rule)
{
    return rule->source >= rules->op->constraint_count ? INFINITY : fmax(rule->cost, CHEAP_COST);
}

void clr_rules_sort(clr_rules *rules)
{
    for (size_t i = 1; i < rules->count; i++) {
        clr_rule *rule = rules->list[i];
        size_t at = i;
        for (; at && rank(rules, rules->list[at - 1]) > rank(rules, rule); at--)
            rules->list[at] = rules->list[at - 1];
        rules->list[at] = rule;
    }
}

void clr_rules_free(clr_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        free(rules->list[i]->reads);
        free(rules->list[i]);
    }
    free(rules->list);
    clr_arena_free(&rules->arena);
    *rules = (clr_rules){0};
}
