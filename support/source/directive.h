/*
 * Recognises preprocessor directives and include guards, for includes.c. A "line" here is a logical
 * line, as clr_source_line gives it: spliced, and without comments. Nothing is evaluated.
 */
#ifndef CLR_SUPPORT_SOURCE_DIRECTIVE_H
#define CLR_SUPPORT_SOURCE_DIRECTIVE_H

#include "records/base/text.h"

/* If the line is the directive `name`, such as "include", returns what follows it. Else NULL. */
const char *clr_directive(const char *line, const char *name);

/* If the next token at *at is `word`, moves past it and returns true. *at may be NULL. */
bool clr_take_token(const char **at, const char *word);

bool clr_is_pragma_once(const char *line);

/* Whether the line is #if, #ifdef or #ifndef. */
bool clr_opens_branch(const char *line);

/* Whether the line is #else or #elif. */
bool clr_switches_branch(const char *line);

/*
 * Sets *guard to the macro of an #ifndef round the whole source, which the caller frees, or to
 * NULL. Sets *once if the source has #pragma once. False if memory ran out.
 */
CLR_CHECKED bool clr_find_include_guard(const char *source, char **guard, bool *once);

#endif
