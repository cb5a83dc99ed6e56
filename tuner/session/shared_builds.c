#include "tuner/session/shared_builds.h"

#include "support/base/alloc.h"
#include "tuner/session/collect.h"
#include "tuner/share/shared_source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A variant's own job, which waits while its items are tried in a shared program. */
typedef struct member {
    clr_job *job;
    char *code;
    size_t copy; /* of its code in the program; jobs with the same code have one */
} member;

typedef struct clr_job_group {
    clr_tuning *tuning;
    member *members;
    size_t count;
    size_t copies, items;
} clr_job_group;

static clr_job_group *create_group(clr_tuning *tuning)
{
    clr_job_group *group = clr_alloc(1, sizeof *group);
    group->tuning = tuning;
    return group;
}

static void destroy_group(clr_job_group *group)
{
    free(group->members);
    free(group);
}

static void join(clr_job_group *group, member added)
{
    added.copy = group->copies;
    for (size_t i = 0; i < group->count; i++)
        if (clr_digest_equal(&group->members[i].job->code, &added.job->code))
            added.copy = group->members[i].copy;
    group->copies += added.copy == group->copies;
    group->items += clr_job_item_count(added.job);
    group->members = clr_grow(group->members, group->count, sizeof added);
    group->members[group->count++] = added;
}

static void submit_alone(clr_tuning *tuning, member alone)
{
    free(alone.code);
    clr_must(clr_map_put(&tuning->built_alone, clr_digest_prefix(&alone.job->code), 1));
    clr_pool_submit(tuning->session->pool, alone.job);
}

static void submit_each_alone(clr_job_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        submit_alone(group->tuning, group->members[i]);
    destroy_group(group);
}

static void discard(member unneeded)
{
    free(unneeded.code);
    clr_job_destroy(unneeded.job);
}

static json_t *suffix_of(size_t copy)
{
    return clr_must(json_sprintf("_clr%zu", copy));
}

/* Returns a group of the members whose code is now in `source`. The others are submitted alone. */
static clr_job_group *compose(clr_job_group *candidates, clr_shared_source *source)
{
    clr_job_group *group = create_group(candidates->tuning);
    for (size_t i = 0; i < candidates->count; i++) {
        member next = candidates->members[i];
        bool fits = false;
        for (size_t k = 0; k < group->count; k++)
            fits |= clr_digest_equal(&group->members[k].job->code, &next.job->code);
        json_t *suffix = suffix_of(group->copies);
        if (fits || clr_shared_source_add(source, next.code, json_string_value(suffix)))
            join(group, next);
        else
            submit_alone(group->tuning, next);
        json_decref(suffix);
    }
    destroy_group(candidates);
    return group;
}

static void on_result(clr_job *job, size_t item)
{
    const clr_job_group *group = job->context;
    clr_job_result *result = &job->results[item];
    if (result->in_build)
        return;
    group->tuning->build_costs.shared_ns += (double)result->build_ns;
    /* The build's time comes with the first result, and each variant is to have its share. */
    result->build_ns = item ? job->results[0].build_ns : result->build_ns / (int64_t)group->items;
    if (result->outcome == CLR_TRIAL_OK)
        clr_tuning_collect(group->tuning, job, item);
}

static void on_done(clr_job *job);

static clr_job *create_shared_job(clr_job_group *group, const clr_text *source)
{
    clr_tuning *tuning = group->tuning;
    clr_digest program = clr_digest_of(source->data, source->size);
    clr_job *job = clr_tuning_create_job(tuning, &program);
    job->on_result = on_result;
    job->on_done = on_done;
    job->context = group;
    job->is_tentative = true;
    clr_job_flag(job, "keep", false);
    json_object_set_new(job->request, "source", clr_json_text(source->data));
    json_object_set_new(
        job->request, "build_limit_ns",
        json_integer((json_int_t)clr_build_costs_limit_ns(&tuning->build_costs, group->copies)));
    for (size_t i = 0; i < group->count; i++) {
        const clr_job *own = group->members[i].job;
        for (size_t k = 0; k < clr_job_item_count(own); k++)
            json_object_set_new(
                clr_job_add_item(job, clr_job_item_case(own, k), clr_job_item_params(own, k)),
                "suffix", suffix_of(group->members[i].copy));
    }
    return job;
}

static void submit_group(clr_job_group *candidates)
{
    clr_tuning *tuning = candidates->tuning;
    clr_shared_source source = {0};
    clr_job_group *group = compose(candidates, &source);
    if (group->copies < 2) {
        submit_each_alone(group);
    } else {
        tuning->build_costs.programs_begun++;
        clr_pool_submit(tuning->session->pool, create_shared_job(group, &source.text));
    }
    clr_shared_source_clear(&source);
}

/* A compiler's refusal comes quickly, so halving finds the member at fault at little cost. */
static void submit_halves(clr_job_group *group)
{
    clr_job_group *halves[] = {create_group(group->tuning), create_group(group->tuning)};
    for (size_t i = 0; i < group->count; i++)
        join(halves[group->members[i].copy >= group->copies / 2], group->members[i]);
    destroy_group(group);
    submit_group(halves[0]);
    submit_group(halves[1]);
}

/* Leaves a member's job with the items that have not worked. True if one of them failed. */
static bool drop_working_items(clr_job *own, const clr_job *shared, size_t first)
{
    bool failed = false;
    for (size_t k = clr_job_item_count(own); k--;) {
        if (first + k >= shared->result_count)
            continue;
        clr_outcome outcome = shared->results[first + k].outcome;
        if (outcome == CLR_TRIAL_OK)
            json_array_remove(json_object_get(own->request, "items"), k);
        else if (outcome == CLR_TRIAL_WRONG_RESULT)
            clr_job_flag(own, "was_wrong", true);
        failed |= outcome != CLR_TRIAL_OK;
    }
    return failed;
}

/* Members that the job did not reach, because it lost its worker, share a new program. */
static void submit_what_is_left(clr_job_group *group, const clr_job *job)
{
    clr_tuning *tuning = group->tuning;
    clr_job_group *unreached = create_group(tuning);
    size_t copies_served = 0;
    for (size_t i = 0, first = 0; i < group->count; i++) {
        member next = group->members[i];
        size_t count = clr_job_item_count(next.job);
        bool failed = drop_working_items(next.job, job, first);
        first += count;
        if (!clr_job_item_count(next.job)) {
            tuning->build_costs.members_served += next.copy >= copies_served;
            copies_served = next.copy >= copies_served ? next.copy + 1 : copies_served;
            discard(next);
        } else if (failed) {
            submit_alone(tuning, next);
        } else {
            join(unreached, next);
        }
    }
    destroy_group(group);
    submit_group(unreached);
}

static bool search_has_ended(const clr_tuning *tuning)
{
    for (size_t i = 0; i < tuning->shape_count; i++)
        if (!tuning->shape_searches[i].stopped)
            return false;
    return true;
}

static void on_done(clr_job *job)
{
    clr_job_group *group = job->context;
    const clr_job_result *first = job->result_count ? job->results : NULL;
    clr_build_costs *costs = &group->tuning->build_costs;
    costs->programs_ended++;
    if (job->cancelled || search_has_ended(group->tuning)) {
        for (size_t i = 0; i < group->count; i++)
            discard(group->members[i]);
        destroy_group(group);
    } else if (first && first->in_build && first->outcome == CLR_TRIAL_BUILD_FAILED) {
        clr_build_costs_note_failure(costs, (double)first->build_ns);
        submit_halves(group);
    } else if (!first || first->in_build) {
        /* Each further crash or hang of the compiler would cost a worker. */
        clr_build_costs_note_failure(costs, clr_build_costs_limit_ns(costs, 0));
        submit_each_alone(group);
    } else {
        submit_what_is_left(group, job);
    }
    clr_job_destroy(job);
}

/* The trials that are still to come, or a great many if the strategy cannot tell. */
static double trials_left(const clr_tuning *tuning)
{
    double left = 0;
    for (size_t i = 0; i < tuning->shape_count; i++) {
        const clr_shape_search *shape_search = &tuning->shape_searches[i];
        double planned = (double)clr_search_planned(shape_search->search);
        left += (planned > 0 ? planned : shape_search->domain->valid) -
                (double)clr_shape_search_tried(shape_search);
    }
    return left;
}

/*
 * How many trials one program may hold. Near the end, the rest must still spread over all workers.
 * A model chooses worse the more of its trials are pending, so those stay a small part of all.
 */
static double max_items(const clr_tuning *tuning)
{
    double workers = (double)clr_pool_worker_count(tuning->session->pool);
    double items = trials_left(tuning) / (2 * workers);
    const clr_shape_search *first = tuning->shape_searches;
    if (strcmp(clr_search_strategy(first->search), "model") == 0)
        items = fmin(items, (double)clr_shape_search_tried(first) / (4 * workers));
    return items;
}

static size_t program_size(const clr_tuning *tuning)
{
    /* These keep every binary or program, which a shared one cannot stand in for. */
    if (tuning->session->options.keep_all || tuning->options.shared_journal)
        return 1;
    /* A success then lifts a refutation, which only the variant's own build may do. */
    if (tuning->session->retry_failed)
        return 1;
    size_t size = clr_build_costs_program_size(
        &tuning->build_costs, clr_pool_worker_count(tuning->session->pool), trials_left(tuning));
    return max_items(tuning) < (tuning->build_costs.members_served ? 2 : (double)size) ? 1 : size;
}

clrec_status clr_shared_builds_add(clr_tuning *tuning, clr_job *job, clrec_error *error)
{
    member added = {.job = job};
    clrec_status status = CLREC_OK;
    bool needs_build =
        !job->payload.size && !clr_map_get(&tuning->built_alone, clr_digest_prefix(&job->code));
    if (needs_build && !clr_json_flag(job->request, "untimed") && program_size(tuning) > 1)
        status = clr_code_table_text(&tuning->codes, &job->code, &added.code, error);
    if (!added.code) {
        submit_alone(tuning, added);
        return status;
    }
    if (!tuning->gathered)
        tuning->gathered = create_group(tuning);
    join(tuning->gathered, added);
    return CLREC_OK;
}

void clr_shared_builds_flush(clr_tuning *tuning, bool even_if_few)
{
    clr_job_group *group = tuning->gathered;
    if (!group || (!even_if_few && group->copies < program_size(tuning) &&
                   (double)group->items < max_items(tuning)))
        return;
    tuning->gathered = NULL;
    submit_group(group);
}
