#include "support/driver/native.h"

#include <criterion/criterion.h>

#define KIND(literal) clr_binary_kind_of(literal, sizeof(literal) - 1)

Test(native, intermediate_forms_are_portable)
{
    cr_assert_eq(KIND("BC\xC0\xDE\x35\x14"), CLR_BINARY_PORTABLE);
    cr_assert_eq(KIND("\x03\x02\x23\x07\0\0\1\0"), CLR_BINARY_PORTABLE);
    cr_assert_eq(KIND("//\n.version 8.0\n.target sm_90\n"), CLR_BINARY_PORTABLE);
    /* The beginnings of binaries from Mesa 22.3 and 25.0. */
    cr_assert_eq(KIND("\1\0\0\0\x44\x0C\0\0\4\0\0\0\x03\x02\x23\x07\0\4\1\0"), CLR_BINARY_PORTABLE);
    cr_assert_eq(KIND("rusticl\0\1\0\0\0\x20\0\0\0"), CLR_BINARY_PORTABLE);
}

Test(native, a_drivers_own_format_is_native)
{
    cr_assert_eq(KIND("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\x03\x02\x23\x07"), CLR_BINARY_NATIVE);
    cr_assert_eq(KIND("poclbin\0\0\0\0\0\0\0\0\0"), CLR_BINARY_NATIVE);
    cr_assert_eq(KIND("\1\0\0\0\0\0\0\0\0\0\0\0\x03"), CLR_BINARY_NATIVE);
}
