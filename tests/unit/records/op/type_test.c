#include "records/op/type.h"

#include <criterion/criterion.h>
#include <math.h>

Test(type, every_half_survives_a_round_trip_and_ties_go_to_even)
{
    for (uint16_t half = 0; half < 0x7C00; half++) {
        double value = clr_half_to_float(half);
        double next = half == 0x7BFF ? 65536 : clr_half_to_float((uint16_t)(half + 1));
        double tie = (value + next) / 2;
        if (clr_half_from_double(value) != half ||
            clr_half_from_double(-value) != (half | 0x8000) ||
            clr_half_from_double(nextafter(tie, 0)) != half ||
            clr_half_from_double(nextafter(tie, INFINITY)) != half + 1 ||
            clr_half_from_double(tie) != half + half % 2)
            cr_assert_fail("0x%04x", half);
    }
    cr_assert_eq(clr_half_to_float(0x3C00), 1);
    cr_assert_eq(clr_half_to_float(1), 0x1p-24);
    cr_assert_eq(clr_half_to_float(0x83FF), -1023 * 0x1p-24);
    cr_assert_eq(clr_half_to_float(0xFC00), -INFINITY);
    cr_assert(isnan(clr_half_to_float(clr_half_from_double(NAN))));
}

Test(type, scalars_are_stored_exactly_or_refused)
{
    static const struct {
        const char *type;
        double value;
        const char *printed; /* NULL if it is refused */
    } cases[] = {{"char", -128, "-128"},
                 {"char", 128, NULL},
                 {"uchar", 255, "255"},
                 {"uchar", -1, NULL},
                 {"short", -32769, NULL},
                 {"int", 1.5, NULL},
                 {"int", NAN, NULL},
                 {"uint", 4294967295, "4294967295"},
                 {"long", 0x1p63, NULL},
                 {"long", -0x1p63, "-9223372036854775808"},
                 {"ulong", 0x1p63, "9223372036854775808"},
                 {"ulong", 0x1p64, NULL},
                 {"float4", 0.1, "0.1"},
                 {"half", 0.1, "0.1"},
                 {"double", 1 / 3.0, "0.3333333333333333"}};
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_type type;
        unsigned char bytes[8];
        clr_value value = {.kind = CLR_VALUE_REAL, .real = cases[i].value};
        cr_assert(clr_type_parse(cases[i].type, &type));
        cr_assert_eq(clr_scalar_store(&type, &value, bytes), cases[i].printed != NULL, "%zu", i);
        if (!cases[i].printed)
            continue;
        clr_text text = {0};
        clr_scalar_print(&text, &type, bytes);
        cr_expect_str_eq(text.data, cases[i].printed);
        clr_text_free(&text);
    }
}

Test(type, a_vector_of_three_takes_the_room_of_four)
{
    clr_type type;
    cr_assert(clr_type_parse("half3", &type));
    cr_assert_eq(clr_type_bytes(&type), 8);
    cr_assert_not(clr_type_parse("float5", &type));
}
