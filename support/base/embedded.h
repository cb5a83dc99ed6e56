/*
 * The type of the tables that cmake/EmbedFiles.cmake generates to compile files, such as the kernel
 * templates, into a program. An installed program therefore needs no data files. The tables are
 * constant and are never freed.
 */
#ifndef CLR_SUPPORT_BASE_EMBEDDED_H
#define CLR_SUPPORT_BASE_EMBEDDED_H

#include <stddef.h>

typedef struct clr_embedded_file {
    const char *name; /* without its folder; NULL ends a table */
    const char *data; /* followed by a NUL */
    size_t size;
} clr_embedded_file;

#endif
