/* Reads a selector. It comes from a store, so every index and expression in it is checked. */
#include "records/base/json.h"
#include "records/op/reader.h"
#include "records/select/selector.h"
#include "records/select/shape_range.h"

#include <string.h>

enum { MAX_NODES = 1 << 16 };

typedef struct parser {
    clr_selector *selector;
    bool knows_grid; /* only a cost formula may read it */
    clrec_error *error;
} parser;

static clrec_status invalid(const parser *self, const char *key)
{
    return clr_fail(self->error, CLREC_DAMAGED, "\"%s\" is not valid", key);
}

static clrec_status resolve(void *context, const char *name, size_t *slot, clrec_error *error)
{
    const parser *self = context;
    size_t count = self->selector->name_count;
    for (*slot = 0; *slot < count + (self->knows_grid ? CLR_GRID_FACT_COUNT : 0); ++*slot) {
        const char *known =
            *slot < count ? self->selector->names[*slot] : clr_grid_names[*slot - count];
        if (strcmp(name, known) == 0)
            return CLREC_OK;
    }
    return clr_fail(error, CLREC_BAD_INPUT, "unknown name");
}

static clrec_status read_expression(parser *self, const json_t *object, const char *key,
                                    const clr_expr **expr)
{
    const char *text = clr_json_string(object, key, "");
    clrec_status status =
        clr_expr_compile(text, &(clr_scope){resolve, self}, &self->selector->arena, expr, NULL);
    if (status == CLREC_NO_MEMORY)
        return clr_fail_memory(self->error);
    return status == CLREC_OK ? CLREC_OK : invalid(self, key);
}

static clrec_status read_range(parser *self)
{
    clr_selector *selector = self->selector;
    json_t *range = json_object_get(selector->body, "range");
    if (!json_is_object(range) || json_object_size(range) > CLR_MAX_SHAPE_NAMES)
        return invalid(self, "range");
    selector->range = range;
    selector->names =
        (const char **)clr_arena_alloc(&selector->arena, CLR_MAX_SHAPE_NAMES, sizeof(char *));
    if (!selector->names)
        return clr_fail_memory(self->error);
    const char *name;
    json_t *member;
    json_object_foreach (range, name, member) {
        int64_t low, high;
        if (clr_range_bounds(member, &low, &high) && low > high)
            return invalid(self, "range");
        selector->names[selector->name_count++] = name;
    }
    return CLREC_OK;
}

/* Allocates an item for each entry of the list `key`, which must have 1 to `max_count`. */
static clrec_status make_room(const parser *self, const char *key, size_t max_count,
                              size_t item_bytes, void **items)
{
    size_t count = json_array_size(json_object_get(self->selector->body, key));
    if (!count || count > max_count)
        return invalid(self, key);
    *items = clr_arena_alloc(&self->selector->arena, count, item_bytes);
    return *items ? CLREC_OK : clr_fail_memory(self->error);
}

static clrec_status read_variants(parser *self)
{
    clr_selector *selector = self->selector;
    const json_t *variants = json_object_get(selector->body, "variants");
    size_t count = json_array_size(variants);
    void *room = NULL;
    CLR_TRY(
        make_room(self, "variants", CLR_MAX_SELECTOR_VARIANTS, sizeof *selector->variants, &room));
    selector->variants = room;
    self->knows_grid = true;
    for (; selector->variant_count < count; selector->variant_count++) {
        const json_t *given = json_array_get(variants, selector->variant_count);
        clr_selector_variant *variant = &selector->variants[selector->variant_count];
        variant->shape = json_object_get(given, "shape");
        variant->params = json_object_get(given, "params");
        if (!json_is_object(variant->shape) || !json_is_object(variant->params))
            return invalid(self, "variants");
        CLR_TRY(read_expression(self, given, "cost_ns", &variant->cost_ns));
    }
    return CLREC_OK;
}

static bool read_index(const json_t *given, size_t first, size_t end, size_t *index)
{
    json_int_t value = json_is_integer(given) ? json_integer_value(given) : -1;
    *index = (size_t)value;
    return value >= (json_int_t)first && value < (json_int_t)end;
}

static clrec_status read_leaf(const parser *self, const json_t *given, clr_selector_node *leaf)
{
    const json_t *choices = json_object_get(given, "choose");
    leaf->count = json_array_size(choices);
    if (!json_is_array(choices) || leaf->count > CLR_MAX_LEAF_VARIANTS)
        return invalid(self, "choose");
    for (size_t i = 0; i < leaf->count; i++) {
        const json_t *choice = json_array_get(choices, i);
        leaf->factors[i] = clr_json_number(choice, "factor", 0);
        if (leaf->factors[i] <= 0 || !read_index(json_object_get(choice, "variant"), 0,
                                                 self->selector->variant_count, &leaf->variants[i]))
            return invalid(self, "choose");
    }
    return CLREC_OK;
}

/* A node may only lead to later ones, so that every walk ends. */
static clrec_status read_tree(parser *self)
{
    clr_selector *selector = self->selector;
    const json_t *tree = json_object_get(selector->body, "tree");
    size_t count = json_array_size(tree);
    void *room = NULL;
    CLR_TRY(make_room(self, "tree", MAX_NODES, sizeof *selector->nodes, &room));
    selector->nodes = room;
    self->knows_grid = false;
    for (size_t i = 0; i < count; i++) {
        const json_t *given = json_array_get(tree, i);
        clr_selector_node *node = &selector->nodes[i];
        if (!json_object_get(given, "if"))
            CLR_TRY(read_leaf(self, given, node));
        else if (read_index(json_object_get(given, "then"), i + 1, count, &node->then) &&
                 read_index(json_object_get(given, "else"), i + 1, count, &node->otherwise))
            CLR_TRY(read_expression(self, given, "if", &node->condition));
        else
            return invalid(self, "tree");
    }
    return CLREC_OK;
}

clrec_status clr_selector_parse(json_t *body, clr_selector *selector, clrec_error *error)
{
    *selector = (clr_selector){.body = json_incref(body)};
    parser self = {.selector = selector, .error = error};
    int64_t compute_units = clr_json_int(body, "compute_units", -1);
    if (compute_units < 0 || compute_units > UINT32_MAX)
        return invalid(&self, "compute_units");
    selector->compute_units = (uint32_t)compute_units;
    CLR_TRY(read_range(&self));
    CLR_TRY(read_variants(&self));
    return read_tree(&self);
}

void clr_selector_clear(clr_selector *selector)
{
    json_decref(selector->body);
    clr_arena_free(&selector->arena);
    *selector = (clr_selector){0};
}
