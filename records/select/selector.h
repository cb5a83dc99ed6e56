/*
 * A selector orders the records of a range tuning for any shape. It is data: a decision tree over
 * the shape, whose leaves each name a few variants, and for each variant a formula that predicts
 * its time from the shape and its grid (grid.h). Of a leaf's variants, the one with the least
 * predicted time goes first. schemas/selector.schema.json describes the file.
 *
 * A selector only proposes. Each variant is an ordinary record, which still has to pass every check
 * of a look-up. The tuner scores a selector through these same functions, so what it reports is
 * what the library does. A parsed selector is immutable.
 */
#ifndef CLR_RECORDS_SELECT_SELECTOR_H
#define CLR_RECORDS_SELECT_SELECTOR_H

#include "records/select/grid.h"

enum { CLR_MAX_SELECTOR_VARIANTS = 512, CLR_MAX_LEAF_VARIANTS = 8 };

typedef struct clr_selector_variant {
    const json_t *shape, *params; /* of its record */
    const clr_expr *cost_ns;
} clr_selector_variant;

typedef struct clr_selector_node {
    const clr_expr *condition; /* NULL for a leaf */
    size_t then, otherwise;    /* later nodes */
    size_t count;
    size_t variants[CLR_MAX_LEAF_VARIANTS];
    double factors[CLR_MAX_LEAF_VARIANTS]; /* correct each one's formula within this leaf */
} clr_selector_node;

typedef struct clr_selector {
    json_t *body;
    const json_t *range; /* see shape_range.h */
    const char **names;  /* of the range's variables */
    size_t name_count;
    uint32_t compute_units;
    clr_selector_variant *variants;
    size_t variant_count;
    clr_selector_node *nodes; /* the root comes first */
    clr_arena arena;
} clr_selector;

/* Keeps a reference to `body`. What makes no sense is CLREC_DAMAGED. Clear it after a failure too.
 */
CLR_CHECKED clrec_status clr_selector_parse(json_t *body, clr_selector *selector,
                                            clrec_error *error);
void clr_selector_clear(clr_selector *selector);

/* What a ranking is for. */
typedef struct clr_selector_query {
    /* The shape, in the order of `names`, and then room for CLR_GRID_FACT_COUNT more values. */
    clr_value *slots;
    clr_arena *scratch;
    /* False if the variant cannot serve the shape. */
    bool (*grid_of)(void *context, size_t variant, clr_grid *grid);
    void *context;
} clr_selector_query;

typedef struct clr_ranked_variant {
    size_t variant;
    double cost_ns;
} clr_ranked_variant;

/*
 * Gives the variants of the shape's leaf, the most promising first, and returns their number. With
 * `all`, it ranks every variant by its formula alone: that is slower, and is for when none of the
 * leaf's serves. `ranked` has room for CLR_MAX_SELECTOR_VARIANTS.
 */
size_t clr_selector_rank(const clr_selector *selector, const clr_selector_query *query, bool all,
                         clr_ranked_variant *ranked);

#endif
