#include "tuner/measure/host_check.h"

#include "tuner/measure/bulk.h"
#include "tuner/measure/relaunch.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SCALARS = 4, UNWRITTEN = -77 };

typedef struct comparison {
    const char *type;
    double rtol, atol;
    double expected[SCALARS], got[SCALARS];
    const char *why; /* NULL if it is right */
} comparison;

static void store(const clr_type *type, const double *numbers, unsigned char *bytes)
{
    for (size_t i = 0; i < SCALARS; i++) {
        clr_value value = type->kind == CLR_FLOATING
                              ? (clr_value){.kind = CLR_VALUE_REAL, .real = numbers[i]}
                              : clr_value_int((int64_t)numbers[i]);
        if (numbers[i] != UNWRITTEN)
            cr_assert(clr_scalar_store(type, &value, bytes + i * type->scalar_bytes));
    }
}

typedef bool checker(const clr_data *data, const unsigned char *got, clr_text *why);

static void expect_verdict(const comparison *row, clr_access access, checker *is_right)
{
    _Alignas(double) unsigned char initial[SCALARS * 8], expected[SCALARS * 8], got[SCALARS * 8];
    clr_arg arg = {.name = "x", .access = access};
    cr_assert(clr_type_parse(row->type, &arg.type));
    clr_data data = {&arg, SCALARS * arg.type.scalar_bytes, initial, expected, row->rtol, row->atol,
                     NULL};
    clr_pattern_fill(initial, sizeof initial, CLR_POISON, 0);
    store(&arg.type, row->expected, memcpy(expected, initial, sizeof initial));
    clr_data_distinguish_poison(&data, NULL);
    store(&arg.type, row->got, memcpy(got, initial, sizeof initial));
    clr_text why = {0};
    bool right = is_right(&data, got, &why);
    const char *text = clr_text_string(&why);
    cr_expect(row->why ? !right && strstr(text, row->why) : right, "%s: wanted '%s', got '%s'",
              row->type, row->why ? row->why : "", text);
    clr_text_free(&why);
}

Test(verdict, outputs)
{
    static const comparison cases[] = {
        {"float", 0.01, 0, {100, -100}, {101, -99}, NULL},
        {"float", 0.01, 0, {100, 100}, {100, 101.5}, "x[1] is 101.5, expected 100.0 (1 of 4"},
        {"float", 0, 0.5, {0}, {0.5, -0.5}, NULL},
        {"float", 0, 0, {0}, {-0.0}, NULL},
        {"float", 1, 1, {1}, {NAN}, "x[0] is nan"},
        {"float", 1, 1, {NAN}, {-NAN}, NULL},
        {"float", 1, 1, {NAN}, {UNWRITTEN}, "x[0] was not written"},
        {"float", 1, 1, {UNWRITTEN}, {NAN}, "the reference does not write it"},
        {"float", 1, 1, {INFINITY}, {INFINITY}, NULL},
        {"float", 1, 1, {INFINITY}, {3e38}, "expected inf"},
        {"float", 10, 1, {3e38}, {INFINITY}, "is inf"},
        {"float2", 0, 0, {1, 2, 3, 4}, {1, 2, 3, 5}, "x[1].s1 is 5"},
        {"float3", 0, 0, {1, 2, 3, 4}, {1, 2, 3, UNWRITTEN}, NULL},
        {"half", 0.01, 0, {100}, {100.5}, NULL},
        {"half", 0.01, 0, {0, 1}, {0, UNWRITTEN}, "x[1] was not written"},
        {"half", 0.01, 0, {100}, {101.0625}, "x[0] is 101.06"},
        {"half", 0, 0x1p-24, {0x1p-24}, {0x3p-24}, "(1 of 4"},
        {"half", 10, 1, {65504}, {INFINITY}, "is inf"},
        {"half", 1, 1, {INFINITY}, {65504}, "expected inf"},
        {"double", 1, 1, {INFINITY}, {1}, "expected inf"},
        {"double", 1e-10, 0, {1}, {1 + 1e-9}, "x[0] is 1.000000001"},
        {"int", 0, 0, {7}, {8, 1}, "x[0] is 8, expected 7 (2 of 4"},
        {"uint", 0, 0, {CLR_POISON}, {CLR_POISON}, NULL},
        {"uint", 0, 0, {CLR_POISON}, {UNWRITTEN}, "x[0] was not written"},
        {"uchar", 0, 1, {0xA4}, {0xA5}, NULL},
        {"uchar", 0, 1, {0xA4}, {UNWRITTEN}, "x[0] was not written"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        expect_verdict(&cases[i], CLR_OUT, clr_data_is_right);
}

Test(verdict, an_input_must_keep_every_bit)
{
    static const comparison cases[] = {
        {"float", 1, 1, {1}, {1}, NULL},
        {"float", 1, 1, {0}, {-0.0}, "an input was changed: x[0]"},
        {"float3", 1, 1, {1, 2, 3, 4}, {1, 2, 3, 5}, "an input was changed: x[0].s3"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        expect_verdict(&cases[i], CLR_IN, clr_data_is_right);
}

Test(verdict, with_nothing_expected_an_output_must_be_written_with_numbers)
{
    static const comparison cases[] = {
        {"float", 0, 0, {0}, {1, INFINITY}, NULL},
        {"float", 0, 0, {0}, {1, NAN}, "x[1] is NaN"},
        {"half", 0, 0, {0}, {1, UNWRITTEN}, "x[1] was not written"},
        {"double", 0, 0, {0}, {1, 2, NAN}, "x[2] is NaN"},
        {"int", 0, 0, {0}, {1, UNWRITTEN}, "x[1] was not written"},
        {"uchar", 0, 0, {0}, {0xA5}, NULL},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        expect_verdict(&cases[i], CLR_OUT, clr_data_is_plausible);
}

Test(verdict, fingerprints_allow_rounding_but_not_another_order)
{
    enum { COUNT = 4096 };
    static float values[3][COUNT];
    clr_arg arg = {.name = "x", .access = CLR_OUT};
    cr_assert(clr_type_parse("float", &arg.type));
    clr_data data = {.arg = &arg, .bytes = sizeof values[0], .rtol = 1e-4};
    for (size_t i = 0; i < COUNT; i++) {
        values[0][i] = (float)(i % 10);
        values[1][i] = values[0][i] * 1.00009F;
        values[2][i ^ 1] = values[0][i];
    }
    json_t *prints[] = {json_array(), json_array(), json_array()};
    for (size_t i = 0; i < 3; i++)
        clr_data_fingerprint(&data, (const unsigned char *)values[i], prints[i]);
    cr_expect_leq(clr_fingerprint_distance(prints[0], prints[1]), 1);
    cr_expect_gt(clr_fingerprint_distance(prints[0], prints[2]), 1);
    for (size_t i = 0; i < 3; i++)
        json_decref(prints[i]);
}

Test(verdict, threads_miss_nothing_in_a_large_output)
{
    enum { COUNT = 9 * 1024 * 1024 + 3, ONE = 0x3C00, NEXT = ONE + 1, TWO = 0x4000 };
    uint16_t *halves = malloc(3 * COUNT * sizeof *halves);
    uint16_t *initial = halves, *expected = initial + COUNT, *got = expected + COUNT;
    clr_arg arg = {.name = "x", .access = CLR_OUT};
    cr_assert(halves && clr_type_parse("half", &arg.type));
    clr_data data = {&arg, COUNT * sizeof *halves, (void *)initial, (void *)expected, 0.01, 0,
                     NULL};
    clr_bulk_poison(data.initial, data.bytes);
    clr_pattern_fill(data.expected, data.bytes, ONE << 16 | ONE, 0);
    clr_bulk_copy((void *)got, data.expected, data.bytes);
    got[5] = NEXT;
    clr_text why = {0};
    cr_expect(clr_data_is_right(&data, (void *)got, &why) && !clr_data_has_gaps(&data));

    got[3000000] = got[8000000] = TWO;
    got[COUNT - 1] = initial[COUNT - 1];
    cr_expect_not(clr_data_is_right(&data, (void *)got, &why));
    cr_expect(strstr(clr_text_string(&why), "x[3000000] is 2.0, expected 1.0 (3 of 9437187"));
    cr_expect_not(clr_data_is_plausible(&data, (void *)got, &why));
    cr_expect(strstr(clr_text_string(&why), "x[9437186] was not written"));
    expected[COUNT - 1] = initial[COUNT - 1];
    cr_expect(clr_data_has_gaps(&data));
    clr_text_free(&why);
    free(halves);
}
