#include "records/load/choose.h"

#include "records/load/nearest.h"
#include "records/load/ranges.h"
#include "records/load/similar.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SPARES = 3 };

typedef struct choice {
    const clr_lookup *lookup;
    const clr_chooser *chooser;
    clr_damage_sink sink;
    json_t *shape; /* if none was asked for, NULL until the default is known */
    bool complete; /* `shape` has every variable, as a record would spell it */
    bool done;
    bool any_fits;
    const clr_tuned_range *range;             /* the one whose selector has been asked */
    bool proposed[CLR_MAX_SELECTOR_VARIANTS]; /* by that selector */
    /* The nearest records that would fit with other defines. */
    clr_candidate *spares[MAX_SPARES];
    size_t spare_count;
    bool kindred_tried; /* their records of exactly `shape` have been */
} choice;

static clrec_status keep_if_spare(choice *state, clr_candidate *candidate, clrec_error *error)
{
    if (candidate->mismatch != CLR_RECORD_MISMATCH_DEFINES || !candidate->same_model ||
        candidate->exact_shape || state->spare_count == MAX_SPARES)
        return CLREC_OK;
    clr_candidate *spare = malloc(sizeof *spare);
    if (!spare)
        return clr_fail_memory(error);
    *spare = *candidate;
    *candidate = (clr_candidate){0};
    state->spares[state->spare_count++] = spare;
    return CLREC_OK;
}

/* A binary that was checked beats one that was not, so these go last, and only if none fits. */
static clrec_status try_spares(choice *state, clrec_error *error)
{
    const clr_chooser *chooser = state->chooser;
    for (size_t i = 0; i < state->spare_count && !state->any_fits && !state->done; i++) {
        CLR_TRY(clr_candidate_take_new_defines(state->spares[i], state->lookup, error));
        if (state->spares[i]->has_new_defines)
            CLR_TRY(chooser->consider(chooser->context, state->spares[i], &state->done, error));
    }
    return CLREC_OK;
}

/* Evaluates a record that was read and passes it to the chooser. Always clears the candidate. */
static clrec_status try_record(choice *state, clrec_status read, const clrec_error *cause,
                               clr_candidate *candidate, clrec_error *error)
{
    const clr_chooser *chooser = state->chooser;
    clrec_status status = CLREC_OK;
    if (clr_is_fatal_to_lookup(read))
        status = clr_fail(error, read, "%s", cause->message);
    else if (read == CLREC_OK)
        status = clr_candidate_evaluate(candidate, state->lookup, state->shape, error);
    else if (read != CLREC_NOT_FOUND)
        chooser->damaged(chooser->context, cause);
    if (read == CLREC_OK && status == CLREC_OK) {
        state->any_fits |= candidate->mismatch == CLR_RECORD_FITS &&
                           !clr_identity_is_target(&candidate->record.identity);
        status = chooser->consider(chooser->context, candidate, &state->done, error);
    }
    if (status == CLREC_OK)
        status = keep_if_spare(state, candidate, error);
    clr_candidate_clear(candidate);
    return status;
}

static clrec_status try_ranked(choice *state, clr_tuned_range *range, bool all, clrec_error *error)
{
    clr_ranked_variant ranked[CLR_MAX_SELECTOR_VARIANTS];
    size_t count;
    CLR_TRY(clr_tuned_range_rank(range, state->lookup, state->shape, &state->sink, all, ranked,
                                 &count, error));
    for (size_t i = 0; i < count && !state->done; i++) {
        const clr_record *record = clr_tuned_range_record(range, ranked[i].variant);
        bool was_tried =
            state->proposed[ranked[i].variant] || json_equal(record->shape, state->shape);
        state->proposed[ranked[i].variant] = true;
        if (was_tried)
            continue;
        clr_candidate candidate = {.record = clr_record_copy(record),
                                   .range = range->selector->range,
                                   .predicted_ns = ranked[i].cost_ns};
        CLR_TRY(try_record(state, CLREC_OK, &(clrec_error){0}, &candidate, error));
    }
    return CLREC_OK;
}

static bool is_key_of_card(const clr_lookup *lookup, const clr_digest *model)
{
    for (size_t i = 0; i < lookup->kindred->count; i++)
        if (clr_digest_equal(model, &lookup->kindred->models[i].key))
            return true;
    return clr_digest_equal(model, &lookup->target->identity.model_key);
}

/* Asks the selector of the nearest range, once. It knows only the card that it was fitted on. */
static clrec_status try_range(choice *state, const clr_digest *model, bool only_inside,
                              clrec_error *error)
{
    const clr_lookup *lookup = state->lookup;
    if (state->range || state->done || lookup->exact_shape_only || !is_key_of_card(lookup, model))
        return CLREC_OK;
    clr_tuned_range *range;
    bool inside;
    CLR_TRY(clr_tuned_range_find(lookup, state->shape, &state->sink, &range, &inside, error));
    if (!range || (only_inside && !inside))
        return CLREC_OK;
    state->range = range;
    CLR_TRY(try_ranked(state, range, false, error));
    return state->done ? CLREC_OK : try_ranked(state, range, true, error);
}

static bool was_proposed(const choice *state, const clr_record *record)
{
    const clr_selector *selector = state->range ? state->range->selector : NULL;
    for (size_t i = 0; selector && i < selector->variant_count; i++)
        if (state->proposed[i] && clr_selector_variant_is(selector, i, record))
            return clr_is_kindred(&record->identity, state->lookup->target) &&
                   !clr_identity_is_target(&record->identity);
    return false;
}

/* Adds the operation's defaults to the shape. If that fails, evaluating the record says why. */
static clrec_status complete_shape(choice *state, const clr_record *record, bool *changed,
                                   clrec_error *error)
{
    const clr_lookup *lookup = state->lookup;
    const clr_op *op = NULL;
    clr_env *env = NULL;
    clrec_error cause;
    clrec_status status =
        clr_op_cache_get(lookup->ops, lookup->store, &record->document, &op, &cause);
    if (status == CLREC_OK)
        status = clr_env_create(op, state->shape, record->hw, &env, &cause);
    if (status != CLREC_OK)
        return clr_is_fatal_to_lookup(status) ? clr_fail(error, status, "%s", cause.message)
                                              : CLREC_OK;
    state->complete = true;
    *changed = !json_equal(env->shape, state->shape);
    state->kindred_tried &= !*changed;
    json_decref(state->shape);
    state->shape = json_incref(env->shape);
    clr_env_destroy(env);
    return CLREC_OK;
}

/*
 * Stops and sets *changed if defaults changed the shape, since the distances are then out of date.
 */
static clrec_status try_neighbours(choice *state, const clr_digest *model, bool *changed,
                                   clrec_error *error)
{
    const clr_lookup *lookup = state->lookup;
    clr_neighbours neighbours = {0};
    clrec_status status = clr_neighbours_find(lookup->store, lookup->name, model, state->shape,
                                              &state->sink, &neighbours, error);
    while (status == CLREC_OK && !state->done && !(state->complete && lookup->exact_shape_only)) {
        const char *file = NULL;
        status = clr_neighbours_take(&neighbours, &file, error);
        if (!file)
            break;
        clr_candidate candidate = {0};
        clrec_error cause;
        clrec_status read = clr_store_get_listed_record(lookup->store, lookup->name, model, file,
                                                        &candidate.record, &cause);
        if (read == CLREC_OK && !state->complete)
            status = complete_shape(state, &candidate.record, changed, error);
        if (status != CLREC_OK || *changed || (state->complete && lookup->exact_shape_only)) {
            clr_candidate_clear(&candidate);
            break;
        }
        /* Just outside a range, its selector still knows better than the nearest of its records. */
        if (clr_record_range(&candidate.record))
            status = try_range(state, model, false, error);
        if (status == CLREC_OK && !state->done && !was_proposed(state, &candidate.record))
            status = try_record(state, read, &cause, &candidate, error);
        clr_candidate_clear(&candidate);
    }
    clr_neighbours_clear(&neighbours);
    return status;
}

static clrec_status take_first_shape(choice *state, const clr_digest *model, clrec_error *error)
{
    clr_record_list list = {0};
    CLR_TRY(clr_store_list_records(state->lookup->store, state->lookup->name, model, &state->sink,
                                   &list, error));
    if (list.count) {
        state->shape = json_incref(list.items[0].shape);
        state->complete = true;
    }
    clr_record_list_clear(&list);
    return CLREC_OK;
}

static clrec_status try_exact(choice *state, const clr_digest *model, clrec_error *error)
{
    clr_candidate candidate = {0};
    clrec_error cause;
    clrec_status read = clr_store_get_record(state->lookup->store, state->lookup->name, model,
                                             state->shape, &candidate.record, &cause);
    state->complete = state->complete || read == CLREC_OK;
    return try_record(state, read, &cause, &candidate, error);
}

/* What this card was tuned for under another name goes before any other shape's record. */
static clrec_status try_exact_on_card(choice *state, clrec_error *error)
{
    const clr_lookup *lookup = state->lookup;
    if (state->kindred_tried)
        return CLREC_OK;
    state->kindred_tried = true;
    CLR_TRY(try_exact(state, &lookup->target->identity.model_key, error));
    if (!state->done)
        CLR_TRY(
            clr_kindred_find(lookup->kindred, lookup->store, lookup->name, lookup->target, error));
    for (size_t i = 0; !state->done && i < lookup->kindred->count; i++)
        CLR_TRY(try_exact(state, &lookup->kindred->models[i].key, error));
    return CLREC_OK;
}

static clrec_status try_model(choice *state, const clr_digest *model, bool is_this_card,
                              clrec_error *error)
{
    if (!state->shape)
        CLR_TRY(take_first_shape(state, model, error));
    for (bool again = state->shape != NULL; again && !state->done;) {
        again = false;
        CLR_TRY(is_this_card ? try_exact_on_card(state, error) : try_exact(state, model, error));
        CLR_TRY(try_range(state, model, true, error));
        if (!state->done && !(state->complete && state->lookup->exact_shape_only))
            CLR_TRY(try_neighbours(state, model, &again, error));
    }
    return CLREC_OK;
}

/* After the device's own key come the card's other keys, and then its architecture's. */
static clrec_status try_kindred(choice *state, clrec_error *error)
{
    const clr_lookup *lookup = state->lookup;
    CLR_TRY(clr_kindred_find(lookup->kindred, lookup->store, lookup->name, lookup->target, error));
    for (size_t i = 0; !state->done && i < lookup->kindred->count; i++)
        CLR_TRY(try_model(state, &lookup->kindred->models[i].key, true, error));
    if (state->done || !lookup->target->architecture.vendor)
        return CLREC_OK;
    clr_identity architecture = clr_target_identity(&lookup->target->architecture);
    return try_model(state, &architecture.model_key, false, error);
}

typedef struct other_model {
    clr_digest key;
    double distance;
    size_t position;
} other_model;

static int compare_models(const void *left, const void *right)
{
    const other_model *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static clrec_status try_other_models(choice *state, clrec_error *error)
{
    const clr_lookup *lookup = state->lookup;
    const clr_identity *here = &lookup->target->identity;
    clr_record_list list = {0};
    CLR_TRY(clr_store_list_records(lookup->store, lookup->name, NULL, NULL, &list, error));
    other_model *models = calloc(list.count + 1, sizeof *models);
    size_t count = 0;
    for (size_t i = 0; models && i < list.count; i++) {
        const clr_identity *identity = &list.items[i].identity;
        if (clr_is_kindred(identity, lookup->target) || clr_identity_is_target(identity) ||
            (count && clr_digest_equal(&identity->model_key, &models[count - 1].key)))
            continue;
        double distance = clr_device_distance(identity, here);
        models[count++] = (other_model){identity->model_key, distance < 0 ? INFINITY : distance, i};
    }
    clr_record_list_clear(&list);
    if (!models)
        return clr_fail_memory(error);
    qsort(models, count, sizeof *models, compare_models);
    clrec_status status = CLREC_OK;
    for (size_t i = 0; status == CLREC_OK && !state->done && i < count; i++)
        status = try_model(state, &models[i].key, false, error);
    free(models);
    return status;
}

clrec_status clr_choose(const clr_lookup *lookup, const clr_chooser *chooser, clrec_error *error)
{
    choice state = {
        .lookup = lookup,
        .chooser = chooser,
        .sink = {chooser->damaged, chooser->context},
        .shape = json_object_size(lookup->shape) ? json_incref((json_t *)lookup->shape) : NULL,
    };
    clrec_status status = try_model(&state, &lookup->target->identity.model_key, true, error);
    if (status == CLREC_OK && !state.done)
        status = try_kindred(&state, error);
    if (status == CLREC_OK)
        status = try_spares(&state, error);
    if (status == CLREC_OK && !state.done && lookup->other_models)
        status = try_other_models(&state, error);
    for (size_t i = 0; i < state.spare_count; i++) {
        clr_candidate_clear(state.spares[i]);
        free(state.spares[i]);
    }
    json_decref(state.shape);
    return status;
}
