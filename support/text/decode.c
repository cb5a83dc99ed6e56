#include "support/text/decode.h"

#include <stdint.h>
#include <string.h>

enum { BYTE_ORDER_MARK = 0xFEFF, REPLACEMENT = 0xFFFD, DOS_END_OF_FILE = 0x1A };

typedef struct encoding {
    size_t unit_bytes;
    bool big_endian;
} encoding;

static uint32_t unit_at(const unsigned char *bytes, encoding form)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < form.unit_bytes; i++)
        unit = unit << 8 | bytes[form.big_endian ? i : form.unit_bytes - 1 - i];
    return unit;
}

/* JSON and C begin with an ASCII character, which shows the encoding even without a mark. */
static encoding detect(const unsigned char *bytes, size_t size)
{
    static const encoding wide[] = {{4, false}, {4, true}, {2, false}, {2, true}};
    for (size_t i = 0; i < CLR_COUNT(wide); i++) {
        uint32_t first = size >= wide[i].unit_bytes ? unit_at(bytes, wide[i]) : 0;
        if (first == BYTE_ORDER_MARK || (first && first < 0x80))
            return wide[i];
    }
    return (encoding){1, false};
}

static void append_point(clr_text *out, uint32_t point)
{
    if (point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
        point = REPLACEMENT;
    size_t length = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    unsigned char bytes[4];
    for (size_t i = length - 1; i > 0; i--, point >>= 6)
        bytes[i] = (unsigned char)(0x80 | (point & 0x3F));
    bytes[0] = (unsigned char)(length == 1 ? point : 0xFF00U >> length | point);
    clr_text_append(out, bytes, length);
}

static void from_wide(const unsigned char *bytes, size_t size, encoding form, clr_text *out)
{
    for (size_t at = 0; at + form.unit_bytes <= size; at += form.unit_bytes) {
        uint32_t point = unit_at(bytes + at, form);
        uint32_t low = form.unit_bytes == 2 && at + 4 <= size ? unit_at(bytes + at + 2, form) : 0;
        if (point >> 10 == 0x36 && low >> 10 == 0x37) {
            point = 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF));
            at += 2;
        }
        append_point(out, point);
    }
}

static void from_windows_1252(const unsigned char *bytes, size_t size, clr_text *out)
{
    static const uint16_t from_0x80[32] = {
        0x20AC, 0x81,   0x201A, 0x192,  0x201E, 0x2026, 0x2020, 0x2021, 0x2C6,  0x2030, 0x160,
        0x2039, 0x152,  0x8D,   0x17D,  0x8F,   0x90,   0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x2DC,  0x2122, 0x161,  0x203A, 0x153,  0x9D,   0x17E,  0x178};
    for (size_t at = 0; at < size; at++)
        append_point(out, bytes[at] >> 5 == 4 ? from_0x80[bytes[at] - 0x80] : bytes[at]);
}

static void to_utf8(const clr_text *raw, clr_text *out)
{
    const unsigned char *bytes = (const unsigned char *)clr_text_string(raw);
    encoding form = detect(bytes, raw->size);
    if (form.unit_bytes > 1) {
        from_wide(bytes, raw->size, form, out);
        return;
    }
    size_t size = raw->size;
    if (strncmp((const char *)bytes, "\xEF\xBB\xBF", 3) == 0) {
        bytes += 3;
        size -= 3;
    }
    clr_text_append_utf8(out, (const char *)bytes, size);
    if (out->size != size || memchr(bytes, 0, size)) {
        clr_text_consume(out, out->size);
        from_windows_1252(bytes, size, out);
    }
}

clrec_status clr_decode_text(const char *path, clr_text *text, clrec_error *error)
{
    clr_text utf8 = {0};
    to_utf8(text, &utf8);
    clr_text_consume(text, text->size);
    const char *at = clr_text_string(&utf8);
    const char *end = at + utf8.size;
    while (end > at && (end[-1] == DOS_END_OF_FILE || end[-1] == '\0'))
        end--;
    while (strncmp(at, "\xEF\xBB\xBF", 3) == 0)
        at += 3;
    bool binary = memchr(at, 0, (size_t)(end - at));
    while (!binary && at < end) {
        size_t length = strcspn(at, "\r\n");
        clr_text_append(text, at, length < (size_t)(end - at) ? length : (size_t)(end - at));
        clr_text_add(text, "\n");
        at += length;
        /* A CRLF file that was converted twice has two returns before each line feed. */
        at += strncmp(at, "\r\r\n", 3) == 0 ? 3 : strncmp(at, "\r\n", 2) == 0 ? 2 : *at != '\0';
    }
    bool failed = utf8.failed || text->failed;
    clr_text_free(&utf8);
    if (binary)
        return clr_fail(error, CLREC_BAD_INPUT, "%s is not a text file: it has NUL bytes", path);
    return failed ? clr_fail_memory(error) : CLREC_OK;
}
