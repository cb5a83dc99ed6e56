/*
 * The string functions that this tree uses and the C library of Windows lacks. The build for
 * Windows includes this file ahead of every source file. They get our prefix, so that they cannot
 * clash with an application's own.
 */
#ifndef CLR_RECORDS_SYSTEM_STRINGS_WINDOWS_H
#define CLR_RECORDS_SYSTEM_STRINGS_WINDOWS_H

#define stpcpy clr_stpcpy
#define strcasestr clr_strcasestr
#define strsep clr_strsep

char *stpcpy(char *to, const char *from);
char *strcasestr(const char *text, const char *part);
char *strsep(char **rest, const char *separators);

#endif
