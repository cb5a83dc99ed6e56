#include "support/base/alloc.h"
#include "tests/fuzz/fuzz.h"
#include "tuner/space/summary.h"
#include "tuner/spec/templates.h"

#include <stdlib.h>

static const char device[] =
    "{\"device\": {\"type\": \"gpu\"}, \"warp_size\": 32, \"max_work_group_size\": 256,"
    " \"max_work_item_sizes\": [256, 256, 64], \"local_mem_bytes\": 4096,"
    " \"max_constant_buffer_bytes\": 1024, \"image2d_max_width\": 512, \"image2d_max_height\": "
    "512}";

/* What a space offers must pass the checks that are made of a single variant. */
static void use_variant(clr_env *env, const clr_domain *domain, const clr_limits *limits)
{
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    clr_random random = {1};
    if (domain->sample(domain->context, &random, point)) {
        FUZZ_REQUIRE(domain->contains(domain->context, point));
        for (size_t a = 0; a < domain->axis_count; a++)
            env->params[a] = domain->axes[a].values[point[a]];
        const clr_expr *broken;
        clr_launch *launch;
        clrec_error error;
        FUZZ_REQUIRE(clr_env_check(env, &broken, &error) == CLREC_OK && !broken);
        if (clr_launch_create(env, &launch, &error) == CLREC_OK) {
            FUZZ_REQUIRE(clr_launch_check(launch, limits, NULL) == CLR_LIMIT_NONE);
            free(clr_launch_source(launch));
            json_decref(clr_launch_steps_json(launch));
            clr_launch_destroy(launch);
        }
    }
    free(point);
}

void fuzz_use_op(const clr_op *op)
{
    enum { BUDGET = 1 << 17 };
    json_t *hw = clr_must(json_loads(device, 0, NULL));
    clr_limits limits = clr_limits_from_hw(hw);
    clrec_error error;
    clr_env *env;
    clr_space *space;
    clr_launch *launch;
    if (clr_env_create(op, NULL, hw, &env, &error) == CLREC_OK) {
        if (clr_launch_create_data(env, &launch, &error) == CLREC_OK)
            clr_launch_destroy(launch);
        if (clr_launch_create_reference(env, &launch, &error) == CLREC_OK)
            clr_launch_destroy(launch);
        if (clr_space_create_within(op, NULL, hw, &limits, BUDGET, &space, &error) == CLREC_OK) {
            json_decref(clr_space_summary(space));
            use_variant(env, clr_space_domain(space), &limits);
            clr_space_destroy(space);
        }
        clr_env_destroy(env);
    }
    json_decref(hw);
}

bool fuzz_spec(clr_text *input, clrec_error *error)
{
    clr_spec spec;
    if (clr_spec_read(&(clr_source_root){.embedded = clr_template_files}, "input.json", input,
                      &spec, error) != CLREC_OK)
        return false;
    /* Workers and stores get only the document, and must come to the same operation. */
    clr_op *again;
    FUZZ_REQUIRE(clr_op_parse(spec.op->document, &again, error) == CLREC_OK);
    FUZZ_REQUIRE(clr_digest_equal(&again->key, &spec.op->key));
    clr_op_destroy(again);
    fuzz_use_op(spec.op);
    clr_spec_clear(&spec);
    return true;
}
