/*
 * The two ways in which `cltuner init` starts a user's spec: a copy of a template, or a draft made
 * from a kernel's source. Without `force` no file with other content is replaced: a copy checks
 * every path before it writes the first file.
 */
#ifndef CLR_TUNER_SPEC_DRAFT_NEW_SPEC_H
#define CLR_TUNER_SPEC_DRAFT_NEW_SPEC_H

#include "records/base/error.h"
#include "records/base/text.h"

#include <jansson.h>

/* Writes the template's files into `folder`. `files` is an object that gets their names as keys. */
CLR_CHECKED clrec_status clr_template_copy(const char *name, const char *folder, bool force,
                                           json_t *files, clrec_error *error);

typedef struct clr_new_spec {
    const char *source_path;
    json_t *kernel;             /* its name, or NULL for the source's first */
    const json_t *include_dirs; /* an array of paths, or NULL */
    const json_t *defines;      /* an array of NAME=VALUE or NAME, or NULL */
    const char *device;         /* whose compiler is asked; NULL for the default */
    const char
        *spec_path; /* the draft's paths are relative to its folder; "" for the working one */
} clr_new_spec;

/* Appends the draft to `text`, and to `notes` a line for each guess that the user should check. */
CLR_CHECKED clrec_status clr_new_spec_draft(const clr_new_spec *request, clr_text *text,
                                            clr_text *notes, clrec_error *error);

/* Writes a draft to `path` in one step. */
CLR_CHECKED clrec_status clr_new_spec_save(const char *path, const clr_text *text, bool force,
                                           clrec_error *error);

#endif
