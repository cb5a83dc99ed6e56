#include "records/load/ranges.h"

#include "records/base/json.h"
#include "records/select/shape_range.h"
#include "records/store/content.h"
#include "records/store/files.h"

#include <stdlib.h>
#include <string.h>

/* A define that follows the shape, and the value that the binary was built with. */
typedef struct fixed_define {
    const clr_expr *expr;
    clr_value value;
} fixed_define;

typedef struct clr_range_member {
    bool was_read;
    clr_record record;
    clr_env *env;   /* with its parameters, and the shape that was last ranked; NULL if unusable */
    size_t *places; /* of each of the operation's shape variables among the selector's */
    fixed_define *defines;
    size_t define_count;
    clr_pipeline pipeline; /* specialized for its parameters */
} member;

typedef struct ranking {
    clr_tuned_range *range;
    const clr_lookup *lookup;
    const clr_damage_sink *sink;
    clrec_status status; /* a failure that ends the look-up, with `error` */
    clrec_error *error;
} ranking;

static void member_clear(member *self)
{
    clr_env_destroy(self->env);
    clr_record_clear(&self->record);
    *self = (member){0};
}

void clr_tuned_ranges_clear(clr_tuned_ranges *ranges)
{
    for (size_t i = 0; ranges->items && i < ranges->selectors.count; i++) {
        clr_tuned_range *range = &ranges->items[i];
        for (size_t k = 0; range->members && k < range->selector->variant_count; k++)
            member_clear(&range->members[k]);
        free(range->members);
        free(range->slots);
        clr_arena_free(&range->scratch);
        clr_arena_free(&range->shape_arena);
    }
    free(ranges->items);
    clr_selector_list_clear(&ranges->selectors);
    *ranges = (clr_tuned_ranges){0};
}

static clrec_status list_ranges(const clr_lookup *lookup, const clr_damage_sink *sink,
                                clrec_error *error)
{
    clr_tuned_ranges *ranges = lookup->ranges;
    CLR_TRY(clr_store_list_selectors(lookup->store, lookup->name,
                                     &lookup->target->identity.model_key, sink, &ranges->selectors,
                                     error));
    for (size_t i = 0; !ranges->selectors.count && i < lookup->kindred->count; i++) {
        clr_tuned_ranges_clear(ranges);
        CLR_TRY(clr_store_list_selectors(lookup->store, lookup->name,
                                         &lookup->kindred->models[i].key, sink, &ranges->selectors,
                                         error));
    }
    size_t count = ranges->selectors.count;
    ranges->listed = !count || (ranges->items = calloc(count, sizeof *ranges->items));
    for (size_t i = 0; ranges->listed && i < count; i++) {
        clr_tuned_range *range = &ranges->items[i];
        range->selector = &ranges->selectors.items[i];
        range->members = calloc(range->selector->variant_count, sizeof(member));
        range->slots = calloc(range->selector->name_count + CLR_GRID_FACT_COUNT, sizeof(clr_value));
        ranges->listed = range->members && range->slots;
    }
    if (ranges->listed)
        return CLREC_OK;
    clr_tuned_ranges_clear(ranges);
    return clr_fail_memory(error);
}

static bool is_complete(const clr_selector *selector, const json_t *shape)
{
    for (size_t i = 0; i < selector->name_count; i++)
        if (!json_object_get(shape, selector->names[i]))
            return false;
    return json_object_size(shape) == selector->name_count;
}

static bool goes_before(const clr_selector *a, const clr_selector *b)
{
    if (!json_equal(json_object_get(a->body, "op_key"), json_object_get(b->body, "op_key")))
        return clr_json_int(a->body, "tuned_ns", 0) > clr_json_int(b->body, "tuned_ns", 0);
    return clr_range_breadth(a->range) < clr_range_breadth(b->range);
}

clrec_status clr_tuned_range_find(const clr_lookup *lookup, const json_t *shape,
                                  const clr_damage_sink *sink, clr_tuned_range **range,
                                  bool *inside, clrec_error *error)
{
    clr_tuned_ranges *ranges = lookup->ranges;
    double least = 0;
    *range = NULL;
    if (!ranges->listed)
        CLR_TRY(list_ranges(lookup, sink, error));
    for (size_t i = 0; i < ranges->selectors.count; i++) {
        const clr_selector *selector = ranges->items[i].selector;
        double distance = clr_range_distance(selector->range, shape);
        if (is_complete(selector, shape) &&
            (!*range || distance < least ||
             (distance == least && goes_before(selector, (*range)->selector)))) {
            *range = &ranges->items[i];
            least = distance;
        }
    }
    *inside = least == 1;
    return CLREC_OK;
}

static clrec_status place_variables(member *self, const clr_selector *selector, clrec_error *error)
{
    const clr_op *op = self->env->op;
    self->places = clr_arena_alloc(&self->env->arena, op->shape_count, sizeof *self->places);
    if (!self->places)
        return clr_fail_memory(error);
    for (size_t i = 0; i < op->shape_count; i++) {
        size_t *place = &self->places[i];
        while (*place < selector->name_count &&
               strcmp(selector->names[*place], op->shape_names[i]) != 0)
            ++*place;
        if (*place == selector->name_count)
            return CLREC_NOT_FOUND;
    }
    return CLREC_OK;
}

static clrec_status fix_defines(member *self, clrec_error *error)
{
    clr_env *env = self->env;
    const clr_op *op = env->op;
    self->defines = clr_arena_alloc(&env->arena, op->define_count, sizeof *self->defines);
    if (!self->defines)
        return clr_fail_memory(error);
    for (size_t i = 0; i < op->define_count; i++) {
        fixed_define *define = &self->defines[self->define_count];
        const size_t *slots = NULL;
        bool reads_shape = false;
        define->expr = op->defines[i].value;
        for (size_t k = clr_expr_slots(define->expr, &slots); k-- > 0;)
            reads_shape |= slots[k] < op->shape_count;
        CLR_TRY(clr_expr_eval(define->expr, env->slots, &env->arena, &define->value, error));
        CLR_TRY(clr_expr_specialize(define->expr, env->slots, op->shape_count, &env->arena,
                                    &define->expr, error));
        self->define_count += reads_shape;
    }
    return CLREC_OK;
}

static clrec_status read_member(const ranking *self, size_t variant, clrec_error *error)
{
    const clr_selector *selector = self->range->selector;
    member *read = &self->range->members[variant];
    clr_store *store = self->lookup->store;
    const clr_op *op = NULL;
    CLR_TRY(clr_record_read(store, clr_selector_record_path(selector, variant).text, &read->record,
                            error));
    if (!clr_selector_variant_is(selector, variant, &read->record))
        return CLREC_NOT_FOUND;
    CLR_TRY(clr_op_cache_get(self->lookup->ops, store, &read->record.document, &op, error));
    CLR_TRY(clr_env_create(op, read->record.shape, read->record.hw, &read->env, error));
    CLR_TRY(clr_env_set_params(read->env, read->record.params, error));
    CLR_TRY(place_variables(read, selector, error));
    CLR_TRY(clr_grid_specialize(read->env, &read->pipeline, error));
    return fix_defines(read, error);
}

static member *usable_member(ranking *self, size_t variant)
{
    member *found = &self->range->members[variant];
    if (found->was_read || self->status != CLREC_OK)
        return found->env ? found : NULL;
    clrec_error cause;
    clrec_status status = read_member(self, variant, &cause);
    if (status != CLREC_OK)
        member_clear(found);
    if (clr_is_fatal_to_lookup(status))
        self->status = clr_fail(self->error, status, "%s", cause.message);
    else if (status != CLREC_OK && status != CLREC_NOT_FOUND)
        self->sink->report(self->sink->context, &cause);
    found->was_read = self->status == CLREC_OK;
    return found->env ? found : NULL;
}

static bool grid_of(void *context, size_t variant, clr_grid *grid)
{
    ranking *self = context;
    member *used = usable_member(self, variant);
    if (!used)
        return false;
    clr_env *env = used->env;
    for (size_t i = 0; i < env->op->shape_count; i++)
        env->slots[i] = self->range->slots[used->places[i]];
    for (size_t i = 0; i < used->define_count; i++) {
        clr_value value;
        if (clr_expr_eval(used->defines[i].expr, env->slots, &self->range->scratch, &value, NULL) !=
                CLREC_OK ||
            !clr_value_equal(&value, &used->defines[i].value))
            return false;
    }
    return clr_grid_of(&used->pipeline, env, self->range->selector->compute_units, grid);
}

clrec_status clr_tuned_range_rank(clr_tuned_range *range, const clr_lookup *lookup,
                                  const json_t *shape, const clr_damage_sink *sink, bool all,
                                  clr_ranked_variant *ranked, size_t *count, clrec_error *error)
{
    const clr_selector *selector = range->selector;
    clr_arena_reset(&range->shape_arena);
    for (size_t i = 0; i < selector->name_count; i++)
        CLR_TRY(clr_value_from_json(json_object_get(shape, selector->names[i]), &range->shape_arena,
                                    &range->slots[i], error));
    ranking self = {.range = range, .lookup = lookup, .sink = sink, .error = error};
    const clr_selector_query query = {range->slots, &range->scratch, grid_of, &self};
    *count = clr_selector_rank(selector, &query, all, ranked);
    return self.status;
}

const clr_record *clr_tuned_range_record(const clr_tuned_range *range, size_t variant)
{
    return &range->members[variant].record;
}
