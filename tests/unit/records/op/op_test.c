#include "tests/unit/records/op/documents.h"

#define OUT "{`name`: `x`, `type`: `float`, `size`: `n`, `access`: `out`"

Test(op, each_mistake_names_its_json_path)
{
    static const char *const cases[][2] = {
        {"{`parms`: {}}", "parms: unknown key in a spec; did you mean \"params\"?"},
        {"{`format`: 2}", "format: this release reads format 1, not 2"},
        {"{`kernel`: null}", "kernel: is missing"},
        {"{`global`: [1, 1, 1, 1]}", "global: has 4 sizes"},
        {"{`local`: [1, 1]}", "local: has 2 sizes, but \"global\" has 1"},
        {"{`params`: {`A`: []}}", "params.A: the list is empty"},
        {"{`params`: {`n`: [1]}}", "params.n: is in \"shape\" too"},
        {"{`params`: {`a-b`: [1]}}", "params.a-b: a name is"},
        {"{`defines`: {`T`: `float`}}", "quote it: \"'float'\""},
        {"{`defines`: {`D`: 4}, `global`: [`D`]}", "D is a define"},
        {"{`constraints`: [`WZ > 1`]}", "did you mean \"WX\"?"},
        {"{`start`: [{`A`: 1}]}", "start[0].WX: is missing"},
        {"{`reference`: {`params`: {`A`: 1}}}", "reference.params.WX: is missing"},
        {"{`reference`: {`args`: [`y`]}}", "reference.args[0]: no argument is called \"y\""},
        {"{`global`: [`n // A`], `reference`: {`kernel`: `r`}}", "reference.global: is missing"},
        {"{`steps`: [{`kernel`: `k`, `global`: [1]}]}", "kernel: belongs in each of the \"steps\""},
        {"{`tolerance`: {`rtol`: -1}}", "tolerance.rtol: must not be negative"},
        {"{`args`: [" OUT "}, " OUT "}]}", "args[1].name: args[0] is called \"x\" too"},
        {"{`args`: [" OUT ", `memory`: `constant`}]}", "args[0]: an output cannot be in constant"},
        {"{`args`: [{`name`: `x`, `type`: `flaot`, `size`: 1}]}", "did you mean \"float\"?"},
        {"{`args`: [{`name`: `x`, `type`: `int`, `vaule`: 1}]}", "did you mean \"value\"?"},
        {"{`args`: [{`name`: `x`, `type`: `int`, `size`: `WX`}]}", "parameter WX cannot be used"},
        {"{`args`: [{`name`: `x`, `type`: `int`, `size`: 1, `expect`: 0}]}", "only outputs"},
        {"{`args`: [{`name`: `x`, `type`: `int2`, `value`: [1]}]}", "args[0].value: has 1 numbers"},
        {"{`args`: [{`name`: `x`, `type`: `int`, `hex`: `00`}]}", "args[0].hex: has 1 bytes"},
        {"{`args`: [{`name`: `x`, `type`: `bytes`, `hex`: `0g`}]}", "only hexadecimal digits"},
        {"{`args`: [{`name`: `y`, `alias`: `x`}, " OUT "}]}", "no earlier argument"},
        {"{`args`: [" OUT ", `expect`: {`file`: `x`}}]}", "args[0].expect: lacks"},
        {"{`args`: [{`name`: `s`, `type`: `sampler`, `filter`: `cubic`}]}", "nearest, linear"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_op *op;
        clrec_error error;
        cr_assert_neq(try_op(cases[i][0], &op, &error), CLREC_OK, "%s", cases[i][0]);
        cr_expect(strstr(error.message, cases[i][1]), "%s", error.message);
        cr_expect_neq(try_op(cases[i][0], &op, NULL), CLREC_OK);
    }
}

Test(op, the_key_covers_what_decides_a_trial_and_nothing_else)
{
    static const struct {
        const char *change;
        bool same;
    } cases[] = {
        {"{`params`: {`WX`: [16], `A`: `range(9)`}}", true},
        {"{`constraints`: [`WX <= hw.warp_size`], `start`: [{`A`: 1, `WX`: 4}]}", true},
        {"{`name`: `other`, `description`: `words`, `flops`: `n`, `bytes`: 4}", true},
        {"{`shape`: {`n`: 5}, `format`: 1, `options`: [], `global`: ` n `}", true},
        {"{`kernel`: null, `global`: null, `steps`: [{`kernel`: `k`, `global`: [`n`]}]}", true},
        {"{`args`: [" OUT ", `memory`: `global`}], `tolerance`: {`rtol`: 1e-4}}", true},
        {"{`source`: {`text`: `A `}}", false},
        {"{`options`: [`-w`]}", false},
        {"{`defines`: {`D`: 1}}", false},
        {"{`kernel`: `j`}", false},
        {"{`global`: [`n + 1`]}", false},
        {"{`local`: [`WX`]}", false},
        {"{`offset`: [1]}", false},
        {"{`tolerance`: {`atol`: 1}}", false},
        {"{`reference`: {`kernel`: `r`}}", false},
        {"{`reference`: {`params`: {`A`: 1, `WX`: 4}}}", false},
        {"{`args`: [" OUT ", `expect`: 0}]}", false},
        {"{`args`: [" OUT ", `fill`: 0}]}", false},
    };
    clr_op *plain = make_op("{}");
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_op *op = make_op(cases[i].change);
        cr_expect_eq(clr_digest_equal(&op->key, &plain->key), cases[i].same, "%s", cases[i].change);
        clr_op_destroy(op);
    }
    /* Stores keep keys, so this value may never change. */
    cr_expect_str_eq(plain->key.hex,
                     "c58a4aecb2e25fad896727829dcb91fac158b1c796688c9c6416cc06fd503d9a");
    clr_op_destroy(plain);
}

Test(op, a_file_name_in_a_line_mark_is_not_in_the_key)
{
    clr_op *a = make_op("{`source`: {`text`: `#line 1 \\`a.cl\\`\\nA`}}");
    clr_op *b = make_op("{`source`: {`text`: `#line 1 \\`far/b.cl\\`\\nA`}}");
    cr_assert(clr_digest_equal(&a->key, &b->key));
    clr_op_destroy(a);
    clr_op_destroy(b);
}

Test(op, a_parameter_is_in_the_source_if_anything_can_name_it)
{
    static const struct {
        const char *change;
        bool in_source;
    } cases[] = {
        {"{`source`: {`text`: `int a[WX];`}}", true},
        {"{`source`: {`text`: `WXY AWX wx W X`}}", false},
        {"{`source`: {`text`: `/* WX */ // WX\\n \\`WX\\``}}", false},
        {"{`source`: {`text`: `// a \\\\\\n WX`}}", false},
        {"{`source`: {`text`: `W\\\\\\nX`}}", true},
        {"{`source`: {`text`: `'\\`' WX '\\`'`}}", true},
        {"{`source`: {`text`: `\\`/*\\` WX`}}", true},
        {"{`source`: {`text`: `#error don't\\nWX`}}", true},
        {"{`source`: {`text`: `#define SIZE(d) W##d\\nSIZE(X)`}}", true},
        {"{`source`: {`text`: `#define SIZE(d) W##d\\nSIZE(Y)`}}", false},
        {"{`options`: `-DTILE=WX`}", true},
        {"{`source`: {`text`: `int a[WX];`}, `defines`: {`WX`: `None`}}", false},
        {"{`source`: {`text`: `int a[WX];`}, `defines`: {`WX`: `None`, `HALF`: `WX // 2`}}", true},
        {"{`defines`: {`HALF`: `WX // 2`}}", true},
        {"{`defines`: {`TWICE`: `'2 * WX'`}}", true},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_op *op = make_op(cases[i].change);
        cr_expect_eq(op->params[1].in_source, cases[i].in_source, "%s", cases[i].change);
        clr_op_destroy(op);
    }
}

Test(op, tolerances_suit_the_type)
{
    clr_op *op = make_op("{`tolerance`: {`rtol`: 0.5}, `args`: [" OUT "},"
                         " {`name`: `i`, `type`: `int`, `size`: 1, `access`: `out`},"
                         " {`name`: `j`, `type`: `int`, `size`: 1, `access`: `out`,"
                         "  `tolerance`: {`atol`: `n`}}]}");
    static const char *const bounds[][2] = {{"0.5", "1e-05"}, {"0", "0"}, {"0", "n"}};
    for (size_t a = 0; a < CLR_COUNT(bounds); a++) {
        cr_expect_str_eq(clr_expr_text(op->args[a].rtol), bounds[a][0]);
        cr_expect_str_eq(clr_expr_text(op->args[a].atol), bounds[a][1]);
    }
    clr_op_destroy(op);
}

Test(op, the_index_follows_hw_values_that_are_read_later)
{
    clr_op *op = make_op("{`args`: [" OUT ", `expect`: `i + 1`}], `local`: [`hw.warp_size`]}");
    json_t *hw = parse_json("{`warp_size`: 32, `unused`: 1}");
    clr_env *env;
    double number;
    cr_assert_eq(clr_env_create(op, NULL, hw, &env, NULL), CLREC_OK);
    cr_assert_eq(json_object_size(env->hw), 1);
    *env->index = clr_value_int(6);
    cr_assert_eq(clr_env_number(env, op->args[0].expect.value, &number, NULL), CLREC_OK);
    cr_assert_eq(number, 7);
    clr_env_destroy(env);
    json_decref(hw);
    clr_op_destroy(op);
}
