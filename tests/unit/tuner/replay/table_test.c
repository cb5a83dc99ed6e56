#include "tuner/replay/table.h"
#include "tuner/search/search.h"

#include <criterion/criterion.h>
#include <string.h>

#define BYTES(literal)               \
    {                                \
        literal, sizeof(literal) - 1 \
    }

typedef struct bytes {
    const char *data;
    size_t size;
} bytes;

Test(table, is_the_same_however_it_was_saved)
{
    static const bytes files[] = {
        BYTES("W,time_ms\n8,1234.5\n16,\n"),
        BYTES("W,time_ms\n16\n8,1.2345e3"),
        BYTES("\xEF\xBB\xBFW,time_ms\r\n8,1234.5\r\n16,NaN\r\n\r\n,\r\n\x1A"),
        BYTES("W,time_ms\r8,1234.5\r16,N/A\r"),
        BYTES("sep=;\nW;time_ms\n8;1234,5\n16;\n"),
        BYTES("W;time_ms\n8,0;1.234,5\n16,0;\n"),
        BYTES("W\ttime_ms\n8.0\t1\xC2\xA0"
              "234,5\n16\t\n"),
        BYTES("Times, by \"size\n\n# it's \"new\n\"W\",\"Time (ms)\"\n\"8\",\"1,234.5\"\n16,\"\"\n"
              "\"W\",\"Time (ms)\"\n"),
        BYTES(" W , time_ms ,\n 8 , 1234.5 ,\n16 , ,\n"),
        BYTES(",W,time_ms\n0,8,1234.5\n1,16,\n"),
        BYTES("time_ms,W\n1234.5,8\n,16\n"),
        BYTES(";Time (ms);status;W;\n0;1234,5;ok;8;\n1;;crashed;16;\n"),
        BYTES("W,time_ns\n8,1234500000\n16,\n"),
        BYTES("W,time_ms,outcome,log\n8,1234.5,ok,\n16,,crashed,\"a,\n\"\"b\"\"\"\n"),
        BYTES("W,time_ms\n8,2000\n8,\n8,1234.5\n16,\n"),
        BYTES("\xFF\xFEW\0\t\0t\0i\0m\0e\0\n\0\x38\0\t\0\x31\0\x32\0\x33\0\x34\0.\0\x35\0\n\0"
              "\x31\0\x36\0"),
    };
    for (size_t i = 0; i < CLR_COUNT(files); i++) {
        clr_time_table table;
        clrec_error error;
        cr_assert_eq(clr_time_table_parse(files[i].data, files[i].size, &table, &error), CLREC_OK,
                     "case %zu: %s", i, error.message);
        const clr_axis *axis = table.domain.axes;
        cr_assert(table.domain.axis_count == 1 && table.row_count == 2, "case %zu", i);
        cr_assert_str_eq(axis->name, "W");
        cr_assert(axis->count == 2 && axis->values[0].integer == 8, "case %zu", i);
        cr_assert_eq(table.rows[0].time_ns, 1234.5e6, "case %zu", i);
        cr_assert_eq(table.rows[1].time_ns, CLR_SEARCH_FAILED, "case %zu", i);
        clr_time_table_clear(&table);
    }
}

Test(table, takes_the_decimal_mark_from_the_whole_column)
{
    static const struct {
        const char *text;
        double time_ms;
    } cases[] = {
        {"W;time_ms\n1;1,250\n2;3,5", 1.25}, {"W;time_ms\n1;1,250\n2;3.5", 1250},
        {"W;time_ms\n1;1.250\n2;3,5", 1250}, {"W;time_ms\n1;1.250\n2;3.500", 1.25},
        {"W;time_ms\n1;1,250\n2;3", 1.25},   {"W,time_ms\n1,\"1,250\"\n2,\"0,500\"", 1.25},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_time_table table;
        clrec_error error;
        cr_assert_eq(clr_time_table_parse(cases[i].text, strlen(cases[i].text), &table, &error), 0);
        cr_assert_eq(table.rows[0].time_ns, cases[i].time_ms * 1e6, "case %zu", i);
        clr_time_table_clear(&table);
    }
}

Test(table, says_what_is_wrong_and_where)
{
    static const char *const cases[][2] = {
        {"", "no column is named time_ms"},
        {"W,speed\n1,2\n", "no column is named time_ms"},
        {"time_ms,status\n1,ok\n2,ok\n", "no column names a parameter"},
        {"time_ms,W,H\n1,2\n", "line 2 has 2 fields"},
        {"W,time_ms\n\n", "no rows"},
        {"W,W,time_ms\n1,2,3\n", "two columns are named \"W\""},
        {"W,time_ms\n1,2\n\n2,fast\n", "line 4: the time \"fast\""},
        {"W,time_ms\n1,-2\n", "line 2: the time \"-2\""},
        {"W,time_ms\n1,1e999\n", "line 2: the time"},
        {"W,time_ms\n1,2,5\n", "line 2 has 3 fields"},
        {"W,H,time_ms\n1\n", "line 2 has 1 fields"},
        {"W,time_ms\n1,2\n\"2,3\n", "line 3: a quotation mark"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_time_table table;
        clrec_error error;
        cr_assert_eq(clr_time_table_parse(cases[i][0], strlen(cases[i][0]), &table, &error),
                     CLREC_BAD_INPUT, "case %zu", i);
        cr_assert(strstr(error.message, cases[i][1]), "case %zu: %s", i, error.message);
        clr_time_table_clear(&table);
    }
}
