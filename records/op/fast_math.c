#include "records/op/fast_math.h"

#include <ctype.h>
#include <string.h>

static const char *const OPTIONS[] = {"-cl-fast-relaxed-math",
                                      "-cl-unsafe-math-optimizations",
                                      "-cl-finite-math-only",
                                      "-cl-no-signed-zeros",
                                      "-ffast-math",
                                      "-ffinite-math-only",
                                      NULL};

static const char *find_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = text; (at = strstr(at, word)) != NULL; at++)
        if ((at == text || isspace((unsigned char)at[-1])) &&
            (!at[length] || isspace((unsigned char)at[length])))
            return at;
    return NULL;
}

const char *clr_fast_math_option(const char *options)
{
    const char *const *option = OPTIONS;
    while (*option && !find_word(options, *option))
        option++;
    return *option;
}

const char *clr_without_fast_math(const char *options, clr_arena *arena)
{
    char *copy = clr_arena_copy(arena, options, strlen(options));
    for (const char *const *option = OPTIONS; copy && *option; option++)
        for (const char *at = copy; (at = find_word(at, *option)) != NULL;)
            memset(copy + (at - copy), ' ', strlen(*option));
    return copy;
}
