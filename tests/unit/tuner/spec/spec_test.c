#include "tests/unit/records/op/documents.h"
#include "tuner/space/space.h"
#include "tuner/spec/spec.h"

static clr_spec load(const char *path)
{
    clr_spec spec;
    clrec_error error;
    cr_assert_eq(clr_spec_load(path, &spec, &error), CLREC_OK, "%s", error.message);
    return spec;
}

Test(spec, a_document_is_a_spec_with_the_same_key)
{
    const char *path = TESTS_DIR "/data/specs/arguments/arguments.json";
    clr_spec spec = load(path), again;
    clr_text text = {0};
    clrec_error error;
    char *dumped = json_dumps(spec.op->document, JSON_SORT_KEYS);
    clr_text_add(&text, dumped);
    cr_assert_eq(clr_spec_read(&(clr_source_root){.spec_path = path}, path, &text, &again, &error),
                 CLREC_OK, "%s", error.message);
    cr_assert(clr_digest_equal(&spec.op->key, &again.op->key));
    cr_assert_eq(spec.op->blob_count, 2);
    const float table[] = {1, 2, 3, 4, 5, 6};
    clr_digest wanted = clr_digest_of(table, sizeof table);
    cr_assert_str_eq(clr_digest_of(spec.blobs[0].data, spec.blobs[0].size).hex, wanted.hex);
    free(dumped);
    clr_text_free(&text);
    clr_spec_clear(&spec);
    clr_spec_clear(&again);
}

Test(spec, t1_sizes_are_those_of_its_own_tuner)
{
    static const char *const cases[][3] = {
        {TESTS_DIR "/data/specs/t1_ktt/shift.t1.json", "{`GROUP`: 4, `PER_ITEM`: 2}",
         "[{`kernel`: `shift`, `global`: [32], `local`: [4]}]"},
        {TESTS_DIR "/data/specs/t1_kernel_tuner/window.t1.json",
         "{`block_size_x`: 4, `tile_size_x`: 2, `taps`: 3}",
         "[{`kernel`: `window`, `global`: [28, 6], `local`: [4, 1]}]"}};
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_spec spec = load(cases[i][0]);
        json_t *params = parse_json(cases[i][1]), *wanted = parse_json(cases[i][2]);
        clr_env *env;
        clr_launch *launch;
        cr_assert_eq(clr_env_create(spec.op, NULL, NULL, &env, NULL), CLREC_OK);
        cr_assert_eq(clr_env_set_params(env, params, NULL), CLREC_OK);
        cr_assert_eq(clr_launch_create(env, &launch, NULL), CLREC_OK);
        json_t *steps = clr_launch_steps_json(launch);
        cr_expect(json_equal(steps, wanted), "%s", cases[i][0]);
        cr_expect_eq(launch->args[1].bytes, i ? 52 * 6 * 4 : 64 * 4);
        cr_expect_str_eq(spec.strategy, "exhaustive");
        cr_expect_eq(spec.time_limit_s, i ? 0 : 600);
        json_decref(steps);
        json_decref(params);
        json_decref(wanted);
        clr_launch_destroy(launch);
        clr_env_destroy(env);
        clr_spec_clear(&spec);
    }
}

Test(spec, searching_local_sizes_gives_the_divisors_that_fit)
{
    static const struct {
        const char *change;
        double valid;
        const char *start;
    } cases[] = {
        /* 1, 2, 3, 4, 6, 8, 12 and 16; and 1, 2 and 4 beside those that leave room. */
        {"{`params`: {}, `global`: [48], `local`: [6]}", 8, "[{`local_x`: 6}]"},
        {"{`params`: {}, `global`: [48, 8], `local`: [4, 2]}", 8 + 6 + 4,
         "[{`local_x`: 4, `local_y`: 2}]"},
        {"{`params`: {}, `global`: [48, 8]}", 1 + 8 + 6 + 4, "[{`local_x`: 0, `local_y`: 0}]"},
        {"{`params`: {}, `global`: [7], `source`: {`text`: `local_x`}}", 3,
         "[{`work_group_x`: 0}]"},
        {"{`params`: {`A`: [1, 2]}, `global`: [`6 // A`], `local`: [1]}", 4 + 2, "[]"},
    };
    json_t *hw = parse_json("{`max_work_group_size`: 16, `max_work_item_sizes`: [16, 4, 4]}");
    clr_limits limits = clr_limits_from_hw(hw);
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_spec spec = {.op = make_op(cases[i].change)};
        clr_space *space;
        clrec_error error;
        cr_assert_eq(clr_spec_search_local(&spec, &error), CLREC_OK, "%s", error.message);
        cr_assert_eq(clr_space_create(spec.op, NULL, hw, &limits, &space, &error), CLREC_OK, "%s",
                     error.message);
        json_t *start = parse_json(cases[i].start);
        cr_expect_eq(clr_space_domain(space)->valid, cases[i].valid, "%s: %g", cases[i].change,
                     clr_space_domain(space)->valid);
        cr_expect(json_equal(spec.op->start, start), "%s", cases[i].change);
        cr_expect_eq(spec.op->reference_kind,
                     json_array_size(start) ? CLR_REFERENCE_KERNEL : CLR_REFERENCE_EACH_OTHER);
        json_decref(start);
        clr_space_destroy(space);
        clr_spec_clear(&spec);
    }
    json_decref(hw);
}
