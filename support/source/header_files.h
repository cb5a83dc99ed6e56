/*
 * Finds and reads the files that a source includes, for includes.c. A file is read once, however
 * its name is spelled. This runs under the layer too, so it survives a failed allocation.
 */
#ifndef CLR_SUPPORT_SOURCE_HEADER_FILES_H
#define CLR_SUPPORT_SOURCE_HEADER_FILES_H

#include "support/source/includes.h"

enum { CLR_MAX_SOURCE_BYTES = 32 << 20 };

typedef struct clr_header {
    clr_source_id id;
    clr_text text;
    char *guard;      /* the macro of an #ifndef round the whole file, or NULL */
    bool once;        /* has #pragma once */
    bool undefined;   /* its guard has been seen in an #undef */
    size_t number;    /* names the guard that stands in for #pragma once */
    unsigned open;    /* how many copies are being inlined now */
    size_t in_branch; /* the branch that holds its latest copy, or 0 */
    struct clr_header *next;
} clr_header;

/* Finds a file in the list, or reads it and adds it there. Free the list on failure too. */
CLR_CHECKED clrec_status clr_header_load(const clr_includes *includes, clr_header **list,
                                         const char *name, clr_header **found, clrec_error *error);

void clr_headers_free(clr_header *list);

/*
 * The path of an included file, which the caller frees, or NULL. A name in quotes is looked for
 * beside the including file first. Then come the include folders, the spec's folder, and for
 * clprobe/NAME the shipped headers. Sets *no_memory if an allocation fails.
 */
char *clr_header_search(const clr_includes *includes, const char *including, const char *target,
                        bool quoted, bool *no_memory);

/* The quote or angle bracket that ends a file's name at the start of `text`, or NULL. */
const char *clr_include_name_end(const char *text);

/* The file's name between the quotes or brackets. The caller frees it. NULL if memory ran out. */
char *clr_include_target(const char *operand);

#endif
