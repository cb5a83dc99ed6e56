#include "support/text/decode.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

enum { BYTE_ORDER_MARK = 0xFEFF, DOS_END_OF_FILE = 0x1A, BOM_BYTES = 3 };

typedef struct encoding {
    const char *name; /* iconv's */
    size_t unit_bytes;
    bool big_endian;
} encoding;

/*
 * iconv must be told the encoding. JSON, C and CSV begin with a byte-order mark or a Latin
 * character, and either shows the width and the byte order. NULL if the units are single bytes.
 */
static const encoding *wide_encoding(const unsigned char *bytes, size_t size)
{
    static const encoding wide[] = {{"UTF-32LE", 4, false},
                                    {"UTF-32BE", 4, true},
                                    {"UTF-16LE", 2, false},
                                    {"UTF-16BE", 2, true}};
    for (const encoding *form = wide; form < wide + CLR_COUNT(wide); form++) {
        uint32_t first = 0;
        for (size_t i = 0; size >= form->unit_bytes && i < form->unit_bytes; i++)
            first = first << 8 | bytes[form->big_endian ? i : form->unit_bytes - 1 - i];
        if (first == BYTE_ORDER_MARK || (first && first <= 0xFF))
            return form;
    }
    return NULL;
}

static clrec_status convert(const encoding *from, const char *bytes, size_t size, clr_text *out,
                            clrec_error *error)
{
    iconv_t converter = iconv_open("UTF-8", from->name);
    if ((intptr_t)converter == -1)
        return errno == ENOMEM ? clr_fail_memory(error)
                               : clr_fail(error, CLREC_BAD_INPUT,
                                          "this system's iconv cannot read %s; save the file as "
                                          "UTF-8",
                                          from->name);
    char *next = (char *)(uintptr_t)bytes; // NOLINT(performance-no-int-to-ptr): iconv only reads
    while (size >= from->unit_bytes && !out->failed) {
        char chunk[4096], *end = chunk;
        size_t room = sizeof chunk;
        bool invalid = iconv(converter, &next, &size, &end, &room) == (size_t)-1 && errno != E2BIG;
        clr_text_append(out, chunk, sizeof chunk - room);
        if (!invalid || size < from->unit_bytes)
            continue;
        /* As in browsers: 1252's five unassigned bytes keep their values, and others are U+FFFD. */
        clr_text_add(out, from->unit_bytes == 1 ? (char[]){'\xC2', *next, 0} : "\xEF\xBF\xBD");
        next += from->unit_bytes;
        size -= from->unit_bytes;
    }
    iconv_close(converter);
    return out->failed ? clr_fail_memory(error) : CLREC_OK;
}

/* Appends the bytes if they are valid UTF-8, and returns whether they were. */
static bool append_if_utf8(const char *bytes, size_t size, clr_text *out)
{
    /* Cleaning drops NULs and lengthens each invalid byte. */
    clr_text cleaned = {0};
    clr_text_append_utf8(&cleaned, bytes, size);
    size_t nuls = 0;
    for (size_t i = 0; i < size; i++)
        nuls += !bytes[i];
    bool valid = cleaned.failed || cleaned.size + nuls == size;
    out->failed |= cleaned.failed;
    clr_text_free(&cleaned);
    if (valid)
        clr_text_append(out, bytes, size);
    return valid;
}

clrec_status clr_decode_bytes(const char *bytes, size_t size, clr_text *out, clrec_error *error)
{
    static const encoding windows_1252 = {"CP1252", 1, false};
    const encoding *wide = wide_encoding((const unsigned char *)bytes, size);
    if (wide)
        return convert(wide, bytes, size, out, error);
    if (append_if_utf8(bytes, size, out))
        return out->failed ? clr_fail_memory(error) : CLREC_OK;
    /* An editor that knows no Unicode keeps the mark of a UTF-8 file that it saves. */
    size_t mark = size >= BOM_BYTES && !memcmp(bytes, CLR_UTF8_BOM, BOM_BYTES) ? BOM_BYTES : 0;
    return convert(&windows_1252, bytes + mark, size - mark, out, error);
}

static clrec_status append_lines(const clr_text *utf8, const char *path, clr_text *out,
                                 clrec_error *error)
{
    const char *at = clr_text_string(utf8);
    const char *end = at + utf8->size;
    while (end > at && (end[-1] == DOS_END_OF_FILE || end[-1] == '\0'))
        end--;
    while (strncmp(at, CLR_UTF8_BOM, BOM_BYTES) == 0)
        at += BOM_BYTES;
    if (memchr(at, 0, (size_t)(end - at)))
        return clr_fail(error, CLREC_BAD_INPUT, "%s is not a text file: it has NUL bytes", path);
    while (at < end) {
        size_t length = strcspn(at, "\r\n");
        clr_text_append(out, at, length < (size_t)(end - at) ? length : (size_t)(end - at));
        clr_text_add(out, "\n");
        at += length;
        /* A CRLF file that was converted twice has two returns before each line feed. */
        at += strncmp(at, "\r\r\n", 3) == 0 ? 3 : strncmp(at, "\r\n", 2) == 0 ? 2 : *at != '\0';
    }
    return out->failed ? clr_fail_memory(error) : CLREC_OK;
}

clrec_status clr_decode_text(const char *path, clr_text *text, clrec_error *error)
{
    clr_text utf8 = {0};
    clrec_status status = clr_decode_bytes(clr_text_string(text), text->size, &utf8, error);
    clr_text_consume(text, text->size);
    if (status == CLREC_OK)
        status = append_lines(&utf8, path, text, error);
    else
        clr_error_prefix(error, "%s", path);
    clr_text_free(&utf8);
    return status;
}
