#include "records/base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *clr_text_reserve(clr_text *text, size_t size)
{
    if (text->failed || size > SIZE_MAX / 4 - text->size) {
        text->failed = true;
        return NULL;
    }
    size_t needed = text->size + size + 1;
    if (!text->data || needed > text->capacity) {
        size_t capacity = needed > 2 * text->capacity ? needed + 63 : 2 * text->capacity;
        char *data = realloc(text->data, capacity);
        if (!data) {
            text->failed = true;
            return NULL;
        }
        data[text->size] = '\0';
        text->data = data;
        text->capacity = capacity;
    }
    return text->data + text->size;
}

void clr_text_grew(clr_text *text, size_t size)
{
    text->size += size;
    text->data[text->size] = '\0';
}

void clr_text_append(clr_text *text, const void *bytes, size_t size)
{
    char *end = clr_text_reserve(text, size);
    if (!end || !size)
        return;
    memcpy(end, bytes, size);
    clr_text_grew(text, size);
}

void clr_text_add(clr_text *text, const char *string)
{
    clr_text_append(text, string, strlen(string));
}

CLR_PRINTF(2, 0) static void append_formatted(clr_text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int size = vsnprintf(NULL, 0, format, args);
    char *end = size < 0 ? NULL : clr_text_reserve(text, (size_t)size);
    if (end) {
        vsnprintf(end, (size_t)size + 1, format, again);
        clr_text_grew(text, (size_t)size);
    } else {
        text->failed = true;
    }
    va_end(again);
}

void clr_text_printf(clr_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_formatted(text, format, args);
    va_end(args);
}

/* The length of the well-formed sequence at `s`, or 0. */
static size_t sequence_length(const unsigned char *s, size_t left)
{
    if (s[0] < 0x80)
        return 1;
    size_t length = s[0] >= 0xF0 ? 4 : s[0] >= 0xE0 ? 3 : 2;
    if (s[0] < 0xC2 || s[0] > 0xF4 || length > left)
        return 0;
    uint32_t point = s[0] & (0xFFU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((s[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (s[i] & 0x3FU);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < least[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

void clr_text_append_utf8(clr_text *text, const char *bytes, size_t size)
{
    size_t start = 0;
    for (size_t at = 0; at < size;) {
        size_t length = sequence_length((const unsigned char *)bytes + at, size - at);
        if (length && bytes[at]) {
            at += length;
            continue;
        }
        clr_text_append(text, bytes + start, at - start);
        if (!length)
            clr_text_add(text, "\xEF\xBF\xBD");
        start = ++at;
    }
    if (start < size)
        clr_text_append(text, bytes + start, size - start);
}

const char *clr_text_string(const clr_text *text)
{
    return text->data ? text->data : "";
}

void clr_text_consume(clr_text *text, size_t size)
{
    if (!size)
        return;
    text->size -= size;
    memmove(text->data, text->data + size, text->size + 1);
}

char *clr_text_take(clr_text *text)
{
    char *data = NULL;
    if (clr_text_reserve(text, 0)) {
        data = text->data;
        text->data = NULL;
    }
    clr_text_free(text);
    return data;
}

void clr_text_free(clr_text *text)
{
    free(text->data);
    *text = (clr_text){0};
}

char *clr_format(const char *format, ...)
{
    clr_text text = {0};
    va_list args;
    va_start(args, format);
    append_formatted(&text, format, args);
    va_end(args);
    return clr_text_take(&text);
}

enum { LONGEST_WORD = 64 };

/* Levenshtein's distance, blind to case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_WORD + 1];
    size_t columns = strnlen(b, LONGEST_WORD);
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST_WORD && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            size_t cost =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            size_t gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = cost < gap ? cost : gap;
        }
    }
    return row[columns];
}

const char *clr_closest_word(const char *word, const char *const *candidates, size_t count)
{
    const char *closest = NULL;
    size_t length = strlen(word);
    size_t bound = length < 4 ? 2 : length < 9 ? 3 : 4;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, candidates[i]);
        if (distance < bound) {
            bound = distance;
            closest = candidates[i];
        }
    }
    return closest;
}
