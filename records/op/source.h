/*
 * Splits OpenCL C into logical lines and tokens, as a preprocessor does, but expands no macros.
 * Code that looks for names, includes or kernels in a source uses it, so that comments and spliced
 * lines mislead none of them.
 */
#ifndef CLR_RECORDS_OP_SOURCE_H
#define CLR_RECORDS_OP_SOURCE_H

#include "records/base/text.h"

/* These do not depend on the locale, as <ctype.h> does. */
static inline bool clr_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool clr_is_word_char(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || clr_is_digit(c) || c == '_';
}

bool clr_is_identifier(const char *text);

/*
 * Replaces `line` with the logical line that begins at `source`: spliced lines are joined and each
 * comment is a space. Returns where the next one begins, which is the NUL after the last.
 */
const char *clr_source_line(const char *source, clr_text *line);

/*
 * Moves *at past spaces in a logical line, and returns the length of the token there, or 0 at the
 * end. A token is a run of word characters, a literal in quotes, or any other single byte.
 */
size_t clr_source_token(const char **at);

/* Whether the token of this length is `word`. */
bool clr_source_token_is(const char *token, size_t length, const char *word);

#endif
