#include "tuner/share/shared_source.h"

#include "tuner/share/preprocess.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static bool add(clr_shared_source *shared, const char *source, const char *suffix)
{
    clr_text code = {0};
    json_t *questions = json_object();
    cr_assert(clr_preprocess(&(clr_preprocess_input){"", "", source, NULL}, &code, questions));
    bool added = clr_shared_source_add(shared, clr_text_string(&code), suffix);
    json_decref(questions);
    clr_text_free(&code);
    return added;
}

static void drop(char *text, const char *characters)
{
    char *end = text;
    for (; *text; text++)
        if (!strchr(characters, *text))
            *end++ = *text;
    *end = '\0';
}

/* Each @ marks where the suffix belongs. */
Test(shared_source, renames_what_is_declared_at_file_scope_and_nothing_else)
{
    static const char *const cases[] = {
        "static float half_of@(float x) { return sin(x); } kernel void k@(int n) { half_of@(n); }",
        "typedef float4 real@, pair@[2]; extern real@ f@(real@ x);",
        "typedef struct node@ { int a, b[2]; struct node@ *next; } node_t@; union u@ { int c; };",
        "enum { A@, B@ = A@ + MAX(1, C), D@ }; typedef enum tag@ { E@ } e@;",
        "struct s@ { enum { IN@ } kind; int after; };",
        "constant int t@[N] = {X, Y}, u@ = (int)sizeof(float), v@ = CLK_A | CLK_B;",
        "constant float2 z@ = (float2){P, Q}; kernel void f@(void) { int own; enum { L } e; }",
        "kernel __attribute__((reqd_work_group_size(W, 1, 1))) void k@(global float *p) {}",
        "enum { aligned@ = 8 }; typedef int __attribute__((aligned(aligned@))) wide@;",
        "enum { unroll@ = 2 }; inline void f@(void) {\n#pragma unroll unroll@\nfor (;;); } int g@;",
        "#pragma OPENCL EXTENSION all : enable\nconstant int all@ = 1;",
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        char *source = strdup(cases[i]), *wanted = strdup(cases[i]);
        drop(source, "@");
        drop(wanted, " \n");
        clr_shared_source shared = {0};
        cr_assert(add(&shared, source, "@"), "%s", source);
        drop(shared.text.data, " \n");
        cr_expect_str_eq(shared.text.data, wanted);
        clr_shared_source_clear(&shared);
        free(source);
        free(wanted);
    }
}

Test(shared_source, only_plain_helper_functions_become_static)
{
    clr_shared_source shared = {0};
    cr_assert(add(&shared,
                  "int *f(void); typedef int t(void); constant int c = M(1);"
                  "__attribute__((pure)) int *f(void) { int *f(void); }"
                  "void __attribute__((cold)) __kernel k(void) {} int g(void) {}",
                  "1_"));
    drop(shared.text.data, "\n");
    cr_expect_str_eq(shared.text.data,
                     "static int * f1_ ( void ) ;typedef int t1_ ( void ) ;"
                     "constant int c1_ = M ( 1 ) ;"
                     "static __attribute__ ( ( pure ) ) int * f1_ ( void ) { int * f1_ ( void ) ;} "
                     "void __attribute__ ( ( cold ) ) __kernel k1_ ( void ) { } "
                     "static int g1_ ( void ) { } ");
    clr_shared_source_clear(&shared);
}

Test(shared_source, refuses_what_a_new_name_or_a_neighbour_would_change)
{
    static const char *const cases[] = {
        "void f(void) { printf(__func__); }",
        "float __attribute__((overloadable)) min(float a);",
        "void f(void) {}\n#pragma OPENCL FP_CONTRACT OFF",
        "void f(void) {\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n}",
        "#pragma pack(1)",
        "#error no",
        "void f(void) {",
        "} void f(void) {",
        "int taken_1;",
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_shared_source shared = {0};
        cr_expect_not(add(&shared, cases[i], "_1"), "%s", cases[i]);
        cr_expect_eq(shared.text.size, 0);
        clr_shared_source_clear(&shared);
    }
}

Test(shared_source, members_must_agree_in_the_pragmas_that_last)
{
    clr_shared_source shared = {0};
    cr_expect(add(&shared, "#pragma OPENCL FP_CONTRACT OFF\nvoid f(void);", "_1"));
    cr_expect_not(add(&shared, "void f(void);", "_2"));
    cr_expect(add(&shared, "#pragma OPENCL FP_CONTRACT OFF\nvoid g(void);", "_2"));
    clr_shared_source_clear(&shared);
}
