#include "support/text/csv.h"

#include "support/base/alloc.h"
#include "support/text/decode.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

clrec_status clr_csv_decode(const char *bytes, size_t size, clr_text *out, clrec_error *error)
{
    clr_text utf8 = {0};
    clrec_status status = clr_decode_bytes(bytes, size, &utf8, error);
    /* Files that were joined have byte-order marks in the middle, and a crash can leave NULs. */
    for (size_t at = 0; status == CLREC_OK && at < utf8.size; at++) {
        if (strncmp(utf8.data + at, CLR_UTF8_BOM, strlen(CLR_UTF8_BOM)) == 0)
            at += strlen(CLR_UTF8_BOM) - 1;
        else if (utf8.data[at])
            clr_text_append(out, utf8.data + at, 1);
    }
    clr_text_free(&utf8);
    return out->failed ? clr_fail_memory(error) : status;
}

/* The length of the space at `at`, which may be a no-break one, or 0. */
static size_t space_at(const char *at, const char *end)
{
    static const char *const spaces[] = {" ", "\t", "\x1A", "\xC2\xA0", "\xE2\x80\xAF"};
    for (size_t i = 0; at < end && i < CLR_COUNT(spaces); i++) {
        size_t length = *at == *spaces[i] ? strlen(spaces[i]) : SIZE_MAX;
        if (length <= (size_t)(end - at) && !memcmp(at, spaces[i], length))
            return length;
    }
    return 0;
}

static bool at_line_end(const clr_csv *csv)
{
    return csv->at == csv->end || *csv->at == '\n' || *csv->at == '\r';
}

static bool at_field_end(const clr_csv *csv)
{
    return at_line_end(csv) || *csv->at == csv->separator;
}

static clrec_status read_quoted(clr_csv *csv, clrec_error *error)
{
    for (csv->at++; csv->at < csv->end; csv->at++) {
        if (*csv->at == '"' && (++csv->at == csv->end || *csv->at != '"'))
            return CLREC_OK;
        csv->lines_read += *csv->at == '\n';
        clr_text_append(&csv->bytes, csv->at, 1);
    }
    return clr_fail(error, CLREC_BAD_INPUT, "line %zu: a quotation mark is never closed",
                    csv->line);
}

static clrec_status read_field(clr_csv *csv, clrec_error *error)
{
    size_t start = csv->bytes.size;
    while (!at_field_end(csv) && space_at(csv->at, csv->end))
        csv->at += space_at(csv->at, csv->end);
    if (csv->at < csv->end && *csv->at == '"')
        CLR_TRY(read_quoted(csv, error));
    const char *rest = csv->at, *rest_end = rest;
    while (!at_field_end(csv)) {
        size_t space = space_at(csv->at, csv->end);
        csv->at += space ? space : 1;
        rest_end = space ? rest_end : csv->at;
    }
    clr_text_append(&csv->bytes, rest, (size_t)(rest_end - rest));
    csv->starts = clr_grow(csv->starts, csv->written_count, sizeof *csv->starts);
    csv->starts[csv->written_count++] = start;
    if (csv->bytes.size > start)
        csv->field_count = csv->written_count;
    clr_text_append(&csv->bytes, "", 1);
    return csv->bytes.failed ? clr_fail_memory(error) : CLREC_OK;
}

static clrec_status read_row(clr_csv *csv, clrec_error *error)
{
    if (*csv->at == '#') {
        while (!at_line_end(csv))
            csv->at++;
        return CLREC_OK;
    }
    for (;; csv->at++) {
        CLR_TRY(read_field(csv, error));
        if (at_line_end(csv))
            return CLREC_OK;
    }
}

clrec_status clr_csv_next(clr_csv *csv, clrec_error *error)
{
    csv->field_count = 0;
    while (!csv->field_count && csv->at < csv->end) {
        clr_text_consume(&csv->bytes, csv->bytes.size);
        csv->written_count = 0;
        csv->line = ++csv->lines_read;
        CLR_TRY(read_row(csv, error));
        csv->at += csv->at < csv->end && *csv->at == '\r';
        csv->at += csv->at < csv->end && *csv->at == '\n';
    }
    return CLREC_OK;
}

const char *clr_csv_field(const clr_csv *csv, size_t index)
{
    return index < csv->field_count ? csv->bytes.data + csv->starts[index] : "";
}

/* Whether the point or comma at `mark` could be a thousands separator. */
static bool may_group(const char *field, const char *mark)
{
    const char *first = mark;
    while (first > field && strchr(DIGITS, first[-1]))
        first--;
    bool leads = first == field || (first == field + 1 && strchr("+-", *field));
    return mark > first && mark - first <= 3 && !(leads && *first == '0') &&
           strspn(mark + 1, DIGITS) == 3 && mark[4] != 'e' && mark[4] != 'E';
}

char clr_csv_decimal_mark(const char *field)
{
    const char *point = strrchr(field, '.'), *comma = strrchr(field, ',');
    if (point && comma)
        return point > comma ? '.' : ',';
    const char *mark = point ? point : comma;
    if (!mark || may_group(field, mark))
        return 0;
    return *mark;
}

bool clr_csv_number(const char *field, bool decimal_comma, double *number)
{
    char plain[64], decimal = clr_csv_decimal_mark(field);
    if (!decimal)
        decimal = decimal_comma ? ',' : '.';
    size_t size = 0;
    const char *end = field + strlen(field);
    for (const char *at = field; at < end; at++) {
        size_t gap = strchr(".,'", *at) ? 1 : space_at(at, end);
        if (*at != decimal && gap && at > field && strspn(at + gap, DIGITS) == 3)
            at += gap - 1;
        else if (size + 1 < sizeof plain && (*at == decimal || strchr(DIGITS "+-eE", *at)))
            plain[size++] = (char)(*at == decimal ? '.' : *at);
        else
            return false;
    }
    plain[size] = '\0';
    char *rest;
    *number = strtod(plain, &rest);
    return size && !*rest && isfinite(*number);
}

void clr_csv_clear(clr_csv *csv)
{
    clr_text_free(&csv->bytes);
    free(csv->starts);
}
