#include "records/op/source.h"

#include <string.h>

bool clr_is_identifier(const char *text)
{
    size_t length = 0;
    while (clr_is_word_char(text[length]))
        length++;
    return length && !text[length] && !clr_is_digit(text[0]);
}

/* Compilers allow blanks between the backslash and the end of the line. */
static const char *skip_splices(const char *at)
{
    while (*at == '\\') {
        const char *end = at + 1 + strspn(at + 1, " \t\r");
        if (*end != '\n')
            break;
        at = end + 1;
    }
    return at;
}

static const char *next_char(const char *at)
{
    return skip_splices(at + 1);
}

/* `at` is the comment's second character. */
static const char *skip_comment(const char *at)
{
    if (*at == '/') {
        while (*at && *at != '\n')
            at = next_char(at);
        return at;
    }
    for (at = next_char(at); *at; at = next_char(at))
        if (*at == '*' && *next_char(at) == '/')
            return next_char(next_char(at));
    return at;
}

const char *clr_source_line(const char *source, clr_text *line)
{
    clr_text_consume(line, line->size);
    const char *at = skip_splices(source);
    char quote = 0;
    bool escaped = false;
    while (*at && *at != '\n') {
        const char *next = next_char(at);
        if (!quote && *at == '/' && (*next == '/' || *next == '*')) {
            clr_text_add(line, " ");
            at = skip_comment(next);
            continue;
        }
        if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (*at == quote && !escaped)
            quote = 0;
        escaped = quote && *at == '\\' && !escaped;
        size_t plain = 1;
        if (!quote && next == at + 1) {
            plain += strcspn(next, "\n\\/\"'");
            next = skip_splices(at + plain);
        }
        clr_text_append(line, at, plain);
        at = next;
    }
    return *at ? at + 1 : at;
}

size_t clr_source_token(const char **at)
{
    /* Compilers take a no-break space, which pasted code often has, as a space. */
    while (strncmp(*at += strspn(*at, " \t\r\n\f\v"), "\xC2\xA0", 2) == 0)
        *at += 2;
    const char *token = *at;
    size_t length = 0;
    if (*token == '"' || *token == '\'') {
        for (length = 1; token[length] && token[length] != *token; length++)
            length += token[length] == '\\' && token[length + 1];
        return token[length] ? length + 1 : length;
    }
    while (clr_is_word_char(token[length]))
        length++;
    return length ? length : *token != '\0';
}

bool clr_source_token_is(const char *token, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(token, word, length) == 0;
}
