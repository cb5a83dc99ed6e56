#include "support/source/directive.h"

#include "records/op/source.h"

#include <stdlib.h>
#include <string.h>

const char *clr_directive(const char *line, const char *name)
{
    clr_source_token(&line);
    /* The digraph and the trigraph mean the same as the sign. */
    size_t sign = *line == '#'                    ? 1
                  : strncmp(line, "%:", 2) == 0   ? 2
                  : strncmp(line, "?\?=", 3) == 0 ? 3
                                                  : 0;
    if (!sign)
        return NULL;
    line += sign;
    size_t length = clr_source_token(&line);
    return clr_source_token_is(line, length, name) ? line + length : NULL;
}

bool clr_take_token(const char **at, const char *word)
{
    size_t length = *at ? clr_source_token(at) : 0;
    bool found = length && clr_source_token_is(*at, length, word);
    if (found)
        *at += length;
    return found;
}

bool clr_is_pragma_once(const char *line)
{
    const char *rest = clr_directive(line, "pragma");
    return clr_take_token(&rest, "once");
}

bool clr_opens_branch(const char *line)
{
    return clr_directive(line, "if") || clr_directive(line, "ifdef") ||
           clr_directive(line, "ifndef");
}

bool clr_switches_branch(const char *line)
{
    return clr_directive(line, "else") || clr_directive(line, "elif");
}

/* If the line is `#ifndef X` or `#if !defined(X)`, returns where X starts and sets its length. */
static const char *tested_macro(const char *line, size_t *length)
{
    const char *at = clr_directive(line, "ifndef");
    if (!at) {
        at = clr_directive(line, "if");
        if (!clr_take_token(&at, "!") || !clr_take_token(&at, "defined"))
            return NULL;
        clr_take_token(&at, "(");
    }
    *length = clr_source_token(&at);
    const char *rest = at + *length;
    clr_take_token(&rest, ")");
    return *length && !clr_source_token(&rest) ? at : NULL;
}

bool clr_find_include_guard(const char *source, char **guard, bool *once)
{
    *guard = NULL;
    *once = false;
    clr_text buffer = {0};
    size_t lines = 0, depth = 0;
    bool whole = true, ok = true;
    for (const char *at = source; *at;) {
        at = clr_source_line(at, &buffer);
        const char *line = clr_text_string(&buffer);
        *once |= clr_is_pragma_once(line);
        if (!clr_source_token(&line) || clr_is_pragma_once(line))
            continue;
        const char *defined = clr_directive(line, "define");
        if (++lines == 1) {
            size_t length = 0;
            const char *macro = tested_macro(line, &length);
            *guard = macro ? clr_format("%.*s", (int)length, macro) : NULL;
            ok = !macro || *guard;
        } else if (!depth || (depth == 1 && clr_switches_branch(line))) {
            whole = false;
        } else if (lines == 2) {
            whole = *guard && clr_take_token(&defined, *guard);
        }
        depth += clr_opens_branch(line);
        depth -= depth && clr_directive(line, "endif");
    }
    ok = ok && !buffer.failed;
    clr_text_free(&buffer);
    if (!whole) {
        free(*guard);
        *guard = NULL;
    }
    return ok;
}
