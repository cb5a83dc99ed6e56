#include "support/text/csv.h"
#include "support/text/decode.h"

#include <criterion/criterion.h>

typedef struct sample {
    const char *bytes;
    size_t size;
    const char *decoded;
} sample;

#define SAMPLE(bytes, decoded)            \
    {                                     \
        bytes, sizeof(bytes) - 1, decoded \
    }

Test(decode, every_encoding_gives_the_text_that_release_1_hashed)
{
    static const sample samples[] = {
        SAMPLE("", ""),
        SAMPLE("x\xC3\xA9", "xé\n"),
        SAMPLE("\xEF\xBB\xBF\xEF\xBB\xBFx", "x\n"),
        SAMPLE("x\r\ny\rz\r\r\n\x1A\0", "x\ny\nz\n"),
        SAMPLE("\xFF\xFEx\0\xE9\0", "xé\n"),
        SAMPLE("\xFE\xFF\0x\0\xE9", "xé\n"),
        SAMPLE("x\0\x3D\xD8\x00\xDE", "x😀\n"),
        SAMPLE("\0x\xD8\x3D\xDE\x00", "x😀\n"),
        SAMPLE("\xFF\xFE\0\0x\0\0\0\x00\xF6\x01\0", "x😀\n"),
        SAMPLE("\0\0\0x\0\x01\xF6\x00", "x😀\n"),
        SAMPLE("x\x80\x93\xE9", "x€“é\n"),
        SAMPLE("\xEF\xBB\xBFx\xE9", "xé\n"),
        /* Bytes that Windows-1252 leaves unassigned. */
        SAMPLE("x\x81\x8D\x8F\x90\x9D", "x\xC2\x81\xC2\x8D\xC2\x8F\xC2\x90\xC2\x9D\n"),
        /* Lone surrogates, a value beyond Unicode, and files cut inside a character. */
        SAMPLE("x\0\x3D\xD8y\0\x00\xDEz\0", "x\uFFFDy\uFFFDz\n"),
        SAMPLE("x\0\0\0\0\0\x11\0\0\xD8\0\0", "x\uFFFD\uFFFD\n"),
        SAMPLE("x\0\x3D\xD8", "x\uFFFD\n"),
        SAMPLE("x\0y", "x\n"),
    };
    for (size_t i = 0; i < CLR_COUNT(samples); i++) {
        clr_text text = {0};
        clr_text_append(&text, samples[i].bytes, samples[i].size);
        cr_assert_eq(clr_decode_text("file", &text, NULL), CLREC_OK, "sample %zu", i);
        cr_expect_str_eq(clr_text_string(&text), samples[i].decoded, "sample %zu", i);
        clr_text_free(&text);
    }
}

Test(decode, nul_padding_does_not_make_utf8_pass_for_windows_1252)
{
    clr_text text = {0};
    clr_text_append(&text, "xé\0\0", 5);
    cr_assert_eq(clr_decode_text("file", &text, NULL), CLREC_OK);
    cr_assert_str_eq(text.data, "xé\n");
    clr_text_free(&text);
}

Test(decode, a_long_file_is_converted_whole)
{
    clr_text text = {0}, expected = {0};
    for (int i = 0; i < 10000; i++) {
        clr_text_add(&text, "\x80\x81\n");
        clr_text_add(&expected, "€\xC2\x81\n");
    }
    cr_assert_eq(clr_decode_text("file", &text, NULL), CLREC_OK);
    cr_assert_str_eq(text.data, expected.data);
    clr_text_free(&text);
    clr_text_free(&expected);
}

Test(decode, a_binary_file_is_refused_by_name)
{
    clr_text text = {0};
    clrec_error error = {0};
    clr_text_append(&text, "\177ELF\2\0\0\1", 8);
    cr_assert_eq(clr_decode_text("a.out", &text, &error), CLREC_BAD_INPUT);
    cr_assert_str_eq(error.message, "a.out is not a text file: it has NUL bytes");
    clr_text_free(&text);
}

Test(decode, csv_loses_marks_and_nuls_and_keeps_its_line_endings)
{
    static const sample samples[] = {
        SAMPLE("\xFF\xFEx\0\r\0\n\0\xFF\xFEy\0", "x\r\ny"),
        SAMPLE("\xB5\0s\0", "µs"),
        SAMPLE("\xB5s", "µs"),
        SAMPLE("\xC2\xB5s\n\0\0x", "µs\nx"),
    };
    for (size_t i = 0; i < CLR_COUNT(samples); i++) {
        clr_text text = {0};
        cr_assert_eq(clr_csv_decode(samples[i].bytes, samples[i].size, &text, NULL), CLREC_OK);
        cr_expect_str_eq(clr_text_string(&text), samples[i].decoded, "sample %zu", i);
        clr_text_free(&text);
    }
}
