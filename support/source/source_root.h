/* Where a spec's relative paths start: its folder, or the files of the shipped templates. */
#ifndef CLR_SUPPORT_SOURCE_SOURCE_ROOT_H
#define CLR_SUPPORT_SOURCE_SOURCE_ROOT_H

#include "records/base/text.h"
#include "support/base/embedded.h"

#include <jansson.h>

extern const clr_embedded_file clr_template_files[];

/* The embedded file called `name` followed by `extension`, or NULL. */
const clr_embedded_file *clr_template_file(const char *name, const char *extension);

typedef struct clr_source_root {
    const char *spec_path; /* NULL for a template */
    json_t *files_read;    /* unless NULL, an object that gets each name read as a key */
    /* Unless NULL, a file that exists only in memory: the source that a running program gave. */
    const char *given_name, *given_text;
} clr_source_root;

/*
 * A name that is the same for every path to one file, which the caller frees; or NULL if there is
 * no such file, or no such folder when `folder` is set.
 */
char *clr_source_root_identify(const clr_source_root *source_root, const char *name, bool folder);

/* A file that is missing or cannot be read is CLREC_BAD_INPUT. */
CLR_CHECKED clrec_status clr_source_root_read(const clr_source_root *source_root, const char *name,
                                              size_t limit_bytes, clr_text *out,
                                              clrec_error *error);

/* The path of `name` inside the first `length` bytes of `folder`, which the caller frees. */
char *clr_path_join(const char *folder, size_t length, const char *name);

/* The length of the path's folder, with its slash. */
size_t clr_path_folder_length(const char *path);

#endif
