#include "tuner/range/shapes/shape_csv.h"

#include "tuner/spec/spec.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

/* The rows as "m,n*weight ", or the error. */
static char *parse(const char *bytes, size_t size)
{
    clr_spec spec;
    clrec_error error;
    clr_text text = {0};
    json_t *rows = json_array(), *row;
    cr_assert_eq(clr_spec_load("gemm", &spec, &error), CLREC_OK);
    if (clr_shape_csv_parse(spec.op, bytes, size, rows, &error) != CLREC_OK) {
        clr_text_add(&text, error.message);
        json_array_clear(rows);
    }
    for (size_t i = 0; (row = json_array_get(rows, i)); i++) {
        json_int_t m, n;
        double weight;
        cr_assert_eq(json_unpack(row, "{s{sIsI!}sf}", "shape", "m", &m, "n", &n, "weight", &weight),
                     0);
        clr_text_printf(&text, "%lld,%lld*%g ", m, n, weight);
    }
    json_decref(rows);
    clr_spec_clear(&spec);
    return clr_text_take(&text);
}

Test(shape_csv, files_as_spreadsheets_save_them_give_the_same_rows)
{
    static const char *const files[] = {
        "m,n,weight\n1024,64,0.5\n3,65,1\n",
        "\xEF\xBB\xBFm,n,weight\r\n1024,64,0.5\r\n\r\n3,65,\r\n,,\r\n",
        "m,n,weight\r1024,64,0.5\r3,65,1",
        "\"m\",\"n\",\"weight\"\n\"1,024\",\"64\",\"50%\"\n3,65,100%\n",
        "sep=;\nm;n;weight\n1.024;64;0,5\n3;65;1\n",
        "Layers of the net;;\nWeight;N;M;layer\n0,50;64;1 024;fc1\n1,00;65;3;caf\xE9\n",
        "m\tn\tweight\n1.024E+03\t64.0\t.5\n3\t65\t1\n",
        "layer,m,n,weight\na,1024,64,0.5\nb,3,65,1\nTotal,1027,129,1.5\n",
        ",m, n ,weight,\n0,1024,64,0.5,\n1, 3 ,65,1,\n",
    };
    for (size_t i = 0; i < CLR_COUNT(files); i++) {
        char *rows = parse(files[i], strlen(files[i]));
        cr_expect_str_eq(rows, "1024,64*0.5 3,65*1 ", "file %zu gives %s", i, rows);
        free(rows);
    }
    static const char utf16[] = "\xFF\xFEm\0\t\0n\0\n\0"
                                "1\0\t\0"
                                "2\0\n\0";
    char *rows = parse(utf16, sizeof utf16 - 1);
    cr_expect_str_eq(rows, "1,2*1 ");
    free(rows);
}

Test(shape_csv, one_decimal_mark_holds_for_the_whole_file)
{
    static const char *const cases[][2] = {
        {"m\tn\tweight\n1.000\t64\t1,250\n3\t65\t0,5\n", "1000,64*1.25 3,65*0.5 "},
        {"m\tn\n1.000\t2.048\n", "1000,2048*1 "},
        {"m;n;weight\n1,000;64;1.250\n3;65;0.5\n", "1000,64*1.25 3,65*0.5 "},
        {"m,n\n64.000,1024.000\n", "64,1024*1 "},
        {"m,n\n\"1,000\",64\n", "1000,64*1 "},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        char *rows = parse(cases[i][0], strlen(cases[i][0]));
        cr_expect_str_eq(rows, cases[i][1], "case %zu gives %s", i, rows);
        free(rows);
    }
}

Test(shape_csv, a_mistake_is_named)
{
    static const char *const cases[][2] = {
        {"", "names no shape variable of gemm; it has m, n, k"},
        {"1,2,3\n4,5,6\n", "names no shape variable"},
        {"m,n\n", "no shapes"},
        {"m,n,depth\n1,2,3\n", "the column \"depth\""},
        {"m,n,M\n1,2,3\n", "two columns are named \"m\""},
        {"m,n\n1,2\n3\n", "line 3: n must be a whole number, not \"\""},
        {"m,n\n1.5,2\n", "line 2: m must be a whole number"},
        {"m\tn\n4.000\t2\n", "line 2: m is \"4.000\", which may mean 4 or 4000"},
        {"m,n\n1,2,3\n", "has 3 fields"},
        {"m,n,weight\n1,2,-1\n", "line 2: weight must be a number from 0"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        char *message = parse(cases[i][0], strlen(cases[i][0]));
        cr_expect(strstr(message, cases[i][1]), "case %zu says %s", i, message);
        free(message);
    }
}
