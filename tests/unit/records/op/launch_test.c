#include "tests/unit/records/op/documents.h"

typedef clrec_status creator(clr_env *env, clr_launch **launch, clrec_error *error);

/* For A=1 and WX=8: the macros, then the limit that is broken; or else the error. */
static void expect_outcome(const char *changes, creator *create, const char *wanted, bool whole)
{
    static const clr_limits limits = {256, {256, 64, 64}, 1024, 512, 1 << 20, 100, 100, 0,
                                      0,   {0},           0};
    clr_op *op = make_op(changes);
    json_t *params = parse_json("{`A`: 1, `WX`: 8}");
    clr_env *env;
    clr_launch *launch;
    clrec_error error;
    clr_text got = {0};
    cr_assert_eq(clr_env_create(op, NULL, NULL, &env, &error), CLREC_OK);
    cr_assert_eq(clr_env_set_params(env, params, &error), CLREC_OK);
    if (create(env, &launch, &error) == CLREC_OK) {
        clr_text_add(&got, launch->macros);
        clr_launch_check(launch, &limits, &got);
    } else {
        clr_text_add(&got, error.message);
    }
    const char *text = clr_text_string(&got);
    cr_expect(whole ? !strcmp(text, wanted) : !!strstr(text, wanted), "%s gave %s", changes, text);
    clr_text_free(&got);
    clr_launch_destroy(launch);
    clr_env_destroy(env);
    json_decref(params);
    clr_op_destroy(op);
}

Test(launch, macros_are_what_a_kernel_expects)
{
    static const char *const cases[][2] = {
        {"{}", "#define A 1\n"},
        {"{`defines`: {`BIG`: `WX > 4`, `N`: `-n`}}",
         "#define A 1\n#define BIG 1\n#define N -64\n"},
        {"{`defines`: {`F`: 2.0, `T`: `'float4'`}}",
         "#define A 1\n#define F 2.0f\n#define T float4\n"},
        {"{`defines`: {`F`: 0.1}, `args`: [{`name`: `d`, `type`: `double`, `value`: 1}]}",
         "#define A 1\n#define F 0.1\n"},
        {"{`defines`: {`L`: [1, `n`], `OFF`: `None`}}", "#define A 1\n#define L 1, 64\n"},
        {"{`defines`: {`E`: `'2 * WX'`}}", "#define A 1\n#define E 2 * WX\n#define WX 8\n"},
        {"{`source`: {`text`: `a##b X`}, `defines`: {`P`: `'W'`}}", "#define P W\n#define WX 8\n"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        expect_outcome(cases[i][0], clr_launch_create, cases[i][1], true);
}

Test(launch, a_reference_gets_parameters_only_where_it_needs_them)
{
    static const char *const cases[][2] = {
        {"{`defines`: {`N`: `n`, `B`: `A`}, `reference`: {`source`: {`text`: `int A;`}}}",
         "#define N 64\n"},
        {"{`reference`: {`kernel`: `r`}}", "#define A 2\n"},
        {"{`reference`: {`kernel`: `r`}, `constraints`: [`A < 2`]}", "#define A 1\n"},
        {"{`reference`: {`kernel`: `r`, `params`: {`A`: 7}}}", "#define A 7\n"},
        {"{`reference`: {`options`: `-D A=3`}}", ""},
        {"{`source`: {`text`: `#ifndef A\\n#define A 5\\n#endif`}, `reference`: {`kernel`: `k`}}",
         ""},
        {"{`reference`: {`params`: {`A`: 9, `WX`: 1}}}", "#define A 9\n"},
        {"{}", "k has no reference"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        expect_outcome(cases[i][0], clr_launch_create_reference, cases[i][1], true);
}

#define ARG(keys) "{`args`: [{`name`: `x`, " keys "}]}"

Test(launch, wrong_sizes_and_broken_limits_come_with_their_numbers)
{
    static const char *const cases[][2] = {
        {"{`global`: [`n / 5`]}", "global: \"n / 5\" gives 12.8, which is not a whole number"},
        {"{`global`: [`n - 64`]}", "global[0] of k is under 1"},
        {"{`local`: [`WX - 1`]}", "is 7, which does not divide the global size 64"},
        {"{`global`: [64, 64], `local`: [32, 16]}",
         "has 512 work-items, and the device allows 256"},
        {"{`global`: [1, 128], `local`: [1, 128]}",
         "local[1] of k is 128, and the device allows 64"},
        {"{`kernel`: null, `global`: null, `steps`: [{`kernel`: `k`, `global`: 1, `when`: `A > "
         "1`}]}",
         "every step is turned off"},
        {ARG("`type`: `int3`, `size`: `WX * 9`, `memory`: `local`"), "needs 1152 bytes of local"},
        {ARG("`type`: `int`, `size`: 129, `memory`: `constant`"), "516 bytes"},
        {ARG("`type`: `double16`, `size`: `2**62`, `access`: `temp`"), "one buffer may have"},
        {ARG("`type`: `image2d`, `width`: 101, `height`: 1"),
         "is 101 x 1, and the device allows 100 x 100"},
        {ARG("`type`: `char`, `value`: `WX * 16`"), "gives 128, which does not fit the type char"},
        {ARG("`type`: `int`, `size`: 8}, {`name`: `y`, `alias`: `x`, `offset`: 4, `size`: 5"),
         "20 bytes from byte 16 are not a part of x, which has 32"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        expect_outcome(cases[i][0], clr_launch_create, cases[i][1], false);
    expect_outcome(ARG("`type`: `int`, `size`: `n - 64`"), clr_launch_create_data, "is empty",
                   false);
}

Test(launch, a_constraint_that_fails_counts_only_if_no_other_is_false)
{
    clr_op *op = make_op("{`constraints`: [`8 // (A - 1) > 0`, `WX > 4`]}");
    clr_env *env;
    const clr_expr *broken;
    clrec_error error;
    cr_assert_eq(clr_env_create(op, NULL, NULL, &env, NULL), CLREC_OK);
    env->params[0] = clr_value_int(1);
    env->params[1] = clr_value_int(4);
    cr_assert_eq(clr_env_check(env, &broken, &error), CLREC_OK);
    cr_assert_eq(broken, op->constraints[1]);
    env->params[1] = clr_value_int(8);
    cr_assert_eq(clr_env_check(env, &broken, &error), CLREC_BAD_INPUT);
    cr_assert(strstr(error.message, "constraints[0]: "));
    clr_env_destroy(env);
    clr_op_destroy(op);
}
