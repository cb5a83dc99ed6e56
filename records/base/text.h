/*
 * A growable buffer for strings or raw bytes, used for messages, sources and file contents. The
 * bytes are always followed by a NUL. A failed allocation is remembered in `failed`, so a caller
 * appends freely and checks once. A zeroed struct is empty.
 */
#ifndef CLR_RECORDS_BASE_TEXT_H
#define CLR_RECORDS_BASE_TEXT_H

#include "records/base/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct clr_text {
    char *data; /* NULL until something is appended */
    size_t size, capacity;
    bool failed; /* an allocation failed; later appends do nothing, so check once at the end */
} clr_text;

/* Returns room for `size` more bytes at the end, or NULL. After writing, call clr_text_grew. */
char *clr_text_reserve(clr_text *text, size_t size);
void clr_text_grew(clr_text *text, size_t size);

void clr_text_append(clr_text *text, const void *bytes, size_t size);
void clr_text_add(clr_text *text, const char *string);
void clr_text_printf(clr_text *text, const char *format, ...) CLR_PRINTF(2, 3);

/* Appends valid UTF-8: each bad byte becomes U+FFFD, and NULs are dropped. */
void clr_text_append_utf8(clr_text *text, const char *bytes, size_t size);

/* Never NULL. */
const char *clr_text_string(const clr_text *text);

/* Drops the first `size` bytes. */
void clr_text_consume(clr_text *text, size_t size);

/* Hands the bytes to the caller, who frees them, and empties the text. NULL if it failed. */
char *clr_text_take(clr_text *text);

void clr_text_free(clr_text *text);

/* A formatted string that the caller frees, or NULL. */
char *clr_format(const char *format, ...) CLR_PRINTF(1, 2);

/* The candidate that `word` most likely misspells, or NULL if none is close. */
const char *clr_closest_word(const char *word, const char *const *candidates, size_t count);

#endif
