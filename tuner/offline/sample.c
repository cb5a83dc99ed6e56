#include "tuner/offline/sample.h"

#include "support/base/alloc.h"
#include "tuner/search/search.h"
#include "tuner/space/space.h"

#include <stdlib.h>

/* Given values may fit few variants or none, and looking for them must end. */
enum { MAX_MISSES = 20000 };

typedef struct sampler {
    const clr_problem *problem;
    const json_t *hw, *given;
    const clr_domain *domain;
    uint32_t *point;
    json_t *variants;
    clr_map taken;
    size_t misses;
} sampler;

/* If the variant is not valid, `why` says why. */
static void offer(sampler *self, const json_t *base, clrec_error *why)
{
    json_t *params = clr_must(json_copy((json_t *)base));
    if (self->given)
        json_object_update(params, (json_t *)self->given);
    clr_hasher hasher;
    clr_hash_begin(&hasher, "variant");
    clr_hash_json(&hasher, params);
    clr_digest digest = clr_hash_end(&hasher);
    clr_launch *launch = NULL;
    if (!clr_map_get(&self->taken, clr_digest_prefix(&digest)) &&
        clr_problem_valid_launch(self->problem, params, self->hw, &launch, why) == CLREC_OK) {
        clr_must(clr_map_put(&self->taken, clr_digest_prefix(&digest), 1));
        json_array_append(self->variants, params);
    } else {
        self->misses++;
    }
    clr_launch_destroy(launch);
    json_decref(params);
}

static void draw(sampler *self, clr_search *search, size_t count, clrec_error *why)
{
    /* As in a build, given values are laid over the hints in the order of their file. */
    clr_hint_place here = clr_hint_place_on(self->hw, self->problem->env->shape);
    json_t *start =
        clr_spec_known_variants(self->problem->spec, json_object_size(self->given) ? NULL : &here);
    for (size_t i = 0; json_array_size(self->variants) < count && self->misses < MAX_MISSES; i++) {
        if (i >= json_array_size(start)) {
            if (clr_search_ask(search, self->point) != CLR_SEARCH_TRY)
                break;
        } else if (!clr_domain_point(self->domain, json_array_get(start, i), self->point) ||
                   !clr_search_claim(search, self->point)) {
            continue;
        }
        json_t *base = clr_must(clr_domain_params(self->domain, self->point));
        offer(self, base, why);
        json_decref(base);
        clr_search_tell(search, self->point, CLR_SEARCH_FAILED);
    }
    json_decref(start);
}

clrec_status clr_sample_variants(const clr_problem *problem, const json_t *hw, const json_t *given,
                                 size_t count, uint64_t seed, json_t **variants, clrec_error *error)
{
    clr_limits limits = clr_limits_from_hw(hw);
    clr_space *space;
    clrec_status status =
        clr_space_create(problem->spec->op, problem->env->shape, hw, &limits, &space, error);
    if (status != CLREC_OK) {
        clr_spec_locate(problem->spec, error);
        return status;
    }
    sampler self = {problem, hw, given, clr_space_domain(space),
                    .variants = clr_must(json_array())};
    self.point = clr_alloc(self.domain->axis_count, sizeof *self.point);
    clr_search *search = NULL;
    const clr_search_options options = {.strategy = "random", .seed = seed, .time_limited = true};
    status = clr_search_create(self.domain, &options, &search, error);
    if (status == CLREC_OK) {
        clr_error_set(error, CLREC_NOT_FOUND, "the space is empty; 'cltuner space' says why");
        draw(&self, search, count, error);
        status = json_array_size(self.variants) ? CLREC_OK : clr_failure(error->status);
        clr_search_destroy(search);
    }
    *variants = status == CLREC_OK ? json_incref(self.variants) : NULL;
    json_decref(self.variants);
    clr_map_clear(&self.taken);
    free(self.point);
    clr_space_destroy(space);
    return status;
}
