/* The C compiler's preprocessor must make the same of the inlined text as of the files. */
#include "records/base/file.h"
#include "support/source/includes.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/clr-includes-XXXXXX";

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    cr_assert_eq(clr_folder_make("inc dir/sub", NULL), CLREC_OK);
}

static char *output_of(const char *command)
{
    FILE *pipe = popen(command, "r");
    cr_assert(pipe);
    clr_text text = {0};
    for (int c; (c = fgetc(pipe)) != EOF;)
        if (c != ' ' && c != '\n')
            clr_text_printf(&text, "%c", c);
    cr_assert_eq(pclose(pipe), 0, "%s", command);
    return clr_text_take(&text);
}

static void remove_folder(void)
{
    char command[64];
    snprintf(command, sizeof command, "rm -r %s", folder);
    free(output_of(command));
}

TestSuite(includes, .init = enter_folder, .fini = remove_folder);

static void put(const char *name, const char *text)
{
    FILE *file = fopen(name, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static clrec_status inline_main(clr_text *out, clrec_error *error)
{
    json_t *folders = json_pack("[s]", "inc dir");
    clr_includes includes = {.source_root = &(clr_source_root){.spec_path = "spec.json"},
                             .folders = folders,
                             .predefined = "FLAG"};
    clrec_status status = clr_includes_inline(&includes, "main.cl", out, error);
    json_decref(folders);
    return status;
}

#define HERE "at __FILE__ __LINE__\n"
#define A "#include \"a.h\"\n"
#define B "#include \"b.h\"\n"
#define PICK(name, yes, no) \
    "#if FLAG\n#define " name " " yes "\n#else\n#define " name " " no "\n#endif\n"
#define QUOTE "#define STR_(x) #x\n#define STR(x) STR_(x)\n"
#define GUARDED(name, body) "#ifndef " name "\n#define " name "\n" body HERE "#endif\n"

Test(includes, the_preprocessor_sees_no_difference)
{
    static const char *const cases[][3] = {
        {A HERE " # /* c */ include \\\n \"a.h\" /* two\nlines */\n" HERE, HERE "last", ""},
        {"#include <sub/c.h>\n#include \"d.h\"\n" HERE, "", ""},
        {A B A HERE, GUARDED("A_H", B), GUARDED("B_H", A)},
        {A B A HERE, "#pragma once\n" B HERE, "#pragma once\n" A HERE},
        {"#if FLAG\n" A "#else\n" HERE B "#endif\n" HERE A B, "#pragma once\n" HERE,
         GUARDED("B", "")},
        {A "#undef A_H\n" A, GUARDED("A_H", ""), ""},
        {A B, GUARDED("FLAG", B), "#pragma once\n" HERE},
        {"/*\n#include \"no.h\"\n*/\n// #include \"no.h\"\n#if 0\n#include \"no.h\"\n#endif\n" HERE,
         "", ""},
        {A, "outside\n" GUARDED("A_H", A), ""},
        {PICK("F", "\"a.h\"", "\"b.h\"") "#include F\n" HERE, "a " HERE, "b " HERE},
        {PICK("F", "<sub/c.h>", "G") "#define G \"a.h\"\n#include F\n" HERE, HERE, ""},
        {"#define F \"a.h\"\n#include F\n#undef F\n#define F \"b.h\"\n#include F\n" A HERE,
         "#pragma once\na " HERE, "b " HERE},
        {A "#include F\n", "#define F \"b.h\"\n" HERE, "#undef F\n#define F <d.h>\n#include F\n"},
        {QUOTE PICK("N", "a", "sub/c") "#include STR( N.h )\n" HERE, HERE, ""},
        {QUOTE PICK("N", "sub", "sub/../sub") PICK("M", "c", "e") "#include STR(N/M.h)\n", "", ""},
        {QUOTE PICK("N", "1",
                    "2") "#define CAT_(a, b, c) a ## b ## c\n"
                         "#define CAT(...) CAT_(__VA_ARGS__)\n#include STR(CAT(n, , N).h)\n",
         "", ""},
        {QUOTE "#define a a\n#define b a\n#define S STR\n#include S(b.h)\n#include STR_(b.h)\n",
         "a " HERE, "b " HERE},
        {QUOTE "#define a(x) b\n#include STR(a.h)\n#include STR(a((1, 2)).h)\n", "a " HERE,
         "b " HERE},
        {"#if defined(__has_include) && __has_include(\"a.h\") && \\\n __has_include ( <d.h> "
         ")\n" HERE "#endif\n#if __has_include(\"e.h\") || __has_include(<no.h>)\nwrong\n"
         "#elif __has_include(<stddef.h>)\n" HERE "#endif\n" HERE,
         "", ""},
        {"#if 0\n#include UNKNOWN\n#endif\n" HERE, "", ""},
    };
    put("inc dir/sub/c.h", "#include \"e.h\"\n" HERE);
    put("inc dir/sub/e.h", HERE);
    put("inc dir/d.h", HERE);
    put("n1.h", HERE);
    put("n2.h", HERE);
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        put("main.cl", cases[i][0]);
        put("a.h", cases[i][1]);
        put("b.h", cases[i][2]);
        clr_text text = {0};
        clrec_error error;
        cr_assert_eq(inline_main(&text, &error), CLREC_OK, "case %zu: %s", i, error.message);
        put("inc dir/sub/inlined.c", text.data);
        char *wanted =
            output_of("for f in -DFLAG -UFLAG; do gcc -E -P $f -xc -I'inc dir' main.cl; done");
        char *got =
            output_of("for f in -DFLAG -UFLAG; do gcc -E -P $f 'inc dir/sub/inlined.c'; done");
        cr_expect(*wanted && strcmp(got, wanted) == 0, "case %zu:\n%s\n%s", i, got, wanted);
        free(wanted);
        free(got);
        clr_text_free(&text);
    }
}

Test(includes, a_certain_failure_names_the_file_and_the_line)
{
    static const char *const cases[][2] = {
        {GUARDED("A_H", "#include \"no.h\"\n"), "a.h:3: cannot include \"no.h\": no such file"},
        {A, "it includes itself"},
        {"#include NAME\n", "a.h:1: cannot include \"NAME\": its macros name no file"},
        {QUOTE "#include STR(no.h)\n", "a.h:3: cannot include \"no.h\": no such file"},
        {QUOTE
         "#define P_(x) x##x##x##x\n#define P(x) P_(x)\n#include STR(P(P(P(P(P(P(P(a))))))))\n",
         "too far"},
        {"#define D(x) x x x x\n#include D(D(D(D(D(D(D(D(D(D(D(D(D(D(D(D(1))))))))))))))))\n",
         "too far"}};
    put("main.cl", A);
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        put("a.h", cases[i][0]);
        clr_text text = {0};
        clrec_error error;
        cr_assert_eq(inline_main(&text, &error), CLREC_BAD_INPUT);
        cr_expect(strstr(error.message, cases[i][1]), "%s", error.message);
        clr_text_free(&text);
    }
}

Test(includes, a_macro_that_only_the_compiler_knows_gives_an_error_and_no_other_file)
{
    put("main.cl", QUOTE "#include STR(a.h)\n");
    put("a.h", "first\n");
    clr_text text = {0};
    cr_assert_eq(inline_main(&text, NULL), CLREC_OK);
    put("inlined.c", text.data);
    char *got = output_of("gcc -E -P inlined.c; ! gcc -E -P -Da=b inlined.c 2>/dev/null");
    cr_expect_str_eq(got, "first");
    free(got);
    clr_text_free(&text);
}

Test(includes, headers_that_all_include_each_other_are_inlined_once)
{
    clr_text all = {0}, text = {0};
    for (int h = 0; h < 40; h++)
        clr_text_printf(&all, "#include \"%d.h\"\n", h);
    for (int h = 0; h < 40; h++) {
        char *name = clr_format("%d.h", h);
        char *body = clr_format("#ifndef H%d_\n#define H%d_\n%s#endif\n", h, h, all.data);
        put(name, body);
        free(name);
        free(body);
    }
    put("main.cl", all.data);
    cr_assert_eq(inline_main(&text, NULL), CLREC_OK);
    cr_assert_lt(text.size, 41 * 41 * 20);
    clr_text_free(&all);
    clr_text_free(&text);
}
