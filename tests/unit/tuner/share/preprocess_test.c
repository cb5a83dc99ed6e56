#include "tuner/share/preprocess.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

/* The output, or NULL if it gave up. The driver defines only DRIVER, which is over 100. */
static char *output_of(const char *options, const char *macros, const char *source)
{
    json_t *answers = json_pack("{sbsb}", "defined(DRIVER)", 1, "DRIVER > 100 ", 1);
    clr_preprocess_input input = {options, macros, source, answers};
    for (;;) {
        clr_text out = {0};
        json_t *questions = json_object();
        bool known = clr_preprocess(&input, &out, questions);
        bool settled = !json_object_size(questions);
        clr_questions_answer(questions, "asked", answers);
        json_decref(questions);
        char *text = settled && known ? clr_text_take(&out) : NULL;
        clr_text_free(&out);
        if (settled) {
            json_decref(answers);
            return text;
        }
    }
}

Test(preprocess, writes_what_a_compiler_would_see)
{
    static const char *const cases[][2] = {
        {"a P /* P */ \"P\" 'P' P1 1P 1e+P // P", "a 4 \"P\" 'P' P1 1P 1e+P "},
        {"#define N -1\n-N a<<=b a+ +b", "- - 1 a <<= b a + + b "},
        {"#define F(a, b) b a\nF(\n(1, 2),\nP)", "4 ( 1 , 2 ) "},
        {"#define C(a, b) a##b\n#define J(a, b) C(a, b)\nC(x, P) J(x, P) C(, P)", "xP x4 4 "},
        {"#define S(a) #a\n#define T(a) S(a)\nS(P  + 1) T(P)", "\"P + 1\" \"4\" "},
        {"#define V(a, ...) a(__VA_ARGS__)\nV(f, 1, P) V(g)", "f ( 1 , 4 ) g ( ) "},
        {"#define U(a, rest...) #rest\n#define W(...) f(1, ##__VA_ARGS__)\n#define E() P\nE()",
         "4 "},
        {"#define A A B\n#define B A\nA", "A A "},
        {"#if P > 4\na\n#elif P % 3 == 1 && !NONE\nb\n#else\nc\n#endif", "b "},
        {"#if 0\n#if 1\na\n#else\ndon't\n#endif\n#elif defined P\nb\n#endif", "b "},
        {"#if (P ? -7 / 2 : 0) == -3 && (1 << 3 | 010 ^ 0x8) == 8\na\n#endif", "a "},
        {"#undef P\n#ifndef P\nP\n#endif", "P "},
        {"#if DRIVER > 100\nDRIVER\n#endif\n#ifdef OTHER\nb\n#endif", "DRIVER "},
        {"#line 7 \"a.h\"\nx\\\ny FROM_OPTIONS ONE", "xy 4 + 2 1 "},
        {"#pragma unroll P\n_Pragma(\"unroll P\")", "\n#pragma unroll 4 \n\n#pragma unroll 4 \n"},
        {"#pragma odd P", "\n#pragma odd P \n\n#replaced odd 4 \n"},
        {"#define P 5\n#error no", "\n#redefined P\n\n#error no\n"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        char *text =
            output_of("-cl-mad-enable -DFROM_OPTIONS=P+2 -D ONE", "#define P 4\n", cases[i][0]);
        cr_expect_str_eq(text ? text : "(gave up)", cases[i][1], "%s gave %s", cases[i][0], text);
        free(text);
    }
}

Test(preprocess, gives_up_where_a_compiler_might_differ)
{
    static const char *const cases[][2] = {
        {"", "int a = __LINE__;"},
        {"", "#define C(a, b) a##b\nC(__LI, NE__)"},
        {"", "#if __COUNTER__\n#endif"},
        {"", "#include <more.h>"},
        {"", "#define C(a, b) a##b\n#define J(a, b) C(a, b)\nJ(SIZE_, DRIVER)"},
        {"", "#define S(a) #a\n#define T(a) S(a)\nT(DRIVER)"},
        {"", "#undef DRIVER"},
        {"", "#define DRIVER DRIVER\nDRIVER"},
        {"", "#define D defined(P)\n#if D\n#endif"},
        {"", "#define F(a) a\nF(1\n#if P\n+ 1\n#endif\n)"},
        {"", "#define F(a, b) a\nF(1)"},
        {"", "#define F(a) a\nF(1,)"},
        {"", "#define F() 1\nF(,)"},
        {"", "#define UNUSED(a) #b"},
        {"", "#define UNUSED(a, a) a"},
        {"", "#define UNUSED(a b) a"},
        {"", "#define UNUSED(a,) a"},
        {"", "#define UNUSED(a"},
        {"", "#define UNUSED a ##"},
        {"", "#define defined 1"},
        {"", "#define F(a, rest...) rest\nF(1, 2)"},
        {"", "#define F(a, ...) f(a, ##__VA_ARGS__)\nF(1)"},
        {"", "#define C(a, b) a##b\nC(+, -)"},
        {"", "#pragma push_macro(\"P\")"},
        {"", "?\?=define P 1"},
        {"", "%:define P 1"},
        {"", "#if 1"},
        {"", "#if 1\n#else\n#else\n#endif"},
        {"", "#endif"},
        {"", "L'a'"},
        {"", "int gr\xC3\xB6\xC3\x9F"
             "e;"},
        {"-include more.h", ""},
        {"-UP", ""},
        {"-DTEXT=\"a b\"", ""},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        char *text = output_of(cases[i][0], "#define P 4\n", cases[i][1]);
        cr_expect_null(text, "%s %s gave %s", cases[i][0], cases[i][1], text);
        free(text);
    }
}

Test(preprocess, leaves_to_the_driver_what_depends_on_the_width_of_its_integers)
{
    static const char *const conditions[] = {"- 1 < 0u ", "1 << 40 ", "65536 * 65536 ",
                                             "1 / 0 ",    "'a' ",     "true "};
    for (size_t i = 0; i < CLR_COUNT(conditions); i++) {
        char *source = clr_format("#if %s\n#endif", conditions[i]);
        clr_text out = {0};
        json_t *questions = json_object();
        cr_expect(clr_preprocess(&(clr_preprocess_input){"", "", source, NULL}, &out, questions));
        cr_expect_not_null(json_object_get(questions, conditions[i]), "%s", conditions[i]);
        json_decref(questions);
        clr_text_free(&out);
        free(source);
    }
}

Test(preprocess, a_question_that_the_driver_cannot_answer_leaves_the_code_in_doubt)
{
    json_t *questions = json_object(), *answers = json_object();
    clr_preprocess_input input = {"", "", "#ifdef A\n#endif", answers};
    clr_text out = {0};
    cr_expect(clr_preprocess(&input, &out, questions));
    clr_questions_answer(questions, NULL, answers);
    cr_expect_not(clr_preprocess(&input, &out, questions));
    clr_text_free(&out);
    json_decref(questions);
    json_decref(answers);
}
