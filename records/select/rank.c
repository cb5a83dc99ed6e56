/* Ranks a selector's variants for a shape. This is on the path of every new shape. */
#include "records/select/selector.h"

#include <math.h>

static const clr_selector_node *find_leaf(const clr_selector *selector,
                                          const clr_selector_query *query)
{
    const clr_selector_node *node = selector->nodes;
    while (node->condition) {
        clr_value value;
        bool holds = clr_expr_eval(node->condition, query->slots, query->scratch, &value, NULL) ==
                         CLREC_OK &&
                     clr_value_truth(&value);
        node = &selector->nodes[holds ? node->then : node->otherwise];
    }
    return node;
}

/* A formula that cannot be evaluated puts its variant last. */
static double predict(const clr_selector *selector, const clr_selector_query *query, size_t variant,
                      const clr_grid *grid)
{
    for (size_t i = 0; i < CLR_GRID_FACT_COUNT; i++)
        query->slots[selector->name_count + i] = clr_value_real(grid->facts[i]);
    clr_value value;
    double cost_ns;
    bool known = clr_expr_eval(selector->variants[variant].cost_ns, query->slots, query->scratch,
                               &value, NULL) == CLREC_OK &&
                 clr_value_number(&value, &cost_ns);
    return known && cost_ns >= 0 ? cost_ns : INFINITY;
}

size_t clr_selector_rank(const clr_selector *selector, const clr_selector_query *query, bool all,
                         clr_ranked_variant *ranked)
{
    clr_arena_reset(query->scratch);
    const clr_selector_node *leaf = all ? NULL : find_leaf(selector, query);
    size_t count = 0;
    for (size_t i = 0; i < (leaf ? leaf->count : selector->variant_count); i++) {
        size_t variant = leaf ? leaf->variants[i] : i;
        clr_grid grid;
        if (!query->grid_of(query->context, variant, &grid))
            continue;
        double cost_ns = predict(selector, query, variant, &grid) * (leaf ? leaf->factors[i] : 1);
        size_t place = count++;
        for (; place && ranked[place - 1].cost_ns > cost_ns; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = (clr_ranked_variant){variant, cost_ns};
    }
    return count;
}
