#include "records/system/strings_windows.h"

#include <string.h>

char *stpcpy(char *to, const char *from)
{
    size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

char *strcasestr(const char *text, const char *part)
{
    for (size_t length = strlen(part); _strnicmp(text, part, length) != 0; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strsep(char **rest, const char *separators)
{
    char *start = *rest;
    if (!start)
        return NULL;
    char *end = start + strcspn(start, separators);
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return start;
}
